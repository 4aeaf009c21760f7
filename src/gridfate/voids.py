"""Voids: the gaps in a survey of heights."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from gridfate._base.runs import Runs
from gridfate._engine.distance.voids import Nearness, Shore, around, fill, find_voids
from gridfate._geo.heights import declared_by
from gridfate._geo.location import Location, locate
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate.grid import Nodata, as_grid, is_dask
from gridfate.grid._axes import squeezed
from gridfate.grid._labelled import GridLike, Placed, is_data_array

Kind = TypeVar("Kind", bound=GridLike)


def fill_voids(grid: Kind, *, spacing: SpacingLike = None, nodata: Nodata = None) -> Kind:
    """Give each cell of a void the height of the nearest cell with data.

    A void is nodata that is not joined to the border, over eight neighbours. Left as it is, it
    swallows a river in `route`, and stands as a wall in `flood`. Of equally near heights, the
    lowest is taken, which keeps a channel open.

    Parameters
    ----------
    grid : array_like, Raster or DataArray
        A 2-D grid. Masked cells, NaN and `nodata` are missing. A Dask array is read at once, for
        the outline of its nodata, and is filled tile by tile.
    spacing : float or tuple of float, optional
        A cell's side, or its height and its width. By default it is the georeference's, or else 1.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.

    Returns
    -------
    array_like, Raster or DataArray
        A copy of the same kind and type. The nodata that is joined to the border stays as it was.

    Notes
    -----
    O(n + v log v) for n cells, of which v are in voids.

    Examples
    --------
    >>> fill_voids([[0, 5, 5, 5, 5], [5, 4, 5, 0, 3], [5, 5, 5, 5, 5]], nodata=0).tolist()
    [[0, 5, 5, 5, 5], [5, 4, 5, 3, 3], [5, 5, 5, 5, 5]]
    """
    (values, nodata, _), location = locate(grid, "grid", nodata)
    given: Any = grid

    # Cells are copied as they are stored, so that what the grid declares of them stays true.
    def filled(stored: Any) -> Any:
        return _filled(stored, values, nodata, spacing, location)

    if isinstance(grid, Placed):
        result = replace(given, values=filled(grid.values))
    elif is_data_array(grid):
        result = given.copy(data=filled(squeezed(grid).data).reshape(given.shape))
    else:
        result = filled(grid)
    same: Kind = result
    return same


def _filled(
    stored: Any, values: Any, nodata: Nodata, spacing: SpacingLike, location: Location
) -> Any:
    if is_dask(values):
        from gridfate.tiled.surface import Surface
        from gridfate.tiled.voids import filled_voids

        if values.size == 0:
            return stored
        surface = Surface(values, "grid", nodata)
        return filled_voids(surface, stored, _nearness(spacing, location, values.shape))
    cells, missing = as_grid(values, "grid", nodata)
    nearness = _nearness(spacing, location, cells.shape)
    copy = stored.copy() if np.ma.isMaskedArray(stored) else np.array(stored)
    if missing is not None and len((voids := find_voids(Runs.of_raster(missing), copy.shape)).row):
        shore = Shore.among(around(voids), np.ma.getdata(copy), missing)
        fill(copy, voids, shore, nearness, copy.shape)
    return copy


def _nearness(spacing: SpacingLike, location: Location, shape: tuple[int, ...]) -> Nearness:
    """A projection's scale does not change it, and so gets no warning."""
    georef = location.georef
    if georef and spacing is None:
        heights, widths = georef.cell_sides(shape[0])
    else:
        heights, widths = Spacing(spacing, None, shape).sides
    return Nearness(heights / widths, declared_by(location.vertical, georef).positive == "down")
