"""What the pictures of patches show: their spanning tree, a graph, or one corridor."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from gridfate._engine.patches.least_cost import LeastCostSolver
from gridfate._engine.patches.links import Links
from gridfate._engine.patches.straight import StraightSolver
from gridfate._scenes.colours import ALERT, INK
from gridfate._scenes.landscape import Fill, Landscape
from gridfate._scenes.scene import Curve, Lines, Marks, Overlay, Scene
from gridfate._scenes.windows import in_view, tally
from gridfate.errors import ROUNDING, plural
from gridfate.grid import Array, Mask

MOST_DRAWN = 20_000  # More links than this would be one blot.
WIDE = 30  # A distance of so many usual gaps would squeeze the rest of a linear axis.
OTHERS_EACH = 2  # For each link of the tree, so many others are drawn.
KEY_LINKS, KEY_SHARE = 5, 0.005  # So many links stand out, if each holds so much of PC.
LINK, GONE, KEY = "#6A51A3", "#E6007E", "#FF8C1A"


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
        overlays = self._links(len(self._tree.a), self._tree.take([])) + self._last_gap()
        return self.land.scene(title, self.land.plain(), overlays, curve)

    def graph(self, within: float, fill: Fill, links: Links, shares: Array | None) -> Scene:
        """All the `links` that tell something. Those with the highest `shares` of PC stand out."""
        others = self.telling(links)
        overlays = self._links(self._joined(within), others.take(self.links_in_view(others)))
        if shares is not None:
            ranked = np.argsort(-shares, kind="stable")[:KEY_LINKS]
            overlays += self._key_links(links.take(ranked[shares[ranked] >= KEY_SHARE]))
        title, curve = self.summary(within)
        return self.land.scene(title, fill, overlays + self._last_gap(), curve)

    def telling(self, links: Links) -> Links:
        """Those that add to the tree. One that crosses a patch only repeats two others."""
        return links.take((links.places_in(self._tree) < 0) & ~self.solver.crossing(links))

    def corridors(self, detours: Array) -> Fill:
        return self.land.with_corridor(detours, None, f"extra {self._axis}")

    def compared(self, scene: Scene, before: "Album", within: float | None, gone: Links) -> Scene:
        """A scene with what has changed since `before`, whose links were `within` a distance."""
        assert scene.curve is not None
        title, curve = before.summary(within)
        overlays = list(scene.overlays)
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

    def corridor(self, ends: tuple[int, int], link: Links, detours: Array) -> Scene:
        """The least-cost corridor between two patches. `link` has one row, or none if no way."""
        between = "patches " + " and ".join(self.land.marked.names[end - 1] for end in ends)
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

    def _links(self, joined: int, others: Links) -> list[Overlay]:
        """The tree's first `joined` links, over the shortest of some `others`."""
        seen = self.links_in_view(self._tree.take(np.arange(joined)))
        tree = self.solver.lines(self._tree.take(_most_telling(seen))).split()
        width = float(np.clip(18 / math.sqrt(seen.sum() + 1), 0.5, 1.5))
        overlays: list[Overlay] = []
        if count := min(len(others.a), OTHERS_EACH * len(seen), MOST_DRAWN):
            lines = self.solver.lines(others.take(np.arange(count))).split()
            label = "other direct links" if count == len(others.a) else "next shortest links"
            overlays.append(Lines("links", *_with_gaps(lines), LINK, width / 1.6, label))
        if tree:
            overlays.append(Lines("tree", *_with_gaps(tree), INK, width, "spanning tree"))
        return overlays

    def _key_links(self, links: Links) -> list[Overlay]:
        """Each has a mark too, since many are a cell or two long."""
        if not len(links.a):
            return []
        lines = self.solver.lines(links).split()
        rows, cols = np.transpose([_middle(line) for line in lines])
        return [
            Lines("key-links", *_with_gaps(lines), KEY, 2.2, None),
            Marks(
                "key-link-marks", rows, cols, "diamond", 5.5, "links that matter most", colour=KEY
            ),
        ]

    def _last_gap(self) -> list[Overlay]:
        """The tree's longest link, with a ring that shows where it is even if it is short."""
        if not len(self._tree.a):
            return []
        line = self.solver.lines(self._tree.take([-1])).points
        row, col = _middle(line)[:, np.newaxis]
        label = f"last gap: {self._words(self._tree.distance[-1])}"
        return [
            Lines("last-gap", line[:, 0], line[:, 1], ALERT, 1.8, None),
            Marks("last-gap-ring", row, col, "ring", 13, label, leading=True),
        ]


def _middle(line: Array) -> Array:
    return np.asarray((line[len(line) // 2] + line[(len(line) - 1) // 2]) / 2)


def _most_telling(seen: Mask) -> Array:
    """The indices of the links to draw. Of too many, those in view stay, and then the longest."""
    return np.sort(np.argsort(seen, kind="stable")[-MOST_DRAWN:])


def _with_gaps(lines: Sequence[Array]) -> tuple[Array, Array]:
    stops = np.cumsum([len(line) for line in lines])
    rows, cols = np.insert(np.concatenate(lines).astype(float), stops, np.nan, axis=0).T
    return rows, cols
