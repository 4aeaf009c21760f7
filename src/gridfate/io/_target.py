"""The interface of raster writers: each takes a path, `Blocks` of cells and their `Layout`."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate._geo.georef import Georef
from gridfate.grid import Array
from gridfate.grid._vertical import Vertical

# Slices of the first two axes, and cells. With bands: rows, columns, and the cells of every band.
Blocks: TypeAlias = Iterable[tuple[slice, slice, Array]]


class Layout(NamedTuple):
    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    chunks: tuple[int, ...]
    georef: Georef | None
    nodata: Any  # The value of missing cells, or ``None``.
    fill: Any  # The same, or for a format that must name one, a value that no cell has.
    streamed: bool  # Whether the whole may be larger than memory.
    encoding: str | None = None  # Of directions. Writers record it under `ENCODING_TAG`.
    spacing: tuple[float, ...] | None = None  # Of a volume.
    unit: str | None = None
    vertical: Vertical = Vertical()
    bands: tuple[str, ...] = ()  # Their names, if the first of three axes counts bands.
