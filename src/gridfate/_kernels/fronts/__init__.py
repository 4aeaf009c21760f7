"""Loops that move a front a year at a time: melting and spreading."""
