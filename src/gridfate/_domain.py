"""The grid that a job works on, and the cells of any place on it."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate._base.result import lazy
from gridfate._base.runs import Runs
from gridfate._engine.clock import YEARS
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.location import Location
from gridfate._geo.places import Places
from gridfate._geo.placing import frame_places, is_geo_frame
from gridfate.encodings import STEPS
from gridfate.errors import InputError, Parameter
from gridfate.grid import (
    FACES,
    PLACE_NAMES,
    Array,
    Cell,
    Grid,
    Mask,
    Wrap,
    as_connectivity,
    as_place,
    as_wrap,
    is_dask,
)
from gridfate.grid._compass import EAST, NORTH, SOUTH, WEST
from gridfate.grid._labelled import GridLike

PlaceLike: TypeAlias = GridLike | Places  # Or a name, or a GeoDataFrame.

EDGES = {"top": NORTH, "bottom": SOUTH, "left": WEST, "right": EAST}


def needs_memory(what: object) -> InputError:
    return InputError(
        what, " needs the whole grid in memory. If it fits, pass it after .compute()."
    )


def _no_outer_nodata() -> InputError:
    cause = "no nodata touches the map's border. If a value there marks it, name that with "
    return InputError(cause, Parameter("nodata"))


class Domain(NamedTuple):
    """A grid's shape, location, nodata and neighbours: all that it takes to find a place on it."""

    shape: tuple[int, ...]
    location: Location
    missing: Mask | None
    connectivity: int
    wrap: tuple[int, ...] = ()

    @classmethod
    def of_grid(
        cls, grid: Grid, location: Location, connectivity: int | None, wrap: Wrap
    ) -> "Domain":
        """The domain of a job's grid, whose `connectivity` and `wrap` are checked here."""
        shape, axes = grid.values.shape, grid.values.ndim
        neighbours, wrapped = as_connectivity(connectivity, axes), as_wrap(wrap, axes)
        return cls(shape, location, grid.missing, neighbours, wrapped)

    @property
    def frame(self) -> Frame:
        return Frame(self.shape, self.wrap)

    def cells(self, place: PlaceLike, *, shore: bool = True) -> Array:
        """A place as ascending row-major indices. With `shore`, ``"nodata"`` is what adjoins it."""
        if isinstance(place, str | Places) or is_geo_frame(place):
            return self.places(place, shore=shore).flat()
        return as_place(self.location.companion(place, "the mask", self.shape), self.shape)

    def places(self, source: Any, *, shore: bool = True) -> Places:
        """`Places` or a GeoDataFrame as they are, and any other place as one."""
        if isinstance(source, str):
            return self._named(source.lower(), shore).named(source)
        if is_geo_frame(source):
            if len(self.shape) == 3:
                raise InputError("shapes cannot be placed in a volume: use a mask")
            return frame_places(source, self.location.georef, self.shape)
        if not isinstance(source, Places):
            mask = np.zeros(self.shape, np.bool_)
            mask.flat[self.cells(source)] = True
            return Places.of_mask(mask)
        own, theirs = self.location.georef, source.georef
        why = own.mismatch(theirs, self.shape) if own and theirs else None
        if source.shape != self.shape or why:
            why = why or f"its shape is {source.shape}, not {self.shape}"
            raise InputError(f"the places were read for another grid: {why}")
        return source

    def is_empty(self, place: Places | Array) -> bool:
        """Whether a place, as `places` or `cells` gave it, has no cell."""
        return not (place.sizes.any() if isinstance(place, Places) else len(place))

    def has_data(self, place: Places | Array) -> bool:
        if self.missing is None:
            return not self.is_empty(place)
        return not self.missing.ravel()[place.flat() if isinstance(place, Places) else place].all()

    def _named(self, name: str, shore: bool) -> Places:
        sides = self._sides()
        if name in sides:
            ends = {-1: slice(1), 0: slice(None), 1: slice(-1, None)}
            block = [range(n)[ends[by]] for n, by in zip(self.shape, sides[name], strict=True)]
            return Places.of_block(block, self.shape)
        if name == "edges":
            outer = (side for side, step in sides.items() if not any(step[a] for a in self.wrap))
            return Places.one((self._named(side, shore).runs for side in outer), self.shape)
        if name in FACES:
            raise InputError(f"{name!r} is a face of a volume, but this grid has two axes")
        if name != "nodata":
            raise InputError(
                "a place must be a cell (row, col), a mask or one of "
                f"{', '.join(PLACE_NAMES)}, not {name!r}. For a file, use read_places."
            )
        outside = self.nodata_joined_to(self._named("edges", shore))
        if not outside.any():
            raise _no_outer_nodata()
        return Places.of_mask(self._beside(outside) if shore else outside)

    def _sides(self) -> dict[str, Cell]:
        """For each edge or face by name, the step that leaves the grid through it."""
        sides: dict[str, Cell] = {
            name: STEPS[self.location.compass.in_grid(way) // 2 * 2] for name, way in EDGES.items()
        }
        if len(self.shape) == 2:
            return sides
        faces = {"front": (-1, 0, 0), "back": (1, 0, 0)}
        return faces | {name: (0, *step) for name, step in sides.items()}

    def nodata_joined_to(self, place: Places) -> Mask:
        """The nodata within a place, and all the nodata that is joined to that."""
        if self.missing is None:
            return np.zeros(self.shape, np.bool_)
        return self.joined_to(place, self.missing)

    def joined_to(self, place: Places, cells: Mask) -> Mask:
        """Those of some cells that lie in a place, or that others of them join to it."""
        frame, scale = self.frame, Scale.of_years(YEARS)
        keys = scale.framed_keys(Grid(cells, ~cells), frame)
        joined = PieceSolver(keys, frame, scale, self.connectivity).critical_times(place.flat())
        return ~np.ma.getmaskarray(joined)

    def _beside(self, cells: Mask) -> Mask:
        frame, found = self.frame, np.zeros(self.shape, np.bool_)
        wrapped = np.array([[axis in frame.wrap] * 2 for axis in range(cells.ndim)], int)
        framed = np.pad(np.pad(cells, wrapped, "wrap"), 1 - wrapped).ravel()
        for step in frame.steps(self.connectivity):
            found |= frame.inside(framed, *step)
        return found & ~cells


class TiledDomain:
    """`Domain` for a Dask array. Both `cells` and `places` are regions, and its masks are lazy."""

    def __init__(
        self,
        values: Any,
        name: str,
        nodata: Any,
        location: Location,
        connectivity: int | None,
        wrap: Wrap,
    ) -> None:
        from gridfate.tiled.surface import Surface

        self.surface, self.location = Surface(values, name, nodata), location
        self.shape, self.connectivity = self.surface.tiling.shape, as_connectivity(connectivity)
        if as_wrap(wrap, 2):
            raise needs_memory(Parameter("wrap"))
        if location.georef and location.georef.geographic and location.georef.transform[3]:
            raise needs_memory("a turned grid in degrees, whose cells all differ in area,")
        self.missing = self.surface.tiling.raster(self.surface.missing, np.bool_)
        self._plain = Domain(self.shape, location, None, self.connectivity)

    def places(self, source: Any, *, shore: bool = True) -> Any:
        from gridfate.tiled.regions import Region

        tiling = self.surface.tiling
        if isinstance(source, Region):
            return source
        if isinstance(source, str) and source.lower() == "nodata":
            outside = self._outer_nodata
            found = self.surface.beside(outside, self.connectivity) if shore else outside
            return found.named(source)
        if isinstance(source, str | Places) or is_geo_frame(source):
            return Region.of_places(tiling, self._plain.places(source))
        source = self.location.companion(source, "the mask", self.shape)
        if is_dask(source) or (isinstance(source, np.ndarray) and source.ndim == 2):
            return Region.of_mask(tiling, source)
        rows, cols = np.divmod(as_place(source, self.shape).astype(np.int64), self.shape[1])
        return Region.of_places(tiling, Places.one([Runs.of_cells(rows, rows, cols)], self.shape))

    cells = places

    @lazy
    def _outer_nodata(self) -> Any:
        edges = self.places("edges")
        if not edges.meets(self.surface.missing):
            raise _no_outer_nodata()
        return self.surface.joined_to(edges, self.surface.missing, self.connectivity)

    def nodata_joined_to(self, place: PlaceLike) -> Any:
        surface = self.surface
        return surface.joined_to(self.places(place), surface.missing, self.connectivity).mask()

    def joined_to(self, place: Any, cells: Any) -> Any:
        """The answer is kept as its outline, so that later passes need not find it again."""
        joined = self.surface.joined_to(place, self.surface.tiling.cut(cells), self.connectivity)
        return self.places(joined.gathered()).mask()

    def is_empty(self, place: Any) -> bool:
        return not (place.meets(place.inside) if place.lazy else place.tiles)

    def has_data(self, place: Any) -> bool:
        return bool(place.meets(self.surface.known))
