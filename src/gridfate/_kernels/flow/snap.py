"""Move gauges onto the rivers near them."""

import math

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, Positions


@kernel
def snap(
    area: Amounts,
    columns: int,
    radius: float,
    rows: Positions,
    cols: Positions,
    heights: Amounts,
    widths: Amounts,
    expected: Amounts,
    fits: Amounts,
    moved: Amounts,
    cells: Positions,
) -> None:
    """Find within `radius` the greatest area, or the closest to an `expected` one that is not NaN.

    If 0 is expected, all areas fit alike. The nearest wins a tie, and then the first. A gauge may
    lie off the grid. With no area in reach, `moved` is infinite.
    """
    for gauge in range(len(rows)):
        row, col, wanted = rows[gauge], cols[gauge], expected[gauge]
        height, width = heights[gauge], widths[gauge]
        down, across = int(min(radius / height, 2.0**53)), int(min(radius / width, 2.0**53))
        best, nearest = 0.0, math.inf
        for other_row in range(max(row - down, 0), min(row + down + 1, len(area) // columns)):
            for other_col in range(max(col - across, 0), min(col + across + 1, columns)):
                fit = area[other_row * columns + other_col]
                if fit > 0 and wanted == wanted:
                    fit = min(fit, wanted) / max(fit, wanted) if wanted else 1.0
                if fit > 0 and fit >= best:
                    north, east = (other_row - row) * height, (other_col - col) * width
                    distance = math.sqrt(north * north + east * east)
                    if distance <= radius and (fit > best or distance < nearest):
                        best, nearest = fit, distance
                        cells[gauge] = other_row * columns + other_col
        fits[gauge], moved[gauge] = best, nearest
