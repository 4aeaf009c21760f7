"""Keep an output from replacing anything that the same run reads."""

import html
import os
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from gridfate._base.files import PathName, check_writable, lost_with, real_path
from gridfate._base.files import replacing as replacing
from gridfate.errors import InputError, MissingExtraError, require
from gridfate.io._stored import in_zip
from gridfate.io.rasters.datasets import is_gdal_name, opened
from gridfate.io.rasters.zarr import is_zarr
from gridfate.io.table_files import TABLE_SUFFIXES
from gridfate.io.vectors.names import split_layer
from gridfate.io.vectors.writing import check_one_layer
from gridfate.io.writing import RASTER_SUFFIXES, TILED_SUFFIXES, check_volume_format

SUFFIXES = {
    "raster": RASTER_SUFFIXES,
    "tiled raster": TILED_SUFFIXES,
    "table": TABLE_SUFFIXES,
    None: (),
}
LIBRARIES = {
    ".tif": ("rasterio", "geo"),
    ".tiff": ("rasterio", "geo"),
    ".nc": ("netCDF4", "geo"),
    ".gpkg": ("pyogrio", "geo"),
    ".zarr": ("zarr", "dask"),
}
# What stands between files in GDAL's names.
_PARTS = re.compile(r"""/vsi\w+/|\w+://|[:,"?=&!{}]""")
# The other files of one name that belong to a file, besides those that GDAL lists for a raster.
_SHAPEFILE = (".shp", ".shx", ".dbf", ".cpg", ".qix", ".sbn", ".sbx", ".shp.xml")
_COMPANIONS = {
    **dict.fromkeys((".shp", ".shx", ".dbf"), _SHAPEFILE),
    ".tab": (".dat", ".map", ".id", ".ind"),
    ".mif": (".mid",),
    ".gml": (".xsd", ".gfs"),
    ".gpkg": (".gpkg-wal", ".gpkg-shm"),
    ".hdr": (".img",),
    ".img": (".hdr",),
}
_SOURCE = re.compile(r"<Source(?:Filename|Dataset)([^>]*)>([^<]+)<")  # In a VRT.


def check_output(
    path: PathName,
    *,
    overwrite: bool = False,
    suffixes: Collection[str] = (),
    inputs: Iterable[PathName] = (),
    volume: bool = False,
    holds: Literal["raster", "tiled raster", "table"] | None = None,
) -> Path:
    """Refuse now a path that could not be written after the work.

    Parameters
    ----------
    path : str or path-like
        The file that will be written.
    overwrite : bool, default False
        Allow it to exist.
    suffixes : collection of str, optional
        The endings that the name may have. By default any, or those that suit `holds`.
    inputs : iterable of str or path-like, optional
        Names as `read` or `read_places` takes them. Writing must cost none of them, nor anything
        that they draw on, such as the tiles of a mosaic.
    volume : bool, default False
        Whether it is for `write_raster` to write a volume to, which fewer formats hold.
    holds : {"raster", "tiled raster", "table"}, optional
        What `write_raster` or `write_table` will put there. The format must then suit that, and
        its library be installed.

    Returns
    -------
    pathlib.Path
        The same path.
    """
    if holds not in SUFFIXES:
        raise InputError(f"holds must be 'raster', 'tiled raster' or 'table', not {holds!r}")
    if volume:
        check_volume_format(path)
    lost = _identities(lost_with(path))
    folders = _identities(real_path(path).parents)
    for given in inputs:
        package, layer = split_layer(os.fspath(given))
        name = os.fspath(given if layer is None else package)
        if parts := _parts_of_folder(Path(name)):
            _check_is_no_new_part(path, name)
        # Only a file that exists can be lost, and a mosaic may take long to list.
        for file in parts or (_files_read(name, set()) if lost else [Path(name)]):
            holders = [file, *file.absolute().parents, *real_path(file).parents]
            if lost & _identities(holders) or folders & _identities([file]):
                named = os.fspath(file) == name and _identities([file]) == _identities([Path(path)])
                role = "is an input too" if named else f"would change what is read from {name}"
                raise InputError(f"{path} {role}: give the output another name")
    target = check_writable(path, overwrite, suffixes or SUFFIXES[holds])
    check_one_layer(path)
    if holds and (library := LIBRARIES.get(target.suffix.lower())):
        require(*library, f"writing {path}")
    return target


def _parts_of_folder(folder: Path) -> list[Path]:
    """Tiles or slices, and the files named after them. Any other folder is guarded as a whole."""
    if not folder.is_dir() or is_zarr(folder):
        return []
    from gridfate.io.rasters.folders import is_one_dataset, rasters_in

    if not (rasters := rasters_in(folder)) or is_one_dataset(folder):
        return []
    stems = {_stem(file) for file in (*rasters, *folder.glob("*.[sS][hH][pP]"))}
    named = (file for file in folder.iterdir() if _stem(file) in stems and file.is_file())
    return [file for file in named if file.suffix.lower() not in TABLE_SUFFIXES]


def _stem(file: Path) -> str:
    return file.name.lower().partition(".")[0]


def _check_is_no_new_part(path: PathName, folder: str) -> None:
    from gridfate.io.rasters.folders import is_raster_name

    for file in (Path(path), real_path(path)):
        if is_raster_name(file.name) and _identities([file.parent]) == _identities([Path(folder)]):
            raise InputError(
                f"{path} would be read as a part of {folder}: give the output another name, "
                "outside that folder or in a subfolder"
            )


def _identities(files: Iterable[Path]) -> set[tuple[int, int]]:
    """What is the same for a file under every link to it, and in any letter case."""
    found = set()
    for file in files:
        with suppress(OSError):
            status = file.stat()
            found.add((status.st_dev, status.st_ino))
    return found


def _files_read(name: str, seen: set[str]) -> Iterator[Path]:
    """The files behind a name. To list one too many does no harm."""
    if name in seen:
        return
    seen.add(name)
    file = Path("/dev/fd/0" if name == "-" else name)  # Standard input may be a redirected file.
    yield file
    if file.is_dir():
        yield from (inner for inner in file.rglob("*") if inner.is_symlink())
    elif name != "-" and file.is_file():  # A pipe must not be opened twice.
        yield from _companions(file)
        seen.add(absolute := str(file.absolute()))  # Rasterio would take zip:a.tif for a URL.
        for inner in _for_gdal(absolute):
            yield from _drawn_on(inner, seen)
    elif is_gdal_name(name):
        # A path may itself hold such characters, so it may run from any of them to any other.
        cuts = list(_PARTS.finditer(name))
        for start in (0, *(cut.end() for cut in cuts)):
            for stop in (*(cut.start() for cut in cuts), len(name)):
                part = Path(name[start:stop])
                yield from filter(os.path.isfile, (part, *part.parents))
        yield from _drawn_on(name, seen)


def _companions(file: Path) -> Iterator[Path]:
    """The files that go with one by their name, or that its header names."""
    suffix = file.suffix.lower()
    for stem in (file, file.with_suffix("")) if suffix == ".gz" else (file,):
        for other in (".prj", *_COMPANIONS.get(suffix, ())):
            yield from (stem.with_suffix(other), stem.with_suffix(other.upper()))
    if suffix in (".nhdr", ".nrrd", ".mhd", ".mha"):
        from gridfate.io.volumes.headers import LONGEST, data_files

        with file.open("rb") as stream:
            yield from data_files(file, stream.read(LONGEST))


def _for_gdal(name: str) -> list[str]:
    """GDAL's names for a file and for the mosaics packed in it. It is spared plain text."""
    with Path(name).open("rb") as stream:
        start = stream.read(64)
    if start.startswith(b"\x1f\x8b"):
        return [f"/vsigzip/{name}"]
    if start.startswith(b"PK") and zipfile.is_zipfile(name):
        with zipfile.ZipFile(name) as archive:
            mosaics = [member for member in archive.namelist() if member.lower().endswith(".vrt")]
        return [in_zip(name, member) for member in mosaics]
    is_text = Path(name).suffix.lower() in (".txt", ".csv", ".tsv") and b"<" not in start
    return [] if is_text else [name]


def _drawn_on(name: str, seen: set[str]) -> Iterator[Path]:
    try:
        with opened(name) as source:
            names, driver, xml = source.files, source.driver, source.tags(ns="xml:VRT")
    except (InputError, MissingExtraError, UnicodeError):
        return
    if driver == "GTI":
        raise InputError(
            f"the tiles of {name} cannot be listed, so give outputs another name, a new one"
        )
    # GDAL leaves the sources of a mask out of its list.
    description = " ".join(f"{key}={value}" for key, value in xml.items())
    for attributes, text in _SOURCE.findall(description):
        folder = Path(name).parent if 'relativetovrt="1"' in attributes.lower() else Path()
        names.append(str(folder / html.unescape(text)))
    for other in names:
        yield from _files_read(other, seen)
