"""Growth: settled cells spread a step a year."""

from typing import TYPE_CHECKING

import numpy as np

from gridfate._base.result import lazy
from gridfate._domain import Domain
from gridfate._engine.clock import YEARS
from gridfate._engine.fronts.spreading import Sources, owners
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.pieces import PieceSolver, first_year_of_one
from gridfate._geo.location import locate_mask
from gridfate._geo.places import Places
from gridfate.grid import NEVER, Array, Mask, Nodata, Wrap, either, without
from gridfate.grid._labelled import GridLike
from gridfate.history import History

if TYPE_CHECKING:
    from gridfate._scenes.stories import Story


class Growth(History):
    """The history of spreading regions, as `grow` returns it."""

    _solver: PieceSolver

    def __init__(
        self, solver: PieceSolver, sources: Sources, domain: Domain, walls: Mask | None
    ) -> None:
        super().__init__(solver, domain.location, domain.missing, walls)
        self._sources = sources

    @lazy
    def merge_year(self) -> int | None:
        """The first year with exactly one piece, or ``None`` if there never is one."""
        if not self._solver.is_swept and (year := self._sources.early_merge()) is not None:
            return None if year == NEVER else year
        return first_year_of_one(self._solver.steps)

    @lazy
    def arrival_year(self) -> Array:
        """A raster of the year in which each cell is settled, or `NEVER`."""
        return self._solver.keys.copy()

    @lazy
    def owner(self) -> Array:
        """A raster of the year-0 label that arrives first: the lowest on a tie, 0 if none does."""
        return self._solver.frame.inside(owners(self._solver.sweep)).copy()

    def _story(self) -> "Story":
        from gridfate._scenes.stories import growth_story

        return growth_story(self._solver)

    def _facts(self) -> dict[str, object]:
        return {
            "shape": self.shape,
            "initial_count": self.initial_count,
            "merge_year": self.merge_year,
        }


def grow(
    sources: GridLike,
    *,
    walls: GridLike | Places | None = None,
    connectivity: int | None = None,
    nodata: Nodata = None,
    wrap: Wrap = (),
) -> Growth:
    """Spread regions from their sources a step a year, and track how they merge.

    Regions that touch are one, in year 0 too.

    Parameters
    ----------
    sources : array_like, Raster or DataArray
        A grid or a volume whose non-zero cells are settled in year 0.
        A `Raster` or a DataArray brings its nodata and its place on the map.
    walls : array_like, Places or GeoDataFrame, optional
        A mask of cells that are never settled. Nodata and the grid's edge are walls too.
    connectivity : int, optional
        4 (the default) spreads and touches through sides, and 8 through corners too.
        In a volume, 6 (the default), 18 or 26.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.
    wrap : int or sequence of int, optional
        An axis, or several, whose two ends are neighbours.

    Returns
    -------
    Growth
        The pieces in every year, and when and from where each cell is settled.

    Notes
    -----
    O(n log n) for n cells, whatever the number of years.

    Examples
    --------
    >>> regions = grow([[1, 0, 0, 0, 1]])
    >>> regions.merge_year, regions.owner.tolist()
    (2, [[1, 1, 1, 2, 2]])
    """
    grid, location = locate_mask(sources, "sources", nodata, volume=True)
    domain = Domain.of_grid(grid, location, connectivity, wrap)
    location.warn_of_seam(domain.shape, domain.wrap)
    frame, connectivity = domain.frame, domain.connectivity
    wall_mask = location.walls(walls, frame.shape)
    blocked = either(grid.missing, wall_mask)
    settled = without(np.require(grid.values, np.bool_, ["C", "W"]), blocked)
    origins = Sources(settled, blocked, frame, connectivity)
    # Only on so large a grid could growth take too many years, which must be said at once.
    years = origins.arrival_years() if frame.size > NEVER // 2 else origins.arrival_years
    solver = PieceSolver(years, frame, Scale.of_years(YEARS), connectivity)
    return Growth(solver, origins, domain, wall_mask)
