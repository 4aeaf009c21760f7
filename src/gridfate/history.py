"""The pieces of a grid through time, as erosion, growth and flood all report them."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate._frame import Frame
from gridfate._result import Result, lazy, table
from gridfate._scale import Scale
from gridfate._sorting import gather, stable_order
from gridfate._sweep import Curve, Sweep
from gridfate.errors import InputError
from gridfate.grid import (
    NEVER,
    Array,
    Mask,
    Number,
    as_cell,
    as_companion,
    as_mask,
    as_number,
    refuse_any,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._files import PathName
    from gridfate.io import Georef


class History(Result):
    """Every piece, split and merge of a grid whose cells appear or vanish over time.

    A piece is a connected set of present cells. Time is a year for `erode` and `grow`, and the
    water level for `flood`. Members are computed on first use.
    """

    def __init__(
        self,
        key: Array,
        frame: Frame,
        scale: Scale,
        *,
        connectivity: int,
        min_size: int = 1,
        missing: Mask | None = None,
        walls: Mask | None = None,
    ) -> None:
        self._key, self._frame, self._scale = key, frame, scale
        self._connectivity, self._min_size = connectivity, min_size
        self._missing, self._walls = missing, walls

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return self._frame.shape

    @property
    def connectivity(self) -> int:
        """4 if cells join through sides, 8 if through corners too."""
        return self._connectivity

    @property
    def min_size(self) -> int:
        """The fewest cells of a piece that is counted."""
        return self._min_size

    @property
    def shrinking(self) -> bool:
        """True if cells vanish and events are splits; false if they appear and merge."""
        return self._scale.shrinking

    @lazy
    def _sweep(self) -> Sweep:
        return Sweep(self._key, self._frame, self._connectivity)

    @lazy
    def _replay(self) -> tuple[Curve, dict[str, Array]]:
        return self._sweep.replay(min(self._min_size, self._frame.size))

    @lazy
    def _curve(self) -> Curve:
        return self._sweep.curve() if self._min_size == 1 else self._replay[0]

    @lazy
    def _steps(self) -> tuple[int, Array, Array]:
        return self._forward_curve()

    def _forward_curve(self) -> tuple[int, Array, Array]:
        """The curve in forward time: the first count, then each time and the count from then."""
        keys, counts = self._curve
        counts = np.concatenate([np.zeros(1, counts.dtype), counts])
        if self.shrinking:
            keys, counts = keys[::-1], counts[::-1]
        return int(counts[0]), self._scale.times(keys), counts[1:].copy()

    @property
    def initial_count(self) -> int:
        """Pieces in year 0, or with the water below the lowest level."""
        return self._steps[0]

    @lazy
    def times(self) -> Array:
        """Each later time at which the number of pieces changes, ascending."""
        return self._steps[1]

    @lazy
    def counts(self) -> Array:
        """The number of pieces from each of `times` on."""
        return self._steps[2]

    @lazy
    def events(self) -> Array:
        """A table with one row for each split or merge, sorted by time, row and column.

        ``row, col`` is the neck between the two largest parts, ``size`` the cells of the whole
        piece, ``parts`` how many parts there are, and ``largest, second`` the cells of those two.
        """
        return self._event_table(self._replay[1])

    def weighted_events(self, weights: ArrayLike) -> Array:
        """`events`, with ``size, largest, second`` as sums of a raster, such as cell areas.

        The rows are the same, so the largest part is still the one with the most cells.
        """
        values, missing = as_companion(weights, "weights", self.shape)
        if missing is not None:
            present = self._frame.inside(self._key) != self._scale.absent
            refuse_any(missing & present, values, "weight {} is missing")
        framed = self._frame.new(np.float64, 0)
        self._frame.inside(framed)[:] = values
        _, merges = self._sweep.replay(min(self._min_size, self._frame.size), framed)
        return self._event_table(merges)

    def _event_table(self, merges: dict[str, Array]) -> Array:
        columns = dict(merges)
        necks = columns.pop("neck")
        keys = gather(self._key, necks)
        order = stable_order(necks)
        order = order[stable_order(gather(-keys if self.shrinking else keys, order))]
        rows, cols = self._frame.unflat(gather(necks, order))
        sizes = {name: gather(column, order) for name, column in columns.items()}
        return table(time=self._scale.times(gather(keys, order)), row=rows, col=cols, **sizes)

    def _as_time(self, time: Number) -> Any:
        number = as_number(time, "a time")
        if number != number:
            raise InputError("a time must be a number, not NaN")
        return number

    def count_at(self, t: Number) -> int:
        """The number of pieces at a time."""
        keys, counts = self._curve
        last = keys.dtype.type(self._scale.last_present(self._as_time(t)))
        changes = keys.searchsorted(last, "right")
        return int(counts[changes - 1]) if changes else 0

    def labels_at(self, t: Number) -> Array:
        """A raster of the pieces at a time, from 1 in row-major order of their first cells."""
        return self._labels(self._scale.last_present(self._as_time(t)))

    def _labels(self, last: int) -> Array:
        labels = self._frame.inside(self._sweep.labels(last)).copy()
        if self._min_size > 1:
            counted = np.bincount(labels.ravel(), minlength=1) >= self._min_size
            counted[0] = False
            numbers = (np.cumsum(counted) * counted).astype(labels.dtype)
            labels = gather(numbers, labels.ravel()).reshape(self.shape)
        return labels

    def _cells_of(self, place: Any) -> Array:
        """A cell or a mask, as framed indices."""
        if isinstance(place, str) or not hasattr(place, "__len__"):
            raise InputError(f"a place must be a cell (row, col) or a mask, not {place!r}")
        if len(place) and np.ndim(place[0]) == 0:
            row, col = as_cell(place, self.shape)
            return self._frame.flat(np.array([row]), np.array([col]))
        mask = as_mask(place, "the mask", self.shape)
        if np.asarray(place).dtype != np.bool_:  # It might be a list of cells, by chance 2 wide.
            raise InputError(f"a mask must be boolean, not {np.asarray(place).dtype}")
        return self._frame.flat(*np.nonzero(mask))

    def critical_time(self, a: ArrayLike, b: ArrayLike) -> Any:
        """When two places part, or first join. Each is a cell or a boolean mask.

        For a shrinking job, the first time at which no piece holds a cell of both: 0, or ``-inf``
        for `flood`, if none ever did. For a growing job, the first time at which one does.
        ``None`` if that never comes.
        """
        keys = self._sweep.joining_keys(self._cells_of(a), self._cells_of(b))
        first = keys.min(initial=self._scale.absent, keepdims=True)
        if first[0] == self._scale.absent:
            return self._apart_from_the_start() if self.shrinking else None
        return None if self._never(first)[0] else self._scale.times(first)[0].item()

    def critical_times(self, a: ArrayLike) -> "np.ma.MaskedArray[Any, Any]":
        """`critical_time` between a place and every cell, as a masked raster.

        It is masked where the two are never joined, or never part.
        """
        keys = self._frame.inside(self._sweep.joining_keys(self._cells_of(a), slice(None)))
        masked = (keys == self._scale.absent) | self._never(keys)
        return np.ma.MaskedArray(self._scale.times(np.where(masked, 0, keys)), masked)

    def plot(
        self,
        ax: Any = None,
        *,
        at: Number | None = None,
        georef: "Georef | None" = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw the map at the deciding moment, or `at` a time, beside the count over time.

        `ax` is one Matplotlib Axes for the map alone, or two. `georef` gives map units.
        """
        from gridfate.plot.histories import plot_history

        return plot_history(self, ax, at, georef, title)

    def animate(
        self,
        path: "PathName",
        *,
        frames: int = 40,
        georef: "Georef | None" = None,
        overwrite: bool = False,
    ) -> list[Any]:
        """Write a GIF of at most `frames` moments, the deciding one too, and return their times."""
        from gridfate.plot.animation import animate_history

        return animate_history(self, path, frames, georef, overwrite)

    def _apart_from_the_start(self) -> float:
        return -math.inf

    def _never(self, keys: Array) -> Mask:
        """Which keys stand for a time that never comes."""
        return np.zeros(keys.shape, np.bool_)

    def _facts(self) -> dict[str, object]:
        return {
            "shape": self.shape,
            "track": "land" if self.shrinking else "water",
            "initial_count": self.initial_count,
            "most_pieces": int(self.counts.max(initial=self.initial_count)),
        }


class YearlyHistory(History):
    """A history whose times are years: from 0, and short of `NEVER`."""

    def _forward_curve(self) -> tuple[int, Array, Array]:
        _, years, counts = super()._forward_curve()
        later = (years > 0) & (years < NEVER)
        return self.count_at(0), years[later], counts[later]

    def _as_time(self, time: Number) -> int:
        return as_year(time)

    def _apart_from_the_start(self) -> float:
        return 0

    def _never(self, keys: Array) -> Mask:
        return np.asarray(keys == -NEVER)


def as_year(year: Number) -> int:
    """The whole year that a time falls in."""
    number = as_number(year, "a year")
    if not number >= 0:
        raise InputError(f"a year must be 0 or more, not {number}")
    return int(min(number, NEVER - 1))
