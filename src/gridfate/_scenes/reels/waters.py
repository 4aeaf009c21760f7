"""The pages of a flood and of rain: water over relief, and the places that it reaches."""

import math
from decimal import ROUND_CEILING, Context, Decimal
from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.pond_places import PondPlaces
from gridfate._engine.sweep.exposure import exposure
from gridfate._engine.sweep.water import Water
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes.coast import BELOW_FLOOR, CUT_OFF, SEA, Coast
from gridfate._scenes.colours import ALERT, WHITE
from gridfate._scenes.focus import Moment
from gridfate._scenes.ponds import PondMap
from gridfate._scenes.reels.histories import Film, changed_by, moment_of
from gridfate._scenes.reels.listings import in_words, measure_unit
from gridfate._scenes.reels.reel import (
    Backdrop,
    Detail,
    Dial,
    Figure,
    Heights,
    Reel,
    Sheet,
    State,
    Take,
)
from gridfate._scenes.relief import DEPTHS
from gridfate._scenes.scene import Bar, Layer
from gridfate._scenes.storyboard import Storyboard
from gridfate.errors import plural
from gridfate.grid import Array

USUAL_RAIN = 100  # In millimetres: a cloudburst.
FROM_THE_SEA = (
    "Water comes only from the sea, so low ground stays dry until what shields it is topped. "
    "There are no waves or currents."
)
RAIN = (
    "Rain runs downhill into hollows, whose ponds rise, spill and merge. This is screening: "
    "it knows no sewers, no friction, and no time."
)


class WetFilm(Film):
    """What floods and rain share."""

    def span(self, at: float) -> tuple[float, float] | None:
        curve = self.board.curve(Moment(self.solver, at, None, apart=False), ())
        is_sampled = curve.counts.dtype.kind == "f"
        return (float(curve.times[0]), float(curve.times[-1])) if is_sampled else None

    def opening_time(self) -> float:
        """A little after its event, so that the title's own digits give the title's figures."""
        time = self.default_time()
        if self.board.focus.between or not math.isfinite(time):
            return time
        short = Decimal(str(np.float32(time) if np.float32(time) == time else time))
        return float(Context(6, ROUND_CEILING).plus(short))

    def finding(self, reel: Reel, opening: str) -> str:
        assert reel.dial
        moment, unit = moment_of(reel.dial), reel.takes[0].figures[1].unit
        area, *earlier = (float(take.figures[1].values[moment]) for take in reel.takes)
        finding = f"{opening} {in_words(area, unit)}"
        changes = [
            f"{in_words(abs(area - old), unit)} {'more' if area > old else 'less'}"
            for old in earlier
            if not math.isclose(area, old)
        ]
        if self.places:
            times = [self._reached(take) for take in reel.takes]
            wet, *before = (int(np.sum(one <= reel.dial.moments[moment])) for one in times)
            known = int(np.sum(~np.isnan(times[0])))
            finding += f" and reaches {wet:,} of {plural(known, 'place')}"
            finding += " with data" * (known < len(self.places))
            changes += [
                plural(abs(wet - old), "place") + (" more" if wet > old else " fewer")
                for old in before
                if old != wet
            ]
        if not earlier:
            return finding
        return (
            f"{finding}: {' and '.join(changes)} than before"
            if changes
            else f"{finding}, as before"
        )

    def _reached(self, take: Take) -> Array:
        """When water comes to each place, whatever its floor."""
        assert take.places
        return next(
            state.times
            for state in take.places.states
            if state.label.startswith("wet") and state.times is not None
        )


class FloodFilm(WetFilm):
    """`metres` are in one of the heights' `unit`."""

    def __init__(
        self,
        board: Storyboard,
        spacing: Spacing,
        places: Places | None,
        water: Water,
        unit: str | None,
        metres: float,
    ) -> None:
        super().__init__(board, spacing, places)
        self.water, self.metres = water, metres
        self.unit = unit or ("m" if spacing.heights_in_metres else "")
        self.noun = f"pieces of {'land' if self.clock.shrinking else 'water'}"
        self.coast = board if isinstance(board, Coast) else None

    def amounts(self, dial: Dial) -> list[Figure]:
        areas, volumes = self.water.amounts(dial.moments, self.spacing.areas)
        axes = len(self.solver.shape)
        wet = Figure("area", "under water", measure_unit(self.spacing, axes), areas)
        unit = "m³" if self.spacing.in_metres else "cubic units"
        held = Figure("volume", "of water", unit, volumes * self.metres, areas * self.metres)
        return [wet, held] if axes == 2 else [wet]

    def fixed(self, window: Any, known: Array, walls: Array | None) -> list[Layer]:
        return [Layer(self.water.sea_mask[window] & ~known, SEA, "open sea")]

    def take(self, dial: Dial, sheet: Sheet, detail: Detail) -> Take:
        take, water = super().take(dial, sheet, detail), self.water
        if self.coast is None:
            return take
        label = "ground" if water.rules.ground is None else "ground, less the tide"
        heights = Heights(None, unit=self.unit, label=label)
        if water.pieces is not water.surface:
            heights = Heights.of(self.coast.heights_in(sheet.window), detail, self.unit, label)
        if self.coast.mainland is None:
            return take._replace(heights=heights)
        keys = water.land.frame.inside(water.land.critical_keys(self.coast.mainland.flat()))
        return take._replace(
            heights=heights, cut_off=changed_by(water.land, dial)(keys[sheet.window])
        )

    @lazy
    def states(self) -> list[State]:
        mainland, floors = (self.coast.mainland, self.coast.floors) if self.coast else (None, None)
        cells = None if mainland is None else mainland.flat()
        report = exposure(self.water, self.places, cells, None, None, floors)
        states = [State("dry", WHITE)]
        if mainland is not None:
            states.append(State("cut off", CUT_OFF, report["cut_off_level"]))
        if floors is None:
            return [*states, State("wet", ALERT, report["flood_level"])]
        inside = np.where(np.isnan(floors), report["flood_level"], report["floor_level"])
        states.append(State("wet below the floor", BELOW_FLOOR, report["flood_level"]))
        return [*states, State("wet inside", ALERT, inside)]

    def finished(self, reel: Reel) -> Reel:
        rules, about = self.water.rules, FROM_THE_SEA
        if self.water.sea is None:
            about = "Water covers all low ground, whether or not it can get there."
        if rules.ground is not None:
            about += " It stands at the level plus the local tide."
        if rules.min_depth:
            about += (
                f" Ground counts as wet from a depth of {rules.min_depth:g} {self.unit}".rstrip()
                + "."
            )
        if self.coast is None:
            return reel._replace(about=about)
        if self.coast.floors is not None and np.isnan(self.coast.floors).any():
            about += " A place whose floor is not known is wet inside once water reaches it."
        assert reel.dial
        at = reel.dial.at
        bar = self.coast.bar(Moment(self.solver, at, None, apart=False), ())
        bar = bar._replace(
            label=f"depth ({self.unit})" if self.unit else "depth", high=float(f"{bar.high:.2g}")
        )
        level = f"{at:,.12g} {self.unit}" if self.unit else f"level {at:,.12g}"
        title = (
            reel.title
            if self.board.focus.between
            else self.finding(reel, f"At {level}, water covers")
        )
        return reel._replace(title=title, about=about, look="sea", pieces=None, bar=bar)


class RainFilm(WetFilm):
    noun = "pieces of wet ground"

    def __init__(self, board: PondMap, spacing: Spacing, height_unit: str) -> None:
        super().__init__(board, spacing, board.places)
        self.rainfall, self.sea, self.height_unit = board.rainfall, board.sea, height_unit

    def default_time(self) -> float:
        return min(super().default_time(), USUAL_RAIN)

    def times(self) -> Array | None:
        """With those at which the volume bends, so that it is a straight line between."""
        onsets = super().times()
        return None if onsets is None else np.union1d(onsets, self.rainfall.filling.leaving[0])

    def amounts(self, dial: Dial) -> list[Figure]:
        filling, rains = self.rainfall.filling, np.append(dial.moments, 2 * dial.moments[-1] + 1)
        volumes = filling.budget(rains)[0] * self.rainfall.metres
        unit = "m³" if self.spacing.in_metres else "cubic units"
        return [
            Figure("area", "wet", measure_unit(self.spacing), filling.areas(dial.moments)),
            Figure("volume", "standing", unit, volumes[:-1], np.diff(volumes) / np.diff(rains)),
        ]

    def fixed(self, window: Any, known: Array, walls: Array | None) -> list[Layer]:
        return [] if self.sea is None else [Layer(self.sea[window], SEA, "sea")]

    def take(self, dial: Dial, sheet: Sheet, detail: Detail) -> Take:
        terrain, take = self.rainfall.terrain, super().take(dial, sheet, detail)
        heights = terrain.scale.reals(terrain.frame.inside(terrain.key)[sheet.window])
        backdrop = Backdrop.of(~np.isnan(heights), self.fixed(sheet.window, heights, None))
        return take._replace(
            backdrop=backdrop, heights=Heights.of(heights, detail, self.height_unit)
        )

    @lazy
    def states(self) -> list[State]:
        assert self.places is not None
        found = PondPlaces(self.rainfall.filling, self.places)
        onsets = np.where(found.ground < np.inf, found.onset, np.nan)
        return [State("dry", WHITE), State("wet", ALERT, onsets)]

    def finished(self, reel: Reel) -> Reel:
        assert reel.dial
        title = self.finding(reel, f"After {reel.dial.at:,.12g} mm of rain, water covers")
        depth = self.rainfall.min_depth
        wet = f" Ground is wet under more than {depth:.3g} {self.height_unit}." if depth else ""
        bar = Bar("wet from (mm)", 0, 1, DEPTHS[::-1])
        title = reel.title if self.board.focus.between else title
        return reel._replace(title=title, about=RAIN + wet, look="ponds", pieces=None, bar=bar)
