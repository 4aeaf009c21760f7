"""Stacks of TIFF pages, and the size of their voxels."""
