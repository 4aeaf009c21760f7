"""Drain flats toward lower ground and away from higher (Barnes, Lehman and Mulla, 2014).

A cell is *flat* if it has no lower neighbour and is no sink. An *exit* is a level neighbour that
is not flat. Two flat cells that touch are level with each other, so flats need no labels. Their
distances differ by at most 1, so a distance is kept modulo `CYCLE`, in one byte.
"""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import CellIds, Codes, Counts, Neighbourhoods, Offsets, Scratch

FLAT = 255  # As a cell's code.
CYCLE = 64
UNREACHED, OFF_FLAT = CYCLE, 2 * CYCLE  # As distances. The first counts as 0, modulo `CYCLE`.
EXIT_FALL = 4  # More than between any two flat cells.


@kernel
def mark_shores(
    start: int,
    stop: int,
    offsets: Offsets,
    code: Codes,
    level: Neighbourhoods,
    to_exit: Counts,
    from_higher: Counts,
) -> None:
    """Start the distances at 0 beside exits and higher ground. Keep only exits in `level`."""
    codes, bits = code[start:stop], level[start:stop]
    lows, highs = to_exit[start:stop], from_higher[start:stop]
    for at in range(len(codes)):
        highs[at] = (UNREACHED if bits[at] == 255 else 0) if codes[at] == FLAT else OFF_FLAT
    for turn in range(8):
        beside, others = code[start + offsets[turn] : stop + offsets[turn]], 255 - (1 << turn)
        for at in range(len(codes)):
            bits[at] &= others if beside[at] == FLAT else 255
    for at in range(len(codes)):
        lows[at] = (UNREACHED if bits[at] == 0 else 0) if codes[at] == FLAT else OFF_FLAT


@kernel
def measure(
    head: int, tail: int, steps: int, offsets: Offsets, distance: Counts, queue: CellIds
) -> tuple[int, int]:
    """Continue a breadth-first search over the flats. The queue needs one spare place."""
    stop = head + steps
    while head < min(tail, stop):
        cell = queue[head]
        # The cell that is due soon or, in a narrow channel, one that lies straight ahead.
        soon = queue[min(head + 12, tail - 1)]
        soon += 5 * (cell - queue[max(head - 1, 0)]) * (tail - head == 1)
        prefetch(distance, soon + offsets[2])
        prefetch(distance, soon)
        prefetch(distance, soon + offsets[6])
        head += 1
        further = (distance[cell] + 1) % CYCLE
        for turn in range(8):
            neighbour = cell + offsets[turn]
            if distance[neighbour] == UNREACHED:
                distance[neighbour] = further
                queue[tail] = neighbour
                tail += 1
    return head, tail


@kernel
def cross(
    start: int,
    stop: int,
    offsets: Offsets,
    directions: Codes,
    turns: Codes,
    exits: Neighbourhoods,
    to_exit: Counts,
    from_higher: Counts,
    greatest: Scratch,
    code: Codes,
) -> None:
    """Send each flat cell to an exit, or else to the lowest ``2 * to_exit - from_higher``.

    Of equals, the first in `turns` wins. That sum falls by 1 or more toward an exit, so no walk
    comes back. `greatest` starts as zeros.
    """
    codes, bits = code[start:stop], exits[start:stop]
    own_lows, own_highs = to_exit[start:stop], from_higher[start:stop]
    for turn in turns:
        first, last = start + offsets[turn], stop + offsets[turn]
        lows, highs = to_exit[first:last], from_higher[first:last]
        direction, bit = directions[turn], 1 << turn
        for at in range(len(codes)):
            fall = (2 * own_lows[at] - own_highs[at] - 2 * lows[at] + highs[at]) & (CYCLE - 1)
            fall = fall if (fall < EXIT_FALL) & (lows[at] != OFF_FLAT) else 0
            fall = EXIT_FALL if bits[at] & bit else fall
            better = (fall > greatest[at]) & (own_lows[at] != OFF_FLAT)
            greatest[at] = fall if better else greatest[at]
            codes[at] = direction if better else codes[at]
