"""Tell files of places apart by their names."""

import os
import re
import zipfile
from contextlib import suppress
from pathlib import Path

from gridfate._base.files import PathName

SPATIALITE_SUFFIXES = ".sqlite", ".sqlite3", ".spatialite", ".db"
FORMATS = {
    ".gpkg": "a GeoPackage",
    ".shp": "a Shapefile",
    ".geojson": "GeoJSON",
    ".json": "GeoJSON",
    ".fgb": "FlatGeobuf",
    ".kml": "KML",
    ".kmz": "KMZ",
    ".gml": "GML",
    ".gpx": "GPX",
    ".gdb": "a file geodatabase",
    **dict.fromkeys(SPATIALITE_SUFFIXES, "SpatiaLite"),
}
VECTOR_SUFFIXES = tuple(FORMATS)
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")
WORKBOOK = re.compile(r"\.(xls[xm]?|ods|numbers)$", re.IGNORECASE)
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\._)")  # macOS packs a twin of every file.


def is_vector(name: PathName) -> bool:
    """Whether a name, with or without ``:layer``, is that of a file of shapes."""
    return _holds_shapes(split_layer(os.fspath(name))[0])


def is_raster_file(name: str) -> bool:
    """Whether a file of places can only be a raster. Text may be one too."""
    is_text = Path(Path(name).name.lower().removesuffix(".gz")).suffix in TEXT_SUFFIXES
    return not (is_text or is_vector(name))


def split_layer(name: str) -> tuple[Path, str | None]:
    """A file, and the layer that is named after it."""
    if not os.path.lexists(name):
        for colon in re.finditer(":", name):  # The layer's name may hold more of them.
            if _holds_shapes(file := Path(name[: colon.start()])):
                return file, name[colon.end() :]
    return Path(name), None


def zipped(path: Path, suffix: str) -> list[str]:
    """The members of a zip that end so, in any of its folders. Any other file has none."""
    with suppress(zipfile.BadZipFile, OSError), zipfile.ZipFile(path) as archive:
        members = (member for member in archive.namelist() if not _HIDDEN.search(member))
        return [member for member in members if member.lower().endswith(suffix)]
    return []


def _holds_shapes(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix in FORMATS or (suffix == ".zip" and path.is_file() and bool(zipped(path, ".shp")))
