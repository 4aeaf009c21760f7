"""A grid as a file gave it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gridfate._geo.georef import Georef
from gridfate.encodings import Encoding
from gridfate.encodings.known import pit_code
from gridfate.errors import InputError, warn
from gridfate.grid import Array, Mask, as_number, equal_to, is_dask
from gridfate.grid._labelled import Placed
from gridfate.grid._packing import Masked


@dataclass(frozen=True, eq=False)
class Raster(Placed):
    """A grid and what its file says about it, as `read` returns it. Every job takes one.

    Attributes
    ----------
    values
        A masked array. Nodata is masked, and keeps its value underneath.
        A volume has three axes: plane, row and column. If it was read in chunks, a Dask array of
        such blocks.
    georef
        The place on the map, or ``None``.
    nodata
        The value that marks missing cells, if one does.
    encoding
        The encoding of directions, if the file declares one.
    notes
        What was assumed in reading, such as a title that was skipped.
    spacing
        The size of a voxel or pixel along each axis, in array order, if the file gives one.
    unit
        The unit of `spacing`, such as ``"µm"``, if the file names one.
    """

    values: Masked
    georef: Georef | None = None
    nodata: Any = None
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    spacing: tuple[float, ...] | None = None
    unit: str | None = None

    @property
    def south_up(self) -> bool:
        """Whether north is the next row."""
        return self.georef is not None and self.georef.south_up

    def window(self, rows: slice, cols: slice) -> Masked:
        """Part of the values, in memory even if they were read in chunks."""
        part: Any = self.values[..., rows, cols]
        return np.ma.asarray(part.compute() if is_dask(part) else part)

    def holds(self, classes: Iterable[float]) -> Mask:
        """The cells that hold any of some values. A value that no cell holds gets a warning."""
        found = np.zeros(self.values.shape, np.bool_)
        for value in classes:
            cells = equal_to(self.values.data, as_number(value, "a class"))
            if not cells.any():
                warn(f"no cell holds the value {value}")
            found |= cells
        return found

    def select(self, classes: Iterable[float]) -> Masked:
        """A grid that is true on some classes, with the same nodata."""
        return np.ma.MaskedArray(self.holds(classes), np.ma.getmask(self.values))

    def aligned(self, other: "Raster") -> Masked:
        """The values of another raster, which must have the same cells in the same place."""
        shape = self.values.shape
        if other.values.shape != shape:
            raise InputError(f"does not line up: its shape is {other.values.shape}, not {shape}")
        if self.georef and other.georef and (why := self.georef.mismatch(other.georef, shape[-2:])):
            raise InputError(f"does not line up: {why}")
        return other.values

    def with_pits(self, cells: Array, encoding: str | Encoding | None) -> Any:
        """A copy of the directions in which the ``row, col`` of each row of a table is a pit."""
        code = pit_code(encoding, self.values.dtype, self.nodata)
        values: Any = self.values
        repair = partial(_with_pits, cells["row"], cells["col"], code)
        if is_dask(values):
            return values.map_blocks(repair, meta=np.ma.zeros((0, 0), values.dtype))
        return repair(values)


def _with_pits(rows: Array, cols: Array, code: int, block: Any, block_info: Any = None) -> Any:
    top, left = (ends[0] for ends in block_info[0]["array-location"]) if block_info else (0, 0)
    rows, cols = rows - top, cols - left
    inside = (rows >= 0) & (rows < block.shape[0]) & (cols >= 0) & (cols < block.shape[1])
    repaired = block.copy()
    repaired[rows[inside], cols[inside]] = code
    return repaired
