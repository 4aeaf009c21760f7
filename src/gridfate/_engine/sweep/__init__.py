"""Pieces through time: the sweep behind every history, and the water of a flood."""
