"""Heights as they come, made ready for water to run on, with the warnings that they deserve."""

from typing import Any, NamedTuple

import numpy as np

from gridfate._domain import Domain, PlaceLike, TiledDomain, needs_memory
from gridfate._engine.distance.voids import beside, find_voids
from gridfate._engine.flow.protocols import RoutingSolver
from gridfate._engine.flow.router import Router
from gridfate._engine.flow.terrain import Terrain
from gridfate._engine.flow.walks import Known
from gridfate._geo.georef import Georef
from gridfate._geo.heights import Heights, locate_heights
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._sea import sea_cells, warn_of_flats
from gridfate.encodings import INTO_NODATA
from gridfate.errors import InputError, Parameter, blaming, percent, plural, warn
from gridfate.grid import Array, Nodata, Number, as_flag, as_grid, is_dask, without
from gridfate.grid._labelled import GridLike, Placed, Plain

FINEST_METRES = 0.1  # A finer cell is more likely in degrees.


class Ground(NamedTuple):
    """A terrain, in its router, and all that is known of it. The sea is nodata in its domain."""

    router: RoutingSolver
    domain: Domain | TiledDomain
    spacing: Spacing
    heights: Heights
    known: Known


def read_ground(
    heights: GridLike,
    *,
    sea_level: Number | None,
    outlets: PlaceLike | None,
    spacing: SpacingLike,
    nodata: Nodata,
    height_unit: str | None,
    carve: bool = False,
    south_up: bool | None = None,
    in_memory: str | None = None,
) -> Ground:
    """The arguments are those of `route`. `in_memory` names a job that cannot work in tiles."""
    if isinstance(heights, Placed) and heights.encoding:
        raise InputError(f"these are not heights but {heights.encoding} directions, for drain")
    (values, nodata, _), location, declared = locate_heights(
        heights, "heights", nodata, height_unit, spacing
    )
    if is_dask(values) and values.size == 0:
        values = np.empty(values.shape, values.dtype)
    compass, carve = location.compass.unless(south_up), as_flag(carve, "carve")
    cells = Plain(values, nodata)
    domain: Domain | TiledDomain
    router: RoutingSolver
    if is_dask(values):
        from gridfate.tiled.drainage import check_flat
        from gridfate.tiled.routing import TiledRouter

        check_flat(values, "heights")
        if carve or in_memory:
            raise needs_memory(in_memory or Parameter("carve"))
        domain = TiledDomain(values, "heights", nodata, location, 8, ())
        sizes = Spacing(spacing, location.georef, domain.shape)
        if (sea := _sea(domain, cells, sea_level)) is not None:
            domain.surface.hide(sea)
        router = TiledRouter(domain.surface, _outlets(domain, outlets), sizes.sides, compass)
    else:
        grid = as_grid(values, "heights", nodata)
        domain = Domain(grid.values.shape, location, grid.missing, 8)
        sizes = Spacing(spacing, location.georef, domain.shape)
        if (sea := _sea(domain, cells, sea_level)) is not None:
            grid = grid.hiding(sea)
            domain = domain._replace(missing=grid.missing)
        router = Router(Terrain(grid, _outlets(domain, outlets)), sizes.sides, compass, carve)
    declared.warn_of_markers(extremes := router.census.extremes(router.scale))
    if sea is not None and not len(extremes) and sea.any():
        warn("the sea covers the whole map. Is ", Parameter("sea_level"), " too high?")
    if sea_level is None:
        floors = router.census.floors(router.scale).items()
        warn_of_flats(domain, cells, {at: n for at, n in floors if not declared.is_marker(at)})
    if spacing is None and location.georef and not location.georef.unit:
        _warn_of_degrees(location.georef, router.shape)
    return Ground(router, domain, sizes, declared, Known(_void_basins(router), sea))


def _sea(domain: Domain | TiledDomain, heights: Plain, level: Number | None) -> Any:
    """The cells with data that are sea."""
    return None if level is None else without(sea_cells(domain, heights, level), domain.missing)


def _void_basins(router: RoutingSolver) -> Array:
    """The basins that end beside a void, with a warning. With no void, nothing is routed."""
    voids = find_voids(router.nodata(), router.shape)
    if not len(voids.row):
        return np.zeros(0, np.intp)
    sinks = router.walks.sinks
    which = np.flatnonzero(sinks.codes == INTO_NODATA)
    which = which[beside(voids, sinks.cells[which], router.shape[1])]
    if len(which):
        count = int(voids.cell_counts().sum())
        share = sinks.sizes[which].sum(dtype=np.int64) / sinks.sizes.sum(dtype=np.int64)
        verb, they = ("swallows", "it is a gap") if count == 1 else ("swallow", "they are gaps")
        seen = f"{plural(count, 'void cell')} {verb} the water of {percent(share)} of the map. "
        warn(seen, f"If {they} in the survey, use ", Parameter("fill_voids"), ".")
    return which + 1


def _outlets(domain: Domain | TiledDomain, outlets: PlaceLike | None) -> Any:
    with blaming("outlets"):
        cells = None if outlets is None else domain.cells(outlets)
        if cells is not None and not (domain.has_data(cells) or domain.is_empty(cells)):
            raise InputError("all of it is nodata or sea, beside which water leaves already")
    return cells


def _warn_of_degrees(georef: Georef, shape: tuple[int, int]) -> None:
    """Cells in degrees are not square, so taking them for square sends water another way."""
    x, y = np.abs(georef.xy([0, shape[0] - 1], [0, shape[1] - 1]))
    if x.max() <= 360 and y.max() <= 90 and abs(georef.transform[0]) < FINEST_METRES:
        seen = "its coordinates look like degrees, but it has no coordinate system. "
        warn(seen, "For true slopes and areas, read it with ", Parameter("crs", "EPSG:4326"), ".")
