"""Keep a ``float32`` 2.7 from turning into 2.700000047683716 on its way to a reader."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate.grid import Array, cast


def _is_narrow(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" and dtype.itemsize < 8


def with_digits_of(dtype: np.dtype[Any], rows: Array, *names: str) -> Array:
    """The same table, in which some ``float64`` columns remember the narrow type of their data."""
    if not _is_narrow(dtype):
        return rows
    marked = np.dtype(np.float64, metadata={"digits_of": dtype})
    return rows.astype(
        [(name, marked if name in names else rows[name].dtype) for name in rows.dtype.names or ()]
    )


def shortest(column: Array) -> Array:
    """Narrow floats as the shortest decimals that are read back as they were, in ``float64``.

    >>> shortest(np.float32([2.7, 1e-5])).tolist()
    [2.7, 1e-05]
    """
    marks: Mapping[str, Any] = column.dtype.metadata or {}
    dtype = marks.get("digits_of", column.dtype)
    if not _is_narrow(dtype):
        return column
    column = cast(column, dtype)
    short = column.astype(str).astype(np.float64)
    # Text is read as float64 first, and a very few numbers do not survive being rounded twice.
    return np.asarray(np.where(short.astype(column.dtype) == column, short, column))
