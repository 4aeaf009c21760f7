"""Places that every grid has, by name, and the cells of a place in any form."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate._base.ground import Ground, locate_grid
from gridfate._base.places import Places
from gridfate._base.placing import frame_places, is_geo_frame
from gridfate._engine.clock import YEARS
from gridfate._engine.frame import Frame
from gridfate._engine.pieces import PieceSolver
from gridfate._engine.scale import Scale
from gridfate.encodings import STEPS
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, Grid, Mask, as_place
from gridfate.grid.compass import EAST, NORTH, SOUTH, WEST
from gridfate.grid.labelled import GridLike

PlaceLike: TypeAlias = GridLike | Places  # Or a name, or a GeoDataFrame.

EDGES = {"top": NORTH, "bottom": SOUTH, "left": WEST, "right": EAST}
NAMES = (*EDGES, "edges", "nodata")


class Land(NamedTuple):
    """What it takes to find a place on a grid."""

    shape: tuple[int, int]
    ground: Ground
    missing: Mask | None
    connectivity: int

    @classmethod
    def of_raster(cls, raster: GridLike, connectivity: int) -> "Land":
        (values, missing), ground = locate_grid(raster, "raster", None)
        return cls((len(values), values.shape[1]), ground, missing, connectivity)

    def cells(self, place: PlaceLike, *, shore: bool = True) -> Array:
        """A place as ascending row-major indices. With `shore`, ``"nodata"`` is what adjoins it."""
        if isinstance(place, str | Places) or is_geo_frame(place):
            return self.places(place, shore=shore).flat()
        return as_place(self.ground.companion(place, "the mask", self.shape), self.shape)

    def places(self, source: Any, *, shore: bool = True) -> Places:
        """`Places` or a GeoDataFrame as they are, and any other place as one."""
        if isinstance(source, str):
            return self._named(source.lower(), shore).named(source)
        if is_geo_frame(source):
            return frame_places(source, self.ground.georef, self.shape)
        if not isinstance(source, Places):
            mask = np.zeros(self.shape, np.bool_)
            mask.flat[self.cells(source)] = True
            return Places.of_mask(mask)
        own, theirs = self.ground.georef, source.georef
        why = own.mismatch(theirs, self.shape) if own and theirs else None
        if source.shape != self.shape or why:
            why = why or f"its shape is {source.shape}, not {self.shape}"
            raise InputError(f"the places were read for another grid: {why}")
        return source

    def _named(self, name: str, shore: bool) -> Places:
        if name in EDGES:
            down, across = STEPS[self.ground.compass.in_grid(EDGES[name]) // 2 * 2]
            ends = {-1: slice(1), 0: slice(None), 1: slice(-1, None)}
            rows, cols = range(self.shape[0])[ends[down]], range(self.shape[1])[ends[across]]
            return Places.of_block(rows, cols, self.shape)
        if name == "edges":
            return Places.one((self._named(edge, shore).runs for edge in EDGES), self.shape)
        if name != "nodata":
            raise InputError(
                f"a place must be a cell (row, col), a mask or one of {', '.join(NAMES)}, not "
                f"{name!r}. For a file, use read_places."
            )
        outside = self.nodata_joined_to(self._named("edges", shore))
        if not outside.any():
            raise InputError(
                "no nodata touches the map's border. If a value there marks it, name that with ",
                Parameter("nodata"),
            )
        return Places.of_mask(self._beside(outside) if shore else outside)

    def nodata_joined_to(self, place: Places) -> Mask:
        """The nodata within a place, and all the nodata that is joined to that."""
        if self.missing is None:
            return np.zeros(self.shape, np.bool_)
        frame, scale = Frame(self.shape), Scale.of_years(YEARS)
        keys = scale.framed_keys(Grid(self.missing, ~self.missing), frame)
        joined = PieceSolver(keys, frame, scale, self.connectivity).critical_times(place.flat())
        return ~np.ma.getmaskarray(joined)

    def _beside(self, cells: Mask) -> Mask:
        frame = Frame(self.shape)
        framed, found = np.pad(cells, 1).ravel(), np.zeros(self.shape, np.bool_)
        for step in STEPS[:: 8 // self.connectivity]:
            found |= frame.inside(framed, *step)
        return found & ~cells
