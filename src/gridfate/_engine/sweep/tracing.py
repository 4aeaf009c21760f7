"""Label each cell with its basin: the local minimum that its earlier neighbours lead down to."""

import itertools

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.sweep.critical import Critical, NeighbourScan, as_words
from gridfate._kernels.sweep import contraction
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array, Mask


class Tracer:
    """The basins of a framed grid, numbered from 1, and the links between them.

    `firsts` has the first basin of each strip of rows, and then `nodes`.
    """

    def __init__(
        self, key: Array, frame: Frame, scan: NeighbourScan, strips: list[list[Critical]]
    ) -> None:
        """This uses up the `exits` of the strips."""
        self._key, self._index, self._offsets = key, frame.index, scan.offsets
        minima = (sum(len(span.births) for span in strip) for strip in strips)
        self.firsts = list(itertools.accumulate(minima, initial=1))
        self.nodes = nodes = self.firsts[-1]  # The basins, and 0 for absent cells.
        runs = (sum(len(span.exits) for span in strip) for strip in strips)
        places = list(itertools.accumulate(runs, initial=nodes))
        ends, onward = as_words(scan.run_ends), runtime.empty(places[-1], frame.index)
        # Absent cells at the grid's start are the end of a run that has no place.
        first = nodes - int(key[frame.span()[0]] == key[0])
        before = np.append(first, np.bitwise_count(ends)).cumsum(dtype=frame.index)
        self._ways = ways = contraction.Ways(ends.view(np.int64), before, onward)
        onward[0] = 0

        def begin(strip: int) -> None:
            place, (basin, stop) = places[strip], self.firsts[strip : strip + 2]
            onward[basin:stop] = np.arange(basin, stop, dtype=frame.index)
            for at, span in enumerate(strips[strip]):
                contraction.point_onward(span.exits, place, basin, ways)
                place, basin = place + len(span.exits), basin + len(span.births)
                strips[strip][at] = span._replace(exits=np.zeros(0))

        def shorten(strip: int) -> None:
            for part in runtime.slices(*places[strip : strip + 2]):
                contraction.shorten_ways(part.start, part.stop, nodes, onward)

        runtime.in_parallel("tracing", begin, range(len(strips)))
        runtime.in_parallel("tracing", shorten, range(len(strips)))

    def near(self, cells: list[int]) -> Mask:
        """Which basins come as near to one of some cells, by flat index, as a neighbour does."""
        is_near, reach = np.zeros(self.nodes, np.bool_), int(self._offsets.max())
        for cell in cells:
            last = min(cell + reach, len(self._key) - 1)
            contraction.mark_basins(max(cell - reach, 0), last, self._ways, is_near)
        return is_near

    def links(self, spans: list[Critical]) -> Saddles:
        """Each saddle of some spans with each pair of basins that it joins."""
        most = sum(int(np.bitwise_count(span.leads).sum()) - len(span.leads) for span in spans)
        links = Saddles(np.empty(most, self._key.dtype), *np.empty((3, most), self._index))
        count, tables = 0, (self._offsets, self._key, self._ways)
        for span in spans:
            count = contraction.link_basins(span.saddles, span.leads, *tables, count, links)
        return Saddles(*(column[:count] for column in links))

    def all_basins(self) -> Array:
        """The basin of every framed cell; 0 where it is absent."""
        jit.expect(len(self._key) / 2)
        basin = runtime.empty(len(self._key), self._index)

        def spread(words: slice) -> None:
            contraction.spread_basins(words.start, words.stop, self._key, self._ways, basin)

        # Each task has a huge page to itself, which the system would else clear twice.
        parts = runtime.slices(0, len(self._ways.ends), max(runtime.SLICE // 32, 1))
        runtime.in_parallel("tracing", spread, parts)
        return basin

    def basins_of(self, cells: Array) -> Array:
        """``all_basins()[cells]``, with no pass over the others."""
        jit.expect(len(cells))
        cells, basins = cells.astype(self._index, copy=False), np.empty(len(cells), self._index)

        def look_up(part: slice) -> None:
            contraction.look_up_basins(cells[part], self._key, self._ways, basins[part])

        runtime.in_parallel("tracing", look_up, runtime.slices(0, len(cells)))
        return basins
