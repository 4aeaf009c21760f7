"""Shrink: wear a mask back from its zero cells, to find its narrowest ways."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy, table
from gridfate._domain import Domain, PlaceLike
from gridfate._engine.distance.porosity import pore_counts
from gridfate._engine.distance.radii import Clearance
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.grid_result import check_picture
from gridfate._geo.location import locate_mask
from gridfate._geo.spacing import Spacing, SpacingLike
from gridfate._scans import Ball, find_core, warn_of_overhang, warn_of_padding, warn_of_sealed_faces
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import Array, Nodata, Number, Wrap, as_flag, as_min_size, as_number, as_wrap
from gridfate.grid._axes import LENGTHS, metres_in
from gridfate.grid._labelled import GridLike
from gridfate.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._scenes.stories import Story

HIGHEST_TENSION = 3  # N/m. Molten metals have less, so more is likely in mN/m.


@dataclass(frozen=True)
class Porosity:
    """Shares of the cells with data, as `Shrinking.porosity` has them.

    Parameters
    ----------
    total : float
        All the mask.
    open : float
        What is joined to any face that is neither sealed nor wrapped.
    closed : float
        The rest.
    spanning : tuple of float
        For each axis, what is joined to both its ends or, if it wraps, winds round it.
    """

    total: float
    open: float
    closed: float
    spanning: tuple[float, ...]


class Shrinking(History):
    """The pieces of a mask at every radius, and the sizes of its pores, as `shrink` returns them.

    A cell's *ball* of radius r holds the cells whose centres are nearer to it than r, strictly.
    """

    def __init__(
        self,
        solver: PieceSolver,
        clearance: Clearance,
        domain: Domain,
        spacing: Spacing,
        sealed: tuple[int | str, ...],
    ) -> None:
        super().__init__(solver, domain.location, domain.missing, spacing=spacing)
        self._pieces, self._clearance, self._sealed = solver, clearance, sealed
        self._last_intruded: tuple[Array, Array] | None = None  # Its inlet, and its ranks.

    @property
    def sealed(self) -> tuple[int | str, ...]:
        """The axes beyond whose two ends lies a layer of zero cells, and perhaps ``"nodata"``."""
        return self._sealed

    @lazy
    def clearance(self) -> Array:
        """A raster of each cell's distance to the nearest zero cell, from centre to centre.

        It is 0 on zero cells and on nodata, and infinite if there is no zero cell.
        """
        return self._clearance.lengths()

    @lazy
    def porosity(self) -> Porosity:
        """The shares of the cells with data that are pores: in all, open, closed and spanning."""
        if len(self.shape) == 3 and 1 in self.shape:
            warn("the volume is one cell thick, so every pore is open. Take it as a flat grid.")
        total, is_open, spanning = pore_counts(self._pieces.sweep, self._sealed)
        gaps = 0 if self._missing is None else int(np.count_nonzero(self._missing))
        known = math.prod(self.shape) - gaps or 1
        shares = tuple(cells / known for cells in spanning)
        return Porosity(total / known, is_open / known, (total - is_open) / known, shares)

    @lazy
    def thickness(self) -> Array:
        """A raster of local thickness, as a radius; 0 off the mask.

        It is the greatest clearance among the cells whose ball, of that radius, holds this one.
        """
        return self._radii(self._thickest)

    def intrusion(self, inlet: PlaceLike) -> Array:
        """The largest ball that can come from an inlet and cover each cell, as mercury would.

        Parameters
        ----------
        inlet : place
            Where the ball's centre starts, such as ``"front"``, or ``"edges"`` for all faces.

        Returns
        -------
        numpy.ndarray
            A raster of radii: `thickness`, with `critical_times` for the clearance. It is 0 where
            no ball comes.
        """
        return self._radii(self._ranks(inlet))

    def size_curve(
        self,
        inlet: PlaceLike | None = None,
        *,
        tension: Number | None = None,
        contact_angle: Number | None = None,
    ) -> Array:
        """The cumulative distribution of `thickness`, or the curve of `intrusion`.

        Parameters
        ----------
        inlet : place, optional
            With this, the curve is that of intrusion from it.
        tension : float, optional
            The surface tension in N/m, such as 0.485 for mercury. The cells' unit must be known.
        contact_angle : float, optional
            In degrees, such as 140 for mercury. It goes with `tension`.

        Returns
        -------
        numpy.ndarray
            A table ``radius, share``, with a row for each distinct radius above 0, falling, and the
            part of the mask that is at or above it. A tension adds the capillary ``pressure`` in
            pascals, by Washburn's equation.
        """
        washburn = self._washburn(tension, contact_angle)
        # Distinct squares may round to one radius.
        radii, first = np.unique(self._clearance.radii, return_index=True)
        cells = np.add.reduceat(self._cells_by_rank(self._ranks(inlet)), first)
        used = np.flatnonzero(cells[1:])[::-1] + 1
        curve = {"radius": radii[used], "share": cells[used].cumsum() / (cells.sum() or 1)}
        return table(**curve, **({} if washburn is None else {"pressure": washburn / radii[used]}))

    def plot_sizes(
        self,
        ax: Any = None,
        *,
        inlet: PlaceLike | None = None,
        tension: Number | None = None,
        contact_angle: Number | None = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw `thickness`, its distribution, and the curves of `size_curve`.

        Parameters
        ----------
        ax : sequence of Axes, optional
            One for the map or three for a volume's slices, and then up to two for the charts.
        inlet : place, optional
            Adds the curve of intrusion from this.
        tension, contact_angle : float, optional
            As for `size_curve`. That curve is then drawn against pressure.
        title : str, optional
            In place of the sentence on what is shown.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate._scenes.pores import size_scene
        from gridfate.plot.figures import draw

        check_picture(None, title)
        fluid: dict[str, Any] = {"tension": tension, "contact_angle": contact_angle}
        curves = (
            self.size_curve(**fluid),
            None if inlet is None else self.size_curve(inlet, **fluid),
        )
        shown = self.thickness, self._missing, self.georef, self._spacing
        scene = size_scene(*shown, self.porosity.total, *curves)
        return draw(scene._replace(title=title or scene.title), ax)

    @lazy
    def _thickest(self) -> Array:
        return self._clearance.covering()

    def _ranks(self, inlet: PlaceLike | None) -> Array:
        if inlet is None:
            return self._thickest
        cells, last = self._domain.cells(inlet), self._last_intruded
        warn_of_sealed_faces(cells, self.shape, self._sealed)
        if last is None or not np.array_equal(cells, last[0]):
            last = self._last_intruded = (
                cells,
                self._clearance.covering(self._pieces.critical_keys(cells)),
            )
        return last[1]

    def _radii(self, ranks: Array) -> Array:
        return gather(self._clearance.radii, ranks.ravel()).reshape(self.shape)

    def _cells_by_rank(self, ranks: Array) -> Array:
        """Of the mask alone. In degrees, cells count by their areas."""
        areas, sums = self._spacing.areas, np.zeros(len(self._clearance.radii))
        for rows in runtime.row_slices(self.shape, len(sums) // max(ranks[:1].size, 1)):
            inside = self._pieces.keys[rows] < 0
            weights = np.broadcast_to(areas, self.shape)[rows][inside] if areas.ndim else None
            sums += np.bincount(ranks[rows][inside], weights, len(sums))
        return sums

    def _washburn(self, tension: Number | None, angle: Number | None) -> float | None:
        """A pressure in pascals, times the radius that it fills."""
        names = Parameter("tension"), Parameter("contact_angle")
        if tension is None and angle is None:
            return None
        if tension is None or angle is None:
            raise InputError("a pressure needs both ", names[0], " and ", names[1])
        if not 0 < (tension := as_number(tension, "tension")) <= HIGHEST_TENSION:
            raise InputError(names[0], f" is in N/m, as 0.485 for mercury, and cannot be {tension}")
        if not 0 <= (angle := as_number(angle, "contact_angle")) <= 180 or angle == 90:
            raise InputError(names[1], f" is from 0 to 180 degrees, but not 90: not {angle}")
        if 0 < angle <= math.pi:
            warn(names[1], f" is in degrees, yet {angle:g} looks like radians")
        if not (metres := metres_in(self._spacing.unit or "", tuple(LENGTHS))):
            advice = "as --spacing 1.3um does, or a Raster's `spacing` and `unit`"
            raise InputError(f"a pressure needs the cells' size in a known unit: give it, {advice}")
        return float(2 * tension * abs(math.cos(math.radians(angle))) / metres)

    def _ends(self, a: PlaceLike, b: PlaceLike) -> tuple[Any, Any]:
        """Every question about two places comes here, so it checks the ball between them."""
        ends, solver = super()._ends(a, b), self._pieces
        for cells in ends:
            warn_of_sealed_faces(cells, self.shape, self._sealed)
        if (neck := solver.neck(*ends)) is not None:
            sides = [side[neck[0]] if np.ndim(side) else side for side in self._spacing.by_axis]
            ball = Ball(neck, solver.scale.time_of(solver.keys[neck]), sides)
            warn_of_overhang(ball, self.shape, self._missing, self._sealed + self.wrap, ends)
        return ends

    def _story(self) -> "Story":
        from gridfate._scenes.stories import shrinking_story

        return shrinking_story(self._pieces, self._spacing.unit)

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
    sealed: int | str | Sequence[int | str] | None = (),
    core: bool = False,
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
    sealed : int, "nodata" or tuple of them, optional
        An axis, or several, beyond whose two ends lies a layer of zero cells, as in a sleeve.
        With ``"nodata"``, that is solid too, as round a core, though it is still in no porosity.
    core : bool, default False
        The sample is a cylinder or a disc whose padding is like its pores. What lies outside the
        circle round all its solid becomes nodata, and that and the core's sides are sealed.

    Returns
    -------
    Shrinking
        The pieces at every radius. Equal distances are equal times.

    Warns
    -----
    InputWarning
        If the mask looks like padding round a core. Later, if the ball at a neck hangs outside.

    Notes
    -----
    O(n) for the distances of n cells, and O(n log n) for the pieces.

    Examples
    --------
    >>> rooms = shrink([[1, 1, 0, 1, 1], [1, 1, 1, 1, 1], [1, 1, 0, 1, 1]], spacing=10)
    >>> rooms.critical_time("left", "right"), rooms.neck("left", "right")
    (10.0, (1, 2))
    >>> shrink([[0, 1, 1, 1, 0, 1, 0]]).thickness.tolist()
    [[0.0, 2.0, 2.0, 2.0, 0.0, 1.0, 0.0]]
    """
    min_size = as_min_size(min_size)
    grid, location = locate_mask(mask, "mask", nodata, volume=True)
    domain = Domain.of_grid(grid, location, connectivity, wrap)
    location.warn_of_seam(domain.shape, domain.wrap)
    listed: Any = list(sealed) if isinstance(sealed, tuple | list | range) else [sealed]
    core = as_flag(core, "core")
    found = find_core(grid, domain.wrap) if core or not location.georef else None
    if core:
        if found is None:
            raise InputError(Parameter("core"), " found no round sample with only mask round it")
        grid = grid.hiding(np.broadcast_to(found.padding, domain.shape).copy())
        domain = Domain.of_grid(grid, location, connectivity, wrap)
        listed += [*found.across, "nodata"]
    elif found:
        warn_of_padding(found)
    axes = [
        one for one in listed if not (one is None or (isinstance(one, str) and one == "nodata"))
    ]
    closed: tuple[int | str, ...] = as_wrap(axes, len(domain.shape), "sealed")
    closed += ("nodata",) * any(isinstance(one, str) for one in listed)
    if set(closed) & set(domain.wrap):
        raise InputError(
            "an axis cannot be in both ", Parameter("sealed"), " and ", Parameter("wrap")
        )
    sizes = Spacing.on(location, spacing, domain.shape)
    clearance = Clearance(grid, domain.frame, sizes.by_axis, closed)
    solver = PieceSolver(
        clearance.keys, domain.frame, clearance.scale, domain.connectivity, min_size
    )
    return Shrinking(solver, clearance, domain, sizes, closed)
