"""The values that mark missing cells, and the cells that hold them."""

import math
import sys
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from gridfate.grid._cells import Array, Mask, Number, as_number, cast, either, equal_to

Nodata: TypeAlias = Number | Sequence[Number] | None

HUGE = 1e30  # No real cell comes near a marker beyond this,
ROUGHLY = 1e-3  # so it may be cut as short as 3.4e38 is for 3.4028235e38.
LARGEST = sys.float_info.max  # Printed to 15 digits, it is read back as infinity.
INTEGER_ENDS = (-(2**31), 1 - 2**31, 2**31 - 1, 2**32 - 1)  # A header may say -2.147484e+09.


def as_markers(nodata: Any) -> tuple[Any, ...]:
    """No value, one or several, as a tuple of numbers or of letters."""
    if nodata is None:
        return ()
    several = isinstance(nodata, list | tuple | set | frozenset | range)
    if not (several or getattr(nodata, "ndim", 0) == 1):
        nodata = (nodata,)
    return tuple(one if isinstance(one, str) else as_number(one, "nodata") for one in nodata)


def marked(values: Array, nodata: Any) -> Mask | None:
    """The cells that hold any of some markers, or ``None`` if none does."""
    found = None
    for marker in as_markers(nodata):
        found = either(found, _matches(values, marker))
    return found


def _matches(values: Array, marker: Any) -> Mask:
    """Tools print a marker and the cells that hold it to different numbers of digits."""
    if values.dtype.kind == "U":
        return np.asarray(values == str(marker))
    marker = as_number(marker, "nodata")
    is_double = values.dtype.kind == "f" and values.itemsize > 4
    if is_double and abs(marker) > LARGEST * (1 - ROUGHLY):
        edge = math.copysign(LARGEST * (1 - ROUGHLY), marker)
        return np.asarray(values >= edge if marker > 0 else values <= edge)
    if values.dtype.kind == "f" and values.itemsize >= 4:
        largest = LARGEST if is_double else float(np.finfo(np.float32).max)
        if abs(marker) >= HUGE and abs(marker) * (1 - ROUGHLY) < largest:
            near = (marker * (1 - ROUGHLY), marker * (1 + ROUGHLY))
            low, high = cast(np.clip(sorted(near), -largest, largest), values.dtype)
            return np.asarray((values >= low) & (values <= high))
    spellings = _ends_rounded_to(marker) | (_float32_spellings(marker) if is_double else set())
    found = equal_to(values, marker)
    for spelling in spellings - {marker}:
        found |= equal_to(values, spelling)
    return found


def _ends_rounded_to(marker: Any) -> set[float]:
    return {end for end in INTEGER_ENDS for n in (6, 7, 8) if float(f"{end:.{n}g}") == marker}


def _float32_spellings(marker: Any) -> set[float]:
    """What a marker may have become if the cells were float32 once: -9999.9 or -9999.900391."""
    narrow = cast(marker, np.dtype(np.float32))
    if not abs(float(narrow) - marker) < 1e-7 * abs(marker):
        return set()
    return {float(str(narrow)), *(float(f"{float(narrow):.{n}g}") for n in range(8, 18))}
