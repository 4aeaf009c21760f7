"""Draw a window of a grid as text, with a letter for each piece."""

import string
from collections.abc import Callable, Hashable
from typing import NamedTuple

MOST_ROWS, MOST_COLS = 20, 20
_COLOURS = (34, 33, 32, 35, 36, 31)


class Drawn(NamedTuple):
    """A window as lines for a terminal, and as the text and the piece's number of each cell."""

    lines: list[str]
    rows: range
    cols: range
    cells: list[list[tuple[str, int | None]]]
    pieces: int  # In the whole grid.


class Board:
    """Names pieces in the order in which they are first drawn, and keeps those names."""

    def __init__(self, colour: bool) -> None:
        self.colour, self._width = colour, 1
        self._numbers: dict[Hashable, int] = {}

    def name(self, piece: Hashable) -> str:
        """a to z, then aa, ab and so on."""
        number, name = self._numbers.setdefault(piece, len(self._numbers)) + 1, ""
        while number:
            number, letter = divmod(number - 1, 26)
            name = string.ascii_lowercase[letter] + name
        return name

    def draw(
        self,
        rows: range,
        cols: range,
        cell: Callable[[int, int], tuple[str, Hashable]],
        pieces: int,
    ) -> Drawn:
        """`cell` gives a cell's text and its piece, or ``None``. The rulers count from 1."""
        cells = [[cell(row, col) for col in cols] for row in rows]
        width = self._width = max(self._width, *(len(text) for line in cells for text, _ in line))
        ruler = [str(col + 1) for col in cols]
        width, margin = max(width, *map(len, ruler)), len(str(rows[-1] + 1)) + 2
        lines = [" " * (margin + 3) + " ".join(mark.rjust(width) for mark in ruler)]
        for row, line in zip(rows, cells, strict=True):
            texts = (self._paint(text.rjust(width), piece) for text, piece in line)
            lines.append(f"{row + 1:>{margin}} | " + " ".join(texts))
        numbered = [[(text, self._numbers.get(piece)) for text, piece in line] for line in cells]
        return Drawn([line.rstrip() for line in (*lines, "")], rows, cols, numbered, pieces)

    def number(self, piece: Hashable) -> int:
        return self._numbers[piece]

    def _paint(self, text: str, piece: Hashable) -> str:
        if not self.colour or piece is None:
            return text
        return f"\x1b[{_COLOURS[self._numbers[piece] % len(_COLOURS)]}m{text}\x1b[0m"


def around(row: int, col: int, rows: range, cols: range) -> tuple[range, range]:
    """All of a grid if it fits the terminal, or else a window about a cell."""
    if fits(rows, cols):
        return rows, cols

    def near(at: int, whole: range, length: int) -> range:
        start = max(whole.start, min(at - length // 2, whole.stop - length))
        return range(start, min(start + length, whole.stop))

    return near(row, rows, 11), near(col, cols, 15 if len(cols) < 10_000 else 7)


def fits(rows: range, cols: range) -> bool:
    return len(rows) <= MOST_ROWS and len(cols) <= MOST_COLS
