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
from gridfate.grid import Array, Cell, Grid, Mask, Wrap, as_connectivity, as_place, as_wrap
from gridfate.grid.compass import EAST, NORTH, SOUTH, WEST
from gridfate.grid.labelled import GridLike

PlaceLike: TypeAlias = GridLike | Places  # Or a name, or a GeoDataFrame.

EDGES = {"top": NORTH, "bottom": SOUTH, "left": WEST, "right": EAST}
FACES = {"front": -1, "back": 1}  # The first and the last plane of a volume.
NAMES = (*EDGES, *FACES, "edges", "nodata")


class Land(NamedTuple):
    """What it takes to find a place on a grid."""

    shape: tuple[int, ...]
    ground: Ground
    missing: Mask | None
    connectivity: int
    wrap: tuple[int, ...] = ()

    @classmethod
    def of_raster(cls, raster: GridLike, connectivity: int | None, wrap: Wrap = ()) -> "Land":
        return cls.of_grid(*locate_grid(raster, "raster", None, volume=True), connectivity, wrap)

    @classmethod
    def of_grid(cls, grid: Grid, ground: Ground, connectivity: int | None, wrap: Wrap) -> "Land":
        """It checks a job's `connectivity` and `wrap`."""
        shape, axes = grid.values.shape, grid.values.ndim
        neighbours, wrapped = as_connectivity(connectivity, axes), as_wrap(wrap, axes)
        return cls(shape, ground, grid.missing, neighbours, wrapped)

    @property
    def frame(self) -> Frame:
        return Frame(self.shape, self.wrap)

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
            if len(self.shape) == 3:
                raise InputError("shapes cannot be placed in a volume: use a mask")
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
        sides = self._sides()
        if name in sides:
            ends = {-1: slice(1), 0: slice(None), 1: slice(-1, None)}
            block = [range(n)[ends[by]] for n, by in zip(self.shape, sides[name], strict=True)]
            return Places.of_block(block, self.shape)
        if name == "edges":
            return Places.one((self._named(side, shore).runs for side in sides), self.shape)
        if name in FACES:
            raise InputError(f"{name!r} is a face of a volume, but this grid has two axes")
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

    def _sides(self) -> dict[str, Cell]:
        """The step that leaves the grid through each."""
        sides: dict[str, Cell] = {
            name: STEPS[self.ground.compass.in_grid(way) // 2 * 2] for name, way in EDGES.items()
        }
        if len(self.shape) == 2:
            return sides
        faces = {name: (by, 0, 0) for name, by in FACES.items()}
        return faces | {name: (0, *step) for name, step in sides.items()}

    def nodata_joined_to(self, place: Places) -> Mask:
        """The nodata within a place, and all the nodata that is joined to that."""
        if self.missing is None:
            return np.zeros(self.shape, np.bool_)
        frame, scale = self.frame, Scale.of_years(YEARS)
        keys = scale.framed_keys(Grid(self.missing, ~self.missing), frame)
        joined = PieceSolver(keys, frame, scale, self.connectivity).critical_times(place.flat())
        return ~np.ma.getmaskarray(joined)

    def _beside(self, cells: Mask) -> Mask:
        frame, found = self.frame, np.zeros(self.shape, np.bool_)
        wrapped = np.array([[axis in frame.wrap] * 2 for axis in range(cells.ndim)], int)
        framed = np.pad(np.pad(cells, wrapped, "wrap"), 1 - wrapped).ravel()
        for step in frame.steps(self.connectivity):
            found |= frame.inside(framed, *step)
        return found & ~cells
