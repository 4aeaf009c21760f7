"""Culverts: pairs of cells that water may pass between, while the ground above stays as it is."""

from typing import Any

import numpy as np

from gridfate._domain import Domain
from gridfate._geo.places import Places
from gridfate._geo.placing import is_geo_frame
from gridfate._geo.rasterize import simple_parts
from gridfate.errors import InputError, blaming, plural, quote, require, some_of, warn
from gridfate.grid import Array, Grid, Mask, as_cell, brief, first_cell

SAMPLES = 32  # Points along a culvert at which the ground above it is looked at.


def culvert_ends(domain: Domain, culverts: Any, grid: Grid, open_water: Array) -> Array:
    """Two rows of row-major indices, for the culverts that water can enter at both ends.

    `open_water` has the indices of the nodata that it can.
    """
    with blaming("culverts"):
        if not (isinstance(culverts, Places) or is_geo_frame(culverts)):
            ends = _pairs(culverts, domain.shape)
            names = [str(number) for number in range(1, ends.shape[-1] + 1)]
            return _usable(ends, names, grid, open_water)[0]
        ends, names = _line_ends(domain.places(culverts))
        cells, kept = _usable(ends, names, grid, open_water)
        if len(idle := kept[_never_helps(ends[..., kept], grid)]):
            warn(
                f"{plural(len(idle), 'culvert')} of {len(kept):,} can change nothing, since an end "
                f"is higher than all the ground between: {_some(names, idle)}. A culvert opens at "
                "its higher end, so lengthen it, or lower the ground there with an edit."
            )
        return cells


def _pairs(culverts: Any, shape: tuple[int, ...]) -> Array:
    """An index for each end, each axis and each culvert."""
    try:
        pairs = [(as_cell(one, shape), as_cell(other, shape)) for one, other in culverts]
    except InputError:
        raise
    except (TypeError, ValueError):
        raise InputError(f"they must be pairs of cells, or lines, not {brief(culverts)}") from None
    return np.array(pairs, np.int64).reshape(-1, 2, len(shape)).transpose(1, 2, 0)


def _line_ends(places: Places) -> tuple[Array, list[str]]:
    """As `_pairs`, for the lines that meet the map, with their names. Parts that meet are one."""
    shapely, on_map = require("shapely", "geo", "culverts"), np.flatnonzero(places.sizes)
    if not len(on_map):
        raise InputError("none lies on the map: are their coordinates and their system right?")
    if places.shapes is None or places.georef is None:
        raise InputError("they must be lines, and not cells")
    shapes, names = places.shapes[on_map], places.names
    if faulty := first_cell(shapely.get_dimensions(shapes) != 1):
        raise InputError(f"they must be lines, but {quote(names[on_map[faulty]])} is not one")
    is_multiple = shapely.get_num_geometries(shapes) > 1
    shapes[is_multiple] = shapely.line_merge(shapes[is_multiple])
    lines, owner = simple_parts(shapely, shapes)
    tips = (shapely.get_coordinates(shapely.get_point(lines, end)) for end in (0, -1))
    ends = np.array([places.georef.cell(*points.T) for points in tips])
    return ends, [names[at] for at in on_map[owner]]


def _usable(ends: Array, names: list[str], grid: Grid, open_water: Array) -> tuple[Array, Array]:
    """The flat ends of the culverts that lie on the ground, and which those are."""
    shape = grid.values.shape
    cells = np.array([np.ravel_multi_index(tuple(end), shape, mode="clip") for end in ends])
    is_open = ((ends >= 0) & (ends < np.reshape(shape, (-1, 1)))).all(axis=1)
    if grid.missing is not None:
        is_open &= ~grid.missing.ravel()[cells] | np.isin(cells, open_water)
    kept, lost = np.flatnonzero(is_open.all(axis=0)), np.flatnonzero(~is_open.all(axis=0))
    if len(lost):
        count = f"{len(lost):,} of {len(names):,}"
        warn(f"{count} left out, for an end off the map or on nodata: {_some(names, lost)}")
    return cells[:, kept], kept


def _never_helps(ends: Array, grid: Grid) -> Mask:
    """Whether water tops the straight way between the ends before it reaches the higher one."""
    share = np.linspace(0, 1, SAMPLES)[:, np.newaxis, np.newaxis]
    way = np.rint(ends[0] + share * (ends[1] - ends[0])).astype(np.int64)
    heights = grid.values[way[:, 0], way[:, 1]].astype(np.float64)
    at_end = (way == ends[0]).all(axis=1) | (way == ends[1]).all(axis=1)
    if grid.missing is not None:
        gaps = grid.missing[way[:, 0], way[:, 1]]
        heights[gaps] = np.where(at_end, -np.inf, np.inf)[gaps]
    between = heights.max(axis=0, where=~at_end, initial=-np.inf)
    return np.asarray((between > -np.inf) & (between < heights[[0, -1]].max(axis=0)))


def _some(names: list[str], which: Array) -> str:
    return some_of([names[at] for at in which[:3]], len(which))
