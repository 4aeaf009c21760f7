"""The union-find sweep: every merge of a grid whose cells appear in order of their keys."""

import math
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.sorting import gather, sort_in_place, stable_order
from gridfate._engine.sweep.critical import Critical, NeighbourScan
from gridfate._engine.sweep.forest import spanning_parts
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._engine.sweep.seams import crossings
from gridfate._engine.sweep.tracing import Tracer
from gridfate._kernels import union_find, wrapping
from gridfate._kernels.sweep.merges import Saddles
from gridfate.grid import Array

# In thinner strips, too many basins are shared. A volume's have half as many planes.
STRIP_ROWS = 128


class CountCurve(NamedTuple):
    """Each key at which the number of pieces changes, and the number from then on."""

    keys: Array
    counts: Array


class Sweep:
    """A framed grid of keys, reduced to a graph of its basins and that graph's spanning forest.

    Basins are numbered from 1, so there is one fewer than `nodes`. `forest` is the minimum
    spanning forest, in parts, so each of its links is a merge.
    """

    def __init__(
        self, key: Array, frame: Frame, connectivity: int, culverts: Array | None = None
    ) -> None:
        """`culverts` has two rows of framed cells: further pairs that count as neighbours."""
        jit.expect((10 if len(frame.shape) == 3 else 4) * frame.size)
        self.key, self.frame, self.connectivity = key, frame, connectivity
        self.absent = key.dtype.type(np.iinfo(key.dtype).max)
        scan = NeighbourScan(key, frame, connectivity)
        found = runtime.in_parallel("finding necks", scan.of_strip, _strips(frame.shape))
        tracer = Tracer(key, frame, scan, found)
        self._basins: Tracer | Array = tracer  # The basins of all cells take its place.
        self.nodes = tracer.nodes
        self._births = [span.births for strip in found for span in strip]
        self.forest = self._span(tracer, found)
        if frame.wrap:
            self._looped, self._turns = self._with_seams(joined(self.forest))
            order = np.arange(len(self._turns), dtype=frame.index)
            self.forest = [spanning_forest("merging", self._looped, order, self.nodes)]
        if culverts is not None:
            self._add_culverts(*culverts)

    def _span(self, tracer: Tracer, found: list[list[Critical]]) -> list[Saddles]:
        """The forest. This empties `found`, which on noise is much of the memory."""

        def links(strip: int) -> Saddles:
            spans, found[strip] = found[strip], []
            return tracer.links(spans)

        # A basin that a strip's links reach either lies in it or comes near its edge.
        shared = tracer.near([strip[0].start for strip in found[1:]])
        return spanning_parts(links, tracer.firsts, shared, self.frame.index)

    def _add_culverts(self, here: Array, there: Array) -> None:
        later = KeyedCells(self.key[here], here).later(KeyedCells(self.key[there], there))
        added = Saddles(*later, self.basins_of(here), self.basins_of(there))
        links = joined([*self.forest, added])  # Last, so that of equal ways the open one counts.
        self.forest = [spanning_forest("merging", links, stable_order(links.key), self.nodes)]

    def _with_seams(self, forest: Saddles) -> tuple[Saddles, Array]:
        """Add the links across wrapped seams, and sort. Also return the seams that each crosses."""
        parts, turns = [], []
        for here, there, crossed in crossings(self.frame, self.connectivity, self.key):
            parts.append(self._across(here, there, forest))
            turns.append(crossed)
        parts.append(forest)
        turns.append((0,) * len(self.frame.shape))
        each = np.repeat(np.array(turns, np.int8), [len(part.key) for part in parts], axis=0)
        links = joined(parts)
        parts.clear()
        order = merge_order(links)
        return _taken(links, order), each[order]

    def _across(self, here: Array, there: Array, forest: Saddles) -> Saddles:
        """The links between some cells that cross the same seams: the first of each two basins."""
        later = KeyedCells(self.key[here], here).later(KeyedCells(self.key[there], there))
        ends = self.basins_of(here), self.basins_of(there)
        for cells, basins in zip((here, there), ends, strict=True):
            # All links of a saddle start from one side, which fixes the order of weighted sums.
            at = forest.cell.searchsorted(cells)
            is_saddle = at < forest.cell.searchsorted(cells, "right")
            basins[is_saddle] = forest.first[at[is_saddle]]
        links = Saddles(*later, *ends)
        pairs = links.first.astype(np.uint64) * self.nodes + links.second.astype(np.uint64)
        order = merge_order(links)
        return _taken(links, np.sort(order[np.unique(pairs[order], return_index=True)[1]]))

    def winding_key(self, axis: int) -> Any:
        """The first key at which a piece winds round a wrapped axis, or that of an absent cell."""
        return self.winding_links(axis).key.min(initial=self.absent)

    def winding_links(self, axis: int) -> Saddles:
        """The links that close a loop round a wrapped axis."""
        links, turns = self._looped, self._turns[:, axis].copy()
        jit.expect(3 * len(turns))
        state = self.singletons(), np.zeros(self.nodes, self.frame.index)
        winds = np.zeros(len(turns), np.bool_)
        for part in runtime.in_turn("winding", runtime.slices(0, len(turns))):
            ends = links.first[part], links.second[part]
            wrapping.mark_windings(*ends, turns[part], *state, winds[part])
        return _taken(links, np.flatnonzero(winds))

    def singletons(self) -> Array:
        return np.arange(self.nodes, dtype=self.frame.index)

    @lazy
    def births(self) -> Array:
        """The key of each basin's minimum."""
        self._births = [np.concatenate(self._births)]
        return self._births[0]

    @lazy
    def links(self) -> Saddles:
        """The links of the forest, in the order in which they merge."""
        links = joined(self.forest)
        self.forest = [links]  # Each new copy takes the place of the last.
        links = _taken(links, stable_order(links.key))
        self.forest = [part_of(links, part) for part in runtime.slices(0, len(links.key))]
        return links

    @property
    def basin(self) -> Array:
        """The basin of every framed cell; 0 where it is absent."""
        if isinstance(basins := self._basins, Tracer):
            self._basins = basins = basins.all_basins()
        return basins

    def basins_of(self, cells: Array) -> Array:
        basins = self._basins
        return basins.basins_of(cells) if isinstance(basins, Tracer) else gather(basins, cells)

    def curve(self) -> CountCurve:
        """Count pieces of any size, which needs no pass over the cells."""

        def in_order(parts: list[Array]) -> Array:
            keys = np.concatenate([*parts, [self.absent]])
            sort_in_place(keys[:-1])
            return keys

        both = self._births, [links.key for links in self.forest]
        light = self.nodes < runtime.SLICE // 8
        return self._changes(*runtime.in_parallel("sorting", in_order, both, light=light))

    def count(self, births: Array, deaths: Array) -> CountCurve:
        """The count curve, from the sorted keys at which pieces begin and at which two merge."""
        return self._changes(np.append(births, self.absent), np.append(deaths, self.absent))

    def _changes(self, births: Array, deaths: Array) -> CountCurve:
        """As `count`, for lists that end with an absent key. Threads take ranges of keys."""
        keys = runtime.empty(len(births) + len(deaths), self.key.dtype)
        counts = runtime.empty(len(keys), self.frame.index)
        step = runtime.SLICE // 2 + 1
        cuts = np.append(births[step::step], self.absent)
        born, dead = ([0, *some.searchsorted(cuts).tolist()] for some in (births, deaths))

        def merge(at: int) -> slice:
            both = births[born[at] : born[at + 1] + 1], deaths[dead[at] : dead[at + 1] + 1]
            start, before = born[at] + dead[at], born[at] - dead[at]
            changes = union_find.count_changes(*both, before, keys[start:], counts[start:])
            return slice(start, start + changes)

        stop = 0
        for part in runtime.in_parallel("sorting", merge, range(len(cuts))):
            start, stop = stop, stop + part.stop - part.start
            keys[start:stop], counts[start:stop] = keys[part], counts[part]
        return CountCurve(keys[:stop], counts[:stop])

    def last_event_key(self) -> Any:
        """The last key at which pieces from earlier keys join, which needs none of their sizes."""
        jit.expect(2 * self.nodes)
        links, last = self.links, None
        state = self.singletons(), np.append(self.absent, self.births)
        for part in runtime.in_turn("merging", runtime.slices(0, len(links.key))):
            key, _, first, second = part_of(links, part)
            if (at := union_find.last_meeting(key, first, second, *state)) >= 0:
                last = key[at]
        return last

    def labels(self, limit: int) -> Array:
        """Number the pieces formed by the cells with keys up to `limit`, in a framed array."""
        jit.expect(self.frame.size)
        parent, number = self.singletons(), np.zeros(self.nodes, self.frame.index)
        for key, _, first, second in runtime.in_turn("labelling", self.forest):
            union_find.join_up_to(self.key.dtype.type(limit), key, first, second, parent)
        labels, pieces = runtime.zeros(self.frame.size, self.frame.index), 0
        for part in runtime.in_turn("labelling", runtime.slices(*self.frame.span())):
            pieces = union_find.number_pieces(
                self.key[part], limit, self.basin[part], parent, number, labels[part], pieces
            )
        return labels

    @lazy
    def tree(self) -> Array:
        """The `merge_tree`: the parent of each basin, and then of each link."""
        return merge_tree(self.links.first, self.links.second, self.nodes)


def _strips(shape: tuple[int, ...]) -> list[slice]:
    """Strips of one height, so that even a few keep the threads equally busy."""
    tall = 1 if len(shape) == 3 else 2
    most = max(tall * STRIP_ROWS // 2, tall * runtime.SLICE // max(math.prod(shape[1:]), 1), 1)
    count = max(math.ceil(shape[0] / most), 1)
    return runtime.slices(0, shape[0], math.ceil(shape[0] / count))


def merge_tree(first: Array, second: Array, leaves: int) -> Array:
    """A dendrogram, as each node's parent: the leaves, then the links. A root is its own."""
    jit.expect(2 * len(first))
    above = np.arange(leaves + len(first), dtype=first.dtype)
    parent, top = above[:leaves].copy(), above[:leaves].copy()
    for part in runtime.in_turn("merging", runtime.slices(0, len(first))):
        union_find.build_tree(part.start, part.stop, first, second, parent, top, above)
    return above


def merge_order(links: Saddles) -> Array:
    """The indices that sort links by key, and then by cell."""
    order = stable_order(links.cell)
    return np.asarray(order[stable_order(gather(links.key, order))])


def spanning_forest(stage: str, links: Saddles, order: Array, nodes: int) -> Saddles:
    """Kruskal's method: the links that merge two sets, when they are taken in some order."""
    parent = np.arange(nodes, dtype=links.first.dtype)
    needed = np.empty(len(order), np.bool_)
    for part in runtime.in_turn(stage, runtime.slices(0, len(order))):
        union_find.choose_links(order[part], links.first, links.second, parent, needed)
    return _taken(links, order[needed[order]])


def roots_up_to(limit: int, key: Array, first: Array, second: Array, nodes: int) -> Array:
    """For each node, the lowest that links with keys up to a limit join it to."""
    jit.expect(len(key))
    root = np.arange(nodes, dtype=first.dtype)
    union_find.join_up_to(key.dtype.type(limit), key, first, second, root)
    while not np.array_equal(root, higher := root[root]):
        root = higher
    return root


def _taken(links: Saddles, which: Array) -> Saddles:
    return Saddles(*(gather(column, which) for column in links))


def part_of(links: Saddles, part: slice) -> Saddles:
    return Saddles(*(column[part] for column in links))


def joined(strips: list[Saddles]) -> Saddles:
    return Saddles(*map(np.concatenate, zip(*strips, strict=True)))
