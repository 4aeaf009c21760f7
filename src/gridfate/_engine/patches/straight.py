"""Distances between patches in straight lines, from edge to edge."""

import math
import sys
from fractions import Fraction
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.distance.transform import spread_labels
from gridfate._engine.patches.corridors import straight_corridors
from gridfate._engine.patches.links import (
    OVERSHOOT,
    Links,
    Polylines,
    batches,
    collect,
    groups_of,
    spanning_forest,
)
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._kernels.patches import gaps
from gridfate._kernels.patches.boxes import DEEPEST, Boxes, Trees, Weights, build_trees
from gridfate._kernels.patches.sight import mark_blocked
from gridfate.grid import Array, Mask

LARGEST_TERM = 100  # Of a ratio of sides that is taken as simple.


class StraightSolver:
    """Bounding-box trees over the patches' runs, so that the work follows outlines, not cells."""

    cost = None

    def __init__(self, runs: PatchRuns, sides: tuple[float, float]) -> None:
        self.runs, self.frame = runs, runs.frame
        self._weights, self._unit = _squared_sides(*sides)

    @lazy
    def _outlines(self) -> gaps.Outlines:
        runs, index = self.runs, self.frame.index
        jit.expect(30 * len(runs.start))
        top, left = np.divmod(runs.start, self.frame.width)
        boxes = Boxes(top, top + 1, left, left + runs.stop - runs.start)
        trees = _build_trees(boxes, runs.bounds, runs.order.copy(), 1.0)
        root = 2 * runs.bounds[:-1] - np.arange(runs.count, dtype=index)
        whole = Boxes(*(side[root] for side in trees[:4]))
        # Were it split by cells and not by lengths, each search would walk far along long cells.
        tallness = math.sqrt(self._weights.down / self._weights.across)
        patches = _build_trees(
            whole, np.array([0, runs.count], index), np.arange(runs.count, dtype=index), tallness
        )
        return gaps.Outlines(patches, trees, root, self._weights)

    @lazy
    def tree(self) -> Links:
        """Boruvka's method: in each round, every group takes the shortest link that leaves it."""
        count, index = self.runs.count, self.frame.index
        tree = Links.empty(0, index)
        floor = np.zeros(count)  # No patch is nearer than this to another group, squared.
        while len(tree.a) < count - 1:
            exits = self._exits(groups_of(tree.a, tree.b, count)[1:], floor)
            tree = spanning_forest(Links.joined([tree, exits]), count)
        return tree

    def _exits(self, group: Array, floor: Array) -> Links:
        outlines = self._outlines
        jit.expect(150 * len(group))
        exits = self._new_gaps(int(group.max()) + 1)
        exits.squared[:] = np.inf
        sole = np.empty_like(outlines.overview.second)
        gaps.mark_groups(outlines.overview, group, sole)
        patches = np.arange(len(group), dtype=group.dtype)
        for part in runtime.in_turn("linking", batches(len(group))):
            gaps.find_exits(patches[part], outlines, group, sole, floor, *_stacks(), exits)
        return self._as_links(exits, slice(1, None))

    def links(self, within: float) -> Links:
        """Every link of at most `within`, shortest first."""
        if self.runs.count < 2:
            return Links.empty(0, self.frame.index)
        outlines, count = self._outlines, self.runs.count
        units = within / self._unit
        limit = min(units * units * OVERSHOOT, sys.float_info.max)

        def links_from(part: slice) -> Links:
            found = self._new_gaps(count + runtime.SLICE // 4)
            first, parts = part.start, []
            while first < part.stop:
                stop = part.stop if jit.compiling() else first + 1
                first, size = gaps.list_gaps(first, stop, limit, outlines, *_stacks(), found)
                jit.expect(50 * (size + 1))
                parts.append(self._as_links(found, slice(size)))
            return Links.joined(parts)

        links = collect(links_from, count)
        return links.take(links.distance <= within).shortest_first()

    def _new_gaps(self, size: int) -> gaps.Gaps:
        return gaps.Gaps(*Links.empty(size, self.frame.index)[:5])

    def _as_links(self, found: gaps.Gaps, part: slice) -> Links:
        """A link ends on the nearest cells of two runs: the leftmost, if they share columns."""
        a, b, squared, run_a, run_b = (column[part] for column in found)
        start, stop, width = self.runs.start, self.runs.stop, self.frame.width
        col = np.maximum(start[run_a] % width, start[run_b] % width)
        ends = (
            np.minimum(start[run] // width * width + col, stop[run] - 1) for run in (run_a, run_b)
        )
        return Links.of(a + 1, b + 1, np.sqrt(squared) * self._unit, *ends)

    @lazy
    def nearest(self) -> tuple[Array, Array]:
        """Each cell's distance to the nearest patch, and that patch."""
        owner = self.runs.labels()
        return spread_labels(owner, self._weights, self._unit), owner

    def reach_of(self, patch: int) -> Array:
        """Each cell's distance to one patch."""
        chosen = (np.arange(self.runs.count + 1) == patch).astype(self.frame.index)
        return spread_labels(self.runs.paint(chosen), self._weights, self._unit)

    def link(self, a: int, b: int) -> Links:
        """The link between two patches with ``a < b``."""
        return self._as_links(self._measured(self._outlines, [a], [b]), slice(1))

    def _measured(self, outlines: gaps.Outlines, a: Any, b: Any) -> gaps.Gaps:
        found = self._new_gaps(len(a))
        found.a[:], found.b[:] = np.subtract(a, 1), np.subtract(b, 1)
        jit.expect(50 * len(a))
        for part in runtime.in_turn("linking", runtime.slices(0, len(a))):
            gaps.measure_gaps(outlines, _stacks()[1], gaps.Gaps(*(one[part] for one in found)))
        return found

    def crossing(self, links: Links) -> Mask:
        """Which links pass over a third patch. Their own two come no nearer than their ends."""
        taken = self.runs.paint(np.arange(self.runs.count + 1) > 0, framed=True)
        blocked = np.empty(len(links.a), np.bool_)
        jit.expect(20 * len(blocked))

        def look(part: slice) -> None:
            ends = links.cell_a[part], links.cell_b[part]
            mark_blocked(*ends, self.frame.width, taken, blocked[part])

        runtime.in_parallel("tracing links", look, runtime.slices(0, len(blocked)))
        return blocked

    def corridors(self, links: Links) -> Array:
        """The least detour through each cell, over one or more links."""
        trees = self._outlines.trees
        centres = self._outlines._replace(
            trees=trees._replace(bottom=trees.bottom - 1, right=trees.right - 1)
        )
        spans = self._measured(centres, links.a, links.b)
        return straight_corridors(centres, spans, self.frame.shape) * self._unit

    def path(self, link: Links) -> Array:
        """The cells nearest the line between the two ends of one link."""
        start, stop = (ends[0] for ends in self._ends(link))
        cells = np.linspace(start, stop, np.abs(stop - start).max() + 1)
        return np.asarray(np.rint(cells), self.frame.index)

    def lines(self, links: Links) -> Polylines:
        """Rows and columns from edge to edge or, where that has no length, centre to centre."""
        start, stop = self._ends(links)
        inward = np.where(links.distance[:, None] > 0, np.sign(stop - start) / 2, 0)
        points = np.stack([start + inward, stop - inward], axis=1)
        return Polylines(points.reshape(-1, 2), np.full(len(points), 2))

    def _ends(self, links: Links) -> list[Array]:
        return [np.column_stack(self.frame.unflat(end)) for end in (links.cell_a, links.cell_b)]


def _squared_sides(height: float, width: float) -> tuple[Weights, float]:
    """The squares of a cell's sides, and their unit. Whole squares make equal distances equal.

    `squared_clearance` may take another unit, which would change the last digit of a link.
    """
    down, across = Fraction(height / width).limit_denominator(LARGEST_TERM).as_integer_ratio()
    if math.isclose(height * across, width * down, rel_tol=1e-15):
        return Weights(float(down) ** 2, float(across) ** 2), width / across
    return Weights((height / width) ** 2, 1.0), width


def _build_trees(boxes: Boxes, bounds: Array, order: Array, tallness: float) -> Trees:
    count = len(bounds) - 1
    trees = Trees(*np.empty((5, 2 * len(order) - count), order.dtype))
    runtime.in_parallel(
        "outlining",
        lambda part: build_trees(part.start, part.stop, bounds, order, boxes, tallness, trees),
        batches(count),
    )
    return trees


def _stacks() -> tuple[Array, Array]:
    """Stacks for a depth-first search of one tree, and of a pair of trees."""
    return np.empty(DEEPEST, np.int64), np.empty(4 * DEEPEST, np.int64)
