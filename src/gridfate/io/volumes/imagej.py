"""Write a volume as ImageJ does: uncompressed TIFF pages, one after another."""

import math
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gridfate.errors import InputError, require
from gridfate.io._target import Blocks, Layout
from gridfate.io.rasters.geotiff import in_memory
from gridfate.io.volumes.stacks import tiff_file
from gridfate.io.volumes.voxel_size import escaped

OWN_TYPES = "BHhf"  # tifffile writes only these in ImageJ's form for over 4 GB.
LARGEST_CLASSIC = 2**32 - 2**25  # Bytes that 32-bit offsets reach, less a margin.
PAGE_BYTES = 512  # At most, for the tags of a page.
# The transform, the coordinate system, and GDAL's metadata and nodata.
GEO_TAGS = (33550, 33922, 34264, 34735, 34736, 34737, 42112, 42113)


def write_stack(path: Path, blocks: Blocks, layout: Layout) -> None:
    """The blocks must be slabs of whole planes, in order."""
    tifffile = require("tifffile", "geo", "a stack of TIFF pages")
    shape, dtype = layout.shape, layout.dtype
    if not all(shape):
        raise InputError("a TIFF cannot be empty: write .npy")
    metadata: dict[str, Any] = {"axes": "ZYX"}
    options: dict[str, Any] = {"photometric": "minisblack", "resolutionunit": "none"}
    if layout.spacing:
        metadata["spacing"], height, width = layout.spacing
        if not all(1e-9 <= side <= 1e9 for side in (height, width)):  # Its fractions have 32 bits.
            raise InputError("a TIFF cannot hold so extreme a voxel size: give it in another unit")
        options["resolution"] = _resolution(width), _resolution(height)
        metadata["unit"] = escaped(layout.unit or "pixel")
    large = math.prod(shape) * dtype.itemsize + shape[0] * PAGE_BYTES > LARGEST_CLASSIC
    one_page = large and dtype.char in OWN_TYPES
    if one_page:
        options |= {"metadata": metadata, "truncate": True}
    else:
        options |= {"metadata": None, "description": tifffile.imagej_description(shape, **metadata)}
    planes = (plane.tobytes() for _, _, block in blocks for plane in block)
    with tifffile.TiffWriter(
        path, imagej=one_page, ome=False, bigtiff=large and not one_page
    ) as tiff:
        tiff.write(planes, shape=shape, dtype=dtype, extratags=_geo_tags(layout), **options)


def _resolution(side: float) -> tuple[int, int]:
    """The nearest fraction of 32-bit terms to 1 / side. Older tifffile rounds it more coarsely."""
    most = int((2**32 - 1) * min(side, 1))
    return Fraction(1 / side).limit_denominator(most).as_integer_ratio()


def _geo_tags(layout: Layout) -> list[tuple[Any, ...]]:
    """GDAL knows how to spell them, so they are copied from a GeoTIFF of one cell."""
    cell = slice(0, 1), slice(0, 1), np.zeros((1, 1), layout.dtype)
    with (
        in_memory([cell], layout._replace(shape=(1, 1))) as file,
        tiff_file(bytes(file)) as tiff,
    ):
        return [tag.astuple() for tag in tiff.pages.first.tags if tag.code in GEO_TAGS]
