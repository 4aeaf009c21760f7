"""Stacks of TIFF pages. tifffile knows how they are arranged, and GDAL how they are compressed."""

import io
import logging
import math
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate.errors import InputError, require
from gridfate.grid._packing import Masked
from gridfate.grid._voxels import Voxel
from gridfate.io._source import Description, Request, Source, as_input_error, choose
from gridfate.io._stored import Stored
from gridfate.io.rasters.datasets import opened
from gridfate.io.rasters.gdal import PAGE, GdalBand, first_band, open_gdal
from gridfate.io.rasters.raw import Contiguous
from gridfate.io.rasters.truncation import check_tiff
from gridfate.io.volumes import calibration, voxel_size

TIFF_MARKS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_DAMAGE = ValueError, LookupError, RuntimeError, TypeError, SyntaxError, struct.error
AXES = {"T": "time", "C": "channel", "S": "sample", "Z": "plane"}
# Near the start of a file that may hold more images than GDAL sees pages.
_DESCRIBED = re.compile(rb'ImageJ=|"truncated": ?true')


class _Stack(NamedTuple):
    """Images of one shape and type, along any number of axes besides Y and X."""

    axes: str
    shape: tuple[int, ...]
    pages: Any  # In C order. If the cells are contiguous, there may be only the first.
    offset: int | None  # Of the cells, if they are contiguous.
    number: int = 0


@dataclass(frozen=True)
class _Pages:
    about: Description
    first: GdalBand
    offsets: tuple[int, ...]  # Of the pages, since GDAL and tifffile may count them differently.
    sample: int

    def read(self, rows: slice, cols: slice) -> Masked:
        window = (rows.start, rows.stop), (cols.start, cols.stop)
        shape = len(self.offsets), rows.stop - rows.start, cols.stop - cols.start
        with opened(self.first.name) as source:
            cells = np.empty(shape, source.dtypes[0])
        for plane in runtime.in_turn("reading", range(len(cells))):
            with opened(f"{PAGE}off:{self.offsets[plane]}:{self.first.name}", alone=True) as source:
                source.read(self.sample + 1, window=window, out=cells[plane])
        return self.first.packing.unpack(cells)


def open_tiff(stored: Stored, name: str, start: bytes, request: Request) -> Source:
    """A page or a volume of a TIFF. `name` is GDAL's for the file, and `start` its first bytes."""
    with stored.reading() as stream:
        check_tiff(stream)
    if not (request.volume or _DESCRIBED.search(start) or stored.suffix == ".stk"):
        page = open_gdal(name, request, stored.size)
        description = "" if page.about.georef else _description(name)  # It may lie at the end.
        if description.rstrip().endswith("OME>"):
            with suppress(SyntaxError):  # The cells are good without it.
                voxel = voxel_size.of_ome_page(description, page.about.shape)
                return replace(page, about=page.about._replace(voxel=voxel))
        if not description.startswith("ImageJ="):
            return page
    file = stored.path or stored.whole(2)
    with tiff_file(file) as tiff:
        _check_whole(tiff)
        source = _open_images(tiff, file, stored, name, request)
        table = calibration.table_of(tiff.imagej_metadata or {}, source.about.dtype)
        if table is None:
            return source
        if request.markers:  # They are not stored values.
            source = _open_images(tiff, file, stored, name, request._replace(nodata=None))
        return calibration.calibrated(source, table, request)


def _description(name: str) -> str:
    with opened(name, alone=True) as source:
        return str(source.tags().get("TIFFTAG_IMAGEDESCRIPTION", ""))


def _open_images(
    tiff: Any, file: Path | bytes, stored: Stored, name: str, request: Request
) -> Source:
    stack, request = _choose_stack(tiff, request)
    sizes = zip(stack.axes, stack.shape, strict=True)
    images = math.prod(size for axis, size in sizes if axis not in "YXS")
    source: GdalBand | Contiguous | _Pages
    if images > 1 and (request.volume or len(tiff.pages) == 1):
        source = _open_stack(tiff, stack, file, first_band(name, request), request)
    else:
        source = open_gdal(name, request, stored.size)
    voxel = _voxel(tiff, stack.number, 3 if request.volume else 2)
    return replace(source, about=source.about._replace(voxel=voxel))


def declared_voxel(file: Path) -> Voxel:
    """The voxel of the volume that a slice was taken from, if the slice records it."""
    with tiff_file(file) as tiff:
        is_recorded = tiff.is_ome or "spacing" in (tiff.imagej_metadata or {})
        return _voxel(tiff, 0, 3) if is_recorded else Voxel()


@contextmanager
def tiff_file(file: Path | bytes) -> Iterator[Any]:
    tifffile = require("tifffile", "geo", "a stack of TIFF pages")
    log = logging.getLogger("tifffile")

    def silence(_: logging.LogRecord) -> bool:  # It logs damage and goes on. We raise instead.
        return False

    log.addFilter(silence)
    try:
        with (
            as_input_error("cannot be read as a stack of pages; is it damaged?", *_DAMAGE),
            tifffile.TiffFile(io.BytesIO(file) if isinstance(file, bytes) else file) as tiff,
        ):
            yield tiff
    finally:
        log.removeFilter(silence)


def _check_whole(tiff: Any) -> None:
    """Refuse a TIFF that holds fewer images than its description says."""
    first = tiff.series[0]
    if first.dataoffset is not None and first.kind not in ("generic", "uniform"):
        whole = first.dataoffset + first.nbytes <= tiff.filehandle.size
    else:
        whole = len(tiff.pages) >= (tiff.imagej_metadata or {}).get("images", 1)
    if not whole:
        raise InputError("its last page is cut off; is it whole?")


def _choose_stack(tiff: Any, request: Request) -> tuple[_Stack, Request]:
    every = tiff.series
    if request.volume and all(
        series.kind in ("generic", "uniform") or series.axes in ("YX", "YXS") for series in every
    ):
        return _plain_pages(tiff), request
    number = 0
    if request.volume and len(every) > 1:
        first, request = request.split_band()
        options = {n: " x ".join(map(str, series.shape)) for n, series in enumerate(every, 1)}
        number = choose(first, options, "stacks") - 1
    series = every[number]
    return _Stack(series.axes, series.shape, series, series.dataoffset, number), request


def _plain_pages(tiff: Any) -> _Stack:
    """Every page but thumbnails and masks, where nothing says how they are arranged."""
    pages = [page.aspage() for page in tiff.pages]
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages
    looks = [f"{' x '.join(map(str, page.shape))} of {page.dtype}" for page in pages]
    for number, look in enumerate(looks, 1):
        if look != looks[0]:
            raise InputError(f"its pages are no volume: 1 is {looks[0]}, but {number} is {look}")
    return _Stack("I" + pages[0].axes, (len(pages), *pages[0].shape), pages, None)


def _open_stack(
    tiff: Any, stack: _Stack, file: Path | bytes, first: GdalBand, request: Request
) -> Contiguous | _Pages:
    picks, notes = _picks(stack, request)
    shape = np.broadcast_to(0, stack.shape)[picks].shape
    about = first.about._replace(shape=shape, notes=notes)
    page = stack.pages[0].keyframe
    if stack.offset is not None:
        dtype = page.dtype.newbyteorder(tiff.byteorder)
        about = about._replace(dtype=first.packing.dtype(page.dtype))
        return Contiguous(about, file, stack.offset, dtype, stack.shape, picks, first.packing)

    if any(other is None or other.parent is not tiff for other in stack.pages):
        raise InputError("some of its planes are missing, or in other files: save it as one file")
    if page.imagedepth > 1:
        raise InputError("its tiles span several planes: save it with a page for each")
    paged = [at for at, axis in enumerate(stack.axes) if axis not in "YXS"]
    offsets = np.reshape([other.offset for other in stack.pages], [stack.shape[at] for at in paged])
    sample = picks[stack.axes.index("S")] if "S" in stack.axes else 0
    assert isinstance(sample, int)
    return _Pages(about, first, tuple(offsets[tuple(picks[at] for at in paged)].tolist()), sample)


def _picks(stack: _Stack, request: Request) -> tuple[tuple[int | slice, ...], tuple[str, ...]]:
    """The index of the volume, or of the page, that was asked for; and what that assumes."""
    axes = stack.axes
    notes: tuple[str, ...] = ()
    further = [at for at, axis in enumerate(axes) if axis not in "YX"]
    if request.volume:
        paged = [at for at in further if axes[at] != "S" and stack.shape[at] > 1]
        planes = max(paged, key=lambda at: (axes[at] == "Z", axes[at] != "C", at))
        further.remove(planes)
        if axes[planes] in "TC":
            notes = (f"its {AXES[axes[planes]]}s are planes",)
    steps = list(np.ndindex(*(stack.shape[at] for at in further)))
    names = [
        ", ".join(
            f"{AXES.get(axes[at], 'step')} {n + 1}" for at, n in zip(further, step, strict=True)
        )
        for step in steps
    ]
    if request.volume:
        number = choose(request.band, dict(enumerate(names, 1)), "volumes")
    else:
        number = choose(request.band, dict.fromkeys(range(1, len(steps) + 1), ""), "pages")
    chosen = dict(zip(further, steps[number - 1], strict=True))
    return tuple(chosen.get(at, slice(None)) for at in range(len(axes))), notes


def _voxel(tiff: Any, image: int, axes: int) -> Voxel:
    if tiff.is_ome:
        return voxel_size.of_ome(tiff.ome_metadata, image, axes)
    if tiff.is_imagej:
        return voxel_size.of_imagej(tiff.imagej_metadata, tiff.pages.first.tags, axes)
    return Voxel()
