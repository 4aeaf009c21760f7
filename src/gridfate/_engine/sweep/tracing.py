"""Label each cell with its basin: the local minimum that its earlier neighbours lead down to."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.critical import Critical, NeighbourScan
from gridfate._kernels.sweep import contraction
from gridfate.grid import Array

CELLS_A_SADDLE = 40  # With more saddles, passes over a strip take less time than walks from those.


class Tracer:
    """The basins of a framed grid, numbered from 1, by lazy path compression.

    `firsts` has the first basin of each strip of rows, and then `nodes`.
    """

    def __init__(
        self, key: Array, frame: Frame, scan: NeighbourScan, strips: list[Critical]
    ) -> None:
        self._key, self._index, self._offsets = key, frame.index, scan.offsets
        self.firsts = np.cumsum([1, *(len(strip.minima) for strip in strips)]).tolist()
        self.nodes = nodes = self.firsts[-1]  # The basins, and 0 for absent cells.
        # There may be half as many places again as cells, which is more than int32 counts.
        onward = runtime.arange(nodes + frame.size, np.uint32 if frame.index is np.int32 else int)
        self._ways = contraction.Ways(scan.way, scan.descent, nodes, onward)
        self._is_complete = False

        def begin(at: int) -> None:
            span, minima, _, saddles, _ = strips[at]
            self._by_cell[minima] = np.arange(*self.firsts[at : at + 2], dtype=frame.index)
            if CELLS_A_SADDLE * len(saddles) > span.stop - span.start:
                for part in runtime.slices(span.start, span.stop, 2 * runtime.SLICE):
                    contraction.shorten_ways(part.start, part.stop, self._ways)

        runtime.in_parallel("tracing", begin, range(len(strips)))

    @property
    def _by_cell(self) -> Array:
        return np.asarray(self._ways.onward[self.nodes :].view(self._index))

    def links(self, strip: Critical) -> tuple[Array, Array, Array]:
        """Each saddle of a strip with each pair of basins that it joins."""
        most = int(np.bitwise_count(strip.leads).sum()) - len(strip.leads)
        cells, first, second = np.empty((3, most), self._index)
        tables = (strip.leads, self._offsets, self._ways)
        count = contraction.link_basins(strip.saddles, *tables, cells, first, second)
        return cells[:count].copy(), first[:count].copy(), second[:count].copy()

    @property
    def basin(self) -> Array:
        """The basin of every framed cell; 0 where it is absent."""
        if not self._is_complete:
            jit.expect(len(self._key))
            self._trace(len(self._key), np.zeros(0, self._index))
            self._ways = self._ways._replace(way=np.zeros(0, np.uint8))  # No walk is left.
            self._is_complete = True
        return self._by_cell

    def basins_of(self, cells: Array) -> Array:
        """``basin[cells]``, with no pass over the others."""
        if not self._is_complete:
            jit.expect(2 * len(cells))
            self._trace(len(cells), cells.astype(self._index, copy=False))
        return gather(self._by_cell, cells)

    def _trace(self, count: int, cells: Array) -> None:
        if not self._ways.onward.flags.writeable:  # It was unpickled into shared memory.
            self._ways = self._ways._replace(onward=self._ways.onward.copy())
        tables = (cells, self._key, np.iinfo(self._key.dtype).max, self._ways)
        runtime.in_parallel(
            "tracing",
            lambda part: contraction.trace_basins(part.start, part.stop, *tables),
            runtime.slices(0, count),
        )
