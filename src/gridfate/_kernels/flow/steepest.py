"""D8 flow directions: send each cell of a padded grid to its steepest lower neighbour."""

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Codes, Keys, Neighbourhoods, Offsets, Scratch
from gridfate._kernels.flow.flats import FLAT


@kernel
def descend(
    key: Keys,
    height: Amounts,
    offsets: Offsets,
    directions: Codes,
    turns: Codes,
    distances: Amounts,
    steepest: Scratch,
    found: Scratch,
    code: Codes,
    level: Neighbourhoods,
) -> None:
    """Give a direction to each cell that has a lower neighbour, and a bit to each level neighbour.

    The rasters hold some framed rows, with one more on either side. `distances` has eight for each
    row, in the order of `offsets`, and of equal slopes the first in `turns` wins. Keys say what is
    lower, since two heights may round to the same ``float64``.
    """
    columns = len(steepest)
    for row in range(len(distances) // 8):
        start = (row + 1) * (columns + 2) + 1
        own_keys, own_heights = key[start : start + columns], height[start : start + columns]
        codes, levels = code[start : start + columns], level[start : start + columns]
        for at in range(columns):
            steepest[at], found[at] = -1.0, FLAT
        # One neighbour at a time along the whole row. That vectorises if every store is made, and
        # none is of a byte, so `found` holds the bits above the code.
        for turn in turns:
            beside = start + offsets[turn]
            keys, heights = key[beside : beside + columns], height[beside : beside + columns]
            direction, distance, bit = directions[turn], distances[8 * row + turn], 256 << turn
            for at in range(columns):
                slope, best = (own_heights[at] - heights[at]) / distance, steepest[at]
                is_lower, both = keys[at] < own_keys[at], found[at]
                both = both & ~255 | direction if is_lower & (not slope <= best) else both
                found[at] = both | bit * (keys[at] == own_keys[at])
                steepest[at] = max(slope if is_lower else -1.0, best)
        for at in range(columns):
            codes[at], levels[at] = found[at] & 255, found[at] >> 8


@kernel
def descend_to_lowest(
    height: Amounts,
    offsets: Offsets,
    distances: Amounts,
    winners: Codes,
    found: Scratch,
    code: Codes,
    level: Neighbourhoods,
) -> None:
    """`descend`, with three slopes a cell: to the lowest neighbour at each distance.

    That is the same unless two drops round to one slope. `offsets` go round the sides, and then the
    corners, from any start. `winners` has the code for each set of tied neighbours. Nodata must be
    the highest, and `level` is right only for flat cells.
    """
    columns = len(found)
    for row in range(len(distances) // 8):
        start = (row + 1) * (columns + 2) + 1
        own, codes, levels = height[start:], code[start : start + columns], level[start:]
        east, north = height[start + offsets[0] :], height[start + offsets[1] :]
        west, south = height[start + offsets[2] :], height[start + offsets[3] :]
        north_east, north_west = height[start + offsets[4] :], height[start + offsets[5] :]
        south_west, south_east = height[start + offsets[6] :], height[start + offsets[7] :]
        wide, tall, diagonal = distances[8 * row], distances[8 * row + 1], distances[8 * row + 4]
        for at in range(len(codes)):
            across, row_bits = _lower(east[at], west[at], 1, 4)
            along, column_bits = _lower(north[at], south[at], 2, 8)
            upper, upper_bits = _lower(north_east[at], north_west[at], 16, 32)
            under, under_bits = _lower(south_west[at], south_east[at], 64, 128)
            corner, corner_bits = _lower(upper, under, upper_bits, under_bits)
            top = 1.0 * own[at]  # This makes the slopes `float64`.
            slopes = (top - across) / wide, (top - along) / tall, (top - corner) / diagonal
            best = max(0.0, slopes[0], slopes[1], slopes[2])
            tied = row_bits * (slopes[0] == best) | column_bits * (slopes[1] == best)
            tied |= corner_bits * (slopes[2] == best)
            found[at] = tied << 8 | tied * (best > 0)  # With no slope, the tied are level.
        for at in range(len(codes)):
            codes[at], levels[at] = found[at] & 255, found[at] >> 8
        for at in range(len(codes)):
            codes[at] = winners[codes[at]]


@helper
def _lower(one: float, other: float, bits: int, other_bits: int) -> tuple[float, int]:
    """The lower of two heights, with its bits, or with those of both."""
    return min(one, other), bits * (one <= other) | other_bits * (other <= one)
