"""Read and write the judge's input formats: a line of two numbers, then a table."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridfate._base.text import MOST_DIGITS, Tokens, decode_text, tokenize
from gridfate.errors import InputError, plural, quote
from gridfate.grid import Array, Cell, first_cell
from gridfate.judge._names import MOST_BYTES

MOST_CELLS = 100_000_000
MOST_ORIGINS = 10_000_000
WIDEST_WORLD = 2_000_000_000


class Puzzle(NamedTuple):
    """One input: the heights, the letters, or the origins with the width of their world."""

    table: Array
    world: int = 0
    lines: Array | None = None  # Where each row stood in its file.

    def line(self, row: int) -> int:
        return row + 2 if self.lines is None else int(self.lines[row])

    def place(self, cell: Cell, noun: str = "item") -> str:
        return f"line {self.line(cell[0])}, {noun} {cell[1] + 1}"


class _Body(NamedTuple):
    text: bytes
    first_line: int


def read_iceberg(data: bytes | str) -> Puzzle:
    rows, cols, body = _read_grid_header(data)
    puzzle = _read_table(body, rows, cols, "height", _numbers)
    if cell := first_cell(puzzle.table < 0):
        raise InputError(f"{puzzle.place(cell)}: height {puzzle.table[cell]} is negative")
    return puzzle


def read_piper(data: bytes | str) -> Puzzle:
    rows, cols, body = _read_grid_header(data)
    return _read_table(body, rows, cols, "letter", _letters)


def read_civilization(data: bytes | str) -> Puzzle:
    world, origins, body = _read_header(data, "N K")
    _check_limit(body, world, WIDEST_WORLD, "cells on a side")
    _check_limit(body, origins, MOST_ORIGINS, "origins")
    puzzle = _read_table(body, origins, 2, "coordinate", _numbers)
    if cell := first_cell((puzzle.table < 1) | (puzzle.table > world)):
        row = cell[0]
        x, y = puzzle.table[row]
        raise InputError(
            f"line {puzzle.line(row)}: point {x} {y} is outside the world, from 1 to {world:,}"
        )
    return puzzle._replace(world=world)


def write(puzzle: Puzzle) -> str:
    """The text of a puzzle, as the judge would give it."""
    rows, cols = puzzle.table.shape
    header = f"{puzzle.world} {rows}" if puzzle.world else f"{rows} {cols}"
    if puzzle.table.dtype.kind == "S":
        lines = [row.tobytes().decode() for row in puzzle.table]
    else:
        lines = [" ".join(map(str, row)) for row in puzzle.table.tolist()]
    return "\n".join([header, *lines, ""])


def _read_header(data: bytes | str, names: str) -> tuple[int, int, _Body]:
    if len(data) > MOST_BYTES:
        raise InputError(f"the input is over the limit of {MOST_BYTES:,} bytes")
    text = decode_text(data)
    trimmed = text.lstrip()
    if not trimmed:
        raise InputError(f"the input is empty: it should begin with a line '{names}'")
    line = 1 + text.count("\n", 0, len(text) - len(trimmed))
    header, _, rest = trimmed.partition("\n")
    found = re.fullmatch(r"\+?(\d{1,30})\s+\+?(\d{1,30})\s*", header, re.ASCII)
    if not found or min(map(int, found.groups())) < 1:
        shown = quote(header.strip())
        raise InputError(f"line {line}: expected '{names}', two whole numbers from 1, not {shown}")
    return int(found[1]), int(found[2]), _Body(rest.encode(errors="replace"), line + 1)


def _read_grid_header(data: bytes | str) -> tuple[int, int, _Body]:
    rows, cols, body = _read_header(data, "N M")
    _check_limit(body, rows * cols, MOST_CELLS, "cells")
    return rows, cols, body


def _check_limit(body: _Body, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise InputError(
            f"line {body.first_line - 1}: {amount:,} {unit} is over the limit of {limit:,}"
        )


def _read_table(
    body: _Body, rows: int, cols: int, noun: str, read: Callable[[Tokens], tuple[Array, Array]]
) -> Puzzle:
    """Gather only what the file holds, so that a header cannot make us allocate more."""
    blocks, lines, seen = [], [], 0
    for tokens in tokenize(body.text, body.first_line):
        items, counts = read(tokens)
        uneven = counts[: rows - seen] != cols
        if uneven.any():
            at = uneven.argmax()
            found = plural(counts[at], noun)
            raise InputError(f"line {tokens.lines[at]}: expected {cols:,}, but found {found}")
        if seen + len(counts) > rows:
            raise InputError(
                f"line {tokens.lines[rows - seen]}: too many lines; "
                f"the header promises only {rows:,} after it"
            )
        blocks.append(items)
        lines.append(tokens.lines)
        seen += len(counts)
    if seen < rows:
        raise InputError(
            f"too few lines: the header promises {rows:,} after it, but the input ends after "
            f"{seen:,}, at line {lines[-1][-1] if lines else body.first_line - 1}"
        )
    return Puzzle(np.concatenate(blocks).reshape(rows, cols), lines=np.concatenate(lines))


def _numbers(tokens: Tokens) -> tuple[Array, Array]:
    values, faulty = tokens.integers()
    if faulty.any():
        token = int(faulty.argmax())
        (line, item), word = tokens.locate(token), tokens.word(token)
        fault = f"has over {MOST_DIGITS} digits" if word.isdecimal() else "is not a whole number"
        raise InputError(f"line {line}, item {item}: {quote(word)} {fault}")
    return values, tokens.counts


def _letters(tokens: Tokens) -> tuple[Array, Array]:
    text = tokens.text.tobytes()
    letters = text.upper().translate(None, b" \t\n\v\f")
    if letters.translate(None, b"UDLR"):
        at = len(text) - len(text.lstrip(b"UDLRudlr \t\n\v\f"))
        line, _ = tokens.locate(int(tokens.starts.searchsorted(at, "right")) - 1)
        column, stray = at - text.rfind(b"\n", 0, at), text[at : at + 4].decode(errors="replace")[0]
        raise InputError(f"line {line}, column {column}: {stray!r} is not one of U, D, L and R")
    firsts = np.cumsum(tokens.counts) - tokens.counts
    return np.frombuffer(letters, "S1"), np.add.reduceat(tokens.stops - tokens.starts, firsts)
