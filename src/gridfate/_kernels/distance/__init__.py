"""Loops of the exact Euclidean distance transform."""
