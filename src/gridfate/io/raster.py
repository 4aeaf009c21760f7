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

    Parameters
    ----------
    values : numpy.ma.MaskedArray
        The cells. Nodata is masked, and keeps its value underneath. A volume has three axes:
        plane, row and column. If it was read in chunks, a Dask array of such blocks.
    georef : Georef, optional
        The place on the map, if it has one.
    nodata : number or str, optional
        The value that marks missing cells, if one does. Of several, the first.
    encoding : str, optional
        The encoding of directions, if the file declares one.
    notes : tuple of str, optional
        What was assumed in reading, such as a title that was skipped.
    spacing : tuple of float, optional
        The size of a voxel or pixel along each axis, in array order, if the file gives one.
    unit : str, optional
        The unit of `spacing`, such as ``"µm"``, if the file names one.
    height_unit : str, optional
        The unit that the file gives its values, such as ``"ft"``. It wins over that of a vertical
        system in `georef`.
    positive : {"up", "down"}, optional
        Whether the file calls its values heights or depths. It wins over that system too.
    """

    values: Masked
    georef: Georef | None = None
    nodata: Any = None
    encoding: str | None = None
    notes: tuple[str, ...] = ()
    spacing: tuple[float, ...] | None = None
    unit: str | None = None
    height_unit: str | None = None
    positive: str | None = None

    @property
    def south_up(self) -> bool:
        """Whether north is the next row."""
        return self.georef is not None and self.georef.south_up

    def window(self, rows: slice, cols: slice) -> Masked:
        """Part of the values, in memory even if they were read in chunks.

        Parameters
        ----------
        rows, cols : slice
            The part, which in a volume is taken from every plane.

        Returns
        -------
        numpy.ma.MaskedArray
            Its cells, with nodata masked.
        """
        part: Any = self.values[..., rows, cols]
        return np.ma.asarray(part.compute() if is_dask(part) else part)

    def holds(self, classes: Iterable[float]) -> Mask:
        """The cells that hold any of some values.

        Parameters
        ----------
        classes : iterable of float
            The values to find. One that no cell holds gets an `InputWarning`.

        Returns
        -------
        numpy.ndarray
            A boolean mask. Nodata cells count by the value underneath.
        """
        found = np.zeros(self.values.shape, np.bool_)
        for value in classes:
            cells = equal_to(self.values.data, as_number(value, "a class"))
            if not cells.any():
                warn(f"no cell holds the value {value}")
            found |= cells
        return found

    def select(self, classes: Iterable[float]) -> Masked:
        """Pick out some classes, such as those of habitat, as a grid for a job.

        Parameters
        ----------
        classes : iterable of float
            The values to find. One that no cell holds gets an `InputWarning`.

        Returns
        -------
        numpy.ma.MaskedArray
            True on those classes, with the same nodata masked.
        """
        return np.ma.MaskedArray(self.holds(classes), np.ma.getmask(self.values))

    def aligned(self, other: "Raster") -> Masked:
        """Check that another raster has the same cells in the same place.

        Parameters
        ----------
        other : Raster
            The raster. One of another shape or place is an `InputError`.

        Returns
        -------
        numpy.ma.MaskedArray
            Its values.
        """
        shape = self.values.shape
        if other.values.shape != shape:
            raise InputError(f"does not line up: its shape is {other.values.shape}, not {shape}")
        if self.georef and other.georef and (why := self.georef.mismatch(other.georef, shape[-2:])):
            raise InputError(f"does not line up: {why}")
        return other.values

    def with_pits(self, cells: Array, encoding: str | Encoding | None) -> Any:
        """Turn some cells of a raster of flow directions into pits.

        Parameters
        ----------
        cells : numpy.ndarray
            A table with the columns ``row`` and ``col``.
        encoding : str or Encoding
            The encoding of the directions, which must have a code for a pit.

        Returns
        -------
        numpy.ma.MaskedArray or dask.array.Array
            A copy of the values with those pits.
        """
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
