"""The distance to the nearest cell of class 1, from a GeoTIFF to another, with SciPy."""

import sys

import rasterio
from scipy import ndimage

with rasterio.open(sys.argv[1]) as source:
    cover, profile = source.read(1), source.profile
with rasterio.open(sys.argv[2], "w", **profile | {"dtype": "float64"}) as target:
    target.write(ndimage.distance_transform_edt(cover != 1), 1)
