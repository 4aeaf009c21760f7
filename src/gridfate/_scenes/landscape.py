"""Patches in their colours, over the ground between them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._scenes.changes import pooled, tinted
from gridfate._scenes.colours import EDITED, PIECES, WORSE, as_hex, by_size
from gridfate._scenes.overlays import borders
from gridfate._scenes.relief import painted, ramp
from gridfate._scenes.scene import Bar, Curve, Layer, Lines, Marks, Names, Overlay, Scene
from gridfate._scenes.windows import Window, unthinned, whole_map
from gridfate.grid import Array, Mask, without

MOST_KEYED = 5  # Costs that each get an entry in the legend.
MOST_OUTLINED = 2000
MOST_NAMED = 5
GROUND = ("#FBFAF6", "#A9A59C")  # From the cheapest to the dearest.
HABITAT, OUTLINE = "#6DB58C", "#555555"
WALL = "#8C7468"  # The usual dark grey would pass for links.
IMPORTANCE = ("#F0F2A8", "#8CCB7E", "#2A9178", "#12455F")
DETOUR = ("#E8590C", "#FDB863", "#FEF0C8")
GAINED, CHEAPER = "#0072B2", "#F0C95C"  # The patches are green already.
CORRIDOR_SHARE = 0.1  # Of the ground, the part with the least detours that is painted.


class Fill(NamedTuple):
    """The colours of the patches, their colour bar, and the patches whose numbers are shown."""

    layers: Sequence[Layer]
    bar: Bar | None = None
    named: Sequence[int] = ()


class Landscape:
    """What every picture of some patches is drawn on. `cost` is infinite on walls and nodata."""

    def __init__(
        self,
        labels: Array,
        cost: Array | None,
        missing: Mask | None,
        georef: Georef | None,
        zoom: Window | None,
    ) -> None:
        self.all_labels, self.all_costs, self._missing = labels, cost, missing
        self._georef, self._shape = georef, labels.shape
        self.window = window = zoom or whole_map(self._shape)
        self._labels, self._cost = labels[window], None if cost is None else cost[window]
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
        named = ranked[seen[ranked]][:MOST_NAMED]
        return Fill([painted(self._labels > 0, percent[self._labels], bar)], bar, named.tolist())

    def with_corridor(self, detours: Array, ends: Sequence[int], label: str) -> Fill:
        # The corridor's width comes from the whole map, or any zoom would show one.
        shown, [patches], whole = detours[self.window], self.plain().layers, whole_map(self._shape)
        passable = without(np.isfinite(detours), self._missing)
        if not passable[whole].any():
            return Fill([patches], None, ends)
        widest = float(np.quantile(detours[whole][passable[whole]], CORRIDOR_SHARE))
        bar = Bar(label, 0, widest or 1, DETOUR)
        inside = passable[self.window] & (shown <= bar.high)
        inside &= ~np.isin(self._labels, ends)
        return Fill([patches, painted(inside, np.where(inside, shown, 0), bar)], bar, ends)

    def changes_since(self, before: "Landscape") -> list[Layer]:
        """Habitat that was lost or gained, over the other ground whose cost has changed."""
        window, cells = self.window, unthinned(self.window)
        was, now = before.all_labels[cells] > 0, self.all_labels[cells] > 0
        old, new = (1 if one.all_costs is None else one.all_costs[cells] for one in (before, self))
        between = without(~(was | now), None if self._missing is None else self._missing[cells])
        costs = tinted(
            (pooled(between & (new > old), window), EDITED, "cost raised"),
            (pooled(between & (new < old), window), CHEAPER, "cost lowered"),
            opacity=0.6,
        )
        return costs + tinted(
            (pooled(was & ~now, window), WORSE, "habitat lost"),
            (pooled(now & ~was, window), GAINED, "habitat gained"),
        )

    def scene(self, title: str, fill: Fill, overlays: Sequence[Overlay], curve: Curve) -> Scene:
        drawn = [*overlays, *self._names(fill.named)]
        if np.count_nonzero(np.unique(self._labels)) <= MOST_OUTLINED:
            rows, cols = borders(self._labels, self.window, self._shape)
            drawn.insert(0, Lines("outlines", rows, cols, OUTLINE, 0.25, None))
        layers = [*self._ground(), *fill.layers]
        scene = Scene(title, self._shape, self._georef, self.window, layers, drawn, curve)
        return scene._replace(bar=fill.bar)

    def _ground(self) -> list[Layer]:
        """Greys by the logarithm of cost. A layer with no cells is an entry in the legend."""
        layers, cost = [Layer(self._known, GROUND[0])], self._cost
        if cost is None:
            return layers
        if (walls := self._known & np.isinf(cost)).any():
            layers.append(Layer(walls, WALL, "walls"))
        between = np.isfinite(cost) & (self._labels == 0)
        values = np.unique(cost[between])
        if len(values) < 2:
            return layers
        scale = math.log(values[0]), math.log(values[-1]), GROUND
        for value in values if len(values) <= MOST_KEYED else values[[0, -1]]:
            colour = as_hex(ramp(np.log(value), *scale))
            layers.append(Layer(np.zeros_like(between), colour, f"cost {value:,.7g}"))
        return [*layers, Layer(between, ramp(np.log(np.where(between, cost, 1)), *scale))]

    def _names(self, patches: Sequence[int]) -> list[Overlay]:
        """Each number stands by the cell of its patch that is nearest the patch's middle."""
        (down, across), middles = self.window, {}
        for patch in patches:
            cells = np.argwhere(self._labels == patch) * down.step
            if not len(cells):
                cells = np.argwhere(self.all_labels[unthinned(self.window)] == patch)
            if len(cells):
                middle = cells[np.square(cells - cells.mean(axis=0)).sum(axis=1).argmin()]
                middles[str(patch)] = np.add(middle, (down.start, across.start))
        if not middles:
            return []
        rows, cols = np.transpose(list(middles.values()))
        return [Marks("named", rows, cols, "spot", 3), Names(rows, cols, list(middles))]
