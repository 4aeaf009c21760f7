"""Decode text, and split it into lines, tokens and whole numbers with array operations."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np

from gridfate.errors import InputError, Parameter
from gridfate.grid import Array

BLOCK = 1 << 18  # Bytes parsed at a time, which bounds the working memory.
MOST_DIGITS = 18  # Any such number fits 64 bits.
UNDECODED = "\ufffd"
NAME_THE_ENCODING = "Name the encoding, such as cp1252 or cp949, with ", Parameter("text_encoding")


def check_encoding(encoding: str | None) -> None:
    try:
        b"a".decode("utf-8" if encoding is None else encoding, "replace")
    except (LookupError, TypeError, ValueError):
        fault = f" must be an encoding such as cp1252, cp949 or utf-8, not {encoding!r}"
        raise InputError(Parameter("text_encoding"), fault) from None


def decode_text(data: bytes | str, encoding: str | None = None, errors: str = "replace") -> str:
    """Text with plain line ends and spaces, from UTF-8, UTF-16, UTF-32 or a named `encoding`.

    A byte-order mark comes before the name, which serves all the files of a command. Bytes that do
    not decode become `UNDECODED`: harmless in a title, and a named error among the data.
    """
    check_encoding(encoding)
    if isinstance(data, str):
        text = data
    else:
        unicode = json.detect_encoding(data)
        has_mark = unicode in ("utf-8-sig", "utf-16", "utf-32")
        text = data.decode(unicode if has_mark else encoding or unicode, errors)
    text = text.lstrip("\ufeff").rstrip("\x1a")
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")


@contextmanager
def advising_encoding(text: str) -> Iterator[None]:
    """Add to any error that some bytes did not decode, since they may be its cause."""
    try:
        yield
    except InputError as error:
        if UNDECODED not in text or NAME_THE_ENCODING[1] in error.parts:
            raise
        line = text.count("\n", 0, text.index(UNDECODED)) + 1
        seen = f" (Line {line} has bytes that do not decode. "
        raise InputError(*error.parts, seen, *NAME_THE_ENCODING, ".)") from None


class Tokens(NamedTuple):
    """The runs of non-blank bytes in some whole lines."""

    text: Array
    starts: Array
    stops: Array
    lines: Array  # The number of each line that is not blank,
    counts: Array  # and how many tokens it has.

    def word(self, token: int) -> str:
        return self.text[self.starts[token] : self.stops[token]].tobytes().decode(errors="replace")

    def locate(self, token: int) -> tuple[int, int]:
        """A token's line, and its place in the line from 1."""
        ends = np.cumsum(self.counts)
        at = int(ends.searchsorted(token, "right"))
        return int(self.lines[at]), int(token - ends[at] + self.counts[at] + 1)

    def integers(self) -> tuple[Array, Array]:
        """Each token's value, and which tokens are not whole numbers of `MOST_DIGITS` or fewer."""
        first = self.text[self.starts]
        negative = first == ord("-")
        starts = self.starts + (negative | (first == ord("+")))
        lengths = self.stops - starts
        faulty = (lengths == 0) | (lengths > MOST_DIGITS)
        values = np.zeros(len(starts), np.int64)
        for place in range(min(int(lengths.max(initial=0)), MOST_DIGITS)):
            digits = (self.text.take(self.stops - 1 - place, mode="clip") - 48) * (place < lengths)
            faulty |= digits > 9
            values += digits * np.int64(10**place)
        return np.where(negative, -values, values), faulty


def tokenize(data: bytes, first_line: int) -> Iterator[Tokens]:
    """The tokens of some text, a block of lines at a time."""
    start = 0
    while start < len(data):
        stop = data.find(b"\n", start + BLOCK) + 1 or len(data)
        text = np.frombuffer(data, np.uint8, stop - start, start)
        blank = (text == ord(" ")) | ((text >= ord("\t")) & (text <= ord("\r")))
        edges = np.flatnonzero(np.diff(blank, prepend=True, append=True))
        starts, stops = edges[::2], edges[1::2]
        breaks = np.flatnonzero(text == ord("\n"))
        counts = np.diff(starts.searchsorted(breaks), prepend=0, append=len(starts))
        used = np.flatnonzero(counts)
        if len(used):
            yield Tokens(text, starts, stops, first_line + used, counts[used])
        start, first_line = stop, first_line + len(breaks)
