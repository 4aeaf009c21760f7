"""Columns of a user's own table, in types that every output can hold."""

import datetime
import json

import numpy as np

from gridfate.grid import Array

_NESTED = list, tuple, set, frozenset, dict, np.ndarray


def plain_column(values: Array) -> Array:
    """The same column, with text for lists and mappings (JSON), bytes (hexadecimal) and times."""
    if values.dtype.kind != "O":
        return values
    return np.fromiter(map(_plain, values), object, len(values))


def _plain(value: object) -> object:
    if isinstance(value, _NESTED):
        return json.dumps(_for_json(value), ensure_ascii=False, default=str)
    if isinstance(value, np.number | np.bool_):
        return value.item()
    if isinstance(value, datetime.time):
        return value.isoformat()
    return value.hex() if isinstance(value, bytes) else value


def _for_json(value: object) -> object:
    if isinstance(value, np.ndarray):
        return _for_json(value.tolist())
    if isinstance(value, dict):
        return {str(key): _for_json(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    return list(map(_for_json, value)) if isinstance(value, list | tuple) else _plain(value)
