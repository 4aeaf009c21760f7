"""Find the critical cells: local minima, where pieces start, and saddles, where they may merge.

A saddle's earlier neighbours form several connected groups. A *lead* is one neighbour that
represents its group.
"""

import functools
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.frame import REACH, Frame
from gridfate._kernels.sweep import saddles
from gridfate.grid import Array, Cell


class Critical(NamedTuple):
    """The minima and saddles of one span of framed cells."""

    span: slice
    minima: Array
    births: Array  # Their keys.
    saddles: Array
    leads: Array  # For each saddle, a bit for one neighbour in each of its groups.


class NeighbourScan:
    """Classifies cells by a look-up table over which of their neighbours appear earlier.

    `offsets` has the flat offset of each neighbour, by its bit. Once a strip is scanned,
    ``descent[way[cell]]`` is the offset from each of its cells to an earlier one, or 0 at a
    minimum.
    """

    def __init__(self, key: Array, frame: Frame, connectivity: int) -> None:
        self._key, self._frame = key, frame
        self._absent = key.dtype.type(np.iinfo(key.dtype).max)
        self.way = runtime.empty(frame.size, np.uint8)
        self._is_plane = len(frame.shape) == 2
        steps = (
            frame.steps(8) if self._is_plane else _nearest_first(frame.steps(max(connectivity, 18)))
        )
        self.offsets = np.array(steps, np.int64) @ np.array(frame.strides, np.int64)
        self._leads = _lead_table(tuple(steps[: saddles.TABLED]), REACH[connectivity])
        if self._is_plane:  # A cell's way is its set of earlier neighbours; in a volume, one lead.
            self._groups = np.bitwise_count(self._leads)
            first_lead = np.bitwise_count((self._leads - 1) & ~self._leads) % 8
            self.descent = np.where(self._leads, self.offsets[first_lead], 0)
        else:
            self._corner_neighbours = _corner_neighbours(steps)
            self.descent = np.pad(self.offsets, (0, saddles.NO_LEAD + 1 - len(steps)))

    def of_strip(self, rows: slice) -> Critical:
        scan = self._in_a_plane if self._is_plane else self._in_a_volume
        span = slice(*self._frame.span(rows))
        parts = runtime.slices(span.start, span.stop, 2 * runtime.SLICE)
        cells, leads = map(np.concatenate, zip(*map(scan, parts), strict=True))
        minima = np.empty_like(cells)
        count = saddles.set_minima_apart(cells, leads, minima)
        minima = minima[: len(cells) - count].copy()
        return Critical(span, minima, self._key.take(minima), cells[:count], leads[:count])

    def _in_a_plane(self, part: slice) -> tuple[Array, Array]:
        start, stop, way = part.start, part.stop, self.way
        cells = np.empty(stop - start, self._frame.index)
        saddles.mark_ring(start, stop, self._frame.width, self._key, self._absent, way)
        cells = cells[: saddles.list_in_plane(start, way[part], self._groups, cells)]
        return cells, self._leads.take(way.take(cells))

    def _in_a_volume(self, part: slice) -> tuple[Array, Array]:
        start, stop, key = part.start, part.stop, self._key
        cells, bits = np.empty(stop - start, self._frame.index), np.zeros(stop - start, np.uint32)
        saddles.mark_cube(start, key, self.offsets, self._corner_neighbours, bits)
        tables = (key[part], self._absent, self._leads, self.way[part])
        count = saddles.list_in_volume(start, *tables, bits, cells)
        return cells[:count].copy(), bits[:count].copy()


def _nearest_first(steps: list[Cell]) -> list[Cell]:
    """Faces, edges and then corners. Walks take the first, so it is one that is near in memory."""
    return sorted(steps, key=lambda step: (np.count_nonzero(step), *map(abs, step)))


def _corner_neighbours(steps: list[Cell]) -> Array:
    """For each corner, the bits of the six neighbours that it touches.

    Those all touch each other, so a corner matters only if none of them is earlier.
    """
    beside = np.abs(np.array(steps)[:, None] - steps[: saddles.TABLED]).max(axis=2) == 1
    beside[: saddles.TABLED] = False
    return np.asarray(beside @ (1 << np.arange(saddles.TABLED)), np.uint32)


@functools.cache
def _lead_table(steps: tuple[Cell, ...], reach: int) -> Array:
    """For each bit set of earlier neighbours, the lowest bit of each group that touches the cell.

    `reach` is the number of axes along which two cells may differ and still touch.
    """

    def touching(place: Cell | int) -> int:
        apart = np.abs(np.subtract(steps, place))
        touches = (apart.max(axis=1) == 1) & (apart.sum(axis=1) <= reach)
        return int(touches @ (1 << np.arange(len(steps))))

    grown = np.zeros(1, np.uint32)  # Each set with all that it touches.
    for bit, step in enumerate(steps):
        grown = np.concatenate([grown, grown | (1 << bit | touching(step))])
    sets = np.arange(len(grown), dtype=np.uint32)
    first = sets & touching(0)
    first &= -first
    group = first
    while not np.array_equal(group, larger := grown[group] & sets):
        group = larger
    leads, rest = first, sets & ~group
    while not np.array_equal(leads, more := first | leads[rest]):
        leads = more
    return np.asarray(leads)
