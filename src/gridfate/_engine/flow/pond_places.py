"""The rain at which each of many places gets wet, and how deep the water then is."""

from collections.abc import Mapping

import numpy as np

from gridfate._engine.flow.filling import Filling
from gridfate._engine.flow.ponds import Ponds
from gridfate._engine.reports import Stretches, as_report, remarks_on, wetness
from gridfate._geo.places import Places
from gridfate.grid import Array, Mask


class PondPlaces:
    """Some places under rain: the lowest `ground` and the first `onset` of each.

    Only their cells that are ever wet are kept.
    """

    def __init__(self, filling: Filling, places: Places, sea: Mask | None = None) -> None:
        self._filling, self._places, terrain = filling, places, filling.nesting.terrain
        self.ground, self.onset = np.full((2, len(places)), np.inf)
        self._known, self._at_sea = np.zeros((2, len(places)), np.int64)
        kept = []
        for owners, where in places.in_slices():
            heights = terrain.scale.reals(terrain.frame.inside(terrain.key)[where])
            np.add.at(self._known, owners[~np.isnan(heights)], 1)
            np.fmin.at(self.ground, owners, heights)
            if sea is not None:
                np.add.at(self._at_sea, owners[sea[where]], 1)
            onsets = filling.onset[where]
            columns = owners, heights, filling.nesting.catchment[where], onsets
            kept.append([column[onsets < np.inf] for column in columns])
        self._owner, self._height, self._catchment, self._onset = map(
            np.concatenate, zip(*kept, strict=True)
        )
        np.minimum.at(self.onset, self._owner, self._onset)

    def report(
        self, ponds: Mapping[str, Ponds], floors: Array | None, stretches: Stretches | None
    ) -> Array:
        """The table that `Ponding.report` describes, without the places' own columns.

        `ponds` are keyed by what follows the names of their columns.
        """
        columns = {"ground": self.ground, "onset": self.onset}
        if floors is not None:
            columns["floor_onset"] = self._floor_onsets(floors)
        drowning = PondPlaces(self._filling, stretches.places).onset if stretches else np.zeros(0)
        for suffix, now in ponds.items():
            then = self._under(now, floors)
            if stretches:
                then["wet_length"] = stretches.lengths((drowning <= now.rain) & (drowning < np.inf))
            columns |= {name + suffix: column for name, column in then.items()}
        remarks = remarks_on(self._places.sizes, self._known, self._at_sea)
        return as_report(columns, self._known > 0, self._places.notes, remarks)

    def _floor_onsets(self, floors: Array) -> Array:
        """The first rain at which the water on a wet cell of each place is above its floor."""
        levels = np.fmax(self._height + self._filling.min_depth, floors[self._owner])
        onsets = np.where(np.isnan(floors), np.nan, np.inf)
        with np.errstate(invalid="ignore"):  # A floor that is not known stays NaN.
            np.minimum.at(onsets, self._owner, self._filling.rain_to_reach(levels, self._catchment))
        return onsets

    def _under(self, ponds: Ponds, floors: Array | None) -> dict[str, Array]:
        wet, count = self._onset <= ponds.rain, len(self._places)
        owners, levels = self._owner[wet], ponds.level[self._catchment[wet]]

        def deepest(bottoms: Array) -> Array:
            depths = np.zeros(count)
            np.fmax.at(depths, owners, levels - bottoms)
            return depths

        columns = {"depth": deepest(self._height[wet])}
        columns |= wetness(np.bincount(owners, minlength=count), self._known)
        if floors is not None:
            columns["floor_depth"] = np.where(np.isnan(floors), np.nan, deepest(floors[owners]))
        return columns
