"""The links between patches up to some distance, and the indices of connectivity on them."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridfate._base.result import Result, frozen, lazy, table
from gridfate._domain import PlaceLike
from gridfate._engine.patches.indices import Indices
from gridfate._engine.patches.links import Links
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate.errors import ROUNDING, InputError, Parameter, warn
from gridfate.grid import Array, as_choice
from gridfate.patches._groups import Groups, Solver, drawn, link_table
from gridfate.patches.changes import PatchChanges, compare, lost_links

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName
    from gridfate._scenes.album import Album
    from gridfate._scenes.reels.networks import Network


class Rule(NamedTuple):
    """Which links a graph has, and how likely they are crossed."""

    within: float
    probability: float
    at: float
    direct: bool


class PatchGraph(Result):
    """Patches and their links up to some distance, as `Patches.graph` returns them.

    In the indices, ``a a`` is the product of two patches' areas, with any weights, and A is the
    landscape's area. Sums are over all ordered pairs, a patch with itself too. Members are computed
    on first use.
    """

    def __init__(
        self,
        patches: Groups,
        solver: Solver,
        album: Callable[[Georef | None, PlaceLike | None], "Album"],
        rule: Rule,
    ) -> None:
        self._patches, self._solver, self._album = patches, solver, album
        self._within, self._probability, self._at, self._direct = rule

    @property
    def patches(self) -> Groups:
        """The `Patches` that are linked."""
        return self._patches

    @property
    def within(self) -> float:
        """The greatest length of a link."""
        return self._within

    @property
    def direct(self) -> bool:
        """Whether links that cross a third patch are left out."""
        return self._direct

    @property
    def count(self) -> int:
        """The number of groups."""
        return self._patches.count_at(self._within)

    @lazy
    def _found(self) -> tuple[Links, int]:
        """The links, and how many are short enough."""
        links = self._solver.links(self._within * ROUNDING)
        return links.take(~self._solver.crossing(links)) if self._direct else links, len(links.a)

    @property
    def _links(self) -> Links:
        return self._found[0]

    @property
    def complete(self) -> bool:
        """Whether no link is left out for its length."""
        sizes = np.bincount(self._patches.groups_at(math.inf))
        return bool(self._found[1] == (sizes * (sizes - 1) // 2).sum())

    @lazy
    def links(self) -> Array:
        """A table of every link, shortest first, with the columns of `Patches.tree`."""
        return link_table(self._links, self._solver.frame, self._patches.ids)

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
        rows = self._patches.patches
        areas = rows["weighted_area" if "weighted_area" in (rows.dtype.names or ()) else "area"]
        return Indices(self._links, self.probabilities, areas)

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
        return total / self._patches.landscape_area**2 if total else 0.0

    @lazy
    def importance(self) -> Array:
        """A table ``patch, dpc, intra, flux, connector`` of the share of `pc` lost without each.

        ``dpc`` is the sum of the shares within the patch, to and from it, and through it. The
        other links stay as they are. Patches with ids have an ``id`` too.
        """
        self._warn_of_bypasses()
        intra, flux, connector = self._indices.shares()
        whole = intra.sum() + flux.sum() / 2 or 1
        intra, flux, connector = intra / whole, flux / whole, connector / whole
        rows, dpc = self._patches.patches, intra + flux + connector
        keys = {name: rows[name] for name in ("patch", "id") if name in (rows.dtype.names or ())}
        return table(**keys, dpc=dpc, intra=intra, flux=flux, connector=connector)

    @lazy
    def link_importance(self) -> Array:
        """For each of `links`, the share of `pc` that is lost without it, while the rest stay."""
        self._warn_of_bypasses()
        return self._indices.link_losses() / (self._indices.likeliest or 1)

    def _warn_of_bypasses(self) -> None:
        """A straight line over a patch owes it nothing, but a cheap way may owe it all."""
        if self._patches.weighted and (count := int(self._solver.crossing(self._links).sum())):
            warn(
                f"a third patch lies on the way of {count:,} of the {len(self._links.a):,} links. "
                "They stay when it is removed, so stepping stones and their links rank too low. "
                "To leave them out, pass ",
                Parameter("direct", True),
                ".",
            )

    def corridor(self) -> Array:
        """One corridor map for the whole network.

        Returns
        -------
        numpy.ndarray
            A raster of the least of `Patches.corridor`, over all `links`. It is 0 on the best
            ways, and infinite where none passes.
        """
        if not len(self._links.a):
            return np.full(self._patches.shape, math.inf)
        return self._corridor.copy()

    @lazy
    def _corridor(self) -> Array:
        return self._solver.corridors(self._links)

    def changes_since(self, before: "PatchGraph") -> PatchChanges:
        """Match the patches and the links with those of an earlier run.

        Parameters
        ----------
        before : PatchGraph
            A graph for the same grid. Patches are matched by their ids, or else by overlap.

        Returns
        -------
        PatchChanges
            What became of each patch, and of each link.
        """
        self._check_before(before)
        return compare(before.patches, before.links, self._patches, self.links)

    def plot(
        self,
        ax: Any = None,
        *,
        by: str = "group",
        georef: Georef | None = None,
        title: str | None = None,
        zoom: PlaceLike | None = None,
        before: "PatchGraph | None" = None,
    ) -> "Figure":
        """Draw the patches and their links, beside the count of groups.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or pair of them, optional
            One for the map alone, or two for the curve as well. By default, a new figure's.
        by : {"group", "importance", "corridors"}, default "group"
            What the colours show. With importance, the links that matter most stand out too.
        georef : Georef, optional
            Where the grid lies on the map, in place of the result's.
        title : str, optional
            Replaces the title.
        zoom : place, optional
            Show only the part of the map round this.
        before : PatchGraph, optional
            Show the habitat that was lost and gained since this, the ground whose cost has
            changed, and the links that are gone. Groups then share one colour.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        check_picture(georef, title)
        as_choice(by, "by", ("group", "importance", "corridors"))
        lost = None if before is None else lost_links(self.changes_since(before))
        album = self._album(georef, zoom)
        fill, link_shares = album.land.plain(), None
        if by == "importance":
            fill = album.land.by_importance(self.importance["dpc"])
            link_shares = self.link_importance if before is None else None
        elif by == "corridors":
            fill = album.corridors(self.corridor())
        elif before is None:
            groups = self._patches.groups_at(self._within)
            fill = album.land.by_group(groups, self._patches.patches["size"])
        scene = album.graph(self._within, fill, self._links, link_shares)
        if before is not None and lost is not None:
            earlier, gone = before._album(georef, zoom), before._links.take(lost)  # noqa: SLF001
            scene = album.compared(scene, earlier, before.within, gone)
            with suppress(InputError, ZeroDivisionError):  # The graph may be too large, or empty.
                scene = scene._replace(title=f"{scene.title}; ECA {self.eca / before.eca - 1:+.1%}")
        return drawn(scene, ax, title)

    def save_page(
        self,
        path: "PathName",
        *,
        places: PlaceLike | None = None,
        title: str | None = None,
        overwrite: bool = False,
        before: "PatchGraph | None" = None,
        notes: Sequence[str] = (),
    ) -> None:
        """Write the page of the patches, which opens at `within` and ranks them if it can.

        Parameters
        ----------
        path : str or path-like
            The file, whose name ends in ``.html``. It needs no server and no network.
        places : Places or GeoDataFrame, optional
            List and mark these, in place of the patches.
        title : str, optional
            In place of the sentence on what was found.
        overwrite : bool, default False
            Replace the file if it exists.
        before : PatchGraph, optional
            An earlier run on the same grid, to which the reader can switch.
        notes : sequence of str, optional
            Remarks for the foot of the page, such as the sources of the data.
        """
        if before is not None:
            self._check_before(before)
        networks = [run._network() for run in (self, before) if run is not None]  # noqa: SLF001
        self._patches._save_page(path, networks, self._within, places, title, notes, overwrite)  # noqa: SLF001

    def _network(self) -> "Network":
        network = self._patches._network()._replace(links=self._links)  # noqa: SLF001 - its own patches
        with suppress(InputError):  # The graph may be too large for either.
            network = network._replace(eca=self.eca)
            network = network._replace(shares=self.importance["dpc"])
        return network

    def _check_before(self, before: "PatchGraph") -> None:
        from gridfate._scenes.changes import check_before, check_same_grid

        check_before(before, (PatchGraph,), "a PatchGraph")
        check_same_grid(before.patches, self._patches)

    def _facts(self) -> dict[str, object]:
        return {"within": self._within, "patches": self._patches.count, "count": self.count}
