"""Run-length encoded sets of cells, whose memory follows their outlines and not their areas."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from gridfate import runtime
from gridfate.grid import Array


class Runs(NamedTuple):
    """For each run: the set that it is part of, its row, and its columns from `start` to `stop`."""

    owner: Array
    row: Array
    start: Array
    stop: Array

    @classmethod
    def of_cells(cls, owner: Array, rows: Array, cols: Array) -> "Runs":
        return cls(owner, rows, cols, cols + 1)

    @classmethod
    def flat(cls, owner: Array, start: Array, stop: Array) -> Self:
        """Runs in a flattened grid, which is one long row. Their `row` takes no memory."""
        return cls(owner, np.broadcast_to(np.int8(0), len(owner)), start, stop)

    @classmethod
    def of_raster(cls, values: Array) -> "Runs":
        """The runs of equal, non-zero cells, each owned by its value."""
        changes = np.ones((len(values), values.shape[1] + 1), np.bool_)
        np.not_equal(values[:, 1:], values[:, :-1], out=changes[:, 1:-1])
        rows, cols = np.divmod(np.flatnonzero(changes), changes.shape[1])
        starts = np.flatnonzero(cols < values.shape[1])
        owners = values[rows[starts], cols[starts]]
        kept = np.flatnonzero(owners != 0)
        starts = starts[kept]
        return cls(owners[kept], rows[starts], cols[starts], cols[starts + 1])

    @classmethod
    def tidy(cls, parts: Iterable["Runs"], shape: tuple[int, ...]) -> "Runs":
        """Clip runs to a grid, sort them, and merge those of one owner that touch or overlap."""
        columns = zip(np.zeros((4, 0), np.int64), *parts, strict=True)
        owner, row, start, stop = map(np.concatenate, columns)
        start, stop = np.maximum(start, 0), np.minimum(stop, shape[1])
        kept = (row >= 0) & (row < shape[0]) & (start < stop)
        # On one line, with a gap after each row so that runs join only within it.
        base = (owner[kept] * shape[0] + row[kept]) * (shape[1] + 1)
        order = np.argsort(base + start[kept])
        low, high = (base + start[kept])[order], np.maximum.accumulate((base + stop[kept])[order])
        apart = low[1:] > high[:-1]
        low, high = np.append(low[:1], low[1:][apart]), np.append(high[:-1][apart], high[-1:])
        line, start = np.divmod(low, shape[1] + 1)
        return cls(*np.divmod(line, max(shape[0], 1)), start, start + high - low)

    @classmethod
    def joined(cls, parts: Iterable["Runs"]) -> "Runs":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array | slice) -> "Runs":
        return Runs(*(column[which] for column in self))

    def moved(self, rows: int, cols: int) -> "Runs":
        return Runs(self.owner, self.row + rows, self.start + cols, self.stop + cols)

    def owned_by(self, owner: int) -> "Runs":
        return self._replace(owner=np.full(len(self.row), owner))

    def watertight(self, width: int) -> "Runs":
        """Tidy runs, each a cell longer where it meets one of the next row only at a corner."""
        if not len(self.row):
            return self
        line = (self.owner * (self.row.max() + 2) + self.row) * (width + 1)
        starts, stops = line + self.start, line + self.stop

        def are_below(ends: Array, others: Array) -> Array:
            below = ends + width + 1
            return np.asarray(others.take(others.searchsorted(below), mode="clip") == below)

        start, stop = self.start - are_below(starts, stops), self.stop + are_below(stops, starts)
        return self._replace(start=start, stop=stop)

    def widened(self, distance: float, sides: tuple[Array, Array], width: int) -> "Runs":
        """With the cells within a distance, centre to centre. `sides` are those of each row."""
        shape, (tall, wide) = (len(sides[0]), width), (side[self.row] for side in sides)
        reach = int(min(distance / sides[0].min(initial=np.inf), shape[0])) if len(tall) else -1
        parts = [self]
        for down in range(-reach, reach + 1):
            spare = distance**2 - (down * tall) ** 2
            across = np.minimum(np.sqrt(spare.clip(0)) / wide, width).astype(np.int64)
            part = Runs(self.owner, self.row + down, self.start - across, self.stop + across)
            parts.append(part.take(spare >= 0))
            if len(parts) * len(tall) > max(len(parts[0].row), runtime.SLICE):
                parts = [Runs.tidy(parts, shape)]
        return Runs.tidy(parts, shape)

    def cell_counts(self) -> Array:
        """How many cells each owner has, from owner 0 to the last."""
        return np.bincount(self.owner, self.stop - self.start, minlength=1)

    def cells(self) -> Iterator[tuple[Array, Array, Array]]:
        """The owners, rows and columns of the cells, a slice at a time."""
        lengths = self.stop - self.start
        cuts = np.flatnonzero(np.diff(np.cumsum(lengths) // runtime.SLICE)) + 1
        for some in np.split(np.arange(len(lengths)), cuts):
            which, cols = ranges(self.start[some], self.stop[some])
            yield self.owner[some][which], self.row[some][which], cols


def ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """For each whole number in some ranges: which range it is in, and the number."""
    lengths = np.maximum(stops - starts, 0).astype(np.int64)
    which = np.repeat(np.arange(len(lengths)), lengths)
    return which, np.arange(len(which)) + (starts - np.cumsum(lengths) + lengths)[which]
