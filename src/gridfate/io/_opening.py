"""Tell formats apart, and open a file with the reader of its own."""

import os
import re
from dataclasses import replace
from pathlib import Path

from gridfate._base.text import decode_text
from gridfate.errors import InputError, MissingExtraError, Parameter, warn
from gridfate.io._kinds import as_table, check_kind, wrong_kind
from gridfate.io._source import Request, Source
from gridfate.io._stored import Stored, find, unpack
from gridfate.io.memory import TooLargeError, check_fits
from gridfate.io.rasters import npy
from gridfate.io.rasters.datasets import NoRasterError, is_gdal_name, opened
from gridfate.io.rasters.gdal import open_gdal
from gridfate.io.rasters.netcdf import is_netcdf, open_netcdf
from gridfate.io.rasters.raw import RAW_SUFFIXES
from gridfate.io.rasters.truncation import check_unopened
from gridfate.io.rasters.zarr import is_zarr, open_zarr
from gridfate.io.volumes.stacks import TIFF_MARKS, open_tiff

TEXT_COPIES = 10  # Parsing takes up to this many times the size of the text.
_TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".asc")
_SAMPLE = 4096
# GDAL's formats that are text, or that may look like it when they are damaged.
_GDAL_SUFFIXES = re.compile(
    r"\.(tiff?|png|jpe?g|nc4?|map|vrt|xyz|gxf|grd|ers|bil|bsq|bip|flt|img|hgt|sdat|pgm|rst|adf)"
)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_GDAL_TEXT = re.compile(r"\s*(<VRTDataset|<\?xml|DSAA\s)")
_NETCDF_NAME = re.compile(r'NETCDF:(?:"(.+)"|((?:\w:)?[^:]+))(?::/*(.+))?', re.IGNORECASE)
_NIFTI_MARKS = (348).to_bytes(4, "little"), (348).to_bytes(4, "big")


def open_source(name: str, request: Request) -> Source:
    path = Path(name)
    if not os.path.lexists(name) and is_gdal_name(name):
        named = _NETCDF_NAME.fullmatch(name)
        if named is None or not Path(named[1] or named[2]).is_file():
            return open_gdal(name, request)
        band = f"{named[3]}:{request.band or ''}" if named[3] else request.band
        return open_netcdf(Path(named[1] or named[2]).absolute(), request._replace(band=band))
    if name != "-" and path.is_dir():
        return _open_folder(path.absolute(), request)
    return _open_file(name, request)


def _open_folder(folder: Path, request: Request) -> Source:
    if is_zarr(folder):
        return open_zarr(folder, request)
    from gridfate.io.rasters.folders import is_one_dataset, rasters_in
    from gridfate.io.rasters.mosaic import open_mosaic
    from gridfate.io.volumes.slices import open_slices

    if is_one_dataset(folder) or (folder / "hdr.adf").exists():
        return open_gdal(str(folder), request)
    if paths := rasters_in(folder):
        return (open_slices if request.volume else open_mosaic)(paths, _open_file, request)
    suffixes = {path.suffix.lower() for path in folder.iterdir()}
    if suffixes & {".shp", ".gdbtable"}:
        raise wrong_kind("a folder of shapes")
    if ".dcm" in suffixes:
        raise InputError("it is a series of DICOM images: save it as NRRD or NIfTI")
    raise InputError(
        "it is a folder with no tiles or slices, such as .tif or .png. Subfolders are not searched"
    )


def _open_file(name: str, request: Request) -> Source:
    stored, band = unpack(find(name), request.band)
    request = request._replace(band=band)
    if not (start := stored.start(_SAMPLE)):
        raise InputError("it is empty")
    if start.startswith(npy.MARK) or stored.suffix == ".npy":
        check_kind(start)
        return npy.open_npy(stored.path or stored.whole(2), request)
    if stored.path and stored.suffix == ".img" and _is_nifti(stored.beside(".hdr") or b""):
        header = stored.path.with_suffix(".HDR" if stored.path.suffix.isupper() else ".hdr")
        return _open_file(str(header), request)
    if kind := _itk_format(start, stored.suffix):
        from gridfate.io.volumes.itk import open_itk

        return open_itk(stored, kind, request)
    if is_netcdf(start, stored.suffix):
        return open_netcdf(stored.path or stored.whole(2), request)
    if stored.for_gdal and start.startswith(TIFF_MARKS):
        return open_tiff(stored, stored.for_gdal, start, request)
    is_raw = stored.suffix in RAW_SUFFIXES and _CONTROL.search(start.decode("latin-1"))
    if stored.for_gdal and is_raw:
        _check_described(stored.for_gdal)
    sample = decode_text(start)
    is_text = stored.suffix in _TEXT_SUFFIXES or _looks_like_text(sample)
    for_gdal = _GDAL_SUFFIXES.fullmatch(stored.suffix) or _GDAL_TEXT.match(sample)
    if stored.for_gdal and (for_gdal or not is_text):
        try:
            return open_gdal(stored.for_gdal, request, stored.size)
        except NoRasterError:
            if size := stored.path.stat().st_size if stored.path else stored.size:
                check_unopened(start, stored.suffix, size)
            check_kind(start, stored.suffix)
            raise
    check_kind(start, stored.suffix)
    if _CONTROL.search(sample) and not stored.for_gdal:
        raise InputError("this is not text, NetCDF or NumPy's, so it must be read from a file")
    table = as_table(sample)
    try:
        grid = _open_text(stored, sample, request)
    except InputError as error:
        if table and not isinstance(error, TooLargeError):
            raise InputError(f"it is {table}, where a grid was wanted: ", *error.parts) from None
        raise
    if table:
        warn(f"it looks like {table}, but its numbers are taken as the cells of a grid")
    return grid


def _is_nifti(start: bytes) -> bool:
    return start.startswith(_NIFTI_MARKS)


def _itk_format(start: bytes, suffix: str) -> str | None:
    """The name of the file's format, if SimpleITK is to read it."""
    if start.startswith(b"NRRD000"):
        return "NRRD"
    if suffix in (".mha", ".mhd") and b"NDims" in start:
        return "MetaImage"
    if suffix in (".nii", ".hdr", "") and _is_nifti(start):
        return "NIfTI"
    if b"\0" in start[:16] and (start[208:212] == b"MAP " or suffix in (".mrc", ".mrcs", ".rec")):
        return "MRC"
    return None


def _check_described(name: str) -> None:
    """Refuse raw cells, unless GDAL finds a header beside them."""
    try:
        with opened(name):
            return
    except (InputError, MissingExtraError):
        needs = Parameter("shape"), " and ", Parameter("dtype")
        raise InputError("nothing says what it holds. If it is raw cells, pass ", *needs) from None


def _open_text(stored: Stored, sample: str, request: Request) -> Source:
    from gridfate.io.text import esri, grass  # Other formats start sooner without these.
    from gridfate.io.text.grids import open_text
    from gridfate.io.text.prj import with_prj

    if request.band not in (None, "1"):
        raise InputError("a text grid has only band 1")
    if shape := esri.promised_shape(sample) or grass.promised_shape(sample):
        check_fits(shape, 16)
    text = decode_text(stored.whole(TEXT_COPIES), request.text_encoding)
    grid = (
        esri.open_esri(text, request) or grass.open_grass(text, request) or open_text(text, request)
    )
    if grid.georef and (prj := stored.beside(".prj")) is not None:
        return replace(grid, georef=with_prj(grid.georef, prj))
    return grid


def _looks_like_text(sample: str) -> bool:
    """Raw 16-bit cells can pass for UTF-16, but not for lines of it."""
    return not _CONTROL.search(sample) and (sample.isascii() or "\n" in sample)
