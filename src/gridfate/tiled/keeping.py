"""Cache a byte or two a cell between passes, compressed, where they are slow to make again."""

from typing import Any

import numpy as np
from numcodecs import Zstd

from gridfate.grid import Array
from gridfate.tiled.computing import persisted
from gridfate.tiled.tiling import Step, Tiling


def kept(stage: str, tiling: Tiling, step: Step) -> Any:
    """Each tile's bytes, compressed, as a Dask array whose blocks are only for `unpacked`.

    A cluster's workers hold them, spill them to disk, and make them again if one is lost.
    """
    return persisted(stage, tiling.raster(Step(_packed, step), np.uint8))


def _packed(cells: Array) -> Array:
    return np.frombuffer(Zstd(1).encode(cells), np.uint8)[np.newaxis]


def unpacked(block: Array, shape: tuple[int, ...]) -> Array:
    cells = np.empty(shape, np.uint8)
    Zstd().decode(block, cells)
    return cells
