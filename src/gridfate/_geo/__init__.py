"""Where a grid lies and how large its cells are; places on it, and shapes rasterized to cells."""
