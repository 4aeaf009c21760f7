"""The ways between patches: from every cell, between any two, and up to some distance."""

import math
import numbers
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._domain import PlaceLike
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, Number, as_flag, as_number, brief
from gridfate.patches._groups import Groups, drawn, link_table
from gridfate.patches._units import as_distance
from gridfate.patches.changes import PatchChanges, compare, lost_links
from gridfate.patches.graph import PatchGraph, Rule

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName


class Patches(Groups):
    """Patches and the distances between them, as `connect` returns them.

    Patches are numbered from 1: by their first cells in row-major order, by their ids, or in the
    order of their shapes. A group is a set of patches that links join, directly or through others.
    Members are computed on first use.
    """

    @lazy
    def reach(self) -> Array:
        """A raster of the distance to the nearest patch cell, centre to centre, or infinity."""
        return self._solver.nearest[0]

    @lazy
    def owner(self) -> Array:
        """A raster of the nearest patch, or 0 where none can be reached."""
        return self._solver.nearest[1]

    def link(self, a: int | str, b: int | str) -> Array:
        """Measure the link between any two patches.

        Parameters
        ----------
        a, b : int or str
            Two different patches: their numbers from 1, or their `names`.

        Returns
        -------
        numpy.ndarray
            A table like `tree`, with one row. It has none if there is no way.
        """
        return link_table(self._solver.link(*sorted(self._as_pair(a, b))), self._frame, self.ids)

    def path(self, a: int | str, b: int | str) -> Array | None:
        """A cheapest way between two patches. With no costs, the cells along the straight line.

        Parameters
        ----------
        a, b : int or str
            Two different patches: their numbers from 1, or their `names`.

        Returns
        -------
        numpy.ndarray or None
            A ``(row, col)`` for each cell, from one of `a` to one of `b`. ``None`` if there is no
            way. For many links at once, `lines` is much faster.
        """
        a, b = self._as_pair(a, b)
        link = self._solver.link(*sorted((a, b)))
        if not len(link.a):
            return None
        cells = self._solver.path(link)
        return cells if a < b else cells[::-1].copy()

    def corridor(self, a: int | str, b: int | str) -> Array:
        """How much longer, or dearer, the way between two patches is if it must pass each cell.

        Parameters
        ----------
        a, b : int or str
            Two different patches: their numbers from 1, or their `names`.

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
        self,
        within: Number,
        *,
        probability: Number = 0.5,
        at: Number | None = None,
        direct: bool = False,
    ) -> PatchGraph:
        """Link every two patches that are at most a distance apart.

        Parameters
        ----------
        within : number
            The longest link: a length, or a cost.
        probability : number, default 0.5
            The chance of crossing a link of length `at`, above 0 and at most 1. One of length d is
            crossed with ``probability ** (d / at)``.
        at : number, optional
            The length that `probability` is for. By default, `within`.
        direct : bool, default False
            Leave out each link whose way crosses a third patch, so that stepping stones count.

        Returns
        -------
        PatchGraph
            The links, the indices of connectivity, and each patch's part in them.
        """
        within = as_distance(within, Parameter("within"))
        chance = as_number(probability, "probability")
        if not 0 < chance <= 1:
            raise InputError(
                Parameter("probability"), f" must be above 0 and at most 1, not {chance}"
            )
        if at is not None and not 0 < as_number(at, "at") < math.inf:
            raise InputError(
                Parameter("at"), f" must be a finite distance above 0, not {brief(at)}"
            )
        rule = Rule(within, chance, float(at or within), as_flag(direct, "direct"))
        return PatchGraph(self, self._solver, self._album, rule)

    def changes_since(self, before: "Patches") -> PatchChanges:
        """Match the patches and the tree with those of an earlier run.

        Parameters
        ----------
        before : Patches
            A result for the same grid. Patches are matched by their ids, or else by overlap.

        Returns
        -------
        PatchChanges
            What became of each patch, and of each link of the tree.
        """
        self._check_before(before)
        return compare(before, before.tree, self, self.tree)

    def plot(
        self,
        ax: Any = None,
        *,
        corridor: tuple[int | str, int | str] | None = None,
        georef: Georef | None = None,
        title: str | None = None,
        zoom: PlaceLike | None = None,
        before: "Patches | None" = None,
    ) -> "Figure":
        """Draw the spanning tree, or the corridor of two patches, beside the count of groups.

        Parameters
        ----------
        ax : matplotlib.axes.Axes or pair of them, optional
            One for the map alone, or two for the curve as well. By default, a new figure's.
        corridor : pair of int or str, optional
            Two patches whose corridor is drawn in place of the tree.
        georef : Georef, optional
            Where the grid lies on the map, in place of the result's.
        title : str, optional
            Replaces the title.
        zoom : place, optional
            Show only the part of the map round this.
        before : Patches, optional
            Show the habitat that was lost and gained since this, the ground whose cost has
            changed, and the tree's links that are gone. Not with `corridor`.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        check_picture(georef, title)
        album = self._album(georef, zoom)
        if before is not None:
            lost = lost_links(self.changes_since(before))
            if corridor is not None:
                raise InputError(Parameter("before"), " cannot go with ", Parameter("corridor"))
            earlier, gone = before._album(georef, zoom), before._solver.tree.take(lost)  # noqa: SLF001
            return drawn(album.compared(album.tree(), earlier, None, gone), ax, title)
        if corridor is None:
            return drawn(album.tree(), ax, title)
        if not (isinstance(corridor, tuple | list | np.ndarray) and len(corridor) == 2):
            raise InputError(f"corridor must be two patches, not {brief(corridor)}")
        a, b = self._as_pair(*corridor)
        link = self._solver.link(*sorted((a, b)))
        return drawn(album.corridor((a, b), link, self.corridor(a, b)), ax, title)

    def save_page(
        self,
        path: "PathName",
        *,
        places: PlaceLike | None = None,
        title: str | None = None,
        overwrite: bool = False,
        before: "Patches | None" = None,
        notes: Sequence[str] = (),
    ) -> None:
        """Write a web page on which a slider lengthens the links, and the patches join.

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
        before : Patches, optional
            An earlier run on the same grid, to which the reader can switch.
        notes : sequence of str, optional
            Remarks for the foot of the page, such as the sources of the data.
        """
        if before is not None:
            self._check_before(before)
        networks = [run._network() for run in (self, before) if run is not None]  # noqa: SLF001
        self._save_page(path, networks, None, places, title, notes, overwrite)

    def _check_before(self, before: "Patches") -> None:
        from gridfate._scenes.changes import check_before, check_same_grid

        check_before(before, (Patches,), "Patches")
        check_same_grid(before, self)

    def _as_pair(self, *ends: int | str) -> tuple[int, int]:
        a, b = (self.number_of(end) if isinstance(end, str) else end for end in ends)
        for patch in (a, b):
            if not isinstance(patch, numbers.Integral) or not 1 <= patch <= self.count:
                raise InputError(
                    f"there is no patch {brief(patch)} among the {self.count:,}, which count from 1"
                    + ("" if self.ids is None else ". To name one by its id, pass that as text.")
                )
        if a == b:
            raise InputError(f"both ends are patch {self.names[a - 1]}: name two different ones")
        return int(a), int(b)
