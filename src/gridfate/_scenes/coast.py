"""Water by its depth over shaded relief, and the places that it threatens."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.sweep.exposure import exposure
from gridfate._engine.sweep.water import Water
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes.colours import ALERT, INK, WHITE
from gridfate._scenes.counts import when
from gridfate._scenes.focus import Focus, Moment, Neck
from gridfate._scenes.overlays import PlaceMap
from gridfate._scenes.relief import DEPTHS, light, painted, relief
from gridfate._scenes.scene import Bar, Curve, Layer, Marks, Overlay, Scene, Texts
from gridfate._scenes.stories import flood_story
from gridfate._scenes.storyboard import Storyboard
from gridfate._scenes.windows import Window, in_view, is_small, sides, tally, whole_map
from gridfate.grid import Array, Mask

SEA, LOW, CUT_OFF, SPILL = "#0A2E66", "#F0C95C", "#B483C6", "#FF7F0E"
BELOW_FLOOR = "#F5A623"
FEW_SPILLS, MOST_SPILLS = 5, 25
CURVE_LEVELS = 400


class Group(NamedTuple):
    """Some of the places, which are in one state."""

    name: str
    chosen: Mask
    colour: str


class Coast(Storyboard):
    """The scenes of a flood on real ground."""

    def __init__(
        self,
        water: Water,
        spacing: Spacing,
        georef: Georef | None,
        focus: Focus,
        places: Places | None,
        mainland: Places | None,
        floors: Array | None,
    ) -> None:
        self.floors = floors
        self.water, self.spacing, self.places, self.mainland = water, spacing, places, mainland
        # A sample of the whole map, so that neither the level nor the curve depends on a zoom.
        self.sample = whole_map(water.pieces.shape)
        self.heights, self.levels = self.heights_in(self.sample), self.levels_in(self.sample)
        self.inland = np.isfinite(self.levels) & ~water.sea_mask[self.sample]
        self.by_area = water.sea is not None  # Or else the title and the curve count pieces.
        story = flood_story(water.pieces)._replace(numbers=lambda _: self.heights_in(...))
        if water.sea is not None:
            level = story.deciding if self._main_spill is None else self._main_spill[0]
            story = story._replace(deciding=level, answer=None)
        super().__init__(water.pieces, story, georef, water.missing, None, focus)
        self.unit = " (m)" if spacing.heights_in_metres else ""

    def heights_in(self, where: Any) -> Array:
        return self.water.surface.scale.reals(self.water.surface.keys[where])

    def levels_in(self, where: Any) -> Array:
        return self.water.pieces.scale.reals(self.water.pieces.keys[where])

    @lazy
    def _main_spill(self) -> tuple[Any, tuple[int, ...]] | None:
        """The level at which most ground floods at once, and where the sea then spills over."""
        deep = self.water.as_reals(self.heights + self.water.rules.min_depth)
        shielded = self.inland & (self.levels > deep)
        if not shielded.any():
            return None
        _, first, counts = np.unique(self.levels[shielded], return_index=True, return_counts=True)
        row, col = np.argwhere(shielded)[first[counts.argmax()]] * self.sample[0].step
        pieces = self.water.pieces
        spill = self.water.spill(np.array([row * pieces.shape[1] + col]))
        assert spill is not None
        return pieces.scale.times(pieces.keys[[row], [col]])[0].item(), spill

    @lazy
    def _report(self) -> Array:
        assert self.places is not None
        mainland = None if self.mainland is None else self.mainland.flat()
        return exposure(self.water, self.places, mainland, None, None, self.floors)

    def still(self, at: Any, title: str | None) -> Scene:
        """Zoomed in on dry ground, there is no depth for a colour bar to explain."""
        scene = super().still(at, title)
        level = self.story.deciding if at is None else at
        is_dry = self.focus.zoom and not self.water.wet(level, self.window).any()
        return scene._replace(bar=None) if is_dry else scene

    def neck_at(self, time: Any) -> Neck | None:
        return super().neck_at(time) if self.water.sea is None or self.focus.between else None

    def caption(self, moment: Moment) -> str:
        if not self.by_area:
            return moment.caption
        [area], unit = self.areas(np.array([moment.time]))
        scope = "" if sides(self.window) == self.solver.shape else "Whole map: "
        return f"{scope}{amount(area)} {unit} under water {when(self.solver.clock, moment.time)}"

    def areas(self, levels: Array) -> tuple[Array, str]:
        areas = self.water.amounts(levels, self.spacing.areas)[0]
        if not self.spacing.in_metres:
            return areas, "cells" if self.spacing.areas.max() == 1 else "sq. units"
        large = self.spacing.areas.mean() * self.solver.keys.size >= 1e6
        return (areas / 1e6, "km²") if large else (areas, "m²")

    def curve(self, moment: Moment, span: Any) -> Curve:
        """The wet area, over the levels around those that are shown: a summit would dwarf them."""
        if not (self.by_area and self.inland.any()):
            return super().curve(moment, span)._replace(unit=f"level{self.unit}")
        ground = self.levels[self.inland]
        finite = [time for time in (moment.time, *span) if np.isfinite(float(time))]
        shown = finite or [ground.max()]
        low, high = min(self.heights[self.inland].min(), *shown), float(max(shown))
        if low < 0 < high:  # The sea bed may lie far below.
            low = max(low, -2 * high)
        if not len(span):  # A single picture also shows what would flood next.
            high += (high - low) or (np.quantile(ground, 0.1) - low) or 1
        levels = np.linspace(low, high, CURVE_LEVELS)
        areas, unit = self.areas(levels)
        then = self.areas(np.array([moment.time]))[0][0]
        first = areas[0] if low > ground.min() else 0
        curve = Curve(first, levels, areas, moment.time, then, f"level{self.unit}", False, -np.inf)
        return curve._replace(measure=f"under water ({unit})")

    def bar(self, moment: Moment, span: Any) -> Bar:
        """Scaled to the ground above level 0 if some is wet, since the open sea is far deeper."""
        level = max([moment.time, *span])
        depths = self.water.depths(level, self.window)
        wet = (depths > 0) & np.isfinite(depths)
        levels = self.levels_in(self.window)
        inland = wet & np.isfinite(levels) & ~self.water.sea_mask[self.window]
        choices = (inland & (levels > 0), inland, wet)
        chosen = next((depths[cells] for cells in choices if cells.any()), np.ones(1))
        high = float(np.quantile(chosen, 0.98))
        return Bar(f"depth{self.unit}", 0, high, DEPTHS, bool(depths.max(initial=0) > high))

    def layers(self, moment: Moment, tints: Array, window: Window, bar: Bar | None) -> list[Layer]:
        assert bar is not None
        water = self.water
        heights, wet = self.heights_in(window), water.wet(moment.time, window)
        low = (heights <= water.as_reals(moment.time)) & ~wet
        tinted = [
            (self._cut_off(moment, window), CUT_OFF, "cut off" if self.mainland else "islands"),
            (low, LOW, "below the level, but dry"),
        ]
        brightness = light(heights, self.georef)
        layers = [relief(heights, self.georef)]
        for cells, colour, label in tinted:
            layers.append(Layer(cells, colour, label, 0.75 * brightness[cells] ** 2))
        layers.append(painted(wet, water.depths(moment.time, window), bar))
        layers.append(Layer(water.sea_mask[window] & np.isnan(heights), SEA, "open sea"))
        return [layers[0], *(layer for layer in layers[1:] if layer.cells.any())]

    def _cut_off(self, moment: Moment, window: Window) -> Mask:
        """The land that is parted from the mainland, or with none from the largest piece."""
        if not self.solver.clock.shrinking:
            if self.mainland is None:
                return np.zeros(self.solver.keys[window].shape, np.bool_)
            moment = Moment(self.water.land, moment.time, None, apart=False)
        if self.mainland is None:
            held = 1 + np.argsort(moment.sizes[1:])[-1:]
        else:
            held = moment.holding(self.mainland)
        return (self.water.land.keys[window] <= moment.last) & ~np.isin(moment.labels[window], held)

    def overlays(self, moment: Moment) -> list[Overlay]:
        overlays = super().overlays(moment)
        if self.mainland is not None and self.mainland is not self.focus.origin:
            mainland = PlaceMap(self.mainland, self.window)
            overlays += mainland.overlays("mainland", label="mainland", symbol="square")
        if self.places is not None:
            if not is_small(self.sample):  # Zoomed in on places, heights would hide them.
                overlays = [overlay for overlay in overlays if not isinstance(overlay, Texts)]
            return [*overlays, *self._places(PlaceMap(self.places, self.window), moment.time)]
        if self._main_spill is not None and not self.focus.between:
            level, spill = self._main_spill
            label = f"main spill point, {when(self.solver.clock, level)}"
            rows, cols = np.array([spill]).T
            overlays.append(Marks("spills", rows, cols, "star", 13, label, colour=SPILL))
        return overlays

    def groups(self, level: Any) -> list[Group]:
        """The places that are dry, cut off, wet round a dry floor, flooded and on nodata."""
        assert self.places is not None
        report, sizes, level = self._report, self.places.sizes, self.water.as_reals(level)
        flooded, unknown = report["flood_level"] <= level, np.isnan(report["ground"])
        cut_off = np.zeros_like(flooded)
        if self.mainland is not None:
            cut_off = (report["cut_off_level"] <= level) & ~flooded
        name, raised = "flooded" if sizes.max(initial=0) <= 1 else "reached", np.zeros_like(flooded)
        if self.floors is not None:
            then = exposure(self.water, self.places, None, {"": float(level)}, None, self.floors)
            raised = flooded & (then["floor_depth"] == 0)
            name = name if np.isnan(self.floors[flooded]).any() else "wet above the floor"
        return [
            Group("dry", ~(flooded | cut_off | unknown), WHITE),
            Group("cut off", cut_off, CUT_OFF),
            Group("wet below the floor", raised, BELOW_FLOOR),
            Group(name, flooded & ~raised, ALERT),
            Group("on nodata", unknown & (sizes > 0), INK),
        ]

    def drawn_groups(self, level: Any) -> list[Group]:
        return self.groups(level)

    def naming_order(self, level: Any) -> Array:
        return np.argsort(self._report["flood_level"], kind="stable")

    def _places(self, places: PlaceMap, level: Any) -> Iterator[Overlay]:
        report, seen = self._report, places.seen
        for name, chosen, colour in self.drawn_groups(level):
            label = f"places {name} ({tally((chosen & seen).sum(), chosen.sum())})"
            yield from places.overlays(name, chosen, label=label, colour=colour)
        if self.mainland is not None:
            _, cut_off, *_ = self.groups(level)
            necks, _ = _cells(report[cut_off.chosen & seen], "neck")
            yield self._commonest(necks, "necks", "diamond", 6, CUT_OFF, "where the way is cut")
        if self.water.sea is not None:
            wet = seen & (report["flood_level"] <= self.water.as_reals(level))
            spills, ground = _cells(report[wet if seen.sum() > MOST_SPILLS else seen], "spill")
            barriers = spills[self.heights_in(tuple(spills.T)) > ground]
            yield self._commonest(
                barriers,
                "spills",
                "star",
                12 if len(barriers) <= FEW_SPILLS else 7,
                SPILL,
                "spill point",
            )
        yield places.names(self.naming_order(level))

    def _commonest(
        self, cells: Array, name: str, symbol: Any, size: float, colour: str, label: str
    ) -> Marks:
        """The spill points or the necks in view that serve the most places."""
        cells = cells[in_view(self.window, *cells.T)]
        distinct, counts = np.unique(cells, axis=0, return_counts=True)
        rows, cols = distinct[np.argsort(-counts, kind="stable")[:MOST_SPILLS]].T
        some = f" ({MOST_SPILLS} of {len(distinct):,})" if len(distinct) > MOST_SPILLS else ""
        return Marks(name, rows, cols, symbol, size, label + some, colour=colour)


def amount(area: float) -> str:
    return f"{area:,.0f}" if area >= 100 else f"{area:.3g}"


def _cells(report: Array, name: str) -> tuple[Array, Array]:
    """The spill point or the neck of each place that has one, and that place's ground."""
    report = report[np.not_equal(report[f"{name}_row"], np.array(None))]
    cells = np.column_stack([report[f"{name}_row"], report[f"{name}_col"]])
    return cells.astype(np.int64), report["ground"]
