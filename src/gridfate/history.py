"""The pieces of a grid through time, as every timed job reports them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._base.result import lazy
from gridfate._domain import Domain, PlaceLike, TiledDomain, needs_memory
from gridfate._engine.clock import LEVELS, RADII, RAINFALL, YEARS, Clock
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._engine.sweep.protocols import HistorySolver
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import Blanks, GridResult, check_picture
from gridfate._geo.location import Location
from gridfate._geo.spacing import Spacing
from gridfate._reporting import listed_on
from gridfate.errors import InputError, Parameter, warn
from gridfate.grid import (
    Array,
    Cell,
    Mask,
    Number,
    as_axis,
    as_companion,
    as_number,
    brief,
    refuse_any,
)
from gridfate.grid._labelled import GridLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName
    from gridfate._scenes.focus import Focus
    from gridfate._scenes.reels.histories import Film
    from gridfate._scenes.stories import Story
    from gridfate._scenes.storyboard import Storyboard

__all__ = ["LEVELS", "RADII", "RAINFALL", "YEARS", "Clock", "History"]

MOST_FRAMES = 200


class History(GridResult):
    """Every piece, split and merge of a grid whose cells appear or vanish over time.

    A piece is a connected set of present cells. Time is a year for `erode` and `grow`, the
    water level for `flood`, a radius for `shrink`, and a depth of rain for `rain`. Members are
    computed on first use.
    """

    def __init__(
        self,
        solver: HistorySolver,
        location: Location,
        missing: Mask | None,
        walls: Mask | None = None,
        spacing: Spacing | None = None,
    ) -> None:
        self._job_spacing = spacing
        self._solver, self._location, self._missing, self._walls = solver, location, missing, walls

    @property
    def shape(self) -> tuple[int, ...]:
        """The grid's rows and columns, after its planes if it is a volume."""
        return self._solver.shape

    @lazy
    def _spacing(self) -> Spacing:
        """A job that measures nothing has none, until it is asked for `cell_areas`."""
        return self._job_spacing or Spacing.on(self._location, None, self.shape, lengths=False)

    @lazy
    def cell_areas(self) -> Array:
        """The cells' areas, as an array that broadcasts to the grid."""
        return self._spacing.areas

    @property
    def connectivity(self) -> int:
        """How many neighbours a cell has: 4 or 8, or in a volume 6, 18 or 26."""
        return self._solver.connectivity

    @property
    def wrap(self) -> tuple[int, ...]:
        """The axes whose two ends are neighbours."""
        return self._solver.frame.wrap

    @property
    def min_size(self) -> int:
        """The fewest cells of a piece that is counted."""
        return self._solver.min_size

    @property
    def clock(self) -> Clock:
        """What time means here: its unit, its start, and what stands for never."""
        return self._solver.clock

    @property
    def shrinking(self) -> bool:
        """True if cells vanish and events are splits; false if they appear and merge."""
        return self.clock.shrinking

    @property
    def tiled(self) -> bool:
        """True for a Dask array. Rasters are then lazy, and the sizes of pieces are not known."""
        return not isinstance(self._solver, PieceSolver)

    @property
    def initial_count(self) -> int:
        """Pieces in year 0, or with the water below the lowest level."""
        return self._solver.steps.initial

    @lazy
    def times(self) -> Array:
        """Each later time at which the number of pieces changes, ascending."""
        return self._solver.steps.times

    @lazy
    def counts(self) -> Array:
        """The number of pieces from each of `times` on."""
        return self._solver.steps.counts

    @lazy
    def events(self) -> Array:
        """A table with one row for each split or merge, sorted by time, row and column.

        ``row, col`` is the neck between the two largest parts, ``size`` the cells of the whole
        piece, ``parts`` how many parts there are, and ``largest, second`` the cells of those two.
        A volume's table has ``plane`` too.
        """
        return self._in_memory("events").events

    def weighted_events(self, weights: GridLike) -> Array:
        """`events`, with ``size, largest, second`` as sums of a raster, such as cell areas.

        Parameters
        ----------
        weights : array_like
            A raster of the grid's shape, with a value for every cell that is ever in a piece.

        Returns
        -------
        numpy.ndarray
            The same rows, so the largest part is still the one with the most cells.
        """
        solver = self._in_memory("weighted_events")
        values, missing = as_companion(self._companion(weights, "weights"), "weights", self.shape)
        if missing is not None:
            refuse_any(missing & solver.ever_present(), values, "weight {} is missing")
        return solver.weighted_events(values)

    def count_at(self, t: Number) -> int:
        """The number of pieces at a time.

        Parameters
        ----------
        t : float
            A year, a level or a radius.

        Returns
        -------
        int
            The pieces that have `min_size` cells or more.
        """
        return self._solver.count_at(self.clock.as_time(t))

    def labels_at(self, t: Number) -> Array:
        """Number the pieces at a time.

        Parameters
        ----------
        t : float
            A year, a level or a radius.

        Returns
        -------
        numpy.ndarray
            A raster of labels, from 1 in row-major order of the pieces' first cells; 0 elsewhere.
        """
        return self._solver.labels_at(self.clock.as_time(t))

    def largest_at(self, t: ArrayLike) -> Any:
        """The size of the largest piece, in one pass over the grid for any number of times.

        Parameters
        ----------
        t : float or array_like
            A time, or several.

        Returns
        -------
        int or numpy.ndarray
            Its cells, for each time.
        """
        return self._at_each(t, self._in_memory("largest_at").largest_at)

    def _at_each(self, t: ArrayLike, measure: Callable[[Array], Array]) -> Any:
        """A measure at a time or at an array of them. It is given distinct times, ascending."""
        times = self.clock.as_times(t)
        distinct, which = np.unique(times.ravel(), return_inverse=True)
        found = measure(distinct)[which].reshape(times.shape)
        return found if found.ndim else found.item()

    def critical_time(self, a: PlaceLike, b: PlaceLike) -> Any:
        """When two places part, or first join.

        Parameters
        ----------
        a, b : place
            Each is a cell, a boolean mask, `Places`, a GeoDataFrame, or one of ``"top"``,
            ``"bottom"``, ``"left"``, ``"right"``, ``"edges"`` and ``"nodata"``. A volume also has
            ``"front"`` and ``"back"``.

        Returns
        -------
        int, float or None
            For a shrinking job, the first time at which no piece holds a cell of both: 0, or
            ``-inf`` for `flood`, if none ever did. For a growing job, the first time at which one
            does. ``None`` if that never comes.
        """
        return self._solver.critical_time(*self._ends(a, b))

    def _ends(self, a: PlaceLike, b: PlaceLike) -> tuple[Any, Any]:
        one, other = self._domain.cells(a), self._domain.cells(b)
        if self.shape[:-2] == (1,) and len(one) == len(other) == math.prod(self.shape):
            warn(
                "the volume has one plane, so its front and back are the same cells, and nothing "
                "lies between them. Give all its slices, or take it as a flat grid."
            )
        return one, other

    def critical_times(self, a: PlaceLike) -> "np.ma.MaskedArray[Any, Any]":
        """`critical_time` between a place and every cell.

        Parameters
        ----------
        a : place
            As for `critical_time`.

        Returns
        -------
        numpy.ma.MaskedArray
            A raster of times, masked where the two are never joined, or never part.
        """
        times: np.ma.MaskedArray[Any, Any] = self._solver.critical_times(self._domain.cells(a))
        return times

    def neck(self, a: PlaceLike, b: PlaceLike) -> Cell | None:
        """Where two places part, or first join.

        Parameters
        ----------
        a, b : place
            As for `critical_time`.

        Returns
        -------
        tuple or None
            A cell that changes at `critical_time`, on a way between the two. ``None`` if no cell
            does: they never part or join, or are so from the start.
        """
        return self._solver.neck(*self._ends(a, b))

    def wrapping_time(self, axis: int) -> Any:
        """When a piece first winds round a wrapped axis; for a shrinking job, when none does.

        A piece winds if it holds a loop that crosses the seam more often one way than back.

        Parameters
        ----------
        axis : int
            One of the axes in `wrap`.

        Returns
        -------
        int, float or None
            As `critical_time`.
        """
        axis = as_axis(axis, len(self.shape), "axis")
        if axis not in self.wrap:
            raise InputError(f"axis {axis} does not wrap: pass ", Parameter("wrap", axis))
        return self._in_memory("wrapping_time").wrapping_time(axis)

    @property
    def _domain(self) -> Domain | TiledDomain:
        return Domain(self.shape, self._location, self._missing, self.connectivity, self.wrap)

    def _in_memory(self, member: str) -> PieceSolver:
        if not isinstance(self._solver, PieceSolver):
            raise needs_memory(member)
        return self._solver

    def _blanks(self, raster: Any) -> Blanks:
        return Blanks(self._missing, self.clock.never)

    def plot(
        self,
        ax: Any = None,
        *,
        at: Number | None = None,
        georef: Georef | None = None,
        title: str | None = None,
        between: tuple[PlaceLike, PlaceLike] | None = None,
        origin: PlaceLike | None = None,
        zoom: PlaceLike | None = None,
    ) -> "Figure":
        """Draw the map at the deciding moment, beside the count over time.

        A volume is shown as three slices through the neck.

        Parameters
        ----------
        ax : Axes or sequence of Axes, optional
            One for the map alone, or two. A volume takes up to four.
        at : float, optional
            The time to show.
        georef : Georef, optional
            The map, in place of the result's own.
        title : str, optional
            In place of the sentence on what is shown.
        between : pair of places, optional
            Show when and where these two part or join.
        origin : place, optional
            Show what is joined to this.
        zoom : place, optional
            Show only the part of the map round this.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        at = None if at is None else as_number(at, "at")
        board = self._storyboard(georef, self._focus(between, origin, zoom))
        return draw(board.still(at, title), ax)

    def animate(
        self,
        path: "PathName",
        *,
        frames: int = 40,
        georef: Georef | None = None,
        overwrite: bool = False,
        until: Number | None = None,
        origin: PlaceLike | None = None,
        zoom: PlaceLike | None = None,
    ) -> list[Any]:
        """Write a GIF of the map over time, with the deciding moment among its frames.

        Parameters
        ----------
        path : str or path-like
            The file, whose name ends in ``.gif``.
        frames : int, default 40
            The most frames, from 3 to 200.
        georef : Georef, optional
            The map, in place of the result's own.
        overwrite : bool, default False
            Replace the file if it exists.
        until : float, optional
            The last time to show.
        origin : place, optional
            Show what is joined to this.
        zoom : place, optional
            Show only the part of the map round this.

        Returns
        -------
        list
            The time of each frame.
        """
        from gridfate._base.files import replacing
        from gridfate.plot.animation import write_gif

        check_picture(georef)
        if not isinstance(frames, int | np.integer) or not 3 <= frames <= MOST_FRAMES:
            raise InputError(
                f"frames must be a whole number from 3 to {MOST_FRAMES}, not {brief(frames)}"
            )
        with replacing(path, overwrite=overwrite, suffixes=(".gif",)) as unnamed:
            board = self._storyboard(georef, self._focus(None, origin, zoom))
            times = board.frame_times(frames, None if until is None else self.clock.as_time(until))
            write_gif(unnamed, board.frames(times), times.index(board.story.deciding))
        return times

    def save_page(
        self,
        path: "PathName",
        *,
        places: PlaceLike | None = None,
        title: str | None = None,
        overwrite: bool = False,
        at: Number | None = None,
        between: tuple[PlaceLike, PlaceLike] | None = None,
        before: "History | None" = None,
        notes: Sequence[str] = (),
    ) -> None:
        """Write a web page on which a slider moves through the whole history.

        Parameters
        ----------
        path : str or path-like
            The file, whose name ends in ``.html``. It needs no server and no network.
        places : Places or GeoDataFrame, optional
            List and mark these, each with its time.
        title : str, optional
            In place of the sentence on what was found.
        overwrite : bool, default False
            Replace the file if it exists.
        at : float, optional
            The time at which it opens. By default, the deciding one.
        between : pair of places, optional
            Open where these two part or join, and mark their neck.
        before : History, optional
            An earlier run of this job on the same grid, to which the reader can switch.
        notes : sequence of str, optional
            Remarks for the foot of the page, such as the sources of the data.
        """
        self._save_page(path, title, overwrite, at, between, before, notes, places=places)

    def _save_page(
        self,
        path: "PathName",
        title: str | None,
        overwrite: bool,
        at: Number | None,
        between: Any,
        before: "History | None",
        notes: Sequence[str],
        **shown: Any,
    ) -> None:
        from gridfate._scenes.changes import check_before, check_same_grid
        from gridfate.page import write_page

        self._in_memory("a page")
        if not all(self.shape):
            raise InputError("a grid with no cells has no page")
        time = None if at is None else float(self.clock.as_time(at))
        time = math.inf if time is not None and at == math.inf else time
        focus, earlier = self._focus(between, None, None), None
        if before is not None:
            check_before(before, (type(self),), f"a {type(self).__name__}")
            check_same_grid(before, self)
            before._in_memory("a page")  # noqa: SLF001 - of this same class
            if before.clock != self.clock:
                raise InputError(Parameter("before"), " must track the same side, land or water")
            earlier = before._film(focus, self, **shown)  # noqa: SLF001
        film = self._film(focus, before, **shown)
        write_page(path, partial(film.reel, earlier, time), title, notes, overwrite)

    def _film(self, focus: "Focus", before: Any, **shown: Any) -> "Film":
        from gridfate._scenes.reels.histories import Film

        return Film(self._storyboard(None, focus), self._spacing, self._listed(shown["places"]))

    def _listed(self, places: PlaceLike | None) -> Any:
        return None if places is None else listed_on(self._domain, places)

    def _focus(self, between: Any, origin: PlaceLike | None, zoom: PlaceLike | None) -> "Focus":
        from gridfate._scenes.focus import Focus
        from gridfate._scenes.windows import zoomed

        self._in_memory("a picture")
        count = len(between) if isinstance(between, tuple | list | np.ndarray) else brief(between)
        if between is not None and count != 2:
            raise InputError(f"between must be two places, not {count}")
        find = self._domain.places
        pair = None if between is None else (find(between[0]), find(between[1]))
        window = zoomed(zoom, find, self.shape)
        return Focus(pair, None if origin is None else find(origin), zoom=window)

    def _storyboard(self, georef: Georef | None, focus: "Focus") -> "Storyboard":
        from gridfate._scenes.slices import Slices
        from gridfate._scenes.storyboard import Storyboard

        solver, shown = self._in_memory("a picture"), (self._missing, self._walls, focus)
        if len(self.shape) == 3:
            return Slices(solver, self._story(), self._spacing, *shown)
        return Storyboard(solver, self._story(), georef or self.georef, *shown)

    def _story(self) -> "Story":
        from gridfate._scenes.stories import flood_story

        return flood_story(self._in_memory("a picture"))

    def _facts(self) -> dict[str, object]:
        facts = {"shape": self.shape, "track": "land" if self.shrinking else "water"}
        if self.tiled:  # Printing a result must not start a pass.
            return {**facts, "tiled": True}
        return {
            **facts,
            "initial_count": self.initial_count,
            "most_pieces": int(self.counts.max(initial=self.initial_count)),
        }
