"""Loops for the distances between patches, and for the graphs on them."""
