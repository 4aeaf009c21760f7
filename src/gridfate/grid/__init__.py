"""Turn what a caller passes into grids, masks and cells, or say what is wrong with it."""

import functools
import math
import numbers
import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, ParamSpec, TypeAlias, TypeVar

import numpy as np

from gridfate.errors import InputError, Parameter, plural
from gridfate.grid._cells import (
    AXES,
    ONLY_SOME_JOBS,
    Array,
    Cell,
    Mask,
    Number,
    as_choice,
    as_flag,
    as_number,
    brief,
    by_axis,
    cast,
    either,
    equal_to,
    finite,
    first_cell,
    in_words,
    is_dask,
    nodata_advice,
    refuse_any,
    without,
)
from gridfate.grid._compass import Compass
from gridfate.grid._markers import Nodata, marked
from gridfate.grid._packing import Masked

__all__ = [
    "AXES",
    "FACES",
    "NEVER",
    "PLACE_NAMES",
    "SIDES",
    "Array",
    "Cell",
    "Compass",
    "Grid",
    "Mask",
    "Masked",
    "Nodata",
    "Number",
    "Wrap",
    "as_array",
    "as_axis",
    "as_cell",
    "as_choice",
    "as_companion",
    "as_connectivity",
    "as_flag",
    "as_grid",
    "as_mask",
    "as_min_size",
    "as_number",
    "as_place",
    "as_wrap",
    "brief",
    "by_axis",
    "cast",
    "either",
    "equal_to",
    "finite",
    "first_cell",
    "in_words",
    "index_type",
    "is_dask",
    "nodata_advice",
    "refuse_any",
    "without",
    "without_wrap",
]

NEVER = 2**31 - 1
"""In a raster of years, the year that never comes."""

Wrap: TypeAlias = int | Sequence[int] | None  # The axes whose two ends are neighbours.

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

FACES = ("front", "back")  # The first and the last plane of a volume.
PLACE_NAMES = ("top", "bottom", "left", "right", *FACES, "edges", "nodata")
SIDES = ((-1, 0), (1, 0), (0, -1), (0, 1))
INT32_CELLS = 2**31 - 1  # From this many cells on, indices and counts take 64 bits.


class Grid(NamedTuple):
    """A caller's array, not copied, and which of its cells are nodata (``None`` for none)."""

    values: Array
    missing: Mask | None

    def hiding(self, cells: Mask) -> "Grid":
        """The same values, with some more cells taken for nodata."""
        return Grid(self.values, either(self.missing, cells))


def index_type(cells: int) -> type[np.signedinteger[Any]]:
    return np.int32 if cells < INT32_CELLS else np.int64


def as_array(data: Any, name: str) -> Grid:
    """Any array-like as an array and its masked cells, whatever its shape and type."""
    if is_dask(data):
        raise InputError(
            f"{name} is a Dask array, but this job needs the whole grid in memory. "
            "If it fits, pass it after .compute(); flood, drain and route work tile by tile."
        )
    try:
        if "numpy.ma" not in sys.modules:  # Then nothing is masked, and its import is slow.
            return Grid(np.asarray(data), None)
        masked = np.ma.asarray(data, order="K")
    except (ValueError, TypeError) as error:
        raise InputError(f"{name} is not a grid: {_unevenness(data) or error}") from None
    has_mask = masked.dtype.names is None and np.ma.is_masked(masked)
    return Grid(np.asarray(masked.data), np.array(masked.mask, order="C") if has_mask else None)


def _unevenness(rows: Any) -> str | None:
    lengths = [len(row) if hasattr(row, "__len__") else 1 for row in rows]
    for row, length in enumerate(lengths):
        if length != lengths[0]:
            return f"row {row} has {plural(length, 'cell')}, but row 0 has {lengths[0]:,}"
    return None


def as_grid(data: Any, name: str, nodata: Nodata = None, *, volume: bool = False) -> Grid:
    """Real numbers in 2-D, or in a `volume`. Masked cells, NaN and `nodata` are missing."""
    values, missing = as_array(data, name)
    if values.shape == (0,):
        values = values.reshape(0, 0)
    if not 2 <= values.ndim <= 2 + volume:
        wanted = "2 or 3" if volume else "2"
        advice = ONLY_SOME_JOBS if values.ndim == 3 else ""
        raise InputError(
            f"{name} must have {wanted} dimensions, but its shape is {values.shape}{advice}"
        )
    if values.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers of at most 64 bits, not {values.dtype}")
    if values.dtype.kind == "f" and np.isnan(values.min(initial=0)):
        missing = either(missing, np.isnan(values))
    return Grid(values, either(missing, marked(values, nodata)))


def as_companion(data: Any, name: str, shape: tuple[int, ...]) -> Grid:
    """A number for all cells, or a grid that must match the main one."""
    if isinstance(data, numbers.Number | np.generic) or getattr(data, "shape", None) == ():
        values, missing = as_grid([[as_number(data, name)]], name)
        spread = None if missing is None else np.broadcast_to(missing, shape)
        return Grid(np.broadcast_to(values, shape), spread)
    grid = as_grid(data, name, volume=len(shape) == 3)
    if grid.values.shape != shape:
        raise InputError(f"{name} has shape {grid.values.shape}, but the grid has shape {shape}")
    return grid


def as_mask(data: Any, name: str, shape: tuple[int, ...]) -> Mask:
    """A new mask of the cells that are non-zero and not missing."""
    values, missing = as_companion(data, name, shape)
    return without(np.not_equal(values, 0, order="C"), missing)


def as_cell(cell: Any, shape: tuple[int, ...]) -> Cell:
    try:
        found = tuple(map(operator.index, cell))
    except TypeError:
        found = ()
    if len(found) != len(shape):
        count, names = "two" if len(shape) == 2 else "three", ", ".join(AXES[-len(shape) :])
        raise InputError(f"a cell must be {count} whole numbers ({names}), not {brief(cell)}")
    if not all(0 <= at < length for at, length in zip(found, shape, strict=True)):
        *most, last = map(plural, shape, ("plane", "row", "column")[-len(shape) :])
        raise InputError(f"{in_words(found)} is outside the grid of {', '.join(most)} and {last}")
    return found


def as_place(place: Any, shape: tuple[int, ...]) -> Array:
    """A cell or a boolean mask, as the row-major indices of its cells."""
    index = index_type(math.prod(shape))
    if isinstance(place, str) or not hasattr(place, "__len__") or getattr(place, "ndim", 1) == 0:
        raise InputError(f"a place must be a cell (row, col) or a mask, not {brief(place)}")
    if len(place) and np.ndim(place[0]) == 0:
        return np.array([np.ravel_multi_index(as_cell(place, shape), shape)], index)
    mask = as_mask(place, "the mask", shape)
    if np.asarray(place).dtype != np.bool_:  # It might be a list of cells, by chance 2 wide.
        raise InputError(f"a mask must be boolean, not {np.asarray(place).dtype}")
    return np.flatnonzero(mask).astype(index)


def as_connectivity(connectivity: int | None, axes: int = 2) -> int:
    choices, words = ((4, 8), "4 or 8") if axes == 2 else ((6, 18, 26), "6, 18 or 26 in a volume")
    if connectivity is None:
        return choices[0]
    if not isinstance(connectivity, numbers.Integral) or connectivity not in choices:
        raise InputError(f"connectivity must be {words}, not {brief(connectivity)}")
    return int(connectivity)


def as_axis(axis: Any, axes: int, name: str) -> int:
    """An axis by its number, which counts from the last if it is negative."""
    if (
        not isinstance(axis, numbers.Integral)
        or isinstance(axis, bool)
        or not -axes <= int(axis) < axes
    ):
        raise InputError(
            Parameter(name), f" takes axes by number, from 0 to {axes - 1}, not {brief(axis)}"
        )
    return int(axis) % axes


def as_wrap(wrap: Wrap, axes: int, name: str = "wrap") -> tuple[int, ...]:
    listed = wrap if isinstance(wrap, tuple | list | range) else () if wrap is None else (wrap,)
    return tuple(sorted({as_axis(axis, axes, name) for axis in listed}))


def without_wrap(job: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Mark a job that takes no `wrap`, so that a caller who passes one is told which jobs do."""

    @functools.wraps(job)
    def checked(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        if "wrap" in kwargs:
            others = ". Only flood, grow, shrink and drain wrap around."
            raise InputError(f"{job.__name__} takes no ", Parameter("wrap"), others)
        return job(*args, **kwargs)

    return checked


def as_min_size(min_size: int) -> int:
    if not isinstance(min_size, numbers.Integral) or min_size < 1:
        raise InputError(f"min_size must be a whole number of cells from 1, not {brief(min_size)}")
    return int(min_size)
