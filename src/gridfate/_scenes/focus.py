"""The pieces of a history at one time, and the neck at which they then split or merge."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.places import Places
from gridfate._scenes.counts import counted
from gridfate._scenes.windows import Window
from gridfate.errors import plural
from gridfate.grid import Array, Cell, by_axis


class Focus(NamedTuple):
    """The places that a picture is about, if any."""

    between: tuple[Places, Places] | None = None
    origin: Places | None = None
    marked: Mapping[str, Places] = {}  # Further places, by what they are.
    zoom: Window | None = None


class Neck(NamedTuple):
    """The cell at which two pieces split or merge, and the title of its close-up."""

    cell: Cell
    title: str

    @property
    def label(self) -> str:
        return f"neck at {','.join(map(str, self.cell))}"


class Moment:
    """A history at one time. With `apart`, pieces that merge just then keep separate labels."""

    def __init__(self, solver: PieceSolver, time: Any, neck: Neck | None, apart: bool) -> None:
        clock = solver.clock
        self._solver, self.time, self.neck = solver, time, neck
        self.count = solver.count_at(clock.as_time(time))
        self.caption = counted(self.count, clock, time)
        self.last = solver.scale.last_present(clock.as_time(time))  # The highest key present.
        self.changing = changing(solver, time)
        self.at_neck = neck is not None and bool(solver.keys[neck.cell] == self.changing)
        just_before = apart and self.at_neck and not clock.shrinking
        self.labelled = self.last - 1 if just_before else self.last

    @lazy
    def labels(self) -> Array:
        return self._solver.labels_up_to(self.labelled)

    @lazy
    def sizes(self) -> Array:
        """``np.bincount``, in slices, since it makes a 64-bit copy."""
        labels, length = self.labels.ravel(), int(self.labels.max(initial=0)) + 1
        parts = runtime.slices(0, len(labels), 16 * runtime.SLICE)
        return np.asarray(sum(np.bincount(labels[part], minlength=length) for part in parts))

    def holding(self, place: Places) -> Array:
        """The labels of the pieces that hold some of a place."""
        labels = np.unique(self.labels.ravel()[place.flat()])
        return labels[labels > 0]


def changing(solver: PieceSolver, time: Any) -> int:
    """The key of the cells that vanish or appear at exactly this time."""
    last = solver.scale.last_present(solver.clock.as_time(time))
    return last + 1 if solver.clock.shrinking else last


def main_neck(solver: PieceSolver, time: Any) -> Neck | None:
    """Of the events at a time, that whose second part is largest."""
    events, axes = solver.events, list(by_axis(solver.shape))
    events = events[solver.keys[tuple(events[axis] for axis in axes)] == changing(solver, time)]
    if not len(events):
        return None
    *cell, largest, second = events[[*axes, "largest", "second"]][events["second"].argmax()].item()
    title = f"The neck, between parts of {largest:,} and {plural(second, 'cell')}"
    return Neck(tuple(cell), title)
