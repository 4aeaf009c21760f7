"""How a kernel's arguments reach machine code: as a flat list of addresses, lengths and numbers.

A *signature* has all that decides the code, and nothing else. It holds a *kind* for each argument:
a flat array's dtype, a number's ctypes type, or a named tuple's fields with a kind for each.
"""

import ctypes
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Signature: TypeAlias = tuple[Any, ...]

# Numbers act as they do interpreted, whatever their width. Only a word of bits stays unsigned.
NUMBERS: dict[type, Any] = {
    **{np.dtype(code).type: ctypes.c_int64 for code in np.typecodes["AllInteger"]},
    **{np.dtype(code).type: ctypes.c_double for code in np.typecodes["Float"]},
    np.uint64: ctypes.c_uint64,
    np.bool_: ctypes.c_bool,
    bool: ctypes.c_bool,
    int: ctypes.c_int64,
    float: ctypes.c_double,
}

_address_of: Any = (ctypes.c_char * 0).from_buffer


class Group(NamedTuple):
    """The kind of a named tuple."""

    names: tuple[str, ...]
    kinds: Signature


def flatten(arguments: tuple[Any, ...], words: list[Any]) -> Signature:
    """Add the arguments to `words`, and return their signature. Each address holds its array."""
    kinds: list[Any] = []
    for argument in arguments:
        if isinstance(argument, np.ndarray):
            if argument.ndim != 1:
                raise TypeError("a kernel takes flat arrays")
            # The first way is seven times as quick, but refuses an array that is read-only.
            if argument.flags.carray:
                words += _address_of(argument), len(argument)
            else:
                words += np.ascontiguousarray(argument).ctypes, len(argument)
            kinds.append(argument.dtype)
        elif isinstance(argument, tuple):
            named: Any = argument
            kinds.append(Group(named._fields, flatten(argument, words)))
        else:
            if type(argument) is int and not -(2**63) <= argument < 2**63:
                raise OverflowError("a kernel takes integers of 64 bits")  # ctypes would cut it.
            words.append(argument.item() if isinstance(argument, np.generic) else argument)
            kinds.append(NUMBERS[type(argument)])
    return tuple(kinds)


def word_types(signature: Signature) -> Iterator[Any]:
    """The ctypes type of each word that `flatten` lists."""
    for kind in signature:
        if isinstance(kind, np.dtype):
            yield from (ctypes.c_void_p, ctypes.c_ssize_t)
        elif isinstance(kind, Group):
            yield from word_types(kind.kinds)
        else:
            yield kind


def spelled(signature: Signature) -> str:
    """A signature as text that is the same in every process.

    >>> pair = NamedTuple("Pair", [("low", int), ("high", float)])(7, np.float32(0.5))
    >>> spelled(flatten((np.zeros(3, "u1"), pair), []))
    'uint8[] (low=int64 high=float64)'
    """
    return " ".join(map(_spelled_kind, signature))


def _spelled_kind(kind: Any) -> str:
    if isinstance(kind, np.dtype):
        return f"{kind}[]"
    if isinstance(kind, Group):
        fields = zip(kind.names, map(_spelled_kind, kind.kinds), strict=True)
        return f"({' '.join(map('='.join, fields))})"
    return str(np.dtype(kind))
