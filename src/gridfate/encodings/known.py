"""The ways in which tools write flow directions."""

import numbers
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from types import MappingProxyType
from typing import Any

import numpy as np

from gridfate.errors import InputError, Parameter
from gridfate.grid import brief

# Codes 0 to 7 are these steps, with north the previous row. The next three end a walk.
STEPS = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))
PIT, EDGE, INTO_NODATA, NODATA, UNKNOWN = range(8, 13)

LETTERS = {"RrEe>": 0, "DdSsVv": 2, "LlWw<": 4, "UuNn^": 6}


@dataclass(frozen=True)
class Encoding:
    """The codes with which a raster writes D8 flow directions.

    Parameters
    ----------
    directions : sequence of int
        The codes for east, south-east, south, south-west, west, north-west, north and north-east.
    pits : iterable of int, optional
        Codes of cells that drain nowhere.
    nodata : iterable of int, optional
        Codes of missing cells.
    edges : iterable of int, optional
        Codes of cells that drain off the map.

    Examples
    --------
    >>> arcgis = Encoding([1, 2, 4, 8, 16, 32, 64, 128], pits=[0, 1 + 4, 16 + 64])
    """

    directions: Iterable[int]
    pits: Iterable[int] = ()
    nodata: Iterable[int] = ()
    _: KW_ONLY
    edges: Iterable[int] = ()

    def __post_init__(self) -> None:
        seen: set[int] = set()
        for name in ("directions", "pits", "nodata", "edges"):
            given = getattr(self, name)
            codes = tuple(given) if isinstance(given, Iterable) else (given,)
            if isinstance(given, Mapping | set) and name == "directions":
                raise InputError("directions must be a sequence, in the order E SE S SW W NW N NE")
            for code in codes:
                if not isinstance(code, numbers.Integral):
                    raise InputError(f"{name} must be whole numbers, not {brief(code)}")
                if code in seen:
                    raise InputError(f"code {code} has two meanings in this encoding")
                seen.add(int(code))
            if name == "directions" and len(codes) != 8:
                raise InputError(f"directions must be 8 codes, from east on, not {len(codes)}")
            object.__setattr__(self, name, tuple(map(int, codes)))


POWERS = (1, 2, 4, 8, 16, 32, 64, 128)
ENCODINGS: Mapping[str, Encoding] = MappingProxyType(
    {
        "esri": Encoding(POWERS, pits=[0]),
        "merit": Encoding(POWERS, pits=[0, -1, 255], nodata=[-9, 247]),
        "pysheds": Encoding(POWERS, pits=[-2, -1], nodata=[0]),
        "whitebox": Encoding([2, 4, 8, 16, 32, 64, 128, 1], pits=[0], nodata=[-32768]),
        "ldd": Encoding([6, 3, 2, 1, 4, 7, 8, 9], pits=[5], nodata=[255]),
        "taudem": Encoding([1, 8, 7, 6, 5, 4, 3, 2], nodata=[-32768]),
        "grass": Encoding([8, 7, 6, 5, 4, 3, 2, 1], pits=[0], edges=range(-8, 0)),
        "saga": Encoding([2, 3, 4, 5, 6, 7, 0, 1], nodata=[-1]),
        "richdem": Encoding([5, 6, 7, 8, 1, 2, 3, 4], pits=[0], nodata=[255]),
    }
)
"""The named encodings."""


def as_encoding(encoding: str | Encoding | None) -> Encoding:
    if isinstance(encoding, Encoding):
        return encoding
    names = ", ".join(ENCODINGS)
    if encoding is None:
        raise InputError(f"numeric directions need an encoding, which is never guessed: {names}")
    if not isinstance(encoding, str) or encoding.lower() not in ENCODINGS:
        raise InputError(f"unknown encoding {brief(encoding)}: choose from {names}")
    return ENCODINGS[encoding.lower()]


def with_tied_sinks(encoding: str | Encoding | None) -> Encoding:
    """An encoding whose other bytes are pits: ArcGIS sums the codes of a sink's tied directions."""
    base = as_encoding(encoding)
    if base.directions != POWERS:
        raise InputError(
            Parameter("tied_sinks"), " is for ArcGIS's codes, 1, 2, 4 and so on to 128"
        )
    known = {*base.directions, *base.pits, *base.nodata, *base.edges}
    return replace(base, pits=[*base.pits, *(code for code in range(256) if code not in known)])


def pit_code(encoding: str | Encoding | None, dtype: np.dtype[Any], nodata: Any) -> int:
    """The code with which to write a pit into a grid."""
    if dtype.kind in "SU":
        raise InputError("direction letters have no way to write a pit")
    for code in as_encoding(encoding).pits:
        if code != nodata and np.array(code).astype(dtype).item() == code:
            return code
    name = repr(encoding) if isinstance(encoding, str) else "this encoding"
    raise InputError(f"{name} has no code for a pit that fits {dtype} and is not nodata")


def meanings_of(encoding: Encoding, dtype: np.dtype[Any]) -> dict[int, int]:
    """The internal code, such as a step or `PIT`, for each value of an encoding."""
    meanings = {value: code for code, value in enumerate(encoding.directions)}
    for values, code in ((encoding.pits, PIT), (encoding.edges, EDGE), (encoding.nodata, NODATA)):
        meanings |= dict.fromkeys(values, code)
    if dtype == np.int8 and 128 in meanings:
        meanings.setdefault(-128, meanings[128])
    return meanings
