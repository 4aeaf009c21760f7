"""Inputs for iceberg. Each is drawn no taller than it is wide, and then turned to fit its sea."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import RandomState

from gridfate.flooding import flood
from gridfate.grid import Array
from gridfate.judge._formats import Puzzle
from gridfate.judge.shapes.shape import Shape

MOST_ICE = 10_000
ICE_SIDE = 100  # The largest square of ice.

Draw = Callable[[RandomState, int, int], Array]


def _in_sea(ice: Array, random: RandomState, rows: int, cols: int) -> Puzzle:
    """The largest piece of some ice, turned any way that fits, somewhere in the sea."""
    ice = np.rot90(ice, random.randint(4))
    if (len(ice) > ice.shape[1]) != (rows > cols):
        ice = ice.T
    labels = flood(ice > 0).labels_at(0)
    if labels.any():
        ice = ice * (labels == 1 + np.bincount(labels.ravel())[1:].argmax())
    sea = np.zeros((rows, cols), np.int64)
    top, left = (random.randint(1, room) for room in np.subtract(sea.shape, ice.shape))
    sea[top : top + ice.shape[0], left : left + ice.shape[1]] = ice if ice.any() else 1
    return Puzzle(sea)


def _solid(draw: Draw, random: RandomState, rows: int, cols: int) -> Puzzle:
    """Ice that may fill its box, which is therefore kept within the judge's count of cells."""
    short = min(rows - 2, cols - 2, ICE_SIDE)
    long = min(max(rows, cols) - 2, MOST_ICE // short)
    return _in_sea(draw(random, short, long), random, rows, cols)


def _thin(draw: Draw, random: RandomState, rows: int, cols: int) -> Puzzle:
    """Ice that is sparse enough to span the whole sea."""
    return _in_sea(draw(random, *sorted((rows - 2, cols - 2))), random, rows, cols)


def _heights(random: RandomState, rows: int, cols: int, least: int = 1) -> Array:
    return random.randint(least, 11, (rows, cols))


def _patchy(random: RandomState, rows: int, cols: int) -> Array:
    return np.asarray(_heights(random, rows, cols) * (random.rand(rows, cols) < 0.8))


def _lakes(random: RandomState, rows: int, cols: int) -> Array:
    ice = _heights(random, rows, cols)
    ice[1:-1, 1:-1] *= random.rand(rows, cols)[1:-1, 1:-1] < 0.7
    if rows >= 3:
        ice[rows // 2, cols // 2] = 0
    return ice


def _neck(random: RandomState, rows: int, cols: int) -> Array:
    ice = _heights(random, rows, cols, 7)
    ice[:, cols // 2] = 0
    ice[random.randint(rows), cols // 2] = random.randint(1, 8)
    return ice


def _three_way(random: RandomState, rows: int, cols: int) -> Array:
    ice, row, col = np.zeros((rows, cols), np.int64), rows // 2, cols // 2
    ice[row] = ice[row:, col] = 10
    ice[row, col] = random.randint(1, 3)
    return ice


def _corners(random: RandomState, rows: int, cols: int) -> Array:
    diagonal, steps = (np.eye(rows, cols, k, np.int64) for k in (0, 1))
    return np.asarray(10 * diagonal + steps * random.randint(1, 5))


def _level(random: RandomState, rows: int, cols: int) -> Array:
    return np.full((rows, cols), random.randint(1, 11))


def _slowest(_: RandomState, rows: int, cols: int) -> Array:
    return np.full((rows, cols), 10)


def _late_split(_: RandomState, rows: int, cols: int) -> Array:
    ice = np.full((rows, cols), 10)
    ice[:, cols // 2] = 1 if rows < 20 else 8
    return ice


def _winding(_: RandomState, rows: int, cols: int) -> Array:
    """Thin bands, which a recursive search follows to the end."""
    ice = np.zeros((rows, cols), np.int64)
    bands = min((rows + 1) // 2, MOST_ICE // (cols + 1))
    ice[: 2 * bands : 2] = 10
    ice[1 : 2 * bands - 1 : 4, -1] = ice[3 : 2 * bands - 1 : 4, 0] = 10
    return ice


def _ring(random: RandomState, rows: int, cols: int) -> Array:
    """One gap leaves it whole and the second splits it, so every stretch of it counts."""
    ice = np.full((rows, cols), 10)
    ice[1:-1, 1:-1] = 0
    ice.flat[random.choice(np.flatnonzero(ice), 2)] = random.randint(1, 4), random.randint(5, 8)
    return ice


def _crumb(_: RandomState, rows: int, cols: int) -> Array:
    """In year 1 the last cell but one melts, and the last is left with a height of 1."""
    ice = np.zeros((rows, cols), np.int64)
    ice[0] = 10
    ice[0, -2:] = [2, 4][-cols:]
    return ice


ICEBERG = {
    "random": Shape(partial(_solid, _patchy), "random heights, with bays and holes"),
    "lakes": Shape(partial(_solid, _lakes), "enclosed lakes, which melt their shores"),
    "neck": Shape(partial(_solid, _neck), "two masses and a thin neck"),
    "three-way": Shape(partial(_solid, _three_way), "three pieces appear in one year"),
    "corners": Shape(partial(_solid, _corners), "the pieces still touch at their corners"),
    "never": Shape(partial(_solid, _level), "ice that never splits"),
    "winding": Shape(
        partial(_thin, _winding), "one thin band of 10,000 cells", large=True, harsh=True
    ),
    "late-split": Shape(
        partial(_solid, _late_split),
        "a full block that splits near the end",
        large=True,
        harsh=True,
    ),
    "slowest": Shape(partial(_solid, _slowest), "the slowest melt", large=True, harsh=True),
    "ring": Shape(partial(_thin, _ring), "a ring along all four borders", large=True),
    "crumb": Shape(partial(_thin, _crumb), "one cell of height 1 breaks off"),
}
