"""Write one byte a cell as the codes of an encoding."""

import numpy as np

from gridfate.encodings.known import EDGE, INTO_NODATA, NODATA, PIT, STEPS, Encoding
from gridfate.errors import InputError
from gridfate.grid import Array
from gridfate.grid._compass import Compass
from gridfate.grid._packing import Masked


def anticlockwise(compass: Compass) -> list[int]:
    """The codes of the eight steps, in order on the map from east round by north."""
    return [compass.in_grid(-turn % 8) for turn in range(8)]


def encode(code: Array, encoding: Encoding, compass: Compass) -> Masked:
    """Internal codes as those of an encoding, with the same flow. Steps off the map are `EDGE`.

    Nodata is masked, and so are pits if the encoding has no code for them.
    """
    dtype, marker = storage(encoding)
    values = np.full(NODATA + 1, marker, dtype)
    values[[compass.in_grid(turn) for turn in range(8)]] = list(encoding.directions)
    values[PIT] = next(iter(encoding.pits), marker)
    written = values[code]
    rows, cols = np.nonzero((code == EDGE) | (code == INTO_NODATA))
    written[rows, cols] = values[_ways_out(code, rows, cols, compass)]
    return np.ma.MaskedArray(written, written == marker, fill_value=marker)


def storage(encoding: Encoding) -> tuple[np.dtype[np.integer], int]:
    """The narrowest type for an encoding, and the value that is nodata in it."""
    needed = [*encoding.directions, *list(encoding.pits)[:1]]
    taken = {*encoding.directions, *encoding.pits, *encoding.edges}
    for name in ("u1", "i2", "i4", "i8"):
        limits = np.iinfo(name)
        default = limits.max if name == "u1" else limits.min
        for marker in encoding.nodata or (default,):
            fits = all(limits.min <= value <= limits.max for value in (*needed, marker))
            if fits and marker not in taken:
                return np.dtype(name), marker
    raise InputError("the codes of this encoding do not fit 64 bits")


def _ways_out(code: Array, rows: Array, cols: Array, compass: Compass) -> Array:
    """For some sinks, a step off the map or into nodata: through a side if there is one."""
    beyond = np.where(code == NODATA, INTO_NODATA, code.dtype.type(0))
    beyond = np.pad(beyond, 1, constant_values=EDGE)
    kinds, ways = code[rows, cols], np.zeros(len(rows), np.uint8)
    for way in sorted(anticlockwise(compass), key=lambda way: way % 2)[::-1]:
        down, across = STEPS[way]
        ways[beyond[rows + 1 + down, cols + 1 + across] == kinds] = way
    return ways
