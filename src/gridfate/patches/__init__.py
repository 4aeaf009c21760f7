"""Patches of habitat: how far apart they are, in metres or by cost, and which of them matter."""

import math

import numpy as np

from gridfate._engine.frame import Frame
from gridfate._engine.patches.cost_surface import lay_out
from gridfate._engine.patches.least_cost import LeastCostSolver
from gridfate._engine.patches.patch_runs import PatchRuns
from gridfate._engine.patches.straight import StraightSolver
from gridfate._geo.location import locate_mask
from gridfate._geo.places import Places
from gridfate._geo.spacing import SpacingLike
from gridfate.errors import plural, warn
from gridfate.grid import (
    Array,
    Mask,
    Nodata,
    as_companion,
    as_connectivity,
    as_min_size,
    either,
    first_cell,
    without,
    without_wrap,
)
from gridfate.grid._labelled import GridLike
from gridfate.patches._units import even_spacing, sides_of
from gridfate.patches.graph import PatchGraph
from gridfate.patches.ways import Patches

__all__ = ["PatchGraph", "Patches", "connect"]


@without_wrap
def connect(
    habitat: GridLike,
    *,
    cost: GridLike | None = None,
    walls: GridLike | Places | None = None,
    spacing: SpacingLike = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Nodata = None,
) -> Patches:
    """Find the patches of a habitat, and the exact distances at which they join.

    With no `cost` or `walls`, the distance between two patches is the straight line between their
    nearest edges. Otherwise it is the cheapest way over eight neighbours, from any cell of one to
    any cell of the other. A step costs its length times the mean of its two cells' costs.

    Parameters
    ----------
    habitat : array_like, Raster or DataArray
        A 2-D grid whose non-zero cells are habitat.
        A `Raster` or a DataArray brings its nodata, its cell size and its place on the map.
    cost : number or array_like, optional
        The cost of a unit of length in each cell: positive, and 1 by default. Nodata blocks the
        way, in this grid or in the habitat's, and so does an infinite cost.
    walls : array_like, Places or GeoDataFrame, optional
        A mask of cells that are no habitat, and that no way enters.
    spacing : float or pair of float, optional
        A cell's size, or its height and width. By default the map's, in metres, or else 1.
    connectivity : {4, 8}, default 4
        Whether the cells of a patch join through sides (4) or corners too (8).
    min_size : int, default 1
        The fewest cells of a patch. Smaller pieces are ground like any other.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.

    Returns
    -------
    Patches
        The patches, their spanning tree, and graphs for any distance.

    Raises
    ------
    InputError
        If the grid is in degrees and has no `spacing`, or a cost is 0 or less.

    Warns
    -----
    InputWarning
        If the projection is over 5% off true scale, nodata hides every zero of the habitat, or
        some habitat has no finite cost.

    Notes
    -----
    The tree takes near linear time in the cells, and no table of all pairs is ever made. By cost,
    it comes from one search from all patches [1]_. A graph's `importance` is that of [2]_.

    References
    ----------
    .. [1] K. Mehlhorn, "A faster approximation algorithm for the Steiner problem in graphs", 1988.
       doi:10.1016/0020-0190(88)90066-X
    .. [2] S. Saura and L. Rubio, "A common currency for the different ways in which patches and
       links can contribute to habitat availability and connectivity in the landscape", 2010.
       doi:10.1111/j.1600-0587.2009.05760.x

    Examples
    --------
    >>> woods = connect([[1, 0, 1, 0, 0, 0, 1]], spacing=100)
    >>> woods.count_at(100), woods.merge_distance
    (2, 300.0)
    >>> connect([[1, 0, 1]], cost=[[1, 10, 1]]).merge_distance
    11.0
    """
    connectivity, min_size = as_connectivity(connectivity), as_min_size(min_size)
    (values, missing), location = locate_mask(habitat, "habitat", nodata)
    frame = Frame(values.shape)
    sizes = even_spacing(spacing, location.georef, frame.shape)
    sides = sides_of(sizes)
    cells = without(np.asarray(values, np.bool_), missing)
    if cost is None and walls is None:
        straight = StraightSolver(PatchRuns.of_mask(cells, frame, connectivity, min_size), sides)
        return Patches(straight, location, missing, sizes, weighted=False)

    blocked = missing
    blocked = either(blocked, location.walls(walls, frame.shape))
    given = 1 if cost is None else location.companion(cost, "cost", frame.shape)
    costs, unknown = as_companion(given, "cost", frame.shape)
    surface = lay_out(costs, either(blocked, unknown), frame, sides)
    cells = _passable(without(cells, blocked), frame.inside(surface.cost))
    solver = LeastCostSolver(PatchRuns.of_mask(cells, frame, connectivity, min_size), surface)
    return Patches(solver, location, missing, sizes, weighted=cost is not None)


def _passable(cells: Mask, cost: Array) -> Mask:
    """The habitat that has a cost. A wall on it is meant, but a gap in the costs may not be."""
    lost = cells & (cost == math.inf)
    if cell := first_cell(lost):
        warn(
            f"no finite cost is given for {plural(int(lost.sum()), 'habitat cell')}, first at "
            f"row {cell[0]}, column {cell[1]}. Such cells are taken as walls, and are in no patch."
        )
    return without(cells, lost)
