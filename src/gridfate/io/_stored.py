"""Where a file's bytes are: on disk, in a pipe, or inside a ``.gz`` or ``.zip``."""

import gzip
import io
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from gridfate._base.files import PathName
from gridfate.errors import InputError
from gridfate.io._source import as_input_error, choose
from gridfate.io.memory import check_bytes

PIECE = 1 << 24
_CUT_SHORT = EOFError, zipfile.BadZipFile  # A zip's index is at its end.
_UNUSABLE = gzip.BadGzipFile, zlib.error, RuntimeError  # The last is for a password or a method.
_SHAPEFILE = re.compile(r"\.(shp|shx|sbn|sbx|qix)$", re.IGNORECASE)
# What comes with a grid in an archive. An Arc/Info coverage is opened by its one file of cells.
_ACCOMPANYING = re.compile(
    r"(^|/)(__macosx/|info/|\.)|(?<!w001001)\.adf$|"
    r"(^|/)(read.?me[^/.]*|licen[cs]e|citations?|metadata|rights)(\.txt)?$|"
    r"\.(prj|xml|hdr|ovr|msk|aux|rrd|stx|clr|[a-z]{1,3}[fgl]w|wld|dbf|cpg|lyr|qml|sgrd|mgrd|rdc|"
    r"pdf|html?|docx?|rtf|md|json|log)$|/$",
    re.IGNORECASE,
)


class Stored(NamedTuple):
    """One file, which can be opened any number of times."""

    name: str
    open: Callable[[], IO[bytes]]
    beside: Callable[[str], bytes | None]  # The file of the same name with another suffix.
    for_gdal: str | None = None  # The name by which GDAL can open it.
    path: Path | None = None  # Only for a plain file on disk.
    size: int | None = None  # Only for a member of a zip.

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def reading(self) -> Iterator[IO[bytes]]:
        with (
            as_input_error("cannot be unpacked; is it whole?", *_CUT_SHORT),
            as_input_error("cannot be unpacked:", *_UNUSABLE),
            self.open() as stream,
        ):
            yield stream

    def start(self, size: int) -> bytes:
        with self.reading() as stream:
            return stream.read(size)

    def whole(self, copies: float = 1) -> bytes:
        """All the bytes, if memory has room for so many copies of them."""
        if self.path:
            check_bytes(self.path.stat().st_size * copies, "it")
            return self.path.read_bytes()
        with self.reading() as stream:
            return _read_all(stream, copies)


def _read_all(stream: IO[bytes], copies: float) -> bytes:
    """Read to the end, checking memory on the way: pipes and archives do not tell their size."""
    whole = io.BytesIO()
    while piece := stream.read(PIECE):
        check_bytes(whole.tell() * copies, "it")
        whole.write(piece)
    return whole.getvalue()


def find(path: PathName) -> Stored:
    """A file, or standard input for ``"-"``. A pipe can be read only once, so it is kept whole."""
    file = Path(path)
    if os.fspath(path) == "-":
        if sys.stdin is None:
            raise InputError("it is closed")
        piped = _read_all(sys.stdin.buffer, 1)
    elif file.is_file():
        full = file.absolute()
        return Stored(file.name, lambda: file.open("rb"), partial(_beside, file), str(full), full)
    else:
        with file.open("rb") as stream:
            piped = _read_all(stream, 1)
    return Stored("", lambda: io.BytesIO(piped), lambda _: None)


def _beside(file: Path, suffix: str) -> bytes | None:
    stems = (file, file.with_suffix("")) if file.suffix.lower() == ".gz" else (file,)
    others = (stem.with_suffix(s) for stem in stems for s in (suffix, suffix.upper()))
    return next((other.read_bytes() for other in others if other.is_file()), None)


def unpack(stored: Stored, choice: str | None) -> tuple[Stored, str | None]:
    """The file itself, or the one within it, and what is left of a ``member:band`` choice."""
    start = stored.start(4)
    if start.startswith(b"\x1f\x8b"):
        return _gunzipped(stored), choice
    if start.startswith(b"PK") and stored.suffix in (".zip", ".npz", "") and start[2:] < b"\7":
        with stored.reading() as stream, zipfile.ZipFile(stream) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
        member, choice = _choose_member(list(sizes), choice)
        return _unzipped(stored, member, list(sizes))._replace(size=sizes[member]), choice
    return stored, choice


def _gunzipped(outer: Stored) -> Stored:
    def opened() -> IO[bytes]:
        return gzip.open(outer.path or outer.open())  # type: ignore[return-value]

    for_gdal = f"/vsigzip/{outer.for_gdal}" if outer.for_gdal else None
    return Stored(re.sub(r"(?i)\.gz$", "", outer.name), opened, outer.beside, for_gdal)


def _choose_member(names: list[str], choice: str | None) -> tuple[str, str | None]:
    members = [name for name in names if not _ACCOMPANYING.search(name)]
    if not members:
        raise InputError("the archive holds no grid or table")
    if all(map(_SHAPEFILE.search, members)):
        raise InputError("the archive holds a file of shapes, and no grid or table")
    options = {number: name.removesuffix(".npy") for number, name in enumerate(members, 1)}
    first, _, rest = (choice or "").partition(":")
    if len(members) == 1 and first != options[1]:
        return members[0], choice
    return members[choose(first or None, options, "members") - 1], rest or None


def _unzipped(outer: Stored, member: str, names: list[str]) -> Stored:
    def opened(name: str = member) -> IO[bytes]:
        with zipfile.ZipFile(outer.path or outer.open()) as archive:
            return archive.open(name)  # It keeps the file open for itself.

    def beside(suffix: str) -> bytes | None:
        wanted = str(PurePosixPath(member).with_suffix(suffix)).lower()
        found = next((name for name in names if name.lower() == wanted), None)
        return None if found is None else Stored(found, lambda: opened(found), beside).whole()

    return Stored(member, opened, beside, outer.for_gdal and in_zip(outer.for_gdal, member))


def in_zip(archive: str, member: str) -> str:
    """GDAL's name for a member. Braces mark the archive's end, unless its own path has some."""
    plain = "{" in archive or "}" in archive
    return f"/vsizip/{archive}/{member}" if plain else f"/vsizip/{{{archive}}}/{member}"


def read_bytes(path: PathName) -> bytes:
    """The bytes of a table, which may be in a ``.gz`` or ``.zip``."""
    try:
        stored, _ = unpack(find(path), None)
    except InputError as error:
        if len(error.parts) == 1:
            raise
        raise InputError("the archive holds several files: unpack the one that you want") from None
    return stored.whole()
