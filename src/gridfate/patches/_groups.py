"""Patches, their spanning tree, and the groups that it makes of them at every distance."""

import math
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from gridfate._base.result import lazy, table
from gridfate._domain import Domain, PlaceLike
from gridfate._engine.frame import Frame
from gridfate._engine.patches.least_cost import LeastCostSolver
from gridfate._engine.patches.links import Links, groups_of, linkage_of
from gridfate._engine.patches.straight import StraightSolver
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import Blanks, GridResult
from gridfate._geo.places import Places
from gridfate._reporting import listed_on
from gridfate.errors import ROUNDING, InputError, Parameter, distance_words, some_of, warn
from gridfate.grid import Array, Mask, Number, brief
from gridfate.patches._habitat import NO_GROUND, Found
from gridfate.patches._setting import Setting
from gridfate.patches._units import as_distance, sides_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName
    from gridfate._scenes.album import Album
    from gridfate._scenes.reels.networks import Network
    from gridfate._scenes.scene import Scene

Solver: TypeAlias = StraightSolver | LeastCostSolver

LINK_COLUMNS = ("a", "b", "distance", "row_a", "col_a", "row_b", "col_b")


class Groups(GridResult):
    """The base of `Patches`, with the members that a `PatchGraph` needs."""

    def __init__(self, solver: Solver, found: Found, setting: Setting) -> None:
        self._solver, self._runs, self._frame = solver, solver.runs, solver.frame
        self._found, self._setting, self._location = found, setting, setting.location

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
        return self._setting.weighted

    @property
    def spacing(self) -> tuple[float, float]:
        """A cell's height and width."""
        return sides_of(self._setting.spacing)

    @lazy
    def landscape_area(self) -> float:
        """The area to which PC and IIC are relative: the region's, or all that is not nodata."""
        _, spacing, missing, region, *_ = self._setting
        if region is not None:
            return float(np.count_nonzero(region) * spacing.areas)
        if self._setting.is_bare:
            fault = f"{NO_GROUND}, so PC and IIC are relative to the habitat alone. Pass "
            warn(fault, Parameter("region"), ", or make the ground 0.")
        gaps = 0 if missing is None else np.count_nonzero(missing)
        return float((math.prod(self.shape) - gaps) * spacing.areas)

    @lazy
    def ids(self) -> Array | None:
        """Each patch's value, or the name of its shape. ``None`` if they came from a mask."""
        return self._found.ids

    @property
    def places(self) -> Places | None:
        """Each patch's own shape and columns, if they came as shapes."""
        return self._found.places

    @lazy
    def names(self) -> list[str]:
        """What each patch is called in words and pictures: its id, or else its number."""
        return list(map(str, range(1, self.count + 1) if self.ids is None else self.ids))

    def number_of(self, name: str) -> int:
        """Find a patch by one of `names`.

        Parameters
        ----------
        name : str
            The name. Letter case matters only where it tells two apart.

        Returns
        -------
        int
            The patch's number, from 1.
        """
        if isinstance(name, str) and name in self.names:
            return self.names.index(name) + 1
        alike = [own for own in self.names if own.casefold() == str(name).strip().casefold()]
        if len(alike) == 1:
            return self.names.index(alike[0]) + 1
        known = f": {some_of(self.names, self.count)}" if self.count else ""
        raise InputError(f"there is no patch {brief(name)} among the {self.count:,}{known}")

    @lazy
    def middles(self) -> Array:
        """The ``(row, col)`` of each patch's cell that is nearest its centroid."""
        return self._runs.middles.copy()

    @lazy
    def labels(self) -> Array:
        """A raster of patch numbers, and 0 elsewhere."""
        return self._runs.labels()

    @lazy
    def patches(self) -> Array:
        """A table ``patch, row, col, size, area``, with the first cell of each.

        Patches with `ids` have an ``id``, and those with weights a ``weighted_area``.
        """
        row, col = self._frame.unflat(self._runs.first_cells())
        size = self._runs.sizes
        patch = np.arange(1, self.count + 1, dtype=size.dtype)
        areas, weights = self._setting.spacing.areas, self._setting.weights
        columns = {"patch": patch} if self.ids is None else {"patch": patch, "id": self.ids}
        columns |= {"row": row, "col": col, "size": size, "area": size * areas}
        return table(**columns, **({} if weights is None else {"weighted_area": weights * areas}))

    @lazy
    def tree(self) -> Array:
        """The minimum spanning forest, shortest link first.

        It is a table ``a, b, distance, row_a, col_a, row_b, col_b``: two patches with ``a < b``,
        and the cell at which the link leaves each. Patches with `ids` add ``id_a, id_b``.
        """
        return link_table(self._solver.tree, self._frame, self.ids)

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
        limit = as_distance(distance, "a distance") * ROUNDING
        return int(self._solver.tree.distance.searchsorted(limit, "right"))

    def count_at(self, distance: Number) -> int:
        """Count the groups, with links of at most a distance.

        Parameters
        ----------
        distance : number
            The longest link that joins two patches.

        Returns
        -------
        int
            The number of groups. A patch with no link is one.
        """
        return self.count - self._joined(distance)

    def groups_at(self, distance: Number) -> Array:
        """Number the groups, with links of at most a distance.

        Parameters
        ----------
        distance : number
            The longest link that joins two patches.

        Returns
        -------
        numpy.ndarray
            The group of each row of `patches`, from 1 in the order of their first patches.
        """
        joined, tree = self._joined(distance), self._solver.tree
        return groups_of(tree.a[:joined], tree.b[:joined], self.count)[1:]

    def labels_at(self, distance: Number) -> Array:
        """A raster of the groups, with links of at most a distance.

        Parameters
        ----------
        distance : number
            The longest link that joins two patches.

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
        first, second = np.append(tree.a - 1, np.zeros_like(apart)), np.append(tree.b - 1, apart)
        heights = np.append(tree.distance, np.full(len(apart), math.inf))
        return linkage_of(first, second, heights, self.count)

    def lines(self, links: Array) -> list[Array]:
        """The course of each of some links.

        Parameters
        ----------
        links : numpy.ndarray
            Any rows of `tree`, or of a graph's `links`.

        Returns
        -------
        list of numpy.ndarray
            The ``(row, col)`` of each line's points, from ``a`` to ``b``. By cost they are the
            cells of `path`. A straight line has two, on the patches' edges, so they may be halves.
        """
        return self._solver.lines(self._as_links(links)).split()

    def in_tree(self, links: Array) -> Mask:
        """Which of some links are in the spanning tree.

        Parameters
        ----------
        links : numpy.ndarray
            Any rows of `tree`, or of a graph's `links`.

        Returns
        -------
        numpy.ndarray
            A boolean for each row.
        """
        return self._as_links(links).places_in(self._solver.tree) >= 0

    def _album(self, georef: Georef | None, zoom: PlaceLike | None) -> "Album":
        from gridfate._scenes.album import Album
        from gridfate._scenes.landscape import Landscape, Marked
        from gridfate._scenes.windows import zoomed

        _, spacing, missing, region, *_ = self._setting
        domain = Domain(self.shape, self._location, missing, 8)
        window, georef = zoomed(zoom, domain.places, self.shape), georef or self.georef
        marks = Marked(self.names, self.middles, self.ids is not None)
        land = Landscape(self.labels, marks, self._solver.cost, missing, region, georef, window)
        unit = "m" if spacing.in_metres else ""
        length = "distance (m)" if unit else "distance"
        axis = "cost" if self.weighted else length
        return Album(self._solver, land, partial(distance_words, unit, self.weighted), axis)

    def _network(self) -> "Network":
        from gridfate._scenes.reels.networks import Network

        return Network(self._album(None, None), self.patches["area"])

    def _save_page(
        self,
        path: "PathName",
        networks: Sequence["Network"],
        within: float | None,
        places: PlaceLike | None,
        *written: Any,
    ) -> None:
        """`written` is the rest of what `write_page` takes."""
        from gridfate._scenes.reels.networks import patch_reel
        from gridfate.page import write_page

        if not all(self.shape):
            raise InputError("a grid with no cells has no page")
        domain = Domain(self.shape, self._location, self._setting.missing, 8)
        listed = None if places is None else listed_on(domain, places)
        shown = networks, self.georef, self._setting.spacing, self.weighted, listed, within
        write_page(path, partial(patch_reel, *shown), *written)

    def _as_links(self, rows: Array) -> Links:
        columns = getattr(getattr(rows, "dtype", None), "names", None) or ()
        if not set(LINK_COLUMNS) <= set(columns):
            raise InputError("links must be rows of `tree`, or of a graph's `links`")
        rows = np.atleast_1d(rows)
        a, b = (rows[name].astype(self._frame.index) for name in "ab")
        if not ((a >= 1) & (a < b) & (b <= self.count)).all():
            raise InputError("the links are not between these patches")
        ends = (self._frame.flat(rows[f"row_{end}"], rows[f"col_{end}"]) for end in "ab")
        return Links.of(a, b, rows["distance"], *ends)

    def _blanks(self, raster: Any) -> Blanks:
        return Blanks(self._setting.missing)

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, "count": self.count, "merge_distance": self.merge_distance}


def link_table(links: Links, frame: Frame, ids: Array | None) -> Array:
    columns = (*links[:3], *frame.unflat(links.cell_a), *frame.unflat(links.cell_b))
    named = {} if ids is None else {"id_a": ids[links.a - 1], "id_b": ids[links.b - 1]}
    return table(**dict(zip(LINK_COLUMNS, columns, strict=True)), **named)


def drawn(scene: "Scene", ax: Any, title: str | None) -> "Figure":
    from gridfate.plot.figures import draw

    return draw(scene._replace(title=title or scene.title), ax)
