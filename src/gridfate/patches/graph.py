"""The links between patches up to some distance, and the indices of connectivity on them."""

import math
from collections.abc import Callable
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from gridfate._base.result import Result, frozen, lazy, table
from gridfate._domain import PlaceLike
from gridfate._engine.patches.indices import Indices
from gridfate._engine.patches.links import Links
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate.errors import ROUNDING
from gridfate.grid import Array, as_choice
from gridfate.patches._groups import Groups, Solver, drawn, link_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._scenes.album import Album


class PatchGraph(Result):
    """Patches and their links up to some distance, as `Patches.graph` returns them.

    In the indices, ``a a`` is the product of two patches' areas and A is the landscape's area. Sums
    are over all ordered pairs, a patch with itself too. Members are computed on first use.
    """

    def __init__(
        self,
        patches: Groups,
        solver: Solver,
        album: Callable[[Georef | None, PlaceLike | None], "Album"],
        within: float,
        decay: tuple[float, float],
    ) -> None:
        self._patches, self._solver, self._album, self._within = patches, solver, album, within
        self._probability, self._at = decay

    @property
    def patches(self) -> Groups:
        """The `Patches` that are linked."""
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
        return link_table(self._links, self._solver.frame)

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
        return total / self._patches.landscape_area**2 if total else 0.0

    @lazy
    def importance(self) -> Array:
        """A table ``patch, dpc, intra, flux, connector`` of the share of `pc` lost without each.

        ``dpc`` is the sum of the shares within the patch, to and from it, and through it. The
        other links stay as they are.
        """
        intra, flux, connector = self._indices.shares()
        whole = intra.sum() + flux.sum() / 2
        intra, flux, connector = intra / whole, flux / whole, connector / whole
        patch = self._patches.patches["patch"]
        dpc = intra + flux + connector
        return table(patch=patch, dpc=dpc, intra=intra, flux=flux, connector=connector)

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
        by : {"group", "importance"}, default "group"
            What the patches are coloured by.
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
        from gridfate._scenes.album import MOST_DRAWN
        from gridfate._scenes.changes import check_before, check_same_grid

        check_picture(georef, title)
        as_choice(by, "by", ("group", "importance"))
        if before is not None:
            check_before(before, (PatchGraph,), "a PatchGraph")
            check_same_grid(before.patches, self._patches)
        album = self._album(georef, zoom)
        shares = self.importance["dpc"] if by == "importance" else None
        groups = self._patches.groups_at(self._within) if before is None else None
        others = []
        if len(self.links) <= MOST_DRAWN:
            others = list(compress(self.lines, ~self._patches.in_tree(self.links)))
        scene = album.graph(self._within, groups, shares, others)
        if before is not None:
            earlier, old = before._album(georef, zoom), before._links  # noqa: SLF001 - of this class
            scene = album.compared(scene, earlier, before.within, old, self._links)
        return drawn(scene, ax, title)

    def _facts(self) -> dict[str, object]:
        return {"within": self._within, "patches": self._patches.count, "count": self.count}
