"""Check a raster of costs, and lay it out for searches."""

import math

import numpy as np

from gridfate import runtime
from gridfate._engine.frame import Frame
from gridfate._kernels.patches.dijkstra import CostGrid
from gridfate.errors import InputError
from gridfate.grid import Array, Mask, refuse_any

# No way costs more than all cells together. Within this many cheapest steps, each step still
# changes a float64 total, so a way back always leads home.
MOST_STEPS = 1.5e15
EXTREME = 1e150  # Totals between this and its inverse neither overflow nor vanish.


def lay_out(
    costs: Array, blocked: Mask | None, frame: Frame, sides: tuple[float, float], watertight: bool
) -> CostGrid:
    """Framed costs, infinite where `blocked`, whatever those cells hold."""
    cost = np.full(frame.size, math.inf)
    inside = frame.inside(cost)

    def copy(rows: slice) -> tuple[float, float]:
        strip = inside[rows]
        strip[:] = costs[rows]
        if blocked is not None:
            np.copyto(strip, math.inf, where=blocked[rows])
        with np.errstate(over="ignore", invalid="ignore"):
            return strip.min(initial=math.inf), strip.sum(where=strip < math.inf)

    strips = runtime.in_parallel("reading costs", copy, runtime.row_slices(frame.shape))
    lowest = float(min(low for low, _ in strips))
    whole = sum(float(part) for _, part in strips)
    if lowest <= 0:
        advice = "Every step must cost something: use a small cost, or make such cells walls."
        refuse_any(inside <= 0, costs, f"cost {{}} is not positive. {advice}")
    lengths = np.hypot(*np.multiply(frame.steps(8), sides).T)
    cheapest, dearest = lowest * min(sides), whole * float(lengths.max())
    if dearest > MOST_STEPS * cheapest:
        refuse_any(
            inside == inside.max(initial=0, where=inside < math.inf),
            costs,
            f"cost {{}} is too high beside the lowest, {lowest:g}: all costs together may be "
            "10^15 times that. Make such cells walls, or nodata.",
        )
    if cheapest < 1 / EXTREME or dearest > EXTREME:
        raise InputError(f"costs from {lowest:g} are too extreme to add up: scale them towards 1")
    return CostGrid(cost, frame.neighbours(8), lengths / 2, frame.width, 1 / cheapest, watertight)
