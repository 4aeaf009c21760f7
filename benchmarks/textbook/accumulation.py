"""Accumulation from a GeoTIFF of ESRI directions to another, as a user of pyflwdir writes it."""

import sys

import pyflwdir
import rasterio

with rasterio.open(sys.argv[1]) as source:
    codes, profile = source.read(1), source.profile
cells = pyflwdir.from_array(codes, ftype="d8").upstream_area()
with rasterio.open(sys.argv[2], "w", **profile | {"dtype": cells.dtype}) as target:
    target.write(cells, 1)
