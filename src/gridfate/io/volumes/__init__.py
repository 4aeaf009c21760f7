"""TIFF stacks, folders of slices and SimpleITK's formats, with the size of their voxels."""
