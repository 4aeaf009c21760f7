"""Patches of habitat, the links between them, and indices of connectivity."""
