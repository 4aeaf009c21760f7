"""What a page shows: a result at every time, as plain data."""
