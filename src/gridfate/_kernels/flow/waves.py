"""A breadth-first search between eight neighbours, on bit masks in blocks of 8 by 8 cells.

A block is a word, with a byte for each column and in it a bit for each row. A wave then moves
about eight cells in a step, whichever way it runs. Distances are kept as `DIGITS` such masks.
"""

from gridfate._compile.hints import as_word
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Counts, Positions, Words

DIGITS = 3
CYCLE = 1 << DIGITS  # Distances are kept modulo this.
UNREACHED = CYCLE  # As a distance. It counts as 0, modulo `CYCLE`.
TOP_ROW = 0x0101010101010101
FIRST_COLUMN, SEVEN_COLUMNS = 2**8 - 1, 2**56 - 1


@kernel
def pack(width: int, distance: Counts, front: Words, unreached: Words) -> None:
    """Add the cells at 0, and those not reached, to the bytes of two masks."""
    stride, bit = (width + 7) // 8 * 8, 1
    for row in range(len(distance) // width):
        cells, start = distance[row * width : (row + 1) * width], row // 8 * stride
        fronts, others = front[start:], unreached[start:]
        for at in range(len(cells)):
            fronts[at] |= bit if cells[at] == 0 else 0
            others[at] |= bit if cells[at] == UNREACHED else 0
        bit = 2 * bit % 255 & 255  # Given a shift, the compiler would widen the bytes to words.


@kernel
def unpack(width: int, ones: Words, twos: Words, fours: Words, distance: Counts) -> None:
    """Shift the digits out of the bytes of three masks, and add them to the distances."""
    stride = (width + 7) // 8 * 8
    for row in range(len(distance) // width):
        cells, start = distance[row * width : (row + 1) * width], row // 8 * stride
        one, two, four = ones[start:], twos[start:], fours[start:]
        for at in range(len(cells)):
            cells[at] += (one[at] & 1) + 2 * (two[at] & 1) + 4 * (four[at] & 1)
        for digits in (one, two, four):
            for at in range(len(cells)):
                digits[at] >>= 1


@helper
def _reach(
    block: int, cells: int, unreached: Words, front: Words, queue: Positions, tail: int
) -> int:
    new = cells & unreached[block]
    if new:
        unreached[block] ^= new
        queue[tail] = block
        tail += front[block] == 0
        front[block] |= new
    return tail


@helper
def _spread_along_rows(
    block: int, cells: int, unreached: Words, front: Words, queue: Positions, tail: int
) -> int:
    within = cells | cells >> 8 | (cells & as_word(SEVEN_COLUMNS)) << 8
    tail = _reach(block - 1, (cells & as_word(FIRST_COLUMN)) << 56, unreached, front, queue, tail)
    tail = _reach(block, within, unreached, front, queue, tail)
    return _reach(block + 1, cells >> 56, unreached, front, queue, tail)


@kernel
def advance(
    wave: int,
    count: int,
    steps: int,
    across: int,
    unreached: Words,
    fronts: Words,
    queues: Positions,
    digits: Words,
) -> tuple[int, int]:
    """Continue for some steps from a `wave` of `count` blocks, and return the next such pair.

    A row has `across` blocks, and empty ones lie before the first row and after the last. Even
    waves have the first half of `fronts` and of `queues`.
    """
    blocks = len(unreached)
    while count and steps > 0:
        now, then = wave % 2, 1 - wave % 2
        front, queue = fronts[now * blocks :], queues[now * blocks :]
        ahead, coming, tail = fronts[then * blocks :], queues[then * blocks :], 0
        for block in queue[:count]:
            cells = front[block]
            front[block] = 0
            for digit in range(DIGITS):
                if wave >> digit & 1:
                    digits[digit * blocks + block] |= cells
            top, bottom = cells & as_word(TOP_ROW), cells & as_word(TOP_ROW) << 7
            within = cells | (cells ^ top) >> 1 | (cells ^ bottom) << 1
            tail = _spread_along_rows(block - across, top << 7, unreached, ahead, coming, tail)
            tail = _spread_along_rows(block, within, unreached, ahead, coming, tail)
            tail = _spread_along_rows(block + across, bottom >> 7, unreached, ahead, coming, tail)
        wave, count, steps = wave + 1, tail, steps - count
    return wave, count
