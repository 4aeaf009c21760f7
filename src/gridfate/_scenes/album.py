"""What the pictures of patches show: their spanning tree, a graph, or one corridor."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gridfate._engine.patches.least_cost import LeastCostSolver
from gridfate._engine.patches.links import Links
from gridfate._engine.patches.straight import StraightSolver
from gridfate._scenes.colours import ALERT, INK
from gridfate._scenes.landscape import Landscape
from gridfate._scenes.scene import Curve, Lines, Marks, Overlay, Scene
from gridfate.errors import plural
from gridfate.grid import Array

MOST_DRAWN = 20_000  # More links than this would be one blot.
WIDE = 30  # A distance of so many usual gaps would squeeze the rest of a linear axis.
LINK = "#6A51A3"


class Album:
    """The scenes of one set of patches. `words` formats a distance, and `axis` names its unit."""

    def __init__(
        self,
        solver: StraightSolver | LeastCostSolver,
        land: Landscape,
        words: Callable[[float], str],
        axis: str,
    ) -> None:
        self._solver, self._land, self._words, self._axis = solver, land, words, axis
        self._tree, self._count = solver.tree, solver.runs.count

    def tree(self) -> Scene:
        links, last = len(self._tree.a), float(self._tree.distance.max(initial=0))
        title = f"All one group at {self._words(last)}"
        if links < self._count - 1:
            title = f"Never one group: {self._count - links:,} from {self._words(last)} on"
        elif not links:
            title = "One patch" if self._count else "No patch"
        overlays = self._links(links, ()) + self._last_gap()
        return self._land.scene(title, self._land.plain(), overlays, self._curve(last, links))

    def graph(
        self, within: float, groups: Array, shares: Array | None, others: Sequence[Array]
    ) -> Scene:
        """Patches by their `shares` of PC if those are given, and else by group.

        `others` are the lines of the links that are not in the tree.
        """
        count, land = int(groups.max(initial=0)), self._land
        if shares is None:
            fill = land.by_group(groups, self._solver.runs.sizes)
        else:
            fill = land.by_importance(shares)
        joined = self._count - count
        title = f"{plural(count, 'group')} within {self._words(within)}"
        overlays = self._links(joined, others) + self._last_gap()
        return land.scene(title, fill, overlays, self._curve(within, joined))

    def corridor(self, ends: tuple[int, int], link: Links, detours: Array) -> Scene:
        """The least-cost corridor between two patches. `link` has one row, or none if no way."""
        between = f"patches {ends[0]} and {ends[1]}"
        title, overlays, moment = f"No way joins {between}", [], 0.0
        if len(link.a):
            title, moment = f"The corridor between {between}", float(link.distance[0])
            label = f"best way: {self._words(moment)}"
            rows, cols = self._solver.lines(link).points.T
            overlays = [Lines("way", rows, cols, INK, 1.6, label)]
        fill = self._land.with_corridor(detours, ends, f"extra {self._axis}")
        joined = int(self._tree.distance.searchsorted(moment, "right"))
        return self._land.scene(title, fill, overlays, self._curve(moment, joined))

    def _curve(self, moment: float, joined: int) -> Curve:
        lengths = self._tree.distance
        gaps = lengths[lengths > 0]
        moment = moment if moment < math.inf else lengths.max(initial=0)
        return Curve(
            initial=self._count,
            times=lengths,
            counts=self._count - 1 - np.arange(len(lengths)),
            moment=moment,
            count_then=self._count - joined,
            unit=self._axis,
            whole=False,
            start=0,
            measure="groups",
            logarithmic=bool(len(gaps) and max(gaps[-1], moment) > WIDE * np.median(gaps)),
        )

    def _links(self, joined: int, others: Sequence[Array]) -> list[Overlay]:
        """The tree's first `joined` links, over the `others`. Of too many, the longest stay."""
        tree = self._solver.lines(self._tree.take(np.arange(joined)[-MOST_DRAWN:])).split()
        width = float(np.clip(18 / math.sqrt(joined + 1), 0.5, 1.5))
        overlays: list[Overlay] = []
        if others:
            overlays.append(Lines("links", *_with_gaps(others), LINK, width / 2.5, "other links"))
        if tree:
            overlays.append(Lines("tree", *_with_gaps(tree), INK, width, "spanning tree"))
        return overlays

    def _last_gap(self) -> list[Overlay]:
        """The tree's longest link, with a ring that shows where it is even if it is short."""
        if not len(self._tree.a):
            return []
        line = self._solver.lines(self._tree.take([-1])).points
        row, col = (line[[len(line) // 2]] + line[[(len(line) - 1) // 2]]).T / 2
        label = f"last gap: {self._words(self._tree.distance[-1])}"
        return [
            Lines("last-gap", line[:, 0], line[:, 1], ALERT, 1.8, None),
            Marks("last-gap-ring", row, col, "ring", 13, label, leading=True),
        ]


def _with_gaps(lines: Sequence[Array]) -> tuple[Array, Array]:
    stops = np.cumsum([len(line) for line in lines])
    rows, cols = np.insert(np.concatenate(lines).astype(float), stops, np.nan, axis=0).T
    return rows, cols
