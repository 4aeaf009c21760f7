"""The bytes a cell that each command takes at its peak, besides the grid that it reads.

They are measured on the roughest data that is likely: noise for a history, and a sea of pits or of
loops for `drain`. ``make bench ARGS=estimates`` holds them against real runs.
"""

from collections.abc import Callable, Collection
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate import io
from gridfate.cli.options.changes import Changes
from gridfate.cli.options.common import Answering, Classes, Questions
from gridfate.cli.options.patches import PatchOptions
from gridfate.cli.options.rivers import RiverOptions

Estimate: TypeAlias = Callable[[np.dtype[Any], io.Georef | None], float]


class Work(NamedTuple):
    plain: float
    wide: float  # More, for cells of 8 bytes.

    def of(self, dtype: np.dtype[Any]) -> float:
        return self.plain + (self.wide if dtype.itemsize > 4 else 0)


FLOOD, ERODE, GROW, SHRINK = Work(50, 16), Work(38, 8), Work(48, 0), Work(52, 0)
DRAIN, ROUTE, RAIN = 28, Work(38, 16), Work(85, 16)
CONNECT, CONNECT_BY_COST = 50, 68

AREAS = 12  # On a geographic grid, they differ from cell to cell.
CRITICAL_TIMES, CRITICAL_TIME = 10, 3
WALLS, RATES = 3, 20
PORE_SIZES = 16
SEA, TIDE, BAND = 24, 16, 5
KEPT = 0.6  # Of a run's peak, in its result.
REPAIR, RASTER = 50, 5
GAUGES, STREAMS, WEIGHTS = 14, 6, 18
CARVE, VOIDS, RUNOFF = 10, 6, 20
LAYERS = {"heights": 16, "area": 20, "length": 20, "upstream-length": 24, "reaches": 12}
LAYERS |= {"hand": 20, "depth": 24, "distance": 22}
STREAM_CELL = 34  # About one cell in the root of n carries n.


def history_bytes(work: Work, extra: float, asked: Questions) -> Estimate:
    """`extra` is what the command's own options take."""

    def estimate(dtype: np.dtype[Any], georef: io.Georef | None) -> float:
        later = [_area_bytes(georef)]  # These come one after the other, so the greatest counts.
        if asked.origin:
            later.append(3 * CRITICAL_TIMES if dtype.itemsize > 4 else CRITICAL_TIMES)
        if asked.between:
            later.append(CRITICAL_TIME)
        return work.of(dtype) + extra + max(later) + BAND * len((asked.times or [])[1:])

    return estimate


def compared(estimate: Estimate, changes: Changes) -> Estimate:
    """With an edited copy and, to compare, the results of a first run."""

    def both(dtype: np.dtype[Any], georef: io.Georef | None) -> float:
        copy = max(dtype.itemsize, 4) + 1 if changes.edits else 0
        return copy + estimate(dtype, georef) * (1 + KEPT * changes.compare)

    return both


def connect_bytes(by_cost: bool, given: PatchOptions, changes: Changes) -> float:
    work = (CONNECT_BY_COST if by_cost else CONNECT) + RASTER * bool(given.cover or given.region)
    work += WEIGHTS * bool(given.weights) + 9 * bool(changes.edits or given.cost_edits)
    return work * (1 + KEPT * changes.compare)


def wall_bytes(classes: Classes) -> float:
    return WALLS if classes.walls or classes.wall_values else 0


def erode_bytes(classes: Classes, rate: str | None, layers: Collection[str]) -> float:
    return wall_bytes(classes) + (RATES if rate else 0) + _layer_bytes(layers)


def drain_bytes(extra: float, _: np.dtype[Any], georef: io.Georef | None) -> float:
    return DRAIN + extra + _area_bytes(georef)


def route_bytes(extra: float, dtype: np.dtype[Any], _: io.Georef | None) -> float:
    return ROUTE.of(dtype) + extra


def river_bytes(asked: RiverOptions, layers: Collection[str], answering: Answering) -> float:
    """What the options that `route` and `drain` share take."""
    extra = _layer_bytes(layers) + (WEIGHTS if asked.weights else 0)
    extra += RASTER if layers or answering.out or answering.plot or asked.basins else 0
    extra += GAUGES if asked.gauges or asked.catchment else 0
    extra += STREAMS if asked.has_streams else 0
    return extra + (STREAM_CELL / asked.stream_cells**0.5 if asked.stream_cells else 0)


def _layer_bytes(layers: Collection[str]) -> float:
    return sum(LAYERS.get(layer, 0) for layer in layers)


def _area_bytes(georef: io.Georef | None) -> float:
    return AREAS if georef and georef.geographic else 0
