"""Shrink: wear a mask back from its zero cells, to find its narrowest ways."""

from typing import TYPE_CHECKING

from gridfate._base.result import lazy
from gridfate._domain import Domain
from gridfate._engine.distance.radii import Clearance
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.location import locate_mask
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate.grid import Array, Nodata, Wrap, as_min_size
from gridfate.grid._labelled import GridLike
from gridfate.history import History

if TYPE_CHECKING:
    from gridfate._scenes.stories import Story


class Shrinking(History):
    """The pieces of a mask at every radius, as `shrink` returns them."""

    def __init__(
        self, solver: PieceSolver, clearance: Clearance, domain: Domain, spacing: Spacing
    ) -> None:
        super().__init__(solver, domain.location, domain.missing, spacing=spacing)
        self._clearance = clearance

    @lazy
    def clearance(self) -> Array:
        """A raster of each cell's distance to the nearest zero cell, from centre to centre.

        It is 0 on zero cells and on nodata, and infinite if there is no zero cell.
        """
        return self._clearance.lengths()

    def _story(self) -> "Story":
        from gridfate._scenes.stories import shrinking_story

        return shrinking_story(self._in_memory("a picture"), self._spacing.unit)

    def _facts(self) -> dict[str, object]:
        return {name: fact for name, fact in super()._facts().items() if name != "track"}


def shrink(
    mask: GridLike,
    *,
    spacing: SpacingLike = None,
    connectivity: int | None = None,
    min_size: int = 1,
    wrap: Wrap = (),
    nodata: Nodata = None,
) -> Shrinking:
    """Wear a mask back from its zero cells, and track how it splits.

    Time is a radius, and a cell is present while its clearance is greater. So `critical_time` is
    the radius of the largest ball that passes between two places.

    Parameters
    ----------
    mask : array_like, Raster or DataArray
        A grid or a volume, whose non-zero cells are the pores or the habitat. Nodata and the
        outside are in no piece, but wear nothing back.
    spacing : float or tuple of float, optional
        A cell's side, or one for each axis. By default the file's, in metres on a map, or else 1.
    connectivity : int, optional
        4 (the default) or 8; in a volume, 6 (the default), 18 or 26.
    min_size : int, default 1
        Leave pieces of fewer cells out of counts, labels and events.
    wrap : int or tuple of int, optional
        An axis, or several, whose two ends are neighbours. Distances cross its seam too.
    nodata : float or sequence of float, optional
        The values of missing cells, in place of any that the grid declares.

    Returns
    -------
    Shrinking
        The pieces at every radius. Equal distances are equal times.

    Notes
    -----
    O(n) for the distances of n cells, and O(n log n) for the pieces.

    Examples
    --------
    >>> rooms = shrink([[1, 1, 0, 1, 1], [1, 1, 1, 1, 1], [1, 1, 0, 1, 1]], spacing=10)
    >>> rooms.critical_time("left", "right"), rooms.neck("left", "right")
    (10.0, (1, 2))
    """
    min_size = as_min_size(min_size)
    grid, location = locate_mask(mask, "mask", nodata, volume=True)
    domain = Domain.of_grid(grid, location, connectivity, wrap)
    location.warn_of_seam(domain.shape, domain.wrap)
    sizes = Spacing.on(location, spacing, domain.shape)
    clearance = Clearance(grid, domain.frame, sizes.by_axis)
    solver = PieceSolver(
        clearance.keys, domain.frame, clearance.scale, domain.connectivity, min_size
    )
    return Shrinking(solver, clearance, domain, sizes)
