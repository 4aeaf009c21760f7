"""Translate letters, or the codes of an encoding, to one byte a cell."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate.encodings._causes import HEIGHTS, likely_cause, look_like_heights
from gridfate.encodings.known import LETTERS, NODATA, UNKNOWN, Encoding, as_encoding, meanings_of
from gridfate.errors import InputError, plural
from gridfate.grid import (
    Array,
    Cell,
    Grid,
    Mask,
    as_array,
    as_grid,
    brief,
    either,
    equal_to,
    refuse_any,
)
from gridfate.grid._compass import Compass
from gridfate.grid._markers import as_markers

LookUp = Callable[[Array, Array, Array], None]  # A table, uint8 or int16 indices, and the output.


def _take(table: Array, values: Array, out: Array) -> None:
    table.take(values, out=out)


def decode(
    directions: Any,
    encoding: str | Encoding | None,
    nodata: Any,
    compass: Compass,
    origin: Cell = (0, 0),
    look_up: LookUp = _take,
) -> Array:
    """A new grid of codes: a step, `PIT`, `EDGE` or `NODATA`. Errors count cells from `origin`.

    The engine passes a faster `look_up`, which this layer may not import.
    """
    if isinstance(directions, str | bytes):
        directions = [row for line in directions.splitlines() if (row := line.strip())]
    grid = as_array(directions, "directions")
    if grid.values.dtype.kind in "OT":  # As pandas holds text.
        grid = Grid(as_array(grid.values.tolist(), "directions").values, grid.missing)
    if grid.values.dtype.kind in "SU" or (grid.values.shape == (0,) and encoding is None):
        if encoding is not None:
            raise InputError("an encoding is for numeric directions, but these are letters")
        values, missing = _as_letters(grid, nodata)
        meanings = {ord(letter): code for group, code in LETTERS.items() for letter in group}
        shown, complaint = values.view("U1"), "{} is not a direction: use UDLR, NSWE or ^v<>"
    else:
        values, missing = as_grid(grid.values, "directions", nodata)
        missing = either(missing, grid.missing)
        if encoding is None and look_like_heights(values if missing is None else values[~missing]):
            raise InputError(f"these are not directions. {HEIGHTS}")
        meanings = meanings_of(as_encoding(encoding), values.dtype)
        name = repr(encoding) if isinstance(encoding, str) else "this encoding"
        shown, complaint = values, f"{{}} is not a direction in {name}"
    meanings = {
        value: compass.in_grid(code) if code < 8 else code for value, code in meanings.items()
    }
    code = _translate(values, missing, meanings, look_up)
    if code.max(initial=0) == UNKNOWN:
        advice = () if shown.dtype.kind == "U" else likely_cause(shown, code, encoding)
        refuse_any(code == UNKNOWN, shown, complaint, origin, *advice)
    return code


def _as_letters(grid: Grid, nodata: Any) -> Grid:
    """Rows of text, or a grid of characters, as a grid of code points."""
    text, missing = grid
    text = np.ascontiguousarray(text, text.dtype.newbyteorder("="))
    if text.dtype.kind == "S":  # NumPy's own cast is 50 times slower, and fails beyond ASCII.
        text = text.view(np.uint8).astype(np.uint32).view(f"U{text.itemsize}")
    if text.ndim not in (1, 2):
        raise InputError(f"directions must have 2 dimensions, but their shape is {text.shape}")
    if text.ndim == 2:
        if text.itemsize > 4:
            refuse_any(np.strings.str_len(text) > 1, text, "{} is not one letter")
        points = text.astype("U1", copy=False).view(np.uint32)
    else:
        lengths = np.strings.str_len(text)
        width = int(lengths[0]) if len(text) else 0
        if (lengths != width).any():
            row = np.argmax(lengths != width)
            raise InputError(
                f"row {row} has {plural(int(lengths[row]), 'letter')}, but row 0 has {width:,}"
            )
        points = text.view(np.uint32).reshape(len(text), text.itemsize // 4)[:, :width]
        missing = None if missing is None else np.broadcast_to(missing[:, None], points.shape)
    for letter in as_markers(nodata):
        if not isinstance(letter, str) or len(letter) != 1:
            raise InputError(f"nodata among letters must be one character, not {brief(letter)}")
        missing = either(missing, points == ord(letter))
    return Grid(points, missing)


def _translate(
    values: Array, missing: Mask | None, meanings: dict[int, int], look_up: LookUp
) -> Array:
    """Look each value up: through a table of all 16-bit values, and one by one beyond those."""
    table = np.full(2**16, UNKNOWN, np.uint8)
    beyond = {}
    for value, meaning in meanings.items():
        if -(2**15) <= value < 2**15:
            table[value] = meaning
        else:
            beyond[value] = meaning
    code = runtime.empty(values.size, np.uint8).reshape(values.shape)
    index = np.uint8 if values.dtype == np.uint8 else np.int16

    def translate(rows: slice) -> None:
        strip, codes = values[rows], code[rows]
        with np.errstate(invalid="ignore"):
            short = strip.astype(index, order="C", copy=False)
        look_up(table, short, codes)
        if not np.can_cast(strip.dtype, np.int16):
            codes[short != strip] = UNKNOWN
            for value, meaning in beyond.items():
                codes[equal_to(strip, value)] = meaning
        if missing is not None:
            np.copyto(codes, NODATA, where=missing[rows])

    runtime.in_parallel("reading directions", translate, runtime.row_slices(values.shape))
    return code
