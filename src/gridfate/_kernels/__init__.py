"""Loops over plain arrays, one algorithm a file. Callers validate and allocate."""
