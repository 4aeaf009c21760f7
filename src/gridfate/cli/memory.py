"""The bytes a cell that each command takes at its peak, besides the grid that it reads.

They are measured on the roughest data that is likely: noise for a history, and a sea of pits or of
loops for `drain`. ``make bench ARGS=estimates`` holds them against real runs.
"""

from typing import Any, NamedTuple

import numpy as np

from gridfate import io
from gridfate.cli.options.common import Answering, Classes, Questions
from gridfate.cli.options.rivers import RiverOptions


class Work(NamedTuple):
    plain: float
    wide: float  # More, for cells of 8 bytes.


FLOOD, ERODE, GROW, SHRINK = Work(50, 16), Work(38, 8), Work(48, 0), Work(52, 0)
DRAIN, ROUTE = 28, Work(38, 16)
CONNECT, CONNECT_BY_COST = 50, 68

AREAS = 12  # On a geographic grid, they differ from cell to cell.
CRITICAL_TIMES, CRITICAL_TIME = 10, 3
WALLS, RATES, HEIGHTS = 3, 20, 16
SEA = 24
REPAIR, RASTER = 50, 5
GAUGES, STREAMS, REALS, SLOPES = 14, 6, 20, 16
STREAM_CELL = 34  # About one cell in the root of n carries n.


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


def route_bytes(extra: float, dtype: np.dtype[Any], _: io.Georef | None) -> float:
    return ROUTE.plain + ROUTE.wide * (dtype.itemsize > 4) + extra


def river_bytes(asked: RiverOptions, layer: str | None, answering: Answering) -> float:
    """For what `route` and `drain` are both asked."""
    extra = RASTER * bool(answering.out or answering.plot or asked.basins)
    extra += GAUGES * bool(asked.gauges or asked.catchment) + STREAMS * asked.has_streams
    extra += STREAM_CELL / asked.stream_cells**0.5 if asked.stream_cells else 0
    return extra + REALS * (layer in ("area", "length")) + SLOPES * (layer in ("hand", "distance"))


def _geographic(georef: io.Georef | None) -> bool:
    return georef is not None and georef.geographic
