"""Growth from points on an open plane, with no grid at all."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import Result, frozen, lazy, table
from gridfate._engine.clock import YEARS, Clock
from gridfate._engine.fronts.manhattan import spanning_tree
from gridfate._engine.sweep.pieces import Steps, first_year_of_one
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate.errors import InputError, plural
from gridfate.grid import NEVER, Array, Number, as_grid, as_number, index_type, refuse_any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName

FARTHEST = 2**60  # Sums and differences of coordinates must fit 64 bits.


class PointGrowth(Result):
    """The history of regions that spread from points, as `grow_points` returns it."""

    def __init__(self, points: Array, links: Array) -> None:
        self._points, self._links = points, links

    @lazy
    def points(self) -> Array:
        """The K x 2 coordinates."""
        return self._points

    @lazy
    def links(self) -> Array:
        """A table ``a, b, distance, year`` of the K - 1 links that join the points, in order."""
        return self._links

    @property
    def clock(self) -> Clock:
        """What time means here: whole years from 0."""
        return YEARS

    def count_at(self, year: Number) -> int:
        """Count the pieces in a year.

        Parameters
        ----------
        year : number
            0 or more. A fraction is rounded down.

        Returns
        -------
        int
            The number of pieces.
        """
        joined = self._links["year"].searchsorted(np.int32(self.clock.as_time(year)), "right")
        return len(self._points) - int(joined)

    @property
    def initial_count(self) -> int:
        """Pieces in year 0."""
        return self.count_at(0)

    @lazy
    def times(self) -> Array:
        """Each later year in which pieces merge."""
        years = self._links["year"]
        return np.asarray(years[np.diff(years, prepend=0) > 0])

    @lazy
    def counts(self) -> Array:
        """The number of pieces from each of `times` on."""
        joined = self._links["year"].searchsorted(self.times, "right")
        return np.asarray(len(self._points) - joined, self._links["a"].dtype)

    @property
    def merge_year(self) -> int | None:
        """The first year with exactly one piece, or ``None`` if there are no points."""
        return first_year_of_one(self._steps())

    def _steps(self) -> Steps:
        return Steps(self.initial_count, self.times, self.counts)

    def linkage(self) -> Array:
        """The merges as a tree.

        Returns
        -------
        numpy.ndarray
            A linkage matrix for ``scipy.cluster.hierarchy``, with heights in years.
        """
        from gridfate._engine.patches.links import linkage_of  # `solve` starts sooner without it.

        links = self._links
        return linkage_of(links["a"].copy(), links["b"].copy(), links["year"], len(self._points))

    def plot(
        self,
        ax: Any = None,
        *,
        at: Number | None = None,
        georef: Georef | None = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw the points and their links, all or those made by a year, beside the count.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or pair of them, optional
            One for the map alone, or two for the curve as well. By default, a new figure's.
        at : number, optional
            The year to draw. By default, `merge_year`.
        georef : Georef, optional
            Where the points' cells lie on the map.
        title : str, optional
            Replaces the title.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate._scenes.counts import count_curve, counted
        from gridfate._scenes.point_links import link_scene
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        year = (self.merge_year or 0) if at is None else as_number(at, "at")
        count = self.count_at(year)
        if not title:
            united = at is None and count > 0
            title = f"All one piece in year {year}" if united else counted(count, self.clock, year)
        links = self._links[: len(self._points) - count]
        curve = count_curve(self._steps(), self.clock, year, count)
        return draw(link_scene(self._points, links, curve, georef, title), ax)

    def save_page(
        self,
        path: "PathName",
        *,
        title: str | None = None,
        overwrite: bool = False,
        at: Number | None = None,
        georef: Georef | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        """Write a web page on which a slider moves through the years, and the points link up.

        Parameters
        ----------
        path : str or path-like
            The file, whose name ends in ``.html``. It needs no server and no network.
        title : str, optional
            In place of the sentence on what was found.
        overwrite : bool, default False
            Replace the file if it exists.
        at : number, optional
            The year at which it opens. By default, `merge_year`.
        georef : Georef, optional
            Where the points' cells lie on the map.
        notes : sequence of str, optional
            Remarks for the foot of the page, such as the sources of the data.
        """
        from gridfate._scenes.reels.networks import point_reel
        from gridfate.page import write_page

        check_picture(georef)
        year = None if at is None else self.clock.as_time(at)
        found = f"{plural(len(self._points), 'point')}: "
        if year is None or year >= (self.merge_year or 0):
            found += f"all one piece in year {self.merge_year or 0}"
        else:
            found += f"{plural(self.count_at(year), 'piece')} in year {year}"
        shoot = partial(point_reel, self._points, self._links, georef, found, year)
        write_page(path, shoot, title, notes, overwrite)

    def _facts(self) -> dict[str, object]:
        return {
            "points": len(self._points),
            "initial_count": self.initial_count,
            "merge_year": self.merge_year,
        }


def grow_points(points: ArrayLike) -> PointGrowth:
    """Spread regions from points on an open plane, through sides, and track how they merge.

    Points at Manhattan distance d touch in year ``d // 2``.

    Parameters
    ----------
    points : array_like
        K x 2 whole coordinates. Repeated points are joined from the start.

    Returns
    -------
    PointGrowth
        The links that join the points, and the number of pieces in every year.

    Raises
    ------
    InputError
        If a coordinate is missing or not whole, or points are too far apart to count the years.

    Notes
    -----
    O(K log K), however far apart the points are. The tree is chosen from a few candidate links for
    each point, which [1]_ calls a spanning graph.

    References
    ----------
    .. [1] H. Zhou, N. Shenoy and W. Nicholls, "Efficient minimum spanning tree construction
       without Delaunay triangulation", 2002. doi:10.1016/S0020-0190(01)00232-0

    Examples
    --------
    >>> grow_points([(0, 0), (0, 1), (10**9, 1)]).merge_year
    500000000
    """
    coordinates = _as_points(points)
    first, second, distance = spanning_tree(*np.ascontiguousarray(coordinates.T))
    first, second = np.minimum(first, second), np.maximum(first, second)
    if len(distance) and distance[-1] // 2 >= NEVER:
        raise InputError(
            f"points {first[-1]} and {second[-1]} would meet in year {distance[-1] // 2:,}, and "
            f"years stop short of {NEVER:,}. Use larger cells."
        )
    index = index_type(2 * len(coordinates))
    year = (distance // 2).astype(np.int32)
    links = table(a=first.astype(index), b=second.astype(index), distance=distance, year=year)
    return PointGrowth(frozen(coordinates), links)


def _as_points(points: ArrayLike) -> Array:
    values, missing = as_grid(points, "points")
    if len(values) == 0:
        return np.zeros((0, 2), np.int64)
    if values.shape[1] != 2:
        raise InputError(f"points must be K x 2 coordinates, but their shape is {values.shape}")
    if missing is not None:
        refuse_any(missing, values, "coordinate {} is missing")
    if values.dtype.kind == "f":
        advice = "Divide by a cell size and floor the points first."
        refuse_any(values != np.floor(values), values, f"coordinate {{}} is not whole. {advice}")
    too_far = np.abs(values.astype(np.float64)) >= FARTHEST
    refuse_any(too_far, values, "coordinate {} is too large: the limit is 2**60")
    return values.astype(np.int64)
