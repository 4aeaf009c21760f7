"""The solver of a `Flooding` for a Dask array."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridfate._base.runs import Runs
from gridfate._engine.frame import Frame
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._engine.sweep.water import (
    JoiningCells,
    Rules,
    Tally,
    Water,
    as_ground,
    depth_type,
    to_tracked_side,
)
from gridfate._geo.places import Places
from gridfate.grid import Array, Cell, Grid, Mask
from gridfate.tiled.computing import compute_all
from gridfate.tiled.outlines import SweptTile
from gridfate.tiled.pieces import TiledPieces
from gridfate.tiled.regions import Region, numbered
from gridfate.tiled.surface import Surface
from gridfate.tiled.tiling import Each, Step


class TiledWater:
    """The tiled form of `Water`. Its `surface` always has rising keys. A sea is swept at once."""

    def __init__(
        self,
        surface: Surface,
        sea: Region | None,
        shrinking: bool,
        connectivity: int,
        min_depth: float,
        heights: Step | None,
        extent: Region | None,
    ) -> None:
        """The last three are as in `Rules`."""
        self._extent = extent = sea if extent is None else extent
        self._tiling, ground = surface.tiling, surface.keys(extent)
        self._sea, self._missing, self._min_depth = sea, surface.missing, min_depth
        self.surface = TiledPieces(self._tiling, ground, surface.scale, connectivity)
        self._from_sea = None if sea is None else self.surface.joins(sea)
        self.land = self._reached(shrinking=True)
        self.pieces = self.land if shrinking else self._reached(shrinking=False)
        solvers = (own.within(own.keys) for own in (self.surface, self.pieces))
        self._tile = Step(_water, *solvers, None if extent is None else extent.inside, heights)
        self._measured: tuple[Array, Array] | None = None

    def _reached(self, shrinking: bool) -> TiledPieces:
        ground, scale = self.surface.keys, self.surface.scale
        rising = ground if self._from_sea is None else self._from_sea.keys
        keys = Step(
            to_tracked_side, Step(np.copy, rising), ground, scale, shrinking, self._min_depth
        )
        scale = replace(scale, clock=replace(scale.clock, shrinking=shrinking))
        return TiledPieces(self._tiling, keys, scale, self.surface.connectivity)

    @property
    def sea_mask(self) -> Any:
        sea = self._extent or Region.of_places(self._tiling, Places.one([], self._tiling.shape))
        return sea.mask()

    def transects(self, rows: Array, cols: Array) -> tuple[Array, Array] | None:
        if self._sea is None or not self._sea.meets(self._missing):
            return None
        keys = Step(Frame.inside, self._tiling.frames, self.surface.keys)
        ground = self._tiling.raster(Step(as_ground, keys, self.surface.scale), np.float64)
        along, down = compute_all("surveying tiles", [ground[rows], ground[:, cols]])
        return along, down

    def without_culverts(self) -> "TiledWater":
        return self

    def holds_land(self, level: Any, place: Region) -> bool:
        keys = Step(Frame.inside, self._tiling.frames, self.land.keys)
        return place.meets(Step(np.less_equal, keys, self.land.scale.last_present(level)))

    def level(self) -> Any:
        return self.pieces.times_of(self.pieces.keys)

    def is_landlocked(self) -> bool:
        floods = Step(np.logical_not, Step(self.pieces.scale.is_timeless, self.pieces.keys))
        return self._from_sea is not None and not self._tiling.any(floods)

    def depth_at(self, level: Any) -> Any:
        dtype = depth_type(self.surface.scale.dtype)
        return self._tiling.raster(Step(Water.depth_at, self._tile, level), dtype)

    def cut_off_at(self, level: Any, mainland: Region) -> Any:
        return self.land.parted_at(level, mainland)

    def counts_at(self, levels: Array) -> Array:
        return self.pieces.steps.up_to(self.pieces.scale.last_presents(levels))

    def amounts(self, levels: Array, areas: Array) -> tuple[Array, Array]:
        last = self._measured
        if last is None or last[0].dtype != levels.dtype or not np.array_equal(last[0], levels):
            windows = self._tiling.windows.values
            own = Each(areas[window.rows] if areas.ndim else areas for window in windows)
            amounts = Step(np.array, Step(Water.amounts, self._tile, levels, own))
            self._measured = last = levels, self._tiling.total(amounts)
        return last[1][0], last[1][1]

    def spill(self, place: Region) -> Cell | None:
        if self._from_sea is not None:
            found = self._from_sea.necks(place, timeless=False)
        else:
            step = Step(_lowest, self.surface.sweep.tile, place.inside)
            none = KeyedCells.none(1, self.surface.scale.key_type)
            found = KeyedCells.joined([none, *self._tiling.ask(step, place.tiles)])
        return self.surface.changing_cell(found.earliest())

    def spills_of(self, places: Region) -> JoiningCells | None:
        if self._from_sea is None:
            return None
        return self.surface.located(self._from_sea.necks(places, timeless=False))

    def necks_of(self, places: Region, mainland: Region) -> tuple[JoiningCells, Mask]:
        necks = self.land.joins(mainland).necks(places)
        on_mainland = necks.key != self.land.scale.absent
        on_mainland[on_mainland] = mainland.holds(necks.cell[on_mainland])
        return self.land.located(necks), on_mainland

    def tally(self, places: Region, levels: Array) -> Tally:
        found = Tally.empty(len(places), len(levels))
        step = Step(_tally, self._tile, places.runs, levels)
        for own, part in self._tiling.ask(step, places.tiles):
            for combine, whole, column in zip(_COMBINE, found, part, strict=True):
                whole[own] = combine(whole[own], column)
        return found


_COMBINE = (*[np.minimum] * 3, np.maximum, *[np.add] * 4)  # The columns of a `Tally`.


def _water(
    surface: PieceSolver, pieces: PieceSolver, sea: Mask | None, heights: Grid | None
) -> Water:
    cells = None if sea is None else np.flatnonzero(sea)
    missing = surface.scale.is_timeless(surface.keys)
    rules = Rules(ground=None if heights is None else heights.values)
    return Water(surface, cells, missing, pieces.clock.shrinking, pieces, rules)


def _lowest(tile: SweptTile, inside: Mask) -> KeyedCells:
    keys = np.where(inside, tile.frame.inside(tile.key), tile.key.dtype.type(tile.absent))
    first = np.array([keys.argmin()])
    return KeyedCells(keys.flat[first], tile.window.to_whole(*np.divmod(first, keys.shape[1])))


def _tally(water: Water, runs: Runs, levels: Array) -> tuple[Array, Tally]:
    own, runs = numbered(runs)
    return own, water.tally(Places(water.pieces.shape, None, runs, np.full(len(own), "")), levels)
