"""A grid as a file gave it."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from gridfate.encodings import Encoding, pit_code
from gridfate.errors import InputError, InputWarning
from gridfate.grid import Array, Mask, as_number, either, equal_to, is_dask
from gridfate.io.georef import Georef

Masked: TypeAlias = "np.ma.MaskedArray[Any, Any]"
DECLARED = "declared"


@dataclass(frozen=True, eq=False)
class Raster:
    """A grid and what its file says about it, as `read` returns it.

    Attributes
    ----------
    values
        A masked array, ready for any job. Nodata is masked, and keeps its value underneath.
        If it was read in chunks, a Dask array of such blocks.
    georef
        The place on the map, or ``None``.
    nodata
        The value that marks missing cells, if one does.
    encoding
        The encoding of directions, if the file declares one.
    notes
        What was assumed in reading, such as a title that was skipped.
    """

    values: Masked
    georef: Georef | None = None
    nodata: Any = None
    encoding: str | None = None
    notes: tuple[str, ...] = ()

    @property
    def south_up(self) -> bool:
        """Whether north is the next row. Pass this to `drain`."""
        return self.georef is not None and self.georef.south_up

    def window(self, rows: slice, cols: slice) -> Masked:
        """Part of the values, in memory even if they were read in chunks."""
        part: Any = self.values[rows, cols]
        return np.ma.asarray(part.compute() if is_dask(part) else part)

    def holds(self, classes: Iterable[float]) -> Mask:
        """The cells that hold any of some values. A value that no cell holds gets a warning."""
        found = np.zeros(self.values.shape, np.bool_)
        for value in classes:
            cells = equal_to(self.values.data, as_number(value, "a class"))
            if not cells.any():
                warnings.warn(f"no cell holds the value {value}", InputWarning, stacklevel=2)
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
        if self.georef and other.georef and (why := self.georef.mismatch(other.georef, shape)):
            raise InputError(f"does not line up: {why}")
        return other.values

    def with_pits(self, cells: Array, encoding: str | Encoding | None) -> Any:
        """A copy of the directions in which the ``row, col`` of each row of a table is a pit."""
        code = pit_code(encoding, self.values.dtype, self.nodata)
        values: Any = self.values
        pits = cells["row"], cells["col"], code
        if is_dask(values):
            return values.map_blocks(partial(_with_pits, *pits), meta=values._meta)
        return _with_pits(*pits, values)


def _with_pits(rows: Array, cols: Array, code: int, block: Any, block_info: Any = None) -> Any:
    top, left = (ends[0] for ends in block_info[0]["array-location"]) if block_info else (0, 0)
    rows, cols, repaired = rows - top, cols - left, block.copy()
    inside = (rows >= 0) & (rows < block.shape[0]) & (cols >= 0) & (cols < block.shape[1])
    repaired[rows[inside], cols[inside]] = code
    return repaired


def chosen_nodata(given: Any, declared: Any = None) -> Any:
    return declared if isinstance(given, str) and given == DECLARED else given


def unpacked(values: Masked, scaling: tuple[float, float]) -> Masked:
    """Apply the scale and the offset with which a file packs real numbers into integers."""
    if scaling == (1, 0):
        return values
    return np.ma.MaskedArray(values.data * np.float64(scaling[0]) + scaling[1], values.mask)


def masked(values: Array, nodata: Any, missing: Mask | None = None) -> Masked:
    """Mask NaN and a nodata value, besides any cells known to be missing."""
    if values.dtype.kind == "U":
        missing = either(missing, None if nodata is None else values == str(nodata))
    elif values.dtype.kind in "biuf":
        if values.dtype.kind == "f":
            missing = either(missing, np.isnan(values))
        if nodata is not None:
            missing = either(missing, _matches(values, as_number(nodata, "nodata")))
    else:
        raise InputError(f"its cells are {values.dtype}, not real numbers")
    # NumPy's default fill, 999999, hangs a Dask cluster that tries to send narrow integers.
    fill = np.zeros((), values.dtype).item()
    return np.ma.MaskedArray(values, np.ma.nomask if missing is None else missing, fill_value=fill)


def _matches(values: Array, nodata: Any) -> Mask:
    # Tools print the largest float32, their favourite nodata, to varying numbers of digits.
    if values.dtype.kind == "f" and values.itemsize >= 4 and 3.4e38 <= abs(nodata) <= 3.403e38:
        signed = values if nodata > 0 else -values
        return np.asarray((signed >= 3.4e38) & (signed <= np.float64(3.403e38)))
    return equal_to(values, nodata)
