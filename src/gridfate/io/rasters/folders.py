"""The rasters in a folder, which are the tiles of a mosaic or the slices of a volume."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import TypeAlias

from gridfate import runtime
from gridfate._geo.heights import declared_by
from gridfate.errors import InputError, MissingExtraError, blaming, warn
from gridfate.io._source import OR_AS_PLANES, Description, Request, Source
from gridfate.io.rasters.datasets import held_warnings, opened

OpenFile: TypeAlias = Callable[[str, Request], Source]

PICTURES = (".png", ".jpg", ".jpeg", ".bmp")
# Not VRT, which in a folder of tiles is their mosaic.
SUFFIXES = (
    *PICTURES,
    *(".tif", ".tiff", ".jp2", ".pgm", ".asc", ".xyz", ".hgt", ".dem", ".dt0", ".dt1", ".dt2"),
    *(".bil", ".bip", ".bsq", ".flt", ".img", ".grd", ".rst", ".sdat", ".map", ".nc", ".npy"),
)
DIGITS = re.compile(r"([0-9]+)")


def is_raster_name(name: str) -> bool:
    path = PurePath(name.lower().removesuffix(".gz"))
    return path.suffix in SUFFIXES and not path.name.startswith(".")


def is_one_dataset(folder: Path) -> bool:
    """Whether GDAL reads the folder as one raster, as it does an Arc/Info coverage."""
    try:
        with opened(str(folder.absolute())):
            return True
    except (InputError, MissingExtraError):
        return False


def rasters_in(folder: Path) -> list[Path]:
    """A folder's rasters, packed or not, in natural order: 2 comes before 10."""
    names = {path.name for path in folder.iterdir() if not path.is_dir()}
    found = [name for name in names if _adds_a_raster(folder / name, names)]
    return [folder / name for name in sorted(found, key=_natural)]


def _adds_a_raster(path: Path, names: set[str]) -> bool:
    """An archive adds none if it has been unpacked where it lies."""
    if path.suffix.lower() != ".zip" or path.name.startswith("."):
        unpacked = path.suffix.lower() == ".gz" and path.stem in names
        return is_raster_name(path.name) and not unpacked
    try:
        with zipfile.ZipFile(path) as archive:
            members = [PurePath(member).name for member in archive.namelist()]
    except zipfile.BadZipFile:
        return True  # Opening it says what is wrong. A broken download must not become a gap.
    is_coverage = "hdr.adf" in members
    return is_coverage or any(is_raster_name(name) and name not in names for name in members)


def _natural(name: str) -> tuple[list[int | str], str]:
    parts = DIGITS.split(name.lower())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)], name


def open_each(
    paths: Sequence[Path], open_file: OpenFile, request: Request
) -> Iterator[tuple[Path, Source]]:
    """Open files as flat grids. A warning that many of them share is given once."""
    said = set()
    for path in runtime.in_turn("reading", paths):
        with held_warnings() as held, blaming(path.name):
            try:
                source = open_file(str(path), request._replace(volume=False))
            except InputError as error:
                if error.parts[-2:] == OR_AS_PLANES:  # The files are the planes.
                    raise InputError(*error.parts[:-2]) from None
                raise
        for name, *words in held:
            if str(words) not in said:
                said.add(str(words))
                warn(name, *words)
        yield path, source


def difference(first: Description, other: Description) -> str | None:
    """How two parts of one grid differ in what their cells mean, if they do."""
    ours, theirs = _meaning(first), _meaning(other)
    for name in ours:
        if ours[name] != theirs[name]:
            return f"its {name} is {theirs[name]}, not {ours[name]}"
    return None


def _meaning(about: Description) -> dict[str, object]:
    """In words that are the same however a file spells them, or leaves them unsaid."""
    unit, positive = declared_by(about.vertical, about.georef)
    return {"type": about.dtype, "encoding": about.encoding, "unit": unit, "direction": positive}
