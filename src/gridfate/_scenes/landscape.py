"""Patches in their colours, over the ground between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._scenes.changes import pooled, tinted
from gridfate._scenes.colours import EDITED, PIECES, RIVER, WHITE, WORSE, as_hex, by_size
from gridfate._scenes.overlays import borders
from gridfate._scenes.relief import painted, ramp
from gridfate._scenes.scene import Bar, Curve, Layer, Lines, Marks, Names, Overlay, Scene
from gridfate._scenes.windows import Window, around, in_view, unthinned, whole_map
from gridfate.grid import Array, Mask, without

MOST_KEYED = 6  # Classes of cost, each with a grey and an entry in the legend.
FINEST = 64  # Those are made from at most so many.
MOST_OUTLINED = 2000
MOST_RANKED, MOST_NAMED = 5, 30  # Patches that are named for their rank, and for their own ids.
GROUND = ("#FDFCF9", "#8F8C86")  # From the cheapest to the dearest.
HABITAT, OUTLINE = "#6DB58C", "#555555"
WALL = "#6E4B3A"  # The usual dark grey would pass for links.
IMPORTANCE = ("#F0F2A8", "#8CCB7E", "#2A9178", "#12455F")
DETOUR = ("#E8590C", "#FDB863", "#FEF0C8")
GAINED, CHEAPER = "#0072B2", "#F0C95C"  # The patches are green already.
CORRIDOR_SHARE = 0.1  # Of the ground, the part with the least detours that is painted.
NETWORK_SHARE = 0.3  # The same for all links, of the ground among the patches.


class Fill(NamedTuple):
    """The colours of the patches, their colour bar, and the patches whose names are shown."""

    layers: Sequence[Layer]
    bar: Bar | None = None
    named: Sequence[int] = ()


class Marked(NamedTuple):
    """What each patch is called, and the cell by which that is written."""

    names: Sequence[str]
    middles: Array
    own: bool  # Whether the names are the caller's, and not mere numbers.


class Landscape:
    """What every picture of some patches is drawn on. `cost` is infinite on walls and nodata."""

    def __init__(
        self,
        labels: Array,
        marked: Marked,
        cost: Array | None,
        missing: Mask | None,
        region: Mask | None,
        georef: Georef | None,
        zoom: Window | None,
    ) -> None:
        self.all_labels, self.all_costs, self._missing = labels, cost, missing
        self._georef, self._shape, self.marked, self._region = georef, labels.shape, marked, region
        self.window = window = zoom or whole_map(self._shape)
        self._labels = labels[window]
        self._known = np.ones_like(self._labels, np.bool_) if missing is None else ~missing[window]

    def plain(self) -> Fill:
        return Fill([Layer(self._labels > 0, HABITAT, "patches")])

    def by_group(self, groups: Array, sizes: Array) -> Fill:
        """`groups` and `sizes` have an item for each patch."""
        colour = by_size(np.bincount(groups, sizes, minlength=1))[np.pad(groups, (1, 0))]
        return Fill([Layer(self._labels > 0, PIECES[colour[self._labels]])])

    def by_importance(self, shares: Array) -> Fill:
        percent = np.pad(100 * shares, (1, 0))
        seen = np.zeros(len(percent), np.bool_)
        seen[self.all_labels[unthinned(self.window)]] = True
        bar = Bar("PC lost without the patch (%)", 0, float(percent[seen].max()) or 1, IMPORTANCE)
        ranked = np.argsort(-shares, kind="stable") + 1
        named = ranked[seen[ranked]][:MOST_RANKED]
        return Fill([painted(self._labels > 0, percent[self._labels], bar)], bar, named.tolist())

    def with_corridor(self, detours: Array, ends: Sequence[int] | None, label: str) -> Fill:
        """The corridor between two patches, or with no `ends` between all."""
        # The corridor's width comes from the whole map, or any zoom would show one.
        shown, [patches], whole = detours[self.window], self.plain().layers, whole_map(self._shape)
        passable = without(np.isfinite(detours), self._missing)
        share = CORRIDOR_SHARE
        if ends is None and self.all_labels.any():  # The patches may lie in a corner of the map.
            whole, share = around(self.all_labels > 0), NETWORK_SHARE
            passable &= self.all_labels == 0
        if not passable[whole].any():
            return Fill([patches], None, ends or ())
        widest = float(np.quantile(detours[whole][passable[whole]], share))
        bar = Bar(label, 0, widest or 1, DETOUR)
        inside = passable[self.window] & (shown <= bar.high)
        inside &= ~np.isin(self._labels, ends or ())
        return Fill([patches, painted(inside, np.where(inside, shown, 0), bar)], bar, ends or ())

    def changes_since(self, before: "Landscape") -> list[Layer]:
        """Habitat that was lost or gained, over the other ground whose cost has changed."""
        window, cells = self.window, unthinned(self.window)
        was, now = before.all_labels[cells] > 0, self.all_labels[cells] > 0
        old, new = (1 if one.all_costs is None else one.all_costs[cells] for one in (before, self))
        between = without(~(was | now), None if self._missing is None else self._missing[cells])
        costs = tinted(
            (pooled(between & (new > old), window), EDITED, "cost raised"),
            (pooled(between & (new < old), window), CHEAPER, "cost lowered"),
            opacity=0.9,
        )
        return costs + tinted(
            (pooled(was & ~now, window), WORSE, "habitat lost"),
            (pooled(now & ~was, window), GAINED, "habitat gained"),
        )

    def scene(self, title: str, fill: Fill, overlays: Sequence[Overlay], curve: Curve) -> Scene:
        names, own = self.marked.names, self.marked.own
        rest = range(1, len(names) + 1) if own and len(names) <= MOST_NAMED else ()
        drawn = [*overlays, *self._names(list(dict.fromkeys([*fill.named, *rest])))]
        if np.count_nonzero(np.unique(self._labels)) <= MOST_OUTLINED:
            rows, cols = borders(self._labels, self.window, self._shape)
            drawn.insert(0, Lines("outlines", rows, cols, OUTLINE, 0.25, None))
        layers = [*self.fixed(self.window)[1], *fill.layers]
        if self._region is not None and (outside := self._known & ~self._region[self.window]).any():
            layers.append(Layer(outside, WHITE, None, np.full(np.count_nonzero(outside), 0.6)))
            edge = borders(self._region[self.window], self.window, self._shape)
            drawn.insert(0, Lines("region", *edge, RIVER, 1.0, "study region"))
        scene = Scene(title, self._shape, self._georef, self.window, layers, drawn, curve)
        return scene._replace(bar=fill.bar)

    def fixed(self, window: Window) -> tuple[Mask, list[Layer]]:
        """The cells with data; and on them the walls, and even greys for a few classes of cost."""
        labels = self.all_labels[window]
        known = np.ones_like(labels, np.bool_) if self._missing is None else ~self._missing[window]
        layers = [Layer(known, GROUND[0])]
        if self.all_costs is None:
            return known, layers
        if (walls := known & np.isinf(cost := self.all_costs[window])).any():
            layers.append(Layer(walls, WALL, "walls"))
        between = np.isfinite(cost) & (labels == 0)
        classes = _cost_classes(cost[between])
        for at, (low, high) in enumerate(classes if len(classes) > 1 else ()):
            colour = as_hex(ramp(np.array(at), 0, len(classes) - 1, GROUND))
            label = f"cost {_short(low)}" + (f" to {_short(high)}" if high > low else "")
            layers.append(Layer(between & (cost >= low) & (cost <= high), colour, label))
        return known, layers

    def _names(self, patches: Sequence[int]) -> list[Overlay]:
        """Each name stands by its patch's middle or, if that is out of view, by a cell in view."""
        (down, across), marks = self.window, {}
        for patch in patches:
            middle = self.marked.middles[patch - 1]
            if not in_view(self.window, *middle):
                cells = np.argwhere(self.all_labels[unthinned(self.window)] == patch)
                if not len(cells):
                    continue
                middle = cells[np.square(cells - cells.mean(axis=0)).sum(axis=1).argmin()]
                middle += down.start, across.start
            marks[self.marked.names[patch - 1]] = middle
        if not marks:
            return []
        rows, cols = np.transpose(list(marks.values()))
        return [Marks("named", rows, cols, "spot", 3), Names(rows, cols, list(marks))]


def _cost_classes(costs: Array) -> list[tuple[float, float]]:
    """The lowest and highest cost of each class. Neighbours with little ground are merged."""
    values, counts = np.unique(costs, return_counts=True)
    before = np.cumsum(counts) - counts
    starts = np.arange(len(values))
    if len(values) > FINEST:
        starts = np.unique(
            before.searchsorted(np.arange(FINEST) * len(costs) / FINEST, "right") - 1
        )
    while len(starts) > MOST_KEYED:
        ground = np.append(before[starts], len(costs))
        starts = np.delete(starts, (ground[2:] - ground[:-2]).argmin() + 1)
    return list(zip(values[starts], values[np.roll(starts, -1) - 1], strict=True))


def _short(cost: float) -> str:
    return f"{float(f'{cost:.3g}'):,.15g}"
