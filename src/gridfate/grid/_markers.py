"""The values that mark missing cells, and the cells that hold them."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from gridfate.grid._cells import Array, Mask, Number, as_number, cast, either, equal_to

Nodata: TypeAlias = Number | Sequence[Number] | None

HUGE = 1e30  # No real cell comes near a marker beyond this,
ROUGHLY = 1e-3  # so it may be cut as short as 3.4e38 is for 3.4028235e38.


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
    if values.dtype.kind != "f" or values.itemsize < 4:
        return equal_to(values, marker)
    largest = float(np.finfo(np.float32 if values.itemsize == 4 else np.float64).max)
    if abs(marker) >= HUGE and abs(marker) * (1 - ROUGHLY) < largest:
        near = (marker * (1 - ROUGHLY), marker * (1 + ROUGHLY))
        low, high = cast(np.clip(sorted(near), -largest, largest), values.dtype)
        return np.asarray((values >= low) & (values <= high))
    found = equal_to(values, marker)
    if values.itemsize > 4:
        for spelling in _float32_spellings(marker) - {marker}:
            found |= values == spelling
    return found


def _float32_spellings(marker: Any) -> set[float]:
    """What a marker may have become if the cells were float32 once: -9999.9 or -9999.900391."""
    narrow = cast(marker, np.dtype(np.float32))
    if not abs(float(narrow) - marker) < 1e-7 * abs(marker):
        return set()
    return {float(str(narrow)), *(float(f"{float(narrow):.{n}g}") for n in range(8, 18))}
