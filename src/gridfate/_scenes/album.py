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
from gridfate._scenes.windows import in_view, tally
from gridfate.errors import ROUNDING, plural
from gridfate.grid import Array, Mask

MOST_DRAWN = 20_000  # More links than this would be one blot.
WIDE = 30  # A distance of so many usual gaps would squeeze the rest of a linear axis.
LINK, GONE = "#6A51A3", "#E6007E"


class Album:
    """The scenes of one set of patches. `words` formats a distance, and `axis` names its unit."""

    def __init__(
        self,
        solver: StraightSolver | LeastCostSolver,
        land: Landscape,
        words: Callable[[float], str],
        axis: str,
    ) -> None:
        self.solver, self.land, self._words, self._axis = solver, land, words, axis
        self._tree, self.count = solver.tree, solver.runs.count

    def summary(self, within: float | None) -> tuple[str, Curve]:
        """The title and the curve of the graph `within` a distance, or of the whole tree."""
        if within is not None:
            joined = self._joined(within)
            title = f"{plural(self.count - joined, 'group')} within {self._words(within)}"
            return title, self._curve(within, joined)
        links, last = len(self._tree.a), float(self._tree.distance.max(initial=0))
        title = f"All one group at {self._words(last)}"
        if links < self.count - 1:
            title = f"Never one group: {self.count - links:,} from {self._words(last)} on"
        elif not links:
            title = "One patch" if self.count else "No patch"
        return title, self._curve(last, links)

    def tree(self) -> Scene:
        title, curve = self.summary(None)
        overlays = self._links(len(self._tree.a), ()) + self._last_gap()
        return self.land.scene(title, self.land.plain(), overlays, curve)

    def graph(
        self, within: float, groups: Array | None, shares: Array | None, others: Sequence[Array]
    ) -> Scene:
        """Patches by their `shares` of PC or by their `groups`, whichever is given first.

        `others` are the lines of the links that are not in the tree.
        """
        land = self.land
        if shares is not None:
            fill = land.by_importance(shares)
        elif groups is not None:
            fill = land.by_group(groups, self.solver.runs.sizes)
        else:
            fill = land.plain()
        overlays = self._links(self._joined(within), others) + self._last_gap()
        title, curve = self.summary(within)
        return land.scene(title, fill, overlays, curve)

    def compared(
        self, scene: Scene, before: "Album", within: float | None, old: Links, new: Links
    ) -> Scene:
        """A scene with what has changed since `before`, whose `old` links were `within`."""
        assert scene.curve is not None
        title, curve = before.summary(within)
        overlays, gone = list(scene.overlays), self._gone(before, old, new)
        if len(gone.a):
            seen = before.links_in_view(gone)
            label = f"links gone ({tally(int(seen.sum()), len(seen))})"
            lines = before.solver.lines(gone.take(_most_telling(seen))).split()
            overlays.append(Lines("gone", *_with_gaps(lines), GONE, 1.8, label))
        was = title[0].lower() + title[1:]
        if curve.moment == scene.curve.moment:
            was = plural(int(curve.count_then), "group")
        return scene._replace(
            title=scene.title + (", as before" if title == scene.title else f" (before: {was})"),
            layers=[*scene.layers, *self.land.changes_since(before.land)],
            overlays=overlays,
            curve=scene.curve._replace(before=curve),
        )

    def _gone(self, before: "Album", old: Links, new: Links) -> Links:
        """The `old` links whose two ends are now neither one patch nor joined by a `new` link.

        Patches are numbered anew, so an end is the patch that is now on its cell, or failing that
        the one that has most of its old patch.
        """
        was, now = before.land.all_labels, self.land.all_labels
        both, base = (was > 0) & (now > 0), self.count + 1
        pairs, shared = np.unique(was[both].astype(np.int64) * base + now[both], return_counts=True)
        parents, children = np.divmod(pairs[np.argsort(-shared, kind="stable")], base)
        parents, largest = np.unique(parents, return_index=True)
        heirs = np.zeros(before.count + 1, now.dtype)
        heirs[parents] = children[largest]
        there = now[before.solver.frame.unflat(np.array([old.cell_a, old.cell_b]))]
        a, b = np.sort(np.where(there > 0, there, heirs[np.array([old.a, old.b])]), axis=0)
        linked = Links(a, b, *old[2:]).places_in(new) >= 0
        return old.take(np.flatnonzero((a == 0) | ((a != b) & ~linked)))

    def corridor(self, ends: tuple[int, int], link: Links, detours: Array) -> Scene:
        """The least-cost corridor between two patches. `link` has one row, or none if no way."""
        between = f"patches {ends[0]} and {ends[1]}"
        title, overlays, moment = f"No way joins {between}", [], 0.0
        if len(link.a):
            title, moment = f"The corridor between {between}", float(link.distance[0])
            label = f"best way: {self._words(moment)}"
            rows, cols = self.solver.lines(link).points.T
            overlays = [Lines("way", rows, cols, INK, 1.6, label)]
        fill = self.land.with_corridor(detours, ends, f"extra {self._axis}")
        joined = int(self._tree.distance.searchsorted(moment, "right"))
        return self.land.scene(title, fill, overlays, self._curve(moment, joined))

    def _joined(self, within: float) -> int:
        return int(self._tree.distance.searchsorted(within * ROUNDING, "right"))

    def links_in_view(self, links: Links) -> Mask:
        """Which links have an end in the window."""
        ends = self.solver.frame.unflat(np.array([links.cell_a, links.cell_b]))
        return np.asarray(in_view(self.land.window, *ends).any(axis=0))

    def _curve(self, moment: float, joined: int) -> Curve:
        lengths = self._tree.distance
        gaps = lengths[lengths > 0]
        moment = moment if moment < math.inf else lengths.max(initial=0)
        return Curve(
            initial=self.count,
            times=lengths,
            counts=self.count - 1 - np.arange(len(lengths)),
            moment=moment,
            count_then=self.count - joined,
            unit=self._axis,
            whole=False,
            start=0,
            measure="groups",
            logarithmic=bool(len(gaps) and max(gaps[-1], moment) > WIDE * np.median(gaps)),
        )

    def _links(self, joined: int, others: Sequence[Array]) -> list[Overlay]:
        """The tree's first `joined` links, over the `others`."""
        seen = self.links_in_view(self._tree.take(np.arange(joined)))
        tree = self.solver.lines(self._tree.take(_most_telling(seen))).split()
        width = float(np.clip(18 / math.sqrt(seen.sum() + 1), 0.5, 1.5))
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
        line = self.solver.lines(self._tree.take([-1])).points
        row, col = (line[[len(line) // 2]] + line[[(len(line) - 1) // 2]]).T / 2
        label = f"last gap: {self._words(self._tree.distance[-1])}"
        return [
            Lines("last-gap", line[:, 0], line[:, 1], ALERT, 1.8, None),
            Marks("last-gap-ring", row, col, "ring", 13, label, leading=True),
        ]


def _most_telling(seen: Mask) -> Array:
    """The indices of the links to draw. Of too many, those in view stay, and then the longest."""
    return np.sort(np.argsort(seen, kind="stable")[-MOST_DRAWN:])


def _with_gaps(lines: Sequence[Array]) -> tuple[Array, Array]:
    stops = np.cumsum([len(line) for line in lines])
    rows, cols = np.insert(np.concatenate(lines).astype(float), stops, np.nan, axis=0).T
    return rows, cols
