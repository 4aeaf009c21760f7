"""Add columns to the library's tables."""

from collections.abc import Mapping

import numpy as np

from gridfate.grid import Array


def columns_of(rows: Array) -> dict[str, Array]:
    return {name: rows[name] for name in rows.dtype.names or ()}


def table_of(columns: Mapping[str, Array]) -> Array:
    length = len(next(iter(columns.values())))
    rows = np.empty(length, [(name, column.dtype) for name, column in columns.items()])
    for name, column in columns.items():
        rows[name] = column
    return rows


def with_before(rows: Array, earlier: Array | None) -> Array:
    """A report, and beside it the same one without the changes."""
    if earlier is None:
        return rows
    return table_of(columns_of(rows) | {f"before_{n}": c for n, c in columns_of(earlier).items()})


def extended(rows: Array, added: Mapping[str, Array]) -> Array:
    """With more columns. One of the user's that has such a name gets ``own_`` before it."""
    taken = {name.casefold() for name in added}
    kept = {f"own_{n}" if n.casefold() in taken else n: c for n, c in columns_of(rows).items()}
    return table_of(kept | dict(added))
