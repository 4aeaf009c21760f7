"""Ponds by their depth over shaded relief, the ways between them, and the places that get wet."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.pond_places import PondPlaces
from gridfate._engine.flow.rainfall import Rainfall
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._scenes.changed_coast import NEWLY_WET
from gridfate._scenes.changes import edited_ground, tinted
from gridfate._scenes.coast import SEA, Group, amount
from gridfate._scenes.colours import ALERT, BETTER, WHITE
from gridfate._scenes.focus import Focus, Moment, Neck
from gridfate._scenes.overlays import PlaceMap
from gridfate._scenes.relief import DEPTHS, painted, relief
from gridfate._scenes.scene import Bar, Curve, Layer, Lines, Overlay
from gridfate._scenes.stories import Story
from gridfate._scenes.storyboard import Storyboard
from gridfate._scenes.windows import Window, in_view, sides, tally, unthinned
from gridfate.errors import plural
from gridfate.grid import Array, Mask

MOST_WAYS = 200
CURVE_RAINS = 3000  # So many that its steps do not show.
WAY = "#1F78B4"
# Places are coloured by the share of the rain shown that wets them.
ONSETS = {1 / 5: "#8B0A1A", 1 / 2: "#E8501E", 1.0: "#F5B81C"}


class PondMap(Storyboard):
    """The scenes of some rainfall, perhaps against that `before` some changes."""

    def __init__(
        self,
        rainfall: Rainfall,
        pieces: PieceSolver,
        georef: Georef | None,
        focus: Focus,
        places: Places | None,
        before: Rainfall | None,
        height_unit: str | None,
        sea: Mask | None,
    ) -> None:
        self.rainfall, self.places, self.before, self.sea = rainfall, places, before, sea
        story = Story(
            _half_full(rainfall), None, "", unit="mm", numbers=lambda _: _heights(rainfall, ...)
        )
        super().__init__(pieces, story, georef, None, None, focus)
        self._cubic = "m³" if rainfall.spacing.in_metres else "cubic units"
        self._depth = f"depth ({height_unit or 'm'})"

    def neck_at(self, time: Any) -> Neck | None:
        return super().neck_at(time) if self.focus.between else None

    def caption(self, moment: Moment) -> str:
        count = int(self.rainfall.ponds(moment.time).number.max())
        scope = "" if sides(self.window) == self.solver.shape else "Whole map: "
        rain = "endless rain" if moment.time == math.inf else f"{moment.time:,.4g} mm of rain"
        [now] = _volumes(self.rainfall, moment.time)
        standing = f"{scope}{rain} leaves {amount(now)} {self._cubic} standing"
        if self.before is None:
            return f"{standing}, with {plural(count, 'pond')}"
        [was] = _volumes(self.before, moment.time)
        change = f"{'up' if now > was else 'down'} from {amount(was)}"
        change = "as before" if amount(now) == amount(was) else change
        return f"{standing}, {change}"

    def curve(self, moment: Moment, span: Any) -> Curve:
        """A single picture also shows what more rain would do."""
        end = self.rainfall.filling.end or 1
        shown = end if moment.time == math.inf else moment.time
        high = max([rain for rain in span if rain < math.inf] or [2 * shown]) or end
        rains = np.linspace(0, high, CURVE_RAINS)

        def of(rainfall: Rainfall) -> Curve:
            volumes, [then] = _volumes(rainfall, rains), _volumes(rainfall, shown)
            curve = Curve(0, rains, volumes, shown, then, "rain (mm)", False, 0)
            return curve._replace(measure=f"standing water ({self._cubic})")

        return of(self.rainfall)._replace(before=of(self.before) if self.before else None)

    def bar(self, moment: Moment, span: Any) -> Bar:
        rain = max([moment.time, *span])
        depths = self.rainfall.ponds(rain).depths(self.window)
        wet, low = depths[depths > self.rainfall.min_depth], self.rainfall.min_depth
        high = float(np.quantile(wet, 0.98)) if len(wet) else low + 1
        return Bar(self._depth, low, high, DEPTHS, bool(depths.max(initial=0) > high))

    def layers(self, moment: Moment, tints: Array, window: Window, bar: Bar | None) -> list[Layer]:
        assert bar is not None
        ponds = self.rainfall.ponds(moment.time)
        wet = ponds.labels()[window] > 0
        layers = [relief(_heights(self.rainfall, window), self.georef)]
        layers += [painted(wet, ponds.depths(window), bar)] if wet.any() else []
        if self.sea is not None:
            layers.append(Layer(self.sea[window], SEA, "sea"))
        if self.before is None:
            return layers
        was = self.before.ponds(moment.time).labels()[window] > 0
        return layers + tinted(
            (wet & ~was, NEWLY_WET, "newly wet"), (was & ~wet, BETTER, "now kept dry")
        )

    def overlays(self, moment: Moment) -> list[Overlay]:
        overlays = [*self._ways(moment.time), *super().overlays(moment)]
        if self.before:
            was, now = (
                _heights(one, unthinned(self.window)) for one in (self.before, self.rainfall)
            )
            overlays.append(edited_ground(was, now, self.window, self.solver.shape))
        if self.places is None:
            return overlays
        places = PlaceMap(self.places, self.window)
        for name, chosen, colour in self._groups(moment.time):
            label = f"places {name} ({tally((chosen & places.seen).sum(), chosen.sum())})"
            overlays += places.overlays(name, chosen, label=label, colour=colour)
        first = np.fmin.reduce(self._onsets)
        order = np.argsort(first, kind="stable")
        return [*overlays, places.names(order[_is_wet(first, moment.time)[order]])]

    def _ways(self, rain: float) -> Iterator[Lines]:
        ponds = self.rainfall.ponds(rain)
        rows, cols = self.solver.frame.unflat(np.array(ponds.ways(MOST_WAYS)))
        seen = in_view(self.window, rows, cols).any(axis=0)
        if seen.any():
            gaps = np.full(np.count_nonzero(seen), np.nan)
            rows, cols = (np.vstack([ends[:, seen], gaps]).T.ravel() for ends in (rows, cols))
            many = np.count_nonzero(ponds.table()["overflow"]) > MOST_WAYS
            label = f"overflow of the {MOST_WAYS} largest" if many else "overflow"
            yield Lines("overflow", rows, cols, WAY, 0.8, label)

    @lazy
    def _onsets(self) -> list[Array]:
        """Those of the places: now, and then before. One with no data has NaN."""
        assert self.places is not None
        runs = filter(None, (self.rainfall, self.before))
        found = (PondPlaces(run.filling, self.places) for run in runs)
        return [np.where(own.ground < np.inf, own.onset, np.nan) for own in found]

    def _groups(self, rain: float) -> list[Group]:
        """Those that matter most come last, and so lie on top."""
        onset, *earlier = self._onsets
        now, known = _is_wet(onset, rain), ~np.isnan(onset)
        if earlier:
            was = _is_wet(earlier[0], rain)
            return [
                Group("still dry", known & ~now & ~was, WHITE),
                Group("still wet", now & was, DEPTHS[1]),
                Group("now dry", known & was & ~now, "#FFE600"),
                Group("now wet", now & ~was, ALERT),
            ]
        groups, last = [], rain if rain < math.inf else onset[now].max(initial=0)
        sooner = np.zeros_like(now)
        for share, colour in ONSETS.items():
            wet = _is_wet(onset, share * last)
            groups.append(Group(f"wet by {share * last:,.4g} mm", wet & ~sooner, colour))
            sooner = wet
        return [Group("dry", known & ~now, WHITE), *reversed(groups)]


def _is_wet(onsets: Array, rain: float) -> Mask:
    return np.asarray((onsets <= rain) & (onsets < np.inf))


def _heights(rainfall: Rainfall, where: Any) -> Array:
    terrain = rainfall.terrain
    return terrain.scale.reals(terrain.frame.inside(terrain.key)[where])


def _volumes(rainfall: Rainfall, rains: Array | float) -> Array:
    return rainfall.filling.budget(np.array(rains, np.float64, ndmin=1))[0] * rainfall.metres


def _half_full(rainfall: Rainfall) -> float:
    """In two digits, the rain at which the map holds half of all that it can."""
    full = rainfall.filling.full
    rains = np.unique(np.append(0, full[full < np.inf]))
    volumes = _volumes(rainfall, rains)
    return float(f"{np.interp(volumes[-1] / 2, volumes, rains):.2g}")
