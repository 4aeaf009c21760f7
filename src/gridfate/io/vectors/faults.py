"""Say why a file gives no places: it is cut short, or it is something else."""

import re
import sqlite3
import zipfile
from contextlib import closing, suppress
from pathlib import Path
from xml.parsers import expat

from gridfate.errors import InputError
from gridfate.io._kinds import NEVER_READ, kind_of
from gridfate.io.vectors.names import FORMATS, WORKBOOK, zipped

CUT_SHORT = "it ends too soon; is it whole?"
_WANTED = "Places are a vector file such as a GeoPackage, a CSV of coordinates, or a raster"
_SAMPLE = 512
# What a file is, by how it starts. The first kinds hold no places, whatever they are called.
_NEVER = NEVER_READ | {
    "an office document": rb"\xd0\xcf\x11\xe0|PK.{28}(\[Content_Types|mimetypeapplication/vnd)",
}
_KINDS = _NEVER | {
    "empty": rb"\Z",
    "a TIFF raster": rb"II[*+]\0|MM\0[*+]",
    "a picture": rb"\x89PNG|\xff\xd8\xff|GIF8",
    "NetCDF or HDF": rb"CDF[\1\2\5]|\x89HDF",
    "packed with gzip": rb"\x1f\x8b",
    "a zip archive": rb"PK[\3\5]",
    "an SQLite database": rb"SQLite format 3",
    "a Shapefile": rb"\0\0\x27\x0a",
    "FlatGeobuf": rb"fgb",
    "JSON": rb"\s*[{[]",
    "XML": rb"\s*<",
    "plain text": rb"[^\0-\x08]+\Z",
}
_UNREAD_SHAPES = ".dxf", ".dwg", ".mif", ".osm", ".pbf", ".topojson", ".geojsonl", ".geojsons"
_SHAPES_AS_TEXT = re.compile(
    rb'(?s)\W*(\?xml.*<)?(kml|gpx|(\w+:)?FeatureCollection)\s+xmlns|\s*\{.*"Feature'
)
_XML_ENDS_EARLY = 3, 5, 6, 20  # Expat's codes: within an element, a tag, a letter or CDATA.


def check_could_be_places(path: Path) -> None:
    """Refuse what is no table or raster either, in words that say what places are."""
    if not path.is_file():
        return
    if WORKBOOK.search(path.name):
        raise InputError("it is a workbook: save its sheet of places as CSV")
    if path.suffix.lower() in (".dbf", ".shx", ".prj", ".cpg"):
        raise InputError(f"it is only a part of a Shapefile: name {path.stem}.shp")
    members = zipped(path, "") if path.suffix.lower() == ".zip" else []
    if members and all(
        member.lower().endswith((*FORMATS, "/")) or ".gdb/" in member for member in members
    ):
        raise InputError("it is a zip of shapes: unpack it, since only a Shapefile is read so")
    if (kind := _kind(path)) in _NEVER:
        raise InputError(f"it is {kind}. {_WANTED}")
    if path.suffix.lower() in _UNREAD_SHAPES or _SHAPES_AS_TEXT.match(_start(path)):
        raise InputError(f"it is a file of shapes, which are read only from {', '.join(FORMATS)}")


def check_whole(path: Path) -> None:
    """Refuse a database or GML that is cut short. GDAL may read what is left with no complaint."""
    kind = _kind(path) if path.is_file() else ""
    if (kind == "an SQLite database" or path.suffix.lower() == ".gml") and _is_cut(path, kind):
        raise InputError(f"{_cannot_be_read(path)}: {CUT_SHORT}")


def unreadable(path: Path, cause: str) -> InputError:
    """The error for a vector file that GDAL refuses, for the `cause` that it gives."""
    start = _cannot_be_read(path)
    cause = re.sub(r"(/[^/'\s]+)+/", "", cause.replace(f"{path.absolute().parent}/", ""))
    cause = cause.partition("; It might help")[0]  # To name a driver, which nobody can do here.
    if not path.is_file():
        return InputError(f"{start}: {cause}")
    kind = _kind(path)
    if _is_cut(path, kind):
        return InputError(f"{start}: {CUT_SHORT}")
    if kind == "a Shapefile" and not any(path.with_suffix(s).exists() for s in (".shx", ".SHX")):
        return InputError(f"{start}: its index, {path.stem}.shx, must lie beside it")
    if kind == "an SQLite database" and _holds_only_tiles(path):
        return InputError("it is a GeoPackage of rasters, with no shapes: save it as a GeoTIFF")
    if kind in ("a zip archive", "an SQLite database", "a Shapefile", "FlatGeobuf", "JSON", "XML"):
        return InputError(f"{start}. It is {kind}, of which GDAL says: {cause}")
    return InputError(f"{start}: it is {kind}. {_WANTED}, each under its usual suffix")


def is_cut_shapefile(data: bytes) -> bool:
    """Whether a ``.shp`` or ``.shx`` is shorter than its header says, in words of two bytes."""
    return 0 < len(data) < max(100, 2 * int.from_bytes(data[24:28]))


def _cannot_be_read(path: Path) -> str:
    return f"cannot be read as {FORMATS.get(path.suffix.lower(), 'a zipped Shapefile')}"


def _start(path: Path) -> bytes:
    with path.open("rb") as stream:
        return stream.read(_SAMPLE)


def _kind(path: Path) -> str:
    return kind_of(_start(path), _KINDS) or "binary data of another kind"


def _is_cut(path: Path, kind: str) -> bool:
    if kind == "a zip archive":
        return not zipfile.is_zipfile(path)
    if kind == "an SQLite database":
        header = _start(path)
        pages, size = int.from_bytes(header[28:32]), int.from_bytes(header[16:18])
        if header[24:28] != header[92:96]:  # An old library wrote last, and kept no count.
            pages = 0
        return path.stat().st_size < max(512, pages * (65536 if size == 1 else size))
    if kind == "a Shapefile":
        index, table = (_bytes_of(path.with_suffix(suffix)) for suffix in (".shx", ".dbf"))
        rows, first, width = (
            int.from_bytes(table[start:stop], "little")
            for start, stop in ((4, 8), (8, 10), (10, 12))
        )
        is_cut = is_cut_shapefile(path.read_bytes()) or is_cut_shapefile(index)
        return is_cut or len(table) < first + rows * width
    if kind == "JSON":
        data = path.read_bytes()
        return data.count(b"{") > data.count(b"}")
    if kind == "XML":
        try:
            with path.open("rb") as stream, suppress(ValueError, LookupError):  # Its encoding.
                expat.ParserCreate().ParseFile(stream)
        except expat.ExpatError as error:
            return error.code in _XML_ENDS_EARLY
    return kind == "FlatGeobuf"  # It does not give its length, and has little else to go wrong.


def _bytes_of(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""


def _holds_only_tiles(path: Path) -> bool:
    address = f"{path.absolute().as_uri()}?immutable=1&mode=ro"
    with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
        kinds = {kind for [kind] in database.execute("SELECT data_type FROM gpkg_contents")}
        return "features" not in kinds and bool(kinds & {"tiles", "2d-gridded-coverage"})
    return False
