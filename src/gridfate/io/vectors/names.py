"""Tell files of places apart by their names."""

import os
import zipfile
from contextlib import suppress
from pathlib import Path

VECTOR_SUFFIXES = (".gpkg", ".shp", ".geojson", ".json", ".fgb", ".kml", ".gpx", ".gdb")
TEXT_SUFFIXES = (".csv", ".tsv", ".txt")


def split_layer(name: str) -> tuple[Path, str | None]:
    """A file, and the layer that is named after it."""
    file, _, layer = name.rpartition(":")
    has_layer = not os.path.lexists(name) and is_vector(Path(file))
    return (Path(file), layer) if has_layer else (Path(name), None)


def is_raster_file(name: str) -> bool:
    """Whether a file of places can only be a raster. Text may be one too."""
    path = split_layer(name)[0]
    is_text = Path(path.name.lower().removesuffix(".gz")).suffix in TEXT_SUFFIXES
    return not (is_text or is_vector(path))


def is_vector(path: Path) -> bool:
    """Whether a file is named as a vector file, or is a zipped Shapefile."""
    if path.suffix.lower() == ".zip" and zipfile.is_zipfile(path):
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            return any(member.lower().endswith(".shp") for member in archive.namelist())
    return path.suffix.lower() in VECTOR_SUFFIXES
