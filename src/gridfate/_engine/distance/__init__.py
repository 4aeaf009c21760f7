"""The exact Euclidean distance transform, and the clearance of a mask."""
