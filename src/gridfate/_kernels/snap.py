"""Move gauges onto the rivers near them."""

import math

from gridfate._kernels.buffers import Amounts, Positions
from gridfate._kernels.jit import kernel


@kernel
def snap(
    area: Amounts,
    columns: int,
    heights: Amounts,
    widths: Amounts,
    radius: float,
    expected: Amounts,
    rows: Positions,
    cols: Positions,
    moved: Amounts,
) -> None:
    """Move each cell within `radius` to the greatest area, or the closest to one that is not NaN.

    The nearest wins a tie, and then the first. With only nodata in reach, `moved` is infinite.
    """
    for gauge in range(len(rows)):
        row, col, wanted = rows[gauge], cols[gauge], expected[gauge]
        height, width = heights[row], widths[row]
        down, across = int(min(radius / height, len(heights))), int(min(radius / width, columns))
        best, nearest = 0.0, math.inf
        for other_row in range(max(row - down, 0), min(row + down + 1, len(heights))):
            for other_col in range(max(col - across, 0), min(col + across + 1, columns)):
                fit = area[other_row * columns + other_col]
                if fit > 0 and wanted == wanted:
                    fit = min(fit, wanted) / max(fit, wanted)
                if fit > 0 and fit >= best:
                    north, east = (other_row - row) * height, (other_col - col) * width
                    distance = math.sqrt(north * north + east * east)
                    if distance <= radius and (fit > best or distance < nearest):
                        best, nearest = fit, distance
                        rows[gauge], cols[gauge] = other_row, other_col
        moved[gauge] = nearest
