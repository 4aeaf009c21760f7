"""Patches of habitat: how far apart they are, in metres or by cost, and which of them matter."""

import math
import numbers
from collections.abc import Callable
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gridfate._base.georef import Georef
from gridfate._base.ground import Ground, locate_grid
from gridfate._base.result import Gaps, GridResult, Result, frozen, lazy, table
from gridfate._base.spacing import Spacing, SpacingLike
from gridfate._engine.frame import Frame
from gridfate._engine.indices import Indices
from gridfate._engine.least_cost import LeastCostSolver
from gridfate._engine.links import Links, groups_of, linkage_of
from gridfate._engine.runs import Runs
from gridfate._engine.straight import StraightSolver
from gridfate._engine.surface import lay_out
from gridfate.errors import InputError, Parameter, plural, warn
from gridfate.grid import (
    Array,
    Mask,
    Number,
    as_companion,
    as_connectivity,
    as_mask,
    as_min_size,
    as_number,
    either,
    first_cell,
    without,
)
from gridfate.grid.labelled import GridLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.scene import Scene
    from gridfate._scenes.network import Album

Solver: TypeAlias = StraightSolver | LeastCostSolver

ROUNDING = 1 + 1e-14  # Three cells of 0.1 are within 0.3.
LINK_COLUMNS = ("a", "b", "distance", "row_a", "col_a", "row_b", "col_b")


class Patches(GridResult):
    """Patches and the distances between them, as `connect` returns them.

    Patches are numbered from 1. A group is a set of patches that links join, directly or through
    others. Members are computed on first use.
    """

    def __init__(
        self,
        solver: Solver,
        ground: Ground,
        missing: Mask | None,
        spacing: Spacing,
        weighted: bool,
    ) -> None:
        self._solver, self._ground, self._missing, self._spacing = solver, ground, missing, spacing
        self._runs, self._frame, self._weighted = solver.runs, solver.frame, weighted

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's rows and columns."""
        return self._frame.shape

    @property
    def count(self) -> int:
        """The number of patches."""
        return self._runs.count

    @property
    def straight(self) -> bool:
        """True if distances are straight lines, and false if they follow the cheapest way."""
        return isinstance(self._solver, StraightSolver)

    @property
    def weighted(self) -> bool:
        """True if distances are lengths times a `cost`, and false if they are plain lengths."""
        return self._weighted

    @property
    def spacing(self) -> tuple[float, float]:
        """A cell's height and width."""
        return _sides(self._spacing)

    @lazy
    def landscape_area(self) -> float:
        """The area of all cells that are not nodata, to which PC and IIC are relative."""
        missing = 0 if self._missing is None else np.count_nonzero(self._missing)
        return float((math.prod(self.shape) - missing) * self._spacing.areas)

    @lazy
    def labels(self) -> Array:
        """A raster of patch numbers, in row-major order of their first cells; 0 elsewhere."""
        return self._runs.labels()

    @lazy
    def patches(self) -> Array:
        """A table ``patch, row, col, size, area``, with the first cell of each."""
        (row, col), size = self._frame.unflat(self._runs.first_cells()), self._runs.sizes
        patch = np.arange(1, self.count + 1, dtype=size.dtype)
        return table(patch=patch, row=row, col=col, size=size, area=size * self._spacing.areas)

    @lazy
    def tree(self) -> Array:
        """The minimum spanning forest, shortest link first.

        It is a table ``a, b, distance, row_a, col_a, row_b, col_b``: two patches with ``a < b``,
        and the cell at which the link leaves each.
        """
        return _link_table(self._solver.tree, self._frame)

    @lazy
    def distances(self) -> Array:
        """Each distance at which groups merge, ascending."""
        lengths = self._solver.tree.distance
        return np.asarray(lengths[np.append(lengths[1:], math.inf) > lengths * ROUNDING])

    @lazy
    def counts(self) -> Array:
        """The number of groups from each of `distances` on."""
        joined = self._solver.tree.distance.searchsorted(self.distances, "right")
        return np.asarray(self.count - joined, self._frame.index)

    @property
    def merge_distance(self) -> float | None:
        """The least distance at which all patches are one group, or ``None`` if they never are."""
        lengths = self._solver.tree.distance
        return float(lengths.max(initial=0)) if len(lengths) == self.count - 1 else None

    def _joined(self, distance: Number) -> int:
        """How many links of the tree are no longer than a distance."""
        limit = _as_distance(distance, "a distance") * ROUNDING
        return int(self._solver.tree.distance.searchsorted(limit, "right"))

    def count_at(self, distance: Number) -> int:
        """The number of groups, with links of at most a distance."""
        return self.count - self._joined(distance)

    def groups_at(self, distance: Number) -> Array:
        """Number the groups, with links of at most a distance.

        Returns
        -------
        numpy.ndarray
            The group of each row of `patches`, from 1 in the order of their first patches.
        """
        joined, tree = self._joined(distance), self._solver.tree
        return groups_of(tree.a[:joined], tree.b[:joined], self.count)[1:]

    def labels_at(self, distance: Number) -> Array:
        """`groups_at`, as a raster.

        Returns
        -------
        numpy.ndarray
            Each patch cell's group, and 0 elsewhere.
        """
        return self._runs.paint(np.pad(self.groups_at(distance), (1, 0)))

    def linkage(self) -> Array:
        """The merges as a tree.

        Returns
        -------
        numpy.ndarray
            A linkage matrix for ``scipy.cluster.hierarchy``, in which leaf 0 is patch 1. Groups
            that never join do so at an infinite height.
        """
        tree = self._solver.tree
        apart = np.unique(self.groups_at(math.inf), return_index=True)[1][1:].astype(tree.a.dtype)
        first, second = np.append(tree.a - 1, 0 * apart), np.append(tree.b - 1, apart)
        heights = np.append(tree.distance, np.full(len(apart), math.inf))
        return linkage_of(first, second, heights, self.count)

    @lazy
    def reach(self) -> Array:
        """A raster of the distance to the nearest patch cell, centre to centre, or infinity."""
        return self._solver.nearest[0]

    @lazy
    def owner(self) -> Array:
        """A raster of the nearest patch, or 0 where none can be reached."""
        return self._solver.nearest[1]

    def link(self, a: int, b: int) -> Array:
        """Measure the link between any two patches.

        Returns
        -------
        numpy.ndarray
            A table like `tree`, with one row. It has none if there is no way.
        """
        return _link_table(self._solver.link(*sorted(self._as_pair(a, b))), self._frame)

    def path(self, a: int, b: int) -> Array | None:
        """A cheapest way between two patches. With no costs, the cells along the straight line.

        Returns
        -------
        numpy.ndarray or None
            A ``(row, col)`` for each cell, from one of `a` to one of `b`. ``None`` if there is no
            way. For many links at once, `lines` is much faster.
        """
        link = self._solver.link(*sorted(self._as_pair(a, b)))
        return self._solver.path(link)[:: 1 if a < b else -1].copy() if len(link.a) else None

    def lines(self, links: Array) -> list[Array]:
        """The course of each of some links: any rows of `tree`, or of a graph's `links`.

        Returns
        -------
        list of numpy.ndarray
            The ``(row, col)`` of each line's points, from ``a`` to ``b``. By cost they are the
            cells of `path`. A straight line has two, on the patches' edges, so they may be halves.
        """
        return self._solver.lines(self._as_links(links)).split()

    def in_tree(self, links: Array) -> Mask:
        """Which of some links are in the spanning tree.

        Returns
        -------
        numpy.ndarray
            A boolean for each row.
        """
        return self._as_links(links).places_in(self._solver.tree) >= 0

    def corridor(self, a: int, b: int) -> Array:
        """How much longer, or dearer, the way between two patches is if it must pass each cell.

        Returns
        -------
        numpy.ndarray
            A raster that is 0 on the best ways, and infinite where no way passes. All its
            distances are centre to centre, as in `reach`.
        """
        a, b = self._as_pair(a, b)
        through = self._solver.reach_of(a)
        through += self._solver.reach_of(b)
        least = through.min()
        if least < math.inf:
            through -= least
            through[through <= least * 1e-12] = 0  # Sums along one way differ by their rounding.
        return np.asarray(through)

    def graph(
        self, within: Number, *, probability: Number = 0.5, at: Number | None = None
    ) -> "PatchGraph":
        """Link every two patches that are at most `within` apart.

        A link of length `at`, by default `within`, is crossed with `probability`, and so one of
        length d with ``probability ** (d / at)``.

        Returns
        -------
        PatchGraph
            The links, the indices of connectivity, and each patch's part in them.
        """
        within = _as_distance(within, Parameter("within"))
        chance = as_number(probability, "probability")
        if not 0 < chance <= 1:
            raise InputError(
                Parameter("probability"), f" must be above 0 and at most 1, not {chance}"
            )
        if at is not None and not 0 < as_number(at, "at") < math.inf:
            raise InputError(Parameter("at"), f" must be a finite distance above 0, not {at}")
        return PatchGraph(self, self._solver, self._album, within, (chance, float(at or within)))

    def plot(
        self,
        ax: Any = None,
        *,
        corridor: tuple[int, int] | None = None,
        georef: Georef | None = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw the spanning tree, or the `corridor` of two patches, beside the count of groups.

        `ax` is one Matplotlib Axes for the map alone, or two. `georef` replaces the result's.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        if corridor is None:
            return _draw(self._album(georef).tree(), ax, title)
        a, b = self._as_pair(*corridor)
        link, detours = self._solver.link(*sorted((a, b))), self.corridor(a, b)
        return _draw(self._album(georef).corridor((a, b), link, detours), ax, title)

    def _album(self, georef: Georef | None) -> "Album":
        from gridfate._scenes.landscape import Landscape
        from gridfate._scenes.network import Album

        land = Landscape(self.labels, self._solver.cost, self._missing, georef or self.georef)
        unit = "m" if self._spacing.in_metres else ""
        axis = "cost" if self.weighted else "distance (m)" if unit else "distance"
        return Album(self._solver, land, partial(distance_words, unit, self.weighted), axis)

    def _as_pair(self, a: int, b: int) -> tuple[int, int]:
        for patch in (a, b):
            if not isinstance(patch, numbers.Integral) or not 1 <= patch <= self.count:
                raise InputError(
                    f"there is no patch {patch} among the {self.count:,}, which count from 1"
                )
        if a == b:
            raise InputError(f"both ends are patch {a}: name two different ones")
        return int(a), int(b)

    def _as_links(self, rows: Array) -> Links:
        if not set(LINK_COLUMNS) <= set(getattr(getattr(rows, "dtype", None), "names", None) or ()):
            raise InputError("links must be rows of `tree`, or of a graph's `links`")
        rows = np.atleast_1d(rows)
        a, b = (rows[name].astype(self._frame.index) for name in "ab")
        if not ((a >= 1) & (a < b) & (b <= self.count)).all():
            raise InputError("the links are not between these patches")
        ends = (self._frame.flat(rows[f"row_{end}"], rows[f"col_{end}"]) for end in "ab")
        return Links(a, b, rows["distance"], *ends)

    def _gaps(self, raster: Any) -> Gaps:
        return Gaps(self._missing)

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, "count": self.count, "merge_distance": self.merge_distance}


class PatchGraph(Result):
    """Patches and their links up to some distance, as `Patches.graph` returns them.

    With areas a, the landscape's area A, and sums over all ordered pairs of patches, a patch with
    itself too. Members are computed on first use.
    """

    def __init__(
        self,
        patches: Patches,
        solver: Solver,
        album: Callable[[Georef | None], "Album"],
        within: float,
        decay: tuple[float, float],
    ) -> None:
        self._patches, self._solver, self._album, self._within = patches, solver, album, within
        self._probability, self._at = decay

    @property
    def patches(self) -> Patches:
        """The patches that are linked."""
        return self._patches

    @property
    def within(self) -> float:
        """The greatest length of a link."""
        return self._within

    @property
    def count(self) -> int:
        """The number of groups."""
        return self._patches.count_at(self._within)

    @lazy
    def _links(self) -> Links:
        return self._solver.links(self._within * ROUNDING)

    @lazy
    def links(self) -> Array:
        """A table of every link, shortest first, with the columns of `Patches.tree`."""
        return _link_table(self._links, self._solver.frame)

    @lazy
    def lines(self) -> list[Array]:
        """The course of each of `links`, as `Patches.lines` gives it."""
        return list(map(frozen, self._patches.lines(self.links)))

    @lazy
    def probabilities(self) -> Array:
        """The probability that each of `links` is crossed."""
        lengths = self._links.distance / (self._at or 1)  # If `at` is 0, so is every link.
        return np.asarray(self._probability**lengths)

    @lazy
    def _indices(self) -> Indices:
        return Indices(self._links, self.probabilities, self._patches.patches["area"])

    @property
    def pc(self) -> float:
        """The probability of connectivity: the sum of ``a a p / A²``, by the likeliest paths."""
        return self._relative(self._indices.likeliest)

    @property
    def eca(self) -> float:
        """The equivalent connected area: that of a single patch with the same `pc`."""
        return math.sqrt(self._indices.likeliest)

    @property
    def iic(self) -> float:
        """The integral index of connectivity: the sum of ``a a / (1 + fewest links) / A²``."""
        return self._relative(self._indices.fewest)

    def _relative(self, total: float) -> float:
        return total and total / self._patches.landscape_area**2

    @lazy
    def importance(self) -> Array:
        """A table ``patch, dpc, intra, flux, connector`` of the share of `pc` lost without each.

        ``dpc`` is the sum of the shares within the patch, to and from it, and through it. The
        other links stay as they are.
        """
        intra, flux, connector = self._indices.shares()
        whole = intra.sum() + flux.sum() / 2
        intra, flux, connector = intra / whole, flux / whole, connector / whole
        patch, dpc = self._patches.patches["patch"], intra + flux + connector
        return table(patch=patch, dpc=dpc, intra=intra, flux=flux, connector=connector)

    def plot(
        self,
        ax: Any = None,
        *,
        by: str = "group",
        georef: Georef | None = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw the patches `by` ``"group"`` or ``"importance"`` and their links, beside the curve.

        `ax` is one Matplotlib Axes for the map alone, or two. `georef` replaces the result's.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate._scenes.network import MOST_DRAWN

        if by not in ("group", "importance"):
            raise InputError(f"by must be 'group' or 'importance', not {by!r}")
        shares = self.importance["dpc"] if by == "importance" else None
        groups, others = self._patches.groups_at(self._within), []
        if len(self.links) <= MOST_DRAWN:
            others = list(compress(self.lines, ~self._patches.in_tree(self.links)))
        return _draw(self._album(georef).graph(self._within, groups, shares, others), ax, title)

    def _facts(self) -> dict[str, object]:
        return {"within": self._within, "patches": self._patches.count, "count": self.count}


def connect(
    habitat: GridLike,
    *,
    cost: GridLike | None = None,
    walls: GridLike | None = None,
    spacing: SpacingLike = None,
    connectivity: int | None = None,
    min_size: int = 1,
    nodata: Number | None = None,
) -> Patches:
    """Find the patches of a habitat, and the exact distances at which they join.

    With no `cost` or `walls`, the distance between two patches is the straight line between their
    nearest edges. Otherwise it is the cheapest way over eight neighbours, from any cell of one to
    any cell of the other. A step costs its length times the mean of its two cells' costs.

    Parameters
    ----------
    habitat
        A 2-D grid whose non-zero cells are habitat.
        A `Raster` or a DataArray brings its nodata, its cell size and its place on the map.
    cost
        The cost of a unit of length in each cell: positive, and 1 by default. Nodata blocks the
        way, in this grid or in the habitat's, and so does an infinite cost.
    walls
        A mask of cells that are no habitat, and that no way enters.
    spacing
        A cell's size, or its height and width. By default the map's, in metres, or else 1.
    connectivity
        Whether the cells of a patch join through sides (4, the default) or corners too (8).
    min_size
        The fewest cells of a patch. Smaller pieces are ground like any other.

    Returns
    -------
    Patches
        The patches, their spanning tree, and graphs for any distance.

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
    (values, missing), ground = locate_grid(habitat, "habitat", nodata)
    frame = Frame(values.shape)
    sizes = even_spacing(spacing, ground.georef, frame.shape)
    cells, sides = without(np.asarray(values, np.bool_), missing), _sides(sizes)
    if cost is None and walls is None:
        straight = StraightSolver(Runs(cells, frame, connectivity, min_size), sides)
        return Patches(straight, ground, missing, sizes, weighted=False)

    blocked = missing
    if walls is not None:
        walls = ground.companion(walls, "walls", frame.shape)
        blocked = either(blocked, as_mask(walls, "walls", frame.shape))
    given = 1 if cost is None else ground.companion(cost, "cost", frame.shape)
    costs, unknown = as_companion(given, "cost", frame.shape)
    surface = lay_out(costs, either(blocked, unknown), frame, sides)
    cells = _passable(without(cells, blocked), frame.inside(surface.cost))
    solver = LeastCostSolver(Runs(cells, frame, connectivity, min_size), surface)
    return Patches(solver, ground, missing, sizes, weighted=cost is not None)


def even_spacing(spacing: SpacingLike, georef: Georef | None, shape: tuple[int, ...]) -> Spacing:
    """The one size of all cells, which a grid in degrees does not have."""
    if spacing is None and georef and georef.geographic:
        x, y = georef.xy(shape[0] / 2, shape[1] / 2)
        zone = int((x * 360 / georef.full_turn + 180) % 360 // 6) + 1
        raise InputError(
            "the grid is in degrees, so its cells have no one size in metres. Project it first, "
            f"for instance with: gdalwarp -t_srs EPSG:{(32600 if y >= 0 else 32700) + zone} "
            "-r near IN.tif OUT.tif"
        )
    return Spacing(spacing, georef, (1, 1))


def distance_words(unit: str, weighted: bool, distance: float) -> str:
    """A distance to five digits or more. It is rounded up, so that a link is within it."""
    if 0 < distance < math.inf:
        scale = 10.0 ** min(max(0, 4 - math.floor(math.log10(distance))), 300)
        distance = math.ceil(distance / ROUNDING * scale) / scale
    unit = unit.removesuffix("s") if distance == 1 else unit
    return f"a cost of {distance:,.15g}" if weighted else f"{distance:,.15g} {unit}".rstrip()


def _sides(spacing: Spacing) -> tuple[float, float]:
    heights, widths = spacing.sides
    return float(heights[0]), float(widths[0])


def _draw(scene: "Scene", ax: Any, title: str | None) -> "Figure":
    from gridfate.plot.figures import draw

    return draw(scene._replace(title=title or scene.title), ax)


def _passable(cells: Mask, cost: Array) -> Mask:
    """The habitat that has a cost. A wall on it is meant, but a gap in the costs may not be."""
    lost = cells & (cost == math.inf)
    if cell := first_cell(lost):
        warn(
            f"no finite cost is given for {plural(int(lost.sum()), 'habitat cell')}, first at "
            f"row {cell[0]}, column {cell[1]}. Such cells are taken as walls, and are in no patch."
        )
    return without(cells, lost)


def _as_distance(distance: Number, name: str | Parameter) -> float:
    number = as_number(distance, str(name))
    if not number >= 0:
        raise InputError(name, f" must be 0 or more, not {number}")
    return float(min(number, math.inf))


def _link_table(links: Links, frame: Frame) -> Array:
    columns = (*links[:3], *frame.unflat(links.cell_a), *frame.unflat(links.cell_b))
    return table(**dict(zip(LINK_COLUMNS, columns, strict=True)))
