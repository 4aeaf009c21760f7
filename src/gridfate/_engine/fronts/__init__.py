"""The year in which melting or growth reaches each cell."""
