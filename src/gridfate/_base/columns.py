"""Columns of a user's own table, in types that every output can hold."""

import datetime
import itertools
import json
import re
from collections.abc import Mapping

import numpy as np

from gridfate.grid import Array

NAME_COLUMNS = ("name", "title", "label", "station", "town", "place")
KEY_COLUMNS = ("fid", "gml_id")  # A format's own, which name places only if nothing else does.
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_IN_FIGURES = r"\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}"
_IN_WORDS = rf"(\d\d?[-. ]+{_MONTH}|{_MONTH} \d\d?)[-, ]+(\d\d){{1,2}}"
_DATE = re.compile(rf"\s*({_IN_FIGURES}|{_IN_WORDS})([ T].*)?", re.IGNORECASE)
_NESTED = list, tuple, set, frozenset, dict, np.ndarray


def guess_name_column(columns: Mapping[str, Array]) -> str | None:
    """One with a usual title, or the first of text that is no dates, or else one of keys."""
    titles = {title.casefold(): title for title in reversed(list(columns))}
    usual = (titles[name] for name in NAME_COLUMNS if name in titles)
    named = (title for title in columns if "name" in title.casefold())
    text = (title for title, values in columns.items() if any(isinstance(v, str) for v in values))
    own_text = (title for title in text if title.casefold() not in KEY_COLUMNS)
    keys = (titles[name] for name in ("id", *KEY_COLUMNS) if name in titles)
    guesses = itertools.chain(usual, named, own_text, keys)
    return next((title for title in guesses if not _holds_dates(columns[title])), None)


def _holds_dates(values: Array) -> bool:
    first = next((value for value in values if value is not None and str(value).strip()), "")
    return _DATE.fullmatch(str(first)) is not None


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
