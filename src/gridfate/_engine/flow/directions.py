"""Decode flow directions to one byte a cell, and end the walks that leave the map."""

from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.network import crossings, offsets_for
from gridfate._kernels import radix
from gridfate._kernels.flow import successors
from gridfate.encodings import EDGE, INTO_NODATA, NODATA, STEPS, Encoding
from gridfate.encodings._decoding import decode
from gridfate.encodings.fitting import two_cell_loops
from gridfate.encodings.known import with_tied_sinks
from gridfate.grid import Array, Cell
from gridfate.grid._compass import Compass


class Notation(NamedTuple):
    """How a grid writes its directions."""

    encoding: str | Encoding | None
    nodata: Any
    compass: Compass
    tied_sinks: bool = False

    def decode(self, directions: Any, origin: Cell = (0, 0)) -> Array:
        """A new grid of codes, not yet sealed."""
        encoding = with_tied_sinks(self.encoding) if self.tied_sinks else self.encoding
        return decode(directions, encoding, self.nodata, self.compass, origin, _look_up)


def _look_up(table: Array, values: Array, out: Array) -> None:
    if jit.compiling():
        radix.take(table, values.ravel().view(f"u{values.itemsize}"), out.ravel())
    else:
        table.take(values, out=out)


def facing_cells(code: Array) -> Array:
    """`two_cell_loops`. Real rivers have none, which a kernel sees far sooner."""
    flat, offsets = code.ravel(), offsets_for(code.shape[1])

    def has_any(part: slice) -> bool:
        return successors.any_facing(part.start, part.stop, flat, offsets)

    parts = runtime.slices(0, code.size, 4 * runtime.SLICE)
    if jit.compiling() and not any(runtime.in_parallel("reading directions", has_any, parts)):
        return np.zeros(0, np.intp)
    return two_cell_loops(code)


def seal(code: Array, wrap: tuple[int, ...] = ()) -> Array:
    """End, in place, every walk that is about to leave the grid or enter nodata."""
    height, width = code.shape
    for value, (rows, cols) in enumerate(STEPS):
        for axis, (step, view) in enumerate(((rows, code), (cols, code.T))):
            if step and code.size and axis not in wrap:
                rim = view[0 if step < 0 else -1]
                rim[rim == value] = EDGE
    if code.max(initial=0) < NODATA:
        return code
    flat, offsets = code.ravel(), offsets_for(width)
    crossing, targets = crossings(code, wrap)
    across = np.where(flat[targets] == NODATA, INTO_NODATA, flat[crossing])

    def stop_at_nodata(part: slice) -> None:
        for value, offset in enumerate(offsets[:8].tolist()):
            low, high = max(part.start, -offset), min(part.stop, height * width - offset)
            if low < high:
                cells, ahead = flat[low:high], flat[low + offset : high + offset]
                np.copyto(cells, INTO_NODATA, where=(cells == value) & (ahead == NODATA))

    runtime.in_parallel("reading directions", stop_at_nodata, runtime.slices(0, code.size))
    flat[crossing] = across  # For these, `stop_at_nodata` looked at another cell.
    return code
