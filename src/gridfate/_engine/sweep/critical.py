"""Find the critical cells: local minima, where pieces start, and saddles, where they may merge.

A saddle's earlier neighbours form several connected groups. A *lead* is one neighbour that
represents its group. A *run* is a stretch of a row that falls to one cell and then rises.
"""

import functools
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.frame import REACH, Frame
from gridfate._kernels import bits
from gridfate._kernels.sweep import saddles
from gridfate.grid import Array, Cell


class Critical(NamedTuple):
    """The runs, minima and saddles of one span of framed cells."""

    start: int  # The span's first cell.
    exits: Array  # For each run, an earlier neighbour of its earliest cell, or else that cell.
    births: Array  # The keys of the minima.
    saddles: Array
    leads: Array  # For each saddle, a bit for one neighbour in each of its groups.


class NeighbourScan:
    """Classifies cells by which of their neighbours appear earlier.

    `offsets` has the flat offset of each neighbour, by its bit. `run_ends` is a mask in whole
    words, with a bit for the last cell of each run that has been scanned.
    """

    def __init__(self, key: Array, frame: Frame, connectivity: int) -> None:
        self._key, self._frame, self._span = key, frame, frame.span()
        self.run_ends = np.zeros(8 * (frame.size // 64 + 1), np.uint8)
        self._is_plane = len(frame.shape) == 2
        steps = (
            frame.steps(8) if self._is_plane else _nearest_first(frame.steps(max(connectivity, 18)))
        )
        self.offsets = np.array(steps, np.int64) @ np.array(frame.strides, np.int64)
        self._leads = _lead_table(tuple(steps[: saddles.TABLED]), REACH[connectivity])
        # ``_descent[way]`` is the offset from a cell to an earlier one, or 0 at a minimum.
        if self._is_plane:  # A cell's way is its set of earlier neighbours; in a volume, one lead.
            self._flip = 0 if connectivity == 8 else -1
            first_lead = np.bitwise_count((self._leads - 1) & ~self._leads) % 8
            self._descent = np.where(self._leads, self.offsets[first_lead], 0)
        else:
            self._corner_neighbours = _corner_neighbours(steps)
            self._descent = np.pad(self.offsets, (0, saddles.NO_LEAD + 1 - len(steps)))

    def of_strip(self, rows: slice) -> list[Critical]:
        """Scan some rows in spans of a few slices, no two of which share a byte of `run_ends`."""
        start, stop = ((row + 1) * self._frame.strides[0] // 8 for row in (rows.start, rows.stop))
        stop += rows.stop == self._frame.shape[0]
        return [self._of_span(some) for some in runtime.slices(start, stop, runtime.SLICE // 3 + 1)]

    def _of_span(self, octets: slice) -> Critical:
        start, words = 8 * octets.start, (octets.stop - octets.start) // 8 + 1
        # Before the grid's first cell and after its last, the frame has no neighbours to look at.
        first, stop = (min(max(cell - start, 0), 8 * octets.stop - start) for cell in self._span)
        way, roles = np.empty((2, 64 * words), np.uint8)
        if self._is_plane:
            wide = np.empty(saddles.BLOCK, self._key.dtype)
            saddles.mark_ring(start + first, self._frame.width, self._key, wide, way[first:stop])
            saddles.find_roles(way.view(np.int64), self._flip, roles.view(np.int64))
        else:
            leads, tables = np.zeros(stop, np.uint32), (self.offsets, self._corner_neighbours)
            saddles.mark_cube(start + first, self._key, *tables, leads[first:])
            saddles.find_leads(self._key[start:], self._key[0], self._leads, leads, way, roles)
        roles[:first] = roles[stop:] = 0
        masks = np.zeros((2, 8 * words), np.uint8)
        saddles.pack_roles(
            as_words(roles).view(np.int64), masks[0], masks[1], self.run_ends[octets]
        )
        is_saddle, is_lowest = as_words(masks)
        cells = np.empty(saddles.count_set(is_saddle), self._frame.index)
        if self._is_plane:
            leads = np.empty(len(cells), np.uint32)
            saddles.list_saddles(start, is_saddle, way, self._leads, cells, leads)
        else:
            bits.list_set(start, is_saddle, cells)
            leads = leads.take(cells - start)
        return Critical(start, *self._exits_and_births(start, is_lowest, way), cells, leads)

    def _exits_and_births(self, start: int, is_lowest: Array, way: Array) -> tuple[Array, Array]:
        runs = saddles.count_set(is_lowest)
        exits, births = np.empty(runs, self._frame.index), np.empty(runs, self._key.dtype)
        minima = saddles.list_exits(start, is_lowest, way, self._descent, self._key, exits, births)
        return exits, births[:minima].copy()


def as_words(octets: Array) -> Array:
    """Bytes as words, with the first byte lowest."""
    return octets.view("<u8").astype(np.uint64, copy=False)


def _nearest_first(steps: list[Cell]) -> list[Cell]:
    """Faces, edges and then corners. Left and right come first, and ways stay near in memory."""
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
