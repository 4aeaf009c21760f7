"""Answer a piper input that keeps every promise, in less time than NumPy takes to load.

A set of cells is one Python integer with a bit for each, the first cell's highest. So a shift
moves all walkers at once.
"""

import re

LONGEST_SIDE = 1_000
ROUNDS = 16  # Of moving all walkers. On random arrows, that brings nearly all to their loops.


def count_loops(data: bytes | str) -> int | None:
    """The number of loops, or ``None`` if the input is not plainly as the judge gives it."""
    if len(data) > 2 * LONGEST_SIDE**2:
        return None
    text = data.encode(errors="replace") if isinstance(data, str) else bytes(data)
    header, *rows = [line.strip() for line in text.rstrip().splitlines()] or [b""]
    sides = re.fullmatch(rb"(\d{1,4}) (\d{1,4})", header)
    if not sides or len(rows) != int(sides[1]) or set(map(len, rows)) != {int(sides[2])}:
        return None
    letters, width = b"".join(rows), len(rows[0])
    if max(len(rows), width) > LONGEST_SIDE or letters.translate(None, b"UDLR"):
        return None
    rims = rows[0], rows[-1], letters[::width], letters[width - 1 :: width]
    if any(outward in rim for outward, rim in zip(b"UDLR", rims, strict=True)):
        return None
    return _count_loops(letters, width)


def _count_loops(letters: bytes, width: int) -> int:
    stood = (1 << len(letters)) - 1
    upright, back = (
        int(letters.translate(bytes.maketrans(b"UDLR", bits)), 2) for bits in (b"1100", b"1010")
    )
    up, down = upright & back, upright & ~back
    left, right = back ^ up, stood ^ (upright | back)
    # Most loops are two cells that face each other. The others are among the cells on which
    # walkers still stand after some moves, which are few enough to walk from one by one.
    across, along = right & left << 1, down & up << width
    for _ in range(ROUNDS):
        sideways = (stood & left) << 1 | (stood & right) >> 1
        stood = sideways | (stood & up) << width | (stood & down) >> width
    stood &= ~(across | across >> 1 | along | along >> width)
    unwalked = bytearray(f"{stood:0{len(letters)}b}", "ascii")
    return across.bit_count() + along.bit_count() + _count_by_walking(letters, width, unwalked)


def _count_by_walking(letters: bytes, width: int, unwalked: bytearray) -> int:
    """Count the walks from cells marked ``1`` that run into themselves."""
    steps = dict(zip(b"UDLR", (-width, width, -1, 1), strict=True))
    loops, start, mark = 0, 0, ord("1")
    while (start := unwalked.find(mark, start)) >= 0:
        cell, walk = start, []
        while unwalked[cell] == mark:
            unwalked[cell] = 0
            walk.append(cell)
            cell += steps[letters[cell]]
        loops += cell in walk
    return loops
