"""Compare cells with numbers exactly, combine masks, and name the first cell at fault."""

import math
import numbers
import reprlib
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from gridfate.errors import InputError, Parameter, warn

Array: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]
Cell: TypeAlias = tuple[int, ...]  # (row, col), or in a volume (plane, row, col).
Number: TypeAlias = float | np.integer[Any] | np.floating[Any]

MARKERS = (-999_999, -99_999, -32_768, -32_767, -9999, 32_767, 65_535)  # And all beyond 1e38.
AXES = ("plane", "row", "col")
ONLY_SOME_JOBS = ". Only flood, grow and shrink take volumes."


def by_axis(cell: Sequence[Any]) -> dict[str, Any]:
    """The indices of a cell, or of several, by the names that they have in tables."""
    return dict(zip(AXES[-len(cell) :], cell, strict=True))


def in_words(cell: Sequence[int]) -> str:
    shown = by_axis([brief(at) for at in cell])
    return ", ".join(f"{axis.replace('col', 'column')} {at}" for axis, at in shown.items())


def is_dask(data: object) -> bool:
    """Whether this is a Dask array, or an xarray DataArray that holds one."""
    graph = getattr(data, "__dask_graph__", None)
    return graph is not None and graph() is not None


def without(mask: Mask, excluded: Mask | None) -> Mask:
    return mask if excluded is None else mask & ~excluded


def either(one: Mask | None, other: Mask | None) -> Mask | None:
    """The union of two masks, where ``None`` is an empty one."""
    if other is None or not other.any():
        return one
    return other if one is None else one | other


class _Brief(reprlib.Repr):
    def repr1(self, x: Any, level: int) -> str:
        if isinstance(x, np.generic) or (isinstance(x, np.ndarray) and not x.ndim):
            x = x.item()
        if shape := getattr(x, "shape", None) or getattr(getattr(x, "values", None), "shape", None):
            kind = "an array" if isinstance(x, np.ndarray) else f"a {type(x).__name__}"
            return f"{kind} of shape {shape}"
        if isinstance(x, int) and abs(x) > sys.float_info.max:  # Python may refuse to print it.
            return "an integer of over 300 digits"
        return " ".join(super().repr1(x, level).splitlines())


def brief(value: object) -> str:
    """An argument as an error shows it: on one short line, and an array by its shape alone."""
    return _Brief().repr1(value, 1)


def as_choice(value: object, name: str, choices: Sequence[str]) -> str:
    if not (isinstance(value, str) and value in choices):
        *most, last = map(repr, choices)
        raise InputError(f"{name} must be {', '.join(most)} or {last}, not {brief(value)}")
    return value


def as_flag(value: Any, name: str) -> bool:
    if not (isinstance(value, numbers.Real | None) or getattr(value, "shape", None) == ()):
        raise InputError(f"{name} must be True or False, not {brief(value)}")
    return bool(value)


def as_number(value: object, name: str) -> Any:
    """A real number, as a Python one where that loses nothing. Beyond all floats it is infinite."""
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, numbers.Real):
        raise InputError(f"{name} must be a number, not {brief(value)}")
    if isinstance(value, int) and abs(value) > sys.float_info.max:
        return math.inf if value > 0 else -math.inf
    return value


def finite(value: Any) -> Any:
    """A value for strict JSON, in which NaN and infinity become ``None``."""
    if isinstance(value, float | np.floating):
        return float(value) if math.isfinite(value) else None
    return value


def cast(number: Any, dtype: np.dtype[Any]) -> Any:
    """A number, or several, in a float grid's own type, so that 0.1 means the grid's 0.1."""
    with np.errstate(over="ignore"):
        try:
            # Not the scalar type's own call: older NumPy makes a scalar of an array of one.
            return np.asarray(number, dtype)[()]
        except OverflowError:
            if np.ndim(number):
                return np.array([cast(one, dtype) for one in number])
            return dtype.type(math.inf if number > 0 else -math.inf)


def equal_to(values: Array, number: Any) -> Mask:
    """The cells that hold a number. One that the grid's type cannot hold matches none."""
    if values.dtype.kind == "f":
        return np.asarray(values == cast(number, values.dtype))
    if abs(number) < 2**64 and number == int(number):
        integers = values.view(np.uint8) if values.dtype.kind == "b" else values
        return np.asarray(integers == int(number))
    return np.zeros(values.shape, np.bool_)


def first_cell(mask: Mask) -> Cell | None:
    """The first true cell in row-major order, if there is one."""
    if not mask.any():
        return None
    return tuple(map(int, np.unravel_index(np.argmax(mask), mask.shape)))


def refuse_any(
    faulty: Mask, values: Array, complaint: str, origin: Cell = (0, 0), *advice: object
) -> None:
    """Raise for the first faulty cell. The complaint's ``{}`` becomes its value and place."""
    cell = first_cell(faulty)
    if cell is None:
        return
    value = values[cell]
    shown = repr(str(value)) if isinstance(value, str) else str(value).removesuffix(".0")
    place = f"{shown} at {in_words([*cell[:-2], cell[-2] + origin[0], cell[-1] + origin[1]])}"
    raise InputError(complaint.replace("{}", place, 1), ". " if advice else "", *advice)


def is_marker(value: Any) -> bool:
    """Whether a NumPy number is a usual value for nodata."""
    return bool(value.item() in MARKERS or 1e38 < abs(value.item()) < math.inf)


def warn_of_markers(heights: Array) -> None:
    """Warn of a usual nodata value that was never declared, and so would be a lake or a wall."""
    if heights.size:
        for name, value in (("lowest", heights.min()), ("highest", heights.max())):
            if is_marker(value):
                warn(f"the {name} cell holds {as_typed(value)}. ", *nodata_advice(value))


def as_typed(value: Any) -> float:
    """A cell's value as the Python number with the fewest digits that stands for it."""
    shown = str(int(value) if isinstance(value, np.bool_) else value).removesuffix(".0")
    return int(shown) if shown.lstrip("-").isdecimal() else float(shown)


def nodata_advice(value: Any) -> tuple[object, ...]:
    """For a faulty value that might be a marker which was never declared."""
    return "If it marks missing cells, pass ", Parameter("nodata", as_typed(value)), "."
