"""Compiler intrinsics in their plain Python form. `compiler` has their compiled form."""

from typing import Any


def as_word(bits: int) -> int:
    """Cast to ``uint64`` when compiled, since Numba makes a float of a signed and an unsigned."""
    return bits


def prefetch(array: Any, index: int) -> None:
    """Start loading an item that will be needed soon. An index out of range is harmless."""


def lowest_bit(bits: int) -> int:
    """The place of the lowest bit that is set. One must be."""
    return (bits & -bits).bit_length() - 1


def count_bits(bits: int) -> int:
    """How many bits are set. Interpreted, the number must not be negative."""
    return bits.bit_count()
