"""Links between patches, straight or by cost: sorting, spanning forests and connected groups."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.runs import ranges
from gridfate._compile import jit
from gridfate._engine.sweep.sweep import merge_tree
from gridfate._kernels import run_labels, union_find
from gridfate._kernels.patches.territories import LinkColumns
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array

MOST_LINKS = 10_000_000
SAMPLES = 9
OVERSHOOT = 1 + 1e-9  # Searches go this much too far, so that no rounding can hide a link.
SHORTEN = ("Shorten ", Parameter("within"))
FEWER_LINKS = (*SHORTEN, ", or leave out small patches with ", Parameter("min_size"), ".")


class Links(LinkColumns):
    """A table of links, which kernels can fill."""

    @classmethod
    def empty(cls, size: int, index: type[np.signedinteger]) -> "Links":
        a, b, cell_a, cell_b = (np.empty(size, index) for _ in range(4))
        return cls.of(a, b, np.empty(size), cell_a, cell_b)

    @classmethod
    def of(cls, a: Array, b: Array, distance: Array, *cells: Array) -> "Links":
        """Links with no flaws, from one of `cells` to the other."""
        return cls(a, b, distance, cells[0], cells[1], np.zeros(len(a), np.uint8))

    @classmethod
    def joined(cls, parts: Iterable["Links"]) -> "Links":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array | Sequence[int]) -> "Links":
        return Links(*(column[which] for column in self))

    def shortest_first(self) -> "Links":
        """A stable sort by distance, then by `a`, then by `b`."""
        return self.take(np.lexsort((self.pairs(), self.distance)))

    def pairs(self) -> Array:
        return pair_keys(self.a, self.b)

    def places_in(self, other: "Links") -> Array:
        """The index in `other` of each pair of patches, or -1."""
        return places_in(self.pairs(), other.pairs())


def pair_keys(a: Array, b: Array) -> Array:
    """One number for each pair of patches, which sorts as ``(a, b)`` does."""
    return np.asarray(a.astype(np.int64) << 32 | b)


def places_in(keys: Array, others: Array) -> Array:
    """The index in `others` of each key, or -1."""
    order = np.argsort(others)
    known = np.append(others[order], -1)
    at = known[:-1].searchsorted(keys)
    return np.where(known[at] == keys, np.append(order, -1)[at], -1)


class Polylines(NamedTuple):
    """The points of some lines, one line after another, and how many each has."""

    points: Array
    sizes: Array

    @classmethod
    def joined(cls, parts: Iterable["Polylines"]) -> "Polylines":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array, *, backwards: bool = False) -> "Polylines":
        stops = np.cumsum(self.sizes)[which]
        starts = stops - self.sizes[which]
        line, at = ranges(starts, stops)
        at = (starts + stops - 1)[line] - at if backwards else at
        return Polylines(self.points[at], stops - starts)

    def split(self) -> list[Array]:
        return np.split(self.points, np.cumsum(self.sizes))[:-1]


def spanning_forest(links: Links, patches: int) -> Links:
    """The minimum spanning forest, shortest link first, by Kruskal's method."""
    links = links.shortest_first()
    jit.expect(2 * len(links.a))
    order = np.arange(len(links.a), dtype=links.a.dtype)
    parent, needed = np.arange(patches + 1, dtype=links.a.dtype), np.empty(len(order), np.bool_)
    for part in runtime.in_turn("merging", runtime.slices(0, len(order))):
        union_find.choose_links(order[part], links.a, links.b, parent, needed)
    return links.take(needed)


def groups_of(a: Array, b: Array, patches: int) -> Array:
    """The group of each patch, from 1 in the order of their first patches. Item 0 is 0."""
    jit.expect(2 * patches)
    parent = np.arange(patches + 1, dtype=a.dtype)
    union_find.join(a, b, parent)
    group = np.empty_like(parent)
    run_labels.number_sets(parent, group)
    return np.asarray(group - 1)


def linkage_of(first: Array, second: Array, heights: Array, leaves: int) -> Array:
    """SciPy's linkage matrix, from the links of a spanning tree in order."""
    above = merge_tree(first, second, leaves)
    sizes = (np.arange(len(above)) < leaves).astype(above.dtype)
    union_find.pass_up(above, sizes, np.zeros_like(above))
    children = np.argsort(above[:-1], kind="stable").reshape(-1, 2)
    return np.column_stack([children, heights, sizes[leaves:]]).astype(np.float64)


def batches(patches: int) -> list[slice]:
    """Cut the patches, counted from 0, into tasks for the threads."""
    return runtime.slices(0, patches, max(runtime.SLICE >> 12, patches >> 10, 1))


def collect(links_from: Callable[[slice], Links], patches: int) -> Links:
    """Gather the links from each batch of patches to the later ones.

    Too many are refused: at once if a few patches show it plainly, and else as they pass the limit.
    """
    if patches * (patches - 1) // 2 > MOST_LINKS:
        samples = [patches * (2 * at + 1) // (2 * SAMPLES) for at in range(SAMPLES)]
        counts = [len(links_from(slice(at, at + 1)).a) for at in samples]
        _check_count(np.median(counts) * patches / 2)  # Halved, since it is only an estimate.
    sizes: list[int] = []

    def counted(part: slice) -> Links:
        links = links_from(part)
        sizes.append(len(links.a))
        _check_count(sum(sizes))
        return links

    return Links.joined(runtime.in_parallel("linking", counted, batches(patches)))


def _check_count(links: float) -> None:
    if links > MOST_LINKS:
        raise InputError(f"there would be more than {MOST_LINKS:,} links. ", *FEWER_LINKS)
