"""Loops for flow directions, and for the walks that they make."""
