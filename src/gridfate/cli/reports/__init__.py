"""What the commands say of a result, and the files that they write of it."""
