"""D8 flow directions: send each cell of a padded grid to its steepest lower neighbour."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Amounts, Codes, Keys, Neighbourhoods, Offsets, Scratch


@kernel
def descend(
    key: Keys,
    height: Amounts,
    offsets: Offsets,
    directions: Codes,
    distances: Amounts,
    steepest: Scratch,
    code: Codes,
    level: Neighbourhoods,
) -> None:
    """Give a direction to each cell that has a lower neighbour, and a bit to each level neighbour.

    The rasters hold some framed rows, with one more on either side. `distances` has eight for each
    row, in the order of `offsets`, and the first of equal slopes wins. Keys say what is lower,
    since two heights may round to the same ``float64``.
    """
    columns = len(steepest)
    for row in range(len(distances) // 8):
        start = (row + 1) * (columns + 2) + 1
        own_keys, own_heights = key[start : start + columns], height[start : start + columns]
        codes, levels = code[start : start + columns], level[start : start + columns]
        for at in range(columns):
            steepest[at] = -1.0
        # One neighbour at a time along the whole row, which vectorises.
        for turn in range(8):
            beside = start + offsets[turn]
            keys, heights = key[beside : beside + columns], height[beside : beside + columns]
            direction, distance = directions[turn], distances[8 * row + turn]
            for at in range(columns):
                slope, best = (own_heights[at] - heights[at]) / distance, steepest[at]
                steeper = (keys[at] < own_keys[at]) & (not slope <= best)
                steepest[at] = slope if steeper else best
                codes[at] = direction if steeper else codes[at]
                levels[at] |= (keys[at] == own_keys[at]) << turn
