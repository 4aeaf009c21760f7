"""Decode the text of a layer that was read byte for byte, as Latin-1.

Left to itself, GDAL takes a Shapefile that names no encoding for Latin-1, and drops the bytes that
do not fit one that it names. It does both in silence.
"""

import codecs
import re
from collections.abc import Iterator

import numpy as np

from gridfate._base.text import NAME_THE_ENCODING
from gridfate.errors import InputError, quote, require, warn
from gridfate.grid import Array
from gridfate.io.vectors.layers import Layer

BYTEWISE = "ISO-8859-1"
_LANGUAGE_BYTE = 29  # In the header of a .dbf,
_NO_LANGUAGE = b"", b"\0", b"\x57"  # where the last means "that of the computer that wrote this".
_ENDS_EARLY = "unexpected end of data", "incomplete multibyte sequence"  # As Python's codecs say.


def recoded(columns: dict[str, Array], layer: Layer, named: str | None) -> dict[str, Array] | None:
    """The columns with their true text, or None to leave that to GDAL."""
    foreign = [text for text in _texts(columns) if not text.isascii()]
    if not foreign:
        return columns
    declared = _declared(layer)
    is_utf8 = all(_decode(text, "utf-8") for text in foreign)
    # One encoding is named for all the files of a command, so it spares those that are right.
    if is_utf8 and (declared == "utf-8" or not (declared or named)):
        return _decoded(columns, "utf-8")
    if encoding := named or declared:
        columns = _decoded(columns, encoding)
        if is_utf8 and not named:
            shown, other = (quote(_decode(foreign[0], way) or "") for way in (encoding, "utf-8"))
            seen = f"its .cpg says {encoding}, which gives {shown}, where utf-8 gives {other}. "
            warn(seen, *NAME_THE_ENCODING)
        return columns
    if _gdal_knows_encoding(layer):
        return None
    seen = f"no .cpg gives its encoding, so it was read as latin-1: {quote(foreign[0])}. "
    warn(seen, *NAME_THE_ENCODING)
    return columns


def _texts(columns: dict[str, Array]) -> Iterator[str]:
    yield from columns
    for values in columns.values():
        if values.dtype.kind == "O":
            yield from (value for value in values if isinstance(value, str))


def _declared(layer: Layer) -> str | None:
    """The encoding that a file claims, which a .cpg may write as ``ANSI 1251`` or ``88591``."""
    if layer.suffix != ".shp":
        return "utf-8"
    name = layer.beside(".cpg", 64).decode("ascii", "ignore").strip()
    name = re.sub(r"^8859-?", "iso8859-", name)
    try:
        return codecs.lookup(re.sub(r"(?i)^(ANSI |OEM )?(?=\d+$)", "cp", name)).name
    except (LookupError, ValueError):
        return None


def _gdal_knows_encoding(layer: Layer) -> bool:
    """GDAL knows more spellings of a .cpg than Python does, and most languages of a .dbf."""
    language = layer.beside(".dbf", _LANGUAGE_BYTE + 1)[_LANGUAGE_BYTE:]
    if language in _NO_LANGUAGE and not layer.beside(".cpg", 64).strip():
        return False
    about = require("pyogrio", "geo", "a vector file").read_info(layer.dataset)
    return bool(about["encoding"] == "UTF-8")  # That is, once GDAL has recoded it.


def _decode(text: str, encoding: str) -> str | None:
    """None if it does not decode. A field of fixed width may cut its last letter in two, though."""
    data = text.encode(BYTEWISE)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        was_cut = error.reason in _ENDS_EARLY and not data[: error.start].isascii()
        return data.decode(encoding, "replace") if was_cut else None


def _decoded(columns: dict[str, Array], encoding: str) -> dict[str, Array]:
    def decode(text: str, feature: int = 0) -> str:
        if (decoded := _decode(text, encoding)) is None:
            where = f"feature {feature}" if feature else "the name of a column"
            shown = quote(text.encode(BYTEWISE).decode(encoding, "replace"))
            raise InputError(f"{where}: {shown} is not in {encoding}. ", *NAME_THE_ENCODING)
        return decoded

    def column(values: Array) -> Array:
        texts = (decode(v, at) if isinstance(v, str) else v for at, v in enumerate(values, 1))
        return np.fromiter(texts, object, len(values)) if values.dtype.kind == "O" else values

    return {decode(title): column(values) for title, values in columns.items()}
