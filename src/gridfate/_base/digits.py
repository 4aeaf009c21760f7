"""Keep a ``float32`` 2.7 from turning into 2.700000047683716 on its way to a reader."""

from typing import Any

import numpy as np

from gridfate.grid import Array


def _is_narrow(dtype: np.dtype[Any]) -> bool:
    return dtype.kind == "f" and dtype.itemsize < 8


def narrowed(rows: Array, dtype: np.dtype[Any], *names: str) -> Array:
    """A table in which some columns have the type of the heights again, if that is a narrow one."""
    if not _is_narrow(dtype):
        return rows
    types = [
        (name, dtype if name in names else rows[name].dtype) for name in rows.dtype.names or ()
    ]
    with np.errstate(over="ignore"):
        return rows.astype(types)


def shortest(column: Array) -> Array:
    """Narrow floats as the shortest decimals that are read back as they were, in ``float64``.

    >>> shortest(np.float32([2.7, 1e-5])).tolist()
    [2.7, 1e-05]
    """
    if not _is_narrow(column.dtype):
        return column
    short = column.astype(str).astype(np.float64)
    # Text is read as float64 first, and a very few numbers do not survive being rounded twice.
    return np.where(short.astype(column.dtype) == column, short, column)
