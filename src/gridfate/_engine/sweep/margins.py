"""Find low ground that open water reaches round the end of a dyke, as by an unsurveyed margin.

It looks along a few rows and columns, which are *transects*. A cell is *outflanked* if open water
has a straight low way to it from one side, while from another it lies behind a ridge at the shore.
"""

from typing import NamedTuple

import numpy as np

from gridfate.grid import Array, Cell, Mask

TRANSECTS = 24  # Along each axis.
LOW = (0.02, 0.1, 0.25, 0.5)  # Quantiles of the ground, each tried as the middle of a polder.
SHARE = 0.1  # Of the low ground. A mere gap in a dyke lies in line with less.


def transects_of(length: int) -> Array:
    count = min(length, TRANSECTS)
    return np.asarray((2 * np.arange(count) + 1) * length // (2 * count))


class _View(NamedTuple):
    """Transects that are walked in one direction. Each cell has the last nodata before it."""

    ground: Array
    start: Array
    from_water: Mask

    @classmethod
    def along(cls, ground: Array) -> "_View":
        is_ground, at = np.isfinite(ground), np.arange(ground.shape[1], dtype=np.int32)
        start = np.maximum.accumulate(np.where(is_ground, 0, at), axis=1)
        return cls(ground, start, is_ground & (np.take_along_axis(ground, start, 1) == -np.inf))

    def _since_shore(self, cells: Mask) -> Array:
        counts = np.cumsum(cells, axis=1, dtype=np.int32)
        return np.asarray(counts - np.take_along_axis(counts, self.start, 1))

    def sides(self, level: float, crest: float) -> Array:
        """Two masks of low cells: those that are open to the water, and those behind a ridge."""
        low = self.from_water & (self.ground <= level)
        behind = low & (self._since_shore(self.ground > crest) > 0)
        walked = np.arange(self.ground.shape[1]) - self.start
        is_open = low & (self._since_shore(low) == walked)
        # The low ground must be wider than the ridge, and more than a mere pit.
        is_wide = 2 * self._since_shore(behind) >= np.maximum(walked, 3)
        return np.array([is_open, behind & is_wide])


def outflanked_cell(along: Array, down: Array, rows: Array, cols: Array) -> Cell | None:
    """One such cell, if there are many. `along` and `down` are rows and columns `as_ground`."""
    crossings = along[:, cols]
    views = [_View.along(lines) for lines in (along, along[:, ::-1], down.T, down.T[:, ::-1])]

    def at_crossings(masks: list[Array]) -> Array:
        """What the four views found, where the transects cross."""
        west, east, north, south = (
            mask[..., ::by] for mask, by in zip(masks, (1, -1) * 2, strict=True)
        )
        turned = (np.swapaxes(mask[..., rows], -1, -2) for mask in (north, south))
        return np.array([west[..., cols], east[..., cols], *turned])

    if not (at_crossings([view.from_water for view in views]).sum(axis=0) > 1).any():
        return None
    middles = np.quantile(crossings[np.isfinite(crossings)], LOW, method="lower")
    for middle in np.unique(middles):
        spread = middle - middles[0]
        level, crest = middle + spread, middle + 2 * spread
        found = at_crossings([view.sides(level, crest) for view in views]).any(axis=0).all(axis=0)
        if found.sum() >= max(1, SHARE * (np.isfinite(crossings) & (crossings <= level)).sum()):
            row, col = np.argwhere(found)[found.sum() // 2]
            return int(rows[row]), int(cols[col])
    return None
