"""Patches of habitat: how far apart they are, in metres or by cost, and which of them matter."""

from gridfate._domain import Domain, PlaceLike
from gridfate._engine.frame import Frame
from gridfate._engine.patches.least_cost import LeastCostSolver
from gridfate._engine.patches.straight import StraightSolver
from gridfate._geo.location import lacks_ground
from gridfate._geo.places import Places
from gridfate._geo.spacing import SpacingLike
from gridfate.grid import Nodata, as_connectivity, as_flag, as_min_size, without_wrap
from gridfate.grid._labelled import GridLike
from gridfate.patches._groups import Solver
from gridfate.patches._habitat import Habitat
from gridfate.patches._setting import Barriers, Setting, region_cells, summed_weights
from gridfate.patches._units import even_spacing, sides_of
from gridfate.patches.graph import PatchGraph
from gridfate.patches.ways import Patches

__all__ = ["PatchGraph", "Patches", "connect"]


@without_wrap
def connect(
    habitat: GridLike | Places,
    *,
    cost: GridLike | None = None,
    walls: GridLike | Places | None = None,
    spacing: SpacingLike = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Nodata = None,
    ids: bool = False,
    weights: GridLike | None = None,
    region: PlaceLike | None = None,
    watertight: bool = False,
) -> Patches:
    """Find the patches of a habitat, and the exact distances at which they join.

    With no `cost` or `walls`, the distance between two patches is the straight line between their
    nearest edges. Otherwise it is the cheapest way over eight neighbours, from any cell of one to
    any cell of the other. A step costs its length times the mean of its two cells' costs.

    Parameters
    ----------
    habitat : array_like, Raster, DataArray, Places or GeoDataFrame
        A 2-D grid whose non-zero cells are habitat, or shapes that are a patch each.
        A `Raster` or a DataArray brings its nodata, its cell size and its place on the map.
        A GeoDataFrame is put on the grid of `cost`. Where shapes overlap, the later has the cell.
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
    ids : bool, default False
        Each non-zero value is one patch, in however many parts, and patches may touch. The
        habitat's nodata is then plain ground.
    weights : number or array_like, optional
        The quality of each cell, from 0 up. In the indices, a patch counts as the sum of area
        times weight.
    region : place, optional
        The study area, to whose size PC and IIC are relative. By default, all that is not nodata.
    watertight : bool, default False
        Let no way slip between two walls, or cells of nodata, that touch only at a corner.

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
        If the projection is over 5% off true scale, the habitat looks like ids or has no ground but
        nodata, some of it has no cost or weight or lies outside the region, or shapes overlap or
        lie off the map. Later, if a link slips between two walls.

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
    >>> connect([[7, 7, 3, 0, 9]], ids=True).tree[["id_a", "id_b", "distance"]].tolist()
    [(3, 7, 0.0), (3, 9, 1.0)]
    """
    connectivity, min_size = as_connectivity(connectivity), as_min_size(min_size)
    watertight = as_flag(watertight, "watertight")
    by_cost = cost is not None or walls is not None
    given = Habitat.of(habitat, cost, as_flag(ids, "ids"), nodata, by_cost)
    frame, location = Frame(given.grid.values.shape), given.location
    sizes = even_spacing(spacing, location.georef, frame.shape)
    if not by_cost:
        found, missing = given.patches(None, frame, connectivity, min_size), given.missing
        solver: Solver = StraightSolver(found.runs, sides_of(sizes))
    else:
        surface, closed, missing = Barriers.of(given, cost, walls, sizes, watertight)
        found = given.patches(closed, frame, connectivity, min_size)
        solver = LeastCostSolver(found.runs, surface)
    domain = Domain(frame.shape, location, missing, connectivity)
    setting = Setting(
        location,
        sizes,
        missing,
        region=None if region is None else region_cells(region, domain, found.runs),
        weights=None if weights is None else summed_weights(weights, location, found.runs),
        weighted=cost is not None,
        is_bare=not (by_cost or given.named) and lacks_ground(given.grid),
    )
    return Patches(solver, found, setting)
