"""The page of a history: its pieces at every time."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes.colours import ALERT, CHANGING, WALL, WHITE, as_hex
from gridfate._scenes.reels.dials import MOST_EXACT, dial_of
from gridfate._scenes.reels.listings import measure_unit, place_listing
from gridfate._scenes.reels.reel import (
    Backdrop,
    Detail,
    Dial,
    Figure,
    Listing,
    Pieces,
    Reel,
    Sheet,
    State,
    Take,
)
from gridfate._scenes.scene import Layer
from gridfate._scenes.storyboard import Storyboard
from gridfate.errors import InputError, Parameter
from gridfate.grid import Array, by_axis

UNREACHED = "#F1EAD8"  # Warm, so that it differs from nodata.
# By the clock's unit, and whether cells vanish: what a cell does, and what the page is about.
WORDS = {
    ("year", True): ("melts", "Each year, a cell loses height for each side that is exposed."),
    ("year", False): ("is reached", "Each year, every region spreads by one cell."),
    ("radius", True): (
        "closes",
        "The colours show where the centre of a ball of this radius fits.",
    ),
    ("level", True): ("floods", ""),
    ("level", False): ("floods", ""),
    ("rainfall", False): ("gets wet", ""),
}


class Film:
    """One history as a page needs it. Floods and rain add to this."""

    noun = "pieces"

    def __init__(self, board: Storyboard, spacing: Spacing, places: Places | None) -> None:
        self.board, self.spacing, self.places = board, spacing, places
        self.solver, self.clock, self.unit = (
            board.solver,
            board.solver.clock,
            board.story.unit or "",
        )

    def reel(self, before: "Film | None", at: float | None, detail: Detail) -> Reel:
        solver, films = self.solver, [self] if before is None else [self, before]
        sheet = Sheet.of(solver.shape, detail.step(solver.shape), self.board.georef, self.spacing)
        dial = self._dial(films, at, detail)
        takes = [film.take(dial, sheet, detail) for film in films]
        units = [(film.unit, take.figures[1].unit) for film, take in zip(films, takes, strict=True)]
        if units[0] != units[-1]:
            raise InputError(Parameter("before"), " must have the same units")
        verb, about = WORDS[self.clock.unit, self.clock.shrinking]
        steps = solver.frame.steps(solver.connectivity) if sheet.step == 1 else None
        rest = self.board.story.rest or (UNREACHED, "not yet reached")
        pieces = Pieces(steps, solver.frame.wrap, solver.min_size, self.clock.shrinking, rest)
        palette = list(map(as_hex, self.board.story.palette))
        title = self.board.story.answer or self._counted(dial, takes[0])
        if at is not None and not self.board.focus.between:
            title = self._counted(dial, takes[0])
        reel = Reel(title, about, "pieces", sheet, takes, dial, verb, palette, pieces)
        if self.board.focus.between and (neck := self.board.neck_at(None)):
            reel = reel._replace(neck=neck.cell)
        return self.finished(reel)

    def finished(self, reel: Reel) -> Reel:
        return reel

    def when(self, time: float) -> str:
        return self.clock.when(f"{time:,.12g} {self.unit}".rstrip())

    def _counted(self, dial: Dial, take: Take) -> str:
        count = int(take.figures[0].values[moment_of(dial)])
        noun = self.noun.replace("pieces", "piece") if count == 1 else self.noun
        return f"{count:,} {noun} {self.when(dial.at)}"

    def default_time(self) -> float:
        return float(self.board.story.deciding)

    def opening_time(self) -> float:
        return self.default_time()

    def span(self, at: float) -> tuple[float, float] | None:
        """The times that matter most, unless all do."""
        return None

    @lazy
    def ends(self) -> tuple[float, float]:
        """From a time before anything changes to that of the last change."""
        low, high = math.inf, -math.inf
        for rows in runtime.row_slices(self.solver.shape):
            times = self.solver.scale.reals(self.solver.keys[rows])
            finite = np.isfinite(times)
            low, high = times.min(initial=low, where=finite), times.max(initial=high, where=finite)
        if low > high:
            return 0, 1
        early = (
            low - max((high - low) / 1000, abs(low) * 1e-3)
            if high > low
            else low - max(1, abs(low))
        )
        return float(early if self.clock.start == -math.inf else self.clock.start), float(high)

    def times(self) -> Array | None:
        """All at which anything changes, unless there are too many."""
        keys = self.solver.keys.ravel()[:0]
        for rows in runtime.row_slices(self.solver.shape):
            if len(keys := np.union1d(keys, self.solver.keys[rows])) > MOST_EXACT:
                return None
        return self.solver.scale.reals(keys)

    def _dial(self, films: Sequence["Film"], at: float | None, detail: Detail) -> Dial:
        ends = min(film.ends[0] for film in films), max(film.ends[1] for film in films)
        at = self.opening_time() if at is None else at
        at = at if math.isfinite(at) else ends[at > 0]
        each = [film.times() for film in films]
        times = np.unique(np.concatenate([t for t in each if t is not None] or [np.zeros(0)]))
        is_exact = len(times) <= MOST_EXACT and all(t is not None for t in each)
        wanted = [film.events(detail).times for film in films]
        wanted += [state.times for film in films if film.places for state in film.states]
        own = self.solver.scale.dtype
        dtype = own if self.clock.whole or own.kind == "f" else np.dtype(np.float64)
        kept = [one for one in wanted if one is not None]
        name, span = self.clock.unit, self.span(at)
        return dial_of(
            name, self.unit, dtype, times if is_exact else None, ends, span, kept, at, detail
        )

    def take(self, dial: Dial, sheet: Sheet, detail: Detail) -> Take:
        solver, window = self.solver, sheet.window
        initial, times, counts = solver.steps
        counts = np.append(initial, counts)[times.astype(float).searchsorted(dial.moments, "right")]
        keys, missing, walls = solver.keys[window], self.board.missing, self.board.walls
        known = np.ones(keys.shape, np.bool_) if missing is None else ~missing[window]
        return Take(
            figures=[Figure("count", self.noun, "", counts), *self.amounts(dial)],
            backdrop=Backdrop.of(known, self.fixed(window, known, walls)),
            changes=changed_by(solver, dial)(keys),
            events=self.events(detail),
            places=place_listing(self.places, self.states) if self.places else None,
        )

    def fixed(self, window: Any, known: Array, walls: Array | None) -> list[Layer]:
        """What never changes, besides nodata."""
        layers = []
        if self.clock.shrinking:
            outside = known & (self.solver.keys[window] == self.solver.scale.absent)
            layers.append(Layer(outside, WHITE))
        return layers + ([] if walls is None else [Layer(walls[window], WALL, "walls")])

    def amounts(self, dial: Dial) -> list[Figure]:
        solver, areas, sums = self.solver, self.spacing.areas, np.zeros(len(dial.moments) + 1)
        changed = changed_by(solver, dial)
        for rows in runtime.row_slices(solver.shape):
            moments = changed(solver.keys[rows])
            weights = np.broadcast_to(areas, solver.shape)[rows]
            sums += np.bincount(moments.ravel(), weights.ravel(), len(sums))
        present = sums[::-1].cumsum()[::-1][1:] if self.clock.shrinking else sums.cumsum()[:-1]
        axes = len(solver.shape)
        label = "left" if self.clock.shrinking else "covered"
        return [
            Figure(
                "area" if axes == 2 else "volume", label, measure_unit(self.spacing, axes), present
            )
        ]

    def events(self, detail: Detail) -> Listing:
        """Those with the largest second parts come first."""
        events = self.solver.events
        rows = events[np.argsort(-events["second"], kind="stable")[: detail.rows]]
        cells = np.column_stack([rows[axis] for axis in by_axis(self.solver.shape)])
        areas, unit = self.spacing.areas, measure_unit(self.spacing, cells.shape[1])
        size, unit = (1, "cells") if areas.ndim else (float(areas), unit)
        fields = {
            name: np.float32(size) * rows[name].astype(np.float32) for name in ("second", "largest")
        }
        title, text = "Merges", "{second} joins {largest}"
        if self.clock.shrinking:
            title, text = "Splits", "{second} parts from {largest}"
        times, units = rows["time"].astype(np.float64), dict.fromkeys(fields, unit)
        return Listing(title, cells.astype(np.int32), text, fields, units, times, total=len(events))

    @lazy
    def states(self) -> list[State]:
        """A place is reached with its first cell, and gone with its last."""
        assert self.places is not None
        scale = self.solver.scale
        keys = np.full(len(self.places), scale.absent, scale.key_type)
        for owners, where in self.places.in_slices():
            np.minimum.at(keys, owners, self.solver.keys[where])
        times = np.where(scale.is_timeless(keys), np.inf, scale.reals(keys))
        times[self.places.sizes == 0] = np.nan
        if not self.clock.shrinking:
            return [State("not reached", WHITE), State("reached", ALERT, times)]
        times[(keys == scale.absent) & (self.places.sizes > 0)] = -np.inf
        return [State("there", WHITE), State("gone", CHANGING, times)]


def changed_by(solver: PieceSolver, dial: Dial) -> Callable[[Array], Array]:
    """For keys: the first moment by which their cells have changed, or one past all."""
    limits = solver.scale.last_presents(dial.moments)
    if solver.clock.shrinking:
        rising = limits[::-1].copy()
        return lambda keys: (len(limits) - rising.searchsorted(keys)).astype(np.uint16)
    return lambda keys: limits.searchsorted(keys).astype(np.uint16)


def moment_of(dial: Dial) -> int:
    """That of the time at which the page opens."""
    return int(np.abs(dial.moments - dial.at).argmin())
