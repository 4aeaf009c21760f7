"""The rows of a text grid of direction letters."""

import numpy as np

from gridfate.encodings import LETTERS
from gridfate.errors import InputError, quote
from gridfate.grid import Array
from gridfate.io.text.delimited import Row, Table, count_numbers, has_error_value, words_of

ARROWS = "".join(LETTERS)


def are_arrows(fields: list[str], gap: str) -> bool:
    return set("".join(words_of(fields))) <= set(ARROWS + gap)


class Letters:
    """Collects the rows of a grid of directions. `gap` is the letter for nodata, if any."""

    def __init__(self, table: Table, gap: str) -> None:
        self._table, self._allowed = table, set(ARROWS + gap)
        self._length = len("".join(words_of(table.sample[-1].fields)))
        self._rows: list[str] = []
        self.span = table.sample[-1].span

    def is_comment(self, row: Row) -> bool:
        """Whether a marked line is a comment, rather than a row that starts with a wall."""
        letters = "".join(words_of(row.fields))
        fits = len(letters) == self._length and set(letters) <= self._allowed | set("#%/")
        return not (fits or has_error_value(row.cells[:1]))

    def is_title(self, row: Row) -> bool:
        """Words, rather than a row with slips in it, which must be an error."""
        words = words_of(row.fields)
        letters = "".join(words)
        strays = sum(letter not in self._allowed for letter in letters)
        if not strays or has_error_value(words) or count_numbers(words) == len(words) > 1:
            return False
        if len(letters) == self._length and letters in (letters.upper(), letters.lower()):
            return False
        return abs(len(letters) - self._length) > 1 or 2 * strays > len(letters)

    def add(self, row: Row) -> int:
        """Take a row, and give its number of cells."""
        words = words_of(row.fields)
        letters = "".join(words)
        if not self._allowed.issuperset(letters):
            stray = next(letter for letter in letters if letter not in self._allowed)
            word = next(word for word in words if stray in word)
            raise InputError(
                f"line {row.line}, column {self._table.text(row).find(stray) + 1}: "
                f"{quote(word if has_error_value([word]) else stray)} is neither "
                "a number nor a direction (UDLR, NSWE or ^v<>)"
            )
        if len(words) > 1 and len(words) != len(letters):
            raise InputError(
                f"line {row.line}: {quote(max(words, key=len))} is not one letter. "
                "Diagonal directions need a numeric encoding."
            )
        if "" in row.cells:
            item = row.fields.index("", row.span.start) + 1
            raise InputError(f"line {row.line}, item {item}: empty, where a direction belongs")
        self._rows.append(letters)
        return len(letters)

    def finish(self) -> tuple[Array, None]:
        return np.array(["".join(self._rows)]).view("U1"), None
