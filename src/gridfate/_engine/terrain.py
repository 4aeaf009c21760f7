"""Fill a grid of heights: a cell's level is the lowest at which water joins it to a way out."""

import numpy as np

from gridfate import runtime
from gridfate._base.result import frozen, lazy
from gridfate._engine.clock import LEVELS
from gridfate._engine.frame import Frame
from gridfate._engine.joining import joining_keys
from gridfate._engine.scale import Scale
from gridfate._engine.sweep import Sweep
from gridfate._engine.walks import rim_of
from gridfate.grid import Array, Grid, Mask, first_cell
from gridfate.grid.packing import Masked


class Terrain:
    """Heights and their filled levels, as framed keys. Cells here are framed too."""

    def __init__(self, grid: Grid, outlets: tuple[Array, ...]) -> None:
        self.frame, self.scale = Frame(grid.values.shape), Scale.fitting(LEVELS, grid.values)
        self.key = self.scale.framed_keys(grid, self.frame)
        self.outlets = self.frame.flat(*outlets)
        gap = None if grid.missing is None else first_cell(grid.missing)
        self._marker = None if gap is None else grid.values[gap]  # To put under the mask.

    @lazy
    def rim(self) -> Array:
        """The cells at the border or beside nodata."""
        frame = self.frame

        def within(rows: slice) -> Array:
            around = self.key.reshape(-1, frame.width)[rows.start : rows.stop + 2]
            cells = np.flatnonzero(rim_of(around == self.scale.absent))
            down, across = np.divmod(cells, max(frame.shape[1], 1))
            return frame.flat(rows.start + down, across).astype(frame.index)

        return np.concatenate(
            runtime.in_parallel("filling", within, runtime.row_slices(frame.shape))
        )

    @lazy
    def level(self) -> Array:
        ways_out = np.concatenate([self.rim, self.outlets], dtype=self.frame.index)
        return joining_keys(Sweep(self.key, self.frame, 8, traced=True), ways_out)

    def heights(self, keys: Array) -> Array:
        """Keys in the heights' own type. Those of nodata give any value."""
        ranked = self.scale.ranked
        return self.scale.times(keys if ranked is None else np.minimum(keys, len(ranked) - 1))

    def reals(self, keys: Array) -> Array:
        with np.errstate(over="ignore"):
            return self.heights(keys).astype(np.float64, copy=False)

    def extremes(self) -> Array:
        """The lowest and the highest height, or nothing if all is nodata."""

        def within(part: slice) -> tuple[int, int]:
            keys = self.key[part]
            return int(keys.min()), int((keys + 1).max()) - 1  # Absent keys wrap round.

        parts = runtime.slices(0, self.frame.size)
        lows, highs = zip(*runtime.in_parallel("reading levels", within, parts), strict=True)
        keys = [] if min(lows) == self.scale.absent else [min(lows), max(highs)]
        return self.heights(np.array(keys, self.key.dtype))

    def missing(self) -> Mask:
        return np.asarray(self.frame.inside(self.key) == self.scale.absent)

    def filled(self) -> Masked:
        level, values = self.frame.inside(self.level), np.empty(self.frame.shape, self.scale.dtype)
        runtime.in_parallel(
            "filling",
            lambda rows: np.copyto(values[rows], self.heights(level[rows])),
            runtime.row_slices(self.frame.shape),
        )
        missing = np.zeros(self.frame.shape, np.bool_)
        if self._marker is not None:
            missing = self.missing()
            values[missing] = self._marker
        return np.ma.MaskedArray(values, frozen(missing), fill_value=self._marker)
