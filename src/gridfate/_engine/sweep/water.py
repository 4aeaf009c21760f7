"""The solver of a `Flooding` in memory: the level at which each cell floods, areas and volumes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._compile import jit
from gridfate._engine.clock import LEVELS
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.bins import Bins
from gridfate._engine.sweep.joining import Necks, joining_keys
from gridfate._engine.sweep.pieces import Cells, PieceSolver
from gridfate._engine.sweep.sweep import Sweep
from gridfate._geo.places import Places
from gridfate._kernels.sweep import tallies
from gridfate.grid import Array, Cell, Grid, Mask, as_companion, cast, either, refuse_any, without


class Tally(NamedTuple):
    """For each of some places: the least of three heights, and counts of its cells.

    `wet` and `bed` have a column for each of some levels.
    """

    ground: Array
    level: Array  # At which a cell floods.
    bed: Array  # The lowest surface that is wet.
    tide: Array  # The greatest.
    cells: Array
    known: Array
    wet: Array
    at_sea: Array

    @classmethod
    def empty(cls, count: int, levels: int) -> "Tally":
        (ground, level), bed = np.full((2, count), np.inf), np.full((count, levels), np.inf)
        (cells, known, at_sea), wet = np.zeros((3, count), np.int64), np.zeros(bed.shape, np.int64)
        return cls(ground, level, bed, np.full(count, -np.inf), cells, known, wet, at_sea)


class Rules(NamedTuple):
    """What a flood adds to the plain bathtub."""

    min_depth: float = 0
    culverts: Array | None = None  # Two rows of framed cells.
    ground: Array | None = None  # The true heights, where the surface is those less a tide.
    extent: Cells | None = None  # The sea and its open water, if water starts from only part.


BATHTUB = Rules()


class JoiningCells(NamedTuple):
    """The neck or spill point of each of some places. A timeless key stands for none."""

    scale: Scale
    keys: Array
    where: tuple[Array, ...]

    @classmethod
    def of_cells(cls, solver: PieceSolver, framed: Array) -> "JoiningCells":
        return cls(solver.scale, solver.framed_keys[framed], solver.frame.unflat(framed))


def as_reals(levels: Any, dtype: np.dtype[Any]) -> Array:
    """Levels as ``float64``, once a surface's own type has rounded them."""
    rounded = cast(levels, dtype) if dtype.kind == "f" else levels
    return np.asarray(cast(rounded, np.dtype(np.float64)))


def depth_type(dtype: np.dtype[Any]) -> type[np.floating[Any]]:
    return np.float32 if dtype.char in "ef" else np.float64


def to_tracked_side(
    keys: Array, ground: Array, scale: Scale, shrinking: bool, min_depth: float
) -> Array:
    """In place, turn the keys at which water arrives into those of the water, or of the land."""

    def convert(part: slice) -> None:
        if min_depth:
            deep = cast(scale.times(ground[part]) + np.float64(min_depth), scale.dtype)
            np.maximum(keys[part], scale.rising(deep), out=keys[part])
        if shrinking:  # What the water never reaches is then always there.
            np.negative(keys[part], out=keys[part])
        np.copyto(keys[part], scale.absent, where=scale.is_timeless(ground[part]))

    runtime.in_parallel("flooding", convert, runtime.slices(0, len(keys)))
    return keys


def as_ground(keys: Array, scale: Scale) -> Array:
    """Rising keys as ``float64``: -inf on open water, and NaN on other nodata."""
    return np.where(keys == scale.always, -np.inf, scale.reals(keys))


class Water:
    """A bathtub model of flooding, in which water may have to be connected to a sea.

    `surface` has the keys of the ground, and `pieces` those of the levels at which it floods. With
    no sea and no least depth the two are one. Otherwise the keys of `surface` rise with the water,
    and its open water is present from the start.
    """

    def __init__(
        self,
        surface: PieceSolver,
        sea: Cells | None,
        missing: Mask | None,
        shrinking: bool,
        pieces: PieceSolver | None = None,
        rules: Rules = BATHTUB,
    ) -> None:
        """One tile of a larger grid is given its `pieces`, which depend on the other tiles."""
        self.surface, self.sea, self.missing, self.rules = surface, sea, missing, rules
        is_plain = sea is None and not rules.min_depth
        self.pieces = pieces or (surface if is_plain else self._reached(shrinking))
        self._measured: tuple[Array, Array, Array] | None = None
        self._joined: tuple[Cells, Array] | None = None

    @classmethod
    def on(
        cls,
        grid: Grid,
        frame: Frame,
        sea: Cells | None,
        shrinking: bool,
        connectivity: int,
        min_size: int,
        rules: Rules,
    ) -> "Water":
        falling = shrinking and sea is None and not rules.min_depth
        scale = Scale.fitting(replace(LEVELS, shrinking=falling), grid.values)
        keys = scale.framed_keys(grid, frame)
        waters = sea if rules.extent is None else rules.extent
        if waters is not None and grid.missing is not None:
            keys[frame.framed(waters[grid.missing.ravel()[waters]])] = scale.always
        surface = PieceSolver(keys, frame, scale, connectivity, min_size)
        return cls(surface, sea, grid.missing, shrinking, rules=rules)

    def _sweep(self) -> Sweep:
        """It is not kept, since only spill points would need it again."""
        surface = self.surface
        return Sweep(surface.framed_keys, surface.frame, surface.connectivity, self.rules.culverts)

    def _reached(self, shrinking: bool) -> PieceSolver:
        """The pieces of land or of water, where water comes from the sea alone."""
        surface, frame, scale = self.surface, self.surface.frame, self.surface.scale
        ground = surface.framed_keys
        if self.sea is None:
            keys = -ground if surface.clock.shrinking else ground.copy()
        else:
            keys = joining_keys(self._sweep(), frame.framed(self.sea))
        to_tracked_side(keys, ground, scale, shrinking, self.rules.min_depth)
        scale = replace(scale, clock=replace(scale.clock, shrinking=shrinking))
        return PieceSolver(keys, frame, scale, surface.connectivity, surface.min_size)

    @lazy
    def land(self) -> PieceSolver:
        """The pieces of land, whichever side `pieces` follows."""
        return self.pieces if self.pieces.clock.shrinking else self._reached(shrinking=True)

    @lazy
    def sea_mask(self) -> Mask:
        mask = np.zeros(self.pieces.shape, np.bool_)
        if (cells := self.sea if self.rules.extent is None else self.rules.extent) is not None:
            mask.ravel()[cells] = True
        return mask

    @lazy
    def spills(self) -> Necks:
        assert self.sea is not None
        return Necks(self._sweep(), self.surface.frame.framed(self.sea))

    def transects(self, rows: Array, cols: Array) -> tuple[Array, Array] | None:
        if self.sea is None or self.missing is None or not self.missing.ravel()[self.sea].any():
            return None
        keys, scale = self.surface.keys, self.surface.scale
        return as_ground(keys[rows], scale), as_ground(keys[:, cols], scale)

    def without_culverts(self) -> "Water":
        if self.rules.culverts is None:
            return self
        rules = self.rules._replace(culverts=None)
        return Water(self.surface, self.sea, self.missing, shrinking=False, rules=rules)

    def level(self) -> Any:
        return self.pieces.times_of(self.pieces.keys)

    def is_landlocked(self) -> bool:
        """Whether the sea is open water that no ground adjoins."""
        if self.sea is None or self.missing is None or not self.missing.ravel()[self.sea].all():
            return False
        return bool(self.pieces.scale.is_timeless(self.pieces.keys).all())

    def spill(self, place: Cells) -> Cell | None:
        surface, cells = self.surface, self.surface.frame.framed(place)
        cells = cells[~surface.scale.is_timeless(surface.framed_keys[cells])]
        if not len(cells):
            return None
        if self.sea is not None:
            return surface.changing_cell(self.spills.of_cells(cells))
        heights = surface.scale.times(surface.framed_keys[cells])
        return surface.changing_cell(cells[heights.argmin()])

    def spills_of(self, places: Places) -> JoiningCells | None:
        if self.sea is None:
            return None
        return JoiningCells.of_cells(self.surface, self.spills.of_places(places, self.missing))

    def necks_of(self, places: Places, mainland: Cells) -> tuple[JoiningCells, Mask]:
        sources = self.land.frame.framed(mainland)
        necks = Necks(self.land.sweep, sources).of_places(places, None)
        return JoiningCells.of_cells(self.land, necks), np.isin(necks, sources)

    def tally(self, places: Places, levels: Array) -> Tally:
        count, ground = len(levels), self.rules.ground
        found = Tally.empty(len(places), count)._replace(cells=places.sizes)
        bins = self.pieces.bins(levels) if count else None
        for owners, where in places.in_slices():
            np.add.at(found.at_sea, owners[self.sea_mask[where]], 1)
            surface = self.surface.scale.reals(self.surface.keys[where])
            known = ~np.isnan(surface)
            owners, surface, keys = owners[known], surface[known], self.pieces.keys[where][known]
            heights = surface if ground is None else ground[where][known].astype(np.float64)
            np.add.at(found.known, owners, 1)
            np.minimum.at(found.ground, owners, heights)
            np.fmin.at(found.level, owners, self.pieces.scale.reals(keys))
            if ground is not None:
                np.fmax.at(found.tide, owners, heights - surface)
            if bins:
                first_wet = self._first_wet(bins, keys)
                wet = first_wet < count
                slots = owners[wet] * count + first_wet[wet]
                np.add.at(found.wet.ravel(), slots, 1)
                np.minimum.at(found.bed.ravel(), slots, surface[wet])
        return found._replace(wet=found.wet.cumsum(1), bed=np.minimum.accumulate(found.bed, 1))

    def _first_wet(self, bins: Bins, keys: Array) -> Array:
        """For some keys of `pieces`, the index of the first level of the bins that covers each."""
        jit.expect(len(keys))
        found = bins.of(keys)
        return len(bins) - found if self.pieces.clock.shrinking else found

    def counts_at(self, levels: Array) -> Array:
        return np.array([self.pieces.count_at(level) for level in levels.tolist()], np.int64)

    def holds_land(self, level: Any, place: Cells) -> bool:
        land = self.land
        keys = land.framed_keys[land.frame.framed(place)]
        return bool((keys <= land.scale.last_present(level)).any())

    def cut_off_at(self, level: Any, mainland: Cells) -> Mask:
        """One mainland is often asked about at several levels, so the last is kept."""
        land, last = self.land, self.land.scale.last_present(level)  # Pieces of any size count.
        kept = self._joined
        if kept is None or not np.array_equal(kept[0], mainland):
            self._joined = kept = mainland, joining_keys(land.sweep, land.frame.framed(mainland))
        return np.asarray((land.keys <= last) & (land.frame.inside(kept[1]) > last))

    def as_reals(self, levels: Any) -> Array:
        return as_reals(levels, self.surface.scale.dtype)

    def wet(self, level: Any, where: Any) -> Mask:
        """Which of some cells are under water. `where` indexes the grid."""
        keys, scale = self.pieces.keys[where], self.pieces.scale
        present = keys <= scale.last_present(level)
        return np.asarray(~present & (keys != scale.absent) if scale.clock.shrinking else present)

    def depths(self, level: Any, where: Any) -> Array:
        wet, surface = self.wet(level, where), self.as_reals(level)
        ground = self.surface.scale.reals(self.surface.keys[where])
        return np.subtract(surface, ground, where=wet & (ground < surface), out=np.zeros(wet.shape))

    def depth_at(self, level: Any) -> Array:
        depth = np.empty(self.pieces.shape, depth_type(self.surface.scale.dtype))

        def fill(rows: slice) -> None:
            with np.errstate(over="ignore"):
                depth[rows] = self.depths(level, rows)

        runtime.in_parallel("measuring", fill, runtime.row_slices(depth.shape))
        return depth

    def amounts(self, levels: Array, areas: Array) -> tuple[Array, Array]:
        """The wet area outside the sea at each of some ascending levels, and the water on it.

        Each is often asked for after the other, so the last answer is kept. `areas` never change.
        """
        last = self._measured
        if last is None or last[0].dtype != levels.dtype or not np.array_equal(last[0], levels):
            reals = self.as_reals(levels)
            wet, held = self._newly_wet(levels, reals, areas)
            area = np.cumsum(wet)
            with np.errstate(invalid="ignore", over="ignore"):  # Levels may be infinite.
                risen = area[:-1] * np.diff(reals)
                held[1:] += np.where(np.isnan(risen), 0, risen)
                self._measured = last = levels, area, np.cumsum(held)
        return last[1], last[2]

    def _newly_wet(self, levels: Array, reals: Array, areas: Array) -> Array:
        """Two rows: the area that each level adds to the last, and the water on that area."""
        pieces, count, cells = self.pieces, len(levels), self.pieces.keys.size
        if not count or not cells:
            return np.zeros((2, count))
        jit.expect(0.5 * cells)
        bins = pieces.bins(levels)
        uncounted = either(self.missing, None if self.sea is None else self.sea_mask)

        def tally(strips: list[slice]) -> Array:
            sums = np.zeros((2, count))
            for rows in strips:
                first_wet = self._first_wet(bins, pieces.keys[rows].flatten())
                if uncounted is not None:
                    np.copyto(first_wet, count, where=uncounted[rows].ravel())
                ground = self.surface.scale.times(self.surface.keys[rows]).ravel()
                ground = ground if ground.dtype == np.float32 else self.as_reals(ground)
                sizes = (areas[rows] if areas.ndim else areas).flatten()
                tallies.add_water(first_wet, ground, sizes, reals, sums[0], sums[1])
            return sums

        # Each task has sums of its own, so with many levels it takes more strips.
        strips = runtime.row_slices(pieces.shape)
        groups = runtime.slices(0, len(strips), 1 + 8 * count // runtime.SLICE)
        tasks = [strips[group] for group in groups]
        return np.asarray(sum(runtime.in_parallel("measuring", tally, tasks)))


def level_type(*dtypes: np.dtype[Any]) -> np.dtype[Any]:
    """The type of reals for sums of heights, tides and a least depth."""
    wide = np.result_type(*dtypes, np.float32).itemsize > 4
    return np.dtype(np.float64 if wide else np.float32)


def less_tide(grid: Grid, tide: Any, dtype: np.dtype[Any], origin: Cell = (0, 0)) -> Grid:
    """The level at which water stands as high as each cell. `tide` is a number or a raster."""
    heights, gaps = as_companion(tide, "tide", grid.values.shape)
    if (faulty := either(gaps, np.isinf(heights))) is not None:
        fault = "the tide has no height for the ground: {}"
        refuse_any(without(faulty, grid.missing), heights, fault, origin, "Fill it, or use 0.")
    with np.errstate(invalid="ignore", over="ignore"):  # Under nodata, cells may hold anything.
        return grid._replace(
            values=np.subtract(grid.values, heights, dtype=dtype, casting="unsafe")
        )
