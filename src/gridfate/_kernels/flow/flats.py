"""Drain flats toward lower ground and away from higher (Barnes, Lehman and Mulla, 2014).

A cell is *flat* if it has no lower neighbour and is no sink. An *exit* is a level neighbour that
is not flat. Two flat cells that touch are level with each other, so flats need no labels. Their
distances differ by at most 1, so a distance is kept modulo `CYCLE`, in one byte.
"""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Codes, Counts, Neighbourhoods, Offsets, Scratch
from gridfate._kernels.flow.waves import CYCLE, UNREACHED

FLAT = 255  # As a cell's code.
OFF_FLAT = 2 * CYCLE  # As a distance.
EXIT_FALL = 255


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
        inland = UNREACHED * (bits[at] == 255)
        highs[at] = inland if codes[at] == FLAT else OFF_FLAT
    for turn in range(8):
        beside, others = code[start + offsets[turn] : stop + offsets[turn]], 255 - (1 << turn)
        for at in range(len(codes)):
            bits[at] &= others if beside[at] == FLAT else 255
    for at in range(len(codes)):
        inland = UNREACHED * (bits[at] == 0)
        lows[at] = inland if codes[at] == FLAT else OFF_FLAT


@kernel
def cross(
    start: int,
    stop: int,
    offsets: Offsets,
    directions: Codes,
    exits: Neighbourhoods,
    to_exit: Counts,
    from_higher: Counts,
    falls: Scratch,
    greatest: Scratch,
    code: Codes,
) -> None:
    """Send each flat cell to an exit, or else to the lowest ``2 * to_exit - from_higher``.

    Of equals, the first wins. That sum falls by 1 or more toward an exit, so no walk comes back.
    Its falls lie between -3 and 3, so they are held with 4 added, and with a higher bit set if the
    neighbour is flat. This uses up `exits`.
    """
    # Each loop either computes or compares. One that did both would widen its bytes to words.
    for first in range(start, stop, len(falls)):
        codes, bits = code[first : min(first + len(falls), stop)], exits[first:]
        own_lows, own_highs = to_exit[first:], from_higher[first:]
        for at in range(len(codes)):
            greatest[at] = EXIT_FALL * (own_lows[at] == OFF_FLAT)
            bits[at] &= -bits[at]  # The first exit.
        for turn in range(8):
            lows, highs = to_exit[first + offsets[turn] :], from_higher[first + offsets[turn] :]
            bit = 1 << turn & 255
            for at in range(len(codes)):
                fall = (2 * (own_lows[at] - lows[at]) - own_highs[at] + highs[at] + 4) & CYCLE - 1
                falls[at] = EXIT_FALL if bits[at] == bit else fall | ~lows[at] & OFF_FLAT
            direction = directions[turn]
            for at in range(len(codes)):
                fall, best = falls[at], greatest[at]
                greatest[at] = max(fall, best)
                codes[at] ^= (codes[at] ^ direction) * (fall > best)
