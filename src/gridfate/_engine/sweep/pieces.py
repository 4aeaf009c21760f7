"""The solver of a `History` in memory: it turns times into keys, and asks one sweep."""

from collections.abc import Callable
from itertools import pairwise, starmap
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy, table
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.bins import Bins, largest_pieces
from gridfate._engine.sweep.joining import Necks, joining_key, joining_keys
from gridfate._engine.sweep.sizes import Merges, measure_merges
from gridfate._engine.sweep.sweep import CountCurve, Sweep
from gridfate.grid import Array, Cell, Mask, by_axis

Cells = Array  # Row-major indices.


class Steps(NamedTuple):
    """The number of pieces as a step function of time: at the start, and from each change on."""

    initial: int
    times: Array
    counts: Array


def forward_steps(curve: CountCurve, scale: Scale) -> Steps:
    """A count by key as a count by time, which runs the other way if cells vanish."""
    keys, counts, initial = *curve, 0
    if scale.clock.shrinking and len(keys):  # From a time on, the count is that of the key before.
        keys, initial = keys[::-1], counts[-1]
        counts = np.append(counts[-2::-1], counts.dtype.type(0))
    if len(keys) and scale.is_timeless(keys[-1]):  # Its cells stay to the end.
        keys, counts = keys[:-1], counts[:-1]
    return Steps(int(initial), scale.times(keys), counts)


def first_year_of_one(steps: Steps) -> int | None:
    """When a count that only falls reaches 1."""
    if steps.initial == 1:
        return 0
    return int(steps.times[-1]) if len(steps.counts) and steps.counts[-1] == 1 else None


class PieceSolver:
    """The pieces of a framed grid of keys, at times that the scale's clock has checked."""

    def __init__(
        self,
        key: Array | Callable[[], Array],
        frame: Frame,
        scale: Scale,
        connectivity: int,
        min_size: int = 1,
    ) -> None:
        """If `key` is a function, it is called when the keys are first needed."""
        self._key, self.frame, self.scale, self.clock = key, frame, scale, scale.clock
        self.shape, self.connectivity, self.min_size = frame.shape, connectivity, min_size

    @lazy
    def framed_keys(self) -> Array:
        return self._key() if callable(self._key) else self._key

    @property
    def is_swept(self) -> bool:
        return "sweep" in vars(self)

    @property
    def keys(self) -> Array:
        """The raster of keys, as a view."""
        return self.frame.inside(self.framed_keys)

    @lazy
    def sweep(self) -> Sweep:
        return Sweep(self.framed_keys, self.frame, self.connectivity)

    def _measure(self, weights: Array | None = None) -> tuple[CountCurve | None, Merges]:
        return measure_merges(self.sweep, min(self.min_size, self.frame.size), weights)

    @lazy
    def _counted(self) -> tuple[CountCurve | None, Array]:
        curve, merges = self._measure()
        return curve, self._event_table(merges)

    @lazy
    def _curve(self) -> CountCurve:
        counted = self._counted[0] if self.min_size > 1 else None
        return counted or self.sweep.curve()

    @lazy
    def steps(self) -> Steps:
        steps = forward_steps(self._curve, self.scale)
        if not self.clock.whole:
            return steps
        later = steps.times > self.clock.start
        return Steps(self.count_at(self.clock.start), steps.times[later], steps.counts[later])

    @property
    def events(self) -> Array:
        return self._counted[1]

    def first_split(self) -> int | None:
        """For a job that shrinks by whole years, the time of the first event."""
        if self.min_size > 1 or "_counted" in vars(self):
            return int(self.events["time"][0]) if len(self.events) else None
        key = self.sweep.last_event_key()
        return None if key is None else int(self.scale.time_of(key))

    def weighted_events(self, weights: Array) -> Array:
        return self._event_table(self._measure(weights)[1])

    def _event_table(self, merges: Merges) -> Array:
        """Rows in order of time and neck. Each task sorts and fills in all those of some keys."""
        chosen, ranks, (size, whole) = merges
        keys, backwards = gather(self.sweep.links.key, chosen), self.clock.shrinking

        def columns(part: slice) -> dict[str, Array]:
            own, links = keys[part], chosen[part]
            necks = ranks.neck.take(links)
            moment = np.cumsum(np.diff(own, prepend=own[:1]) != 0) * self.frame.size
            # Merges come in order of key, so a stable sort has little left to do.
            order = np.argsort(moment - necks if backwards else moment + necks, kind="stable")
            links = links.take(order)
            return {
                "time": self.scale.times(own),
                **by_axis(self.frame.unflat(necks.take(order))),
                "size": whole[self.sweep.nodes :].take(links),
                "parts": ranks.parts.take(links),
                "largest": gather(size, ranks.largest.take(links)),
                "second": gather(size, ranks.second.take(links)),
            }

        rows = np.empty(len(keys), table(**columns(slice(0))).dtype)
        by_key = rows[::-1] if backwards else rows

        def fill(part: slice) -> None:
            for name, column in columns(part).items():
                by_key[name][part] = column

        cuts = sorted({*keys.searchsorted(keys[:: runtime.SLICE // 8 + 1]).tolist(), len(keys)})
        runtime.in_parallel("listing", fill, list(starmap(slice, pairwise(cuts))))
        return rows

    def count_at(self, time: Any) -> int:
        keys, counts = self._curve
        changes = keys.searchsorted(keys.dtype.type(self.scale.last_present(time)), "right")
        return int(counts[changes - 1]) if changes else 0

    def labels_at(self, time: Any) -> Array:
        return self.labels_up_to(self.scale.last_present(time))

    def labels_up_to(self, key: int) -> Array:
        labels = self.frame.inside(self.sweep.labels(key)).copy()
        if self.min_size > 1:
            counted = np.bincount(labels.ravel(), minlength=1) >= self.min_size
            counted[0] = False
            numbers = np.where(counted, np.cumsum(counted), 0).astype(labels.dtype)
            labels = gather(numbers, labels.ravel()).reshape(self.shape)
        return labels

    def bins(self, times: Array) -> Bins:
        """Bins whose limits are the keys of ascending times: in reverse, if cells vanish."""
        limits = self.scale.last_presents(times)
        return Bins(limits[::-1] if self.clock.shrinking else limits, self.frame.size)

    def largest_at(self, times: Array) -> Array:
        if not len(times):
            return np.zeros(0, self.frame.index)
        sizes = largest_pieces(self.sweep, self.bins(times))
        sizes[sizes < min(self.min_size, self.frame.size)] = 0
        return sizes[::-1] if self.clock.shrinking else sizes

    def ever_present(self) -> Mask:
        return np.asarray(self.keys != self.scale.absent)

    def critical_time(self, a: Cells, b: Cells) -> Any:
        key = joining_key(self.sweep, self.frame.framed(a), self.frame.framed(b))
        return self.scale.time_of(key)

    def wrapping_time(self, axis: int) -> Any:
        return self.scale.time_of(self.sweep.winding_key(axis))

    def critical_times(self, a: Cells) -> "np.ma.MaskedArray[Any, Any]":
        return self.times_of(self.frame.inside(self.critical_keys(a)))

    def critical_keys(self, a: Cells) -> Array:
        """`critical_times` as framed keys."""
        return joining_keys(self.sweep, self.frame.framed(a))

    def times_of(self, keys: Array) -> "np.ma.MaskedArray[Any, Any]":
        """A raster of keys as times, masked where they never come."""
        times, masked = np.empty(self.shape, self.scale.dtype), np.empty(self.shape, np.bool_)

        def convert(rows: slice) -> None:
            masked[rows] = self.scale.is_timeless(keys[rows])
            times[rows] = self.scale.times(keys[rows])
            np.copyto(times[rows], False, where=masked[rows])

        runtime.in_parallel("tracing", convert, runtime.row_slices(self.shape))
        return np.ma.MaskedArray(times, masked)

    def neck(self, a: Cells, b: Cells) -> Cell | None:
        cell = Necks(self.sweep, self.frame.framed(a)).of_cells(self.frame.framed(b))
        if self.clock.whole and self.framed_keys[cell] == 0:  # Nothing changes in year 0.
            return None
        return self.changing_cell(cell)

    def changing_cell(self, framed: int) -> Cell | None:
        """The row and column of a framed cell, unless it never appears or vanishes."""
        cell = tuple(map(int, self.frame.unflat(np.array(framed))))
        return None if self.scale.is_timeless(self.framed_keys[framed]) else cell
