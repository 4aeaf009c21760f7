"""Fill depressions: raise each cell to the lowest level at which water joins it to a way out."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.result import frozen, lazy
from gridfate._engine.clock import LEVELS
from gridfate._engine.flow.walks import rim_of
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._engine.sweep.joining import joining_keys
from gridfate._engine.sweep.sweep import Sweep
from gridfate.grid import Array, Grid, Mask, first_cell
from gridfate.grid._packing import Masked


class Terrain:
    """Heights (`key`) and filled heights (`level`) as framed keys. Its cells are framed too."""

    def __init__(self, grid: Grid, outlets: Array | None) -> None:
        """`outlets` are row-major indices."""
        self.frame, self.scale = Frame(grid.values.shape), Scale.fitting(LEVELS, grid.values)
        self.key = self.scale.framed_keys(grid, self.frame)
        cells = self.frame.framed(np.zeros(0, np.intp) if outlets is None else outlets)
        self.outlets = cells[self.key[cells] != self.scale.absent]
        self.marker = marker_of(grid)

    @lazy
    def rim(self) -> Array:
        """The cells at the border or beside nodata."""
        frame = self.frame
        height, width = frame.shape
        if self.marker is None and min(frame.shape) > 1:
            ends = frame.flat(np.array([[0], [height - 1]]), np.arange(width))
            sides = frame.flat(np.arange(1, height - 1)[:, None], np.array([0, width - 1]))
            return np.concatenate([ends[0], sides.ravel(), ends[1]], dtype=frame.index)

        def within(rows: slice) -> Array:
            around = self.key.reshape(-1, frame.width)[rows.start : rows.stop + 2]
            cells = np.flatnonzero(rim_of(around == self.scale.absent))
            down, across = np.divmod(cells, max(width, 1))
            return frame.flat(rows.start + down, across).astype(frame.index)

        strips = runtime.row_slices(frame.shape)
        return np.concatenate(runtime.in_parallel("filling", within, strips))

    @lazy
    def level(self) -> Array:
        ways_out = np.concatenate([self.rim, self.outlets], dtype=self.frame.index)
        return joining_keys(Sweep(self.key, self.frame, 8), ways_out)

    def missing(self) -> Mask:
        return np.asarray(self.frame.inside(self.key) == self.scale.absent)

    def heights(self, keys: Array) -> Masked:
        """A grid of keys as heights."""
        return filled_heights(self.scale, keys, self.marker)


def as_reals(scale: Scale, keys: Array) -> Array:
    """Heights as ``float64``. The keys of nodata give any value."""
    with np.errstate(over="ignore"):
        return scale.times(keys).astype(np.float64, copy=False)


def key_range(keys: Array) -> tuple[int, int]:
    """The lowest and the highest key that is not absent. With none, the first is the greater."""
    return int(keys.min()), int((keys + 1).max()) - 1  # Absent keys wrap round.


class Census(NamedTuple):
    """The lowest and the highest of some keys, and how many cells have the lowest, or height 0."""

    low: int
    high: int
    counts: Counter[int]

    @classmethod
    def of_keys(cls, scale: Scale, key: Array) -> "Census":
        zero = scale.last_present(0)

        def within(part: slice) -> Census:
            low, high = key_range(key[part])
            held = (one for one in {low, zero} if low <= one <= high)
            return cls(
                low, high, Counter({one: int(np.count_nonzero(key[part] == one)) for one in held})
            )

        return cls.joined(
            runtime.in_parallel("reading levels", within, runtime.slices(0, len(key)))
        )

    @classmethod
    def joined(cls, parts: Sequence["Census"]) -> "Census":
        counts: Counter[int] = Counter()
        for part in parts:
            counts.update(part.counts)
        return cls(min(part.low for part in parts), max(part.high for part in parts), counts)

    def extremes(self, scale: Scale) -> Array:
        """The lowest and the highest height, or nothing if all is nodata."""
        keys = [] if self.low == scale.absent else [self.low, self.high]
        return scale.times(np.array(keys, scale.key_type))

    def floors(self, scale: Scale) -> dict[Any, int]:
        """The number of cells at height 0, and then at the lowest height."""
        keys = [key for key in (scale.last_present(0), self.low) if self.counts[key]]
        heights = scale.times(np.array(keys, scale.key_type))
        return {height: self.counts[key] for height, key in zip(heights, keys, strict=True)}


def marker_of(grid: Grid) -> Any:
    """The value of the first missing cell, if there is one."""
    gap = None if grid.missing is None else first_cell(grid.missing)
    return None if gap is None else grid.values[gap]


def filled_heights(scale: Scale, level: Array, marker: Any) -> Masked:
    """A grid of keys as heights, with a marker under the mask."""
    values = np.empty(level.shape, scale.dtype)
    runtime.in_parallel(
        "filling",
        lambda rows: np.copyto(values[rows], scale.times(level[rows])),
        runtime.row_slices(level.shape),
    )
    missing = np.zeros(level.shape, np.bool_)
    if marker is not None:
        missing = level == scale.absent
        values[missing] = marker
    return np.ma.MaskedArray(values, frozen(missing), fill_value=marker)
