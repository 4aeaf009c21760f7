"""Hints and instructions for the compiler, with what they come to when interpreted."""

from typing import Any


def as_word(bits: int) -> int:
    """Compiled, a ``uint64``. A signed number would make a float of one that it met."""
    return bits


def prefetch(array: Any, index: int) -> None:
    """Start loading an item that will be needed soon. An index out of range is harmless."""


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. One must be."""
    return (bits & -bits).bit_length() - 1
