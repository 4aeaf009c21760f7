"""The bytes a cell that each command takes at its peak, besides the grid that it reads.

They are measured on the roughest data that is likely: noise for a history, and a sea of pits or of
loops for `drain`. ``make bench ARGS=appetite`` holds them against real runs.
"""

from typing import Any, NamedTuple

import numpy as np

from gridfate import io
from gridfate.cli.options import Classes, Questions


class Work(NamedTuple):
    plain: float
    wide: float  # More, for cells of 8 bytes.


FLOOD, ERODE, GROW = Work(50, 16), Work(38, 8), Work(36, 0)
DRAIN = 28
CONNECT, CONNECT_BY_COST = 30, 60

AREAS = 12  # On a geographic grid, they differ from cell to cell.
CRITICAL_TIMES, CRITICAL_TIME = 10, 3
WALLS, RATES, HEIGHTS = 3, 20, 16
REPAIR, RASTER = 50, 5


def history_bytes(
    work: Work, asked: Questions, dtype: np.dtype[Any], georef: io.Georef | None
) -> float:
    wide = dtype.itemsize > 4
    # These come one after the other, so only the greatest counts.
    later = [
        AREAS * _geographic(georef),
        CRITICAL_TIMES * (3 if wide else 1) * bool(asked.origin),
        CRITICAL_TIME * bool(asked.between),
    ]
    return work.plain + work.wide * wide + max(later)


def wall_bytes(classes: Classes) -> float:
    return WALLS * bool(classes.walls or classes.wall_values)


def drain_bytes(extra: float, _: np.dtype[Any], georef: io.Georef | None) -> float:
    return DRAIN + extra + AREAS * _geographic(georef)


def _geographic(georef: io.Georef | None) -> bool:
    return georef is not None and georef.geographic
