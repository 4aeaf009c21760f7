"""A Dask array of levels: its keys and its nodata, tile by tile."""

from typing import Any

import numpy as np

from gridfate._engine.clock import LEVELS
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.water import less_tide
from gridfate.errors import InputError
from gridfate.grid import Array, Grid, Mask, as_grid, refuse_any, without
from gridfate.tiled.joining import joining_keys
from gridfate.tiled.regions import Region
from gridfate.tiled.tiling import Step, Tiling, Window

ABSENT = np.iinfo(np.int32).max


class Surface:
    """A tiled raster of levels. `missing` and `known` are steps: its nodata, and the rest."""

    def __init__(self, values: Any, name: str, nodata: Any) -> None:
        if values.ndim != 2:
            shape = f"its shape is {values.shape}"
            if values.ndim == 3:
                shape += ". A volume must be in memory: pass it after .compute()."
            raise InputError(f"{name} must have 2 dimensions to go tile by tile, but {shape}")
        as_grid(np.empty((0, 0), values.dtype), name, nodata)  # Checks the type and `nodata`.
        self.tiling = Tiling(values, name)
        self.scale = _scale_for(values.dtype.newbyteorder("="), name)
        self._take(Step(as_grid, self.tiling.cut(values), name, nodata))

    def _take(self, grid: Step) -> None:
        self.grid, self.missing = grid, Step(_missing, grid)
        self.known = Step(np.logical_not, self.missing)

    def keys(self, sea: Region | None) -> Step:
        """The step of framed keys, which rise with the level. A sea's nodata is always present."""
        inside = None if sea is None else sea.inside
        return Step(_keys, self.grid, inside, self.scale, self.tiling.windows)

    def hide(self, cells: Any) -> None:
        """Take the cells of a Dask mask for nodata from now on."""
        self._take(Step(Grid.hiding, self.grid, self.tiling.cut(cells)))

    def lower(self, tide: Any, dtype: np.dtype[Any]) -> None:
        """Take the levels less a tide from now on, in a type of reals."""
        tiles = self.tiling.companion(tide, "tide")
        self._take(Step(less_tide, self.grid, tiles, dtype, self.tiling.origins))
        self.scale = _scale_for(dtype, "tide")

    def joined_to(self, place: Region, cells: Any, connectivity: int) -> Region:
        """Those of some cells, a step or a Dask mask, that a place holds or that join it."""
        keys = Step(np.where, cells, np.int32(0), np.int32(ABSENT))
        sources = Step(np.logical_and, cells, place.inside)
        joined = joining_keys(self.tiling, keys, sources, np.int32, connectivity)
        return Region.of_step(self.tiling, Step(np.not_equal, joined, ABSENT))

    def beside(self, place: Region, connectivity: int) -> Region:
        ringed = self.tiling.with_halo(place.inside, False)
        return Region.of_step(self.tiling, Step(_beside, ringed, self.tiling.frames, connectivity))


def _scale_for(dtype: np.dtype[Any], name: str) -> Scale:
    """By the type alone, since a look at the values would take a pass."""
    if dtype.itemsize > 8:
        raise InputError(f"{name} must hold real numbers of at most 64 bits, not {dtype}")
    narrow = dtype.itemsize <= (4 if dtype.kind == "f" else 2)
    return Scale(LEVELS, dtype, np.int32 if narrow else np.int64)


def _missing(grid: Grid) -> Mask:
    return np.zeros(grid.values.shape, np.bool_) if grid.missing is None else grid.missing


def _keys(grid: Grid, sea: Mask | None, scale: Scale, window: Window) -> Array:
    values, missing = grid
    if values.dtype.kind in "iu" and values.itemsize == 8:
        extreme = without((values >= scale.absent) | (values <= scale.always), missing)
        fault = "{} is too far from 0 to be a level tile by tile"
        refuse_any(extreme, values, fault, window.origin)
    frame = Frame(window.shape)
    keys = scale.framed_keys(grid, frame)
    if sea is not None and missing is not None:
        np.copyto(frame.inside(keys), scale.always, where=sea & missing)
    return keys


def _beside(ringed: Mask, frame: Frame, connectivity: int) -> Mask:
    framed = ringed.ravel()
    near = np.any([frame.inside(framed, *step) for step in frame.steps(connectivity)], axis=0)
    return np.asarray(near & ~frame.inside(framed))
