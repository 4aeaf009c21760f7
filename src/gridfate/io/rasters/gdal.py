"""One band of anything that GDAL reads, or all as planes, whole or a window at a time."""

import math
import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._geo.georef import Georef
from gridfate.errors import InputError, Parameter, require, warn
from gridfate.grid import Array, either
from gridfate.grid._coordinates import IDENTITY
from gridfate.grid._markers import as_markers
from gridfate.grid._packing import Masked, Packing
from gridfate.grid._vertical import vertical_of
from gridfate.io._source import (
    OR_AS_PLANES,
    STRIP_ROWS,
    Description,
    Request,
    choose,
    recorded_encoding,
)
from gridfate.io.rasters.datasets import opened
from gridfate.io.rasters.truncation import check_whole

COLOURS = "rgb"  # As a band: each colour is a class, 0xRRGGBB.
PAGE = "GTIFF_DIR:"
_DESCRIPTION = "TIFFTAG_IMAGEDESCRIPTION"
_SEVERAL = re.compile(r'^ImageJ=.*\nimages=(?!1\n)|"truncated": ?true')  # Though it has one page.


@dataclass(frozen=True)
class GdalBand:
    about: Description
    name: str
    indexes: tuple[int, ...]
    packing: Packing
    has_mask: bool  # GDAL hides cells that the markers of `packing` may not.
    grey: bool  # The colour bands must be equal.
    alpha: int | None = None  # A band that hides cells, though GDAL does not mask by it.

    def read(self, rows: slice, cols: slice) -> Masked:
        shape = rows.stop - rows.start, cols.stop - cols.start
        planes = self.about.shape[:-2]
        hidden = np.zeros((*planes, *shape), np.bool_) if self.has_mask or self.alpha else None
        step = max(1, STRIP_ROWS // math.prod(planes))
        with opened(self.name) as source:
            bands = np.empty((len(self.indexes), *shape), source.dtypes[self.indexes[0] - 1])
            step = max(step, source.block_shapes[0][0]) if planes else step
            for part in runtime.in_turn("reading", runtime.slices(0, shape[0], step)):
                strip = (rows.start + part.start, rows.start + part.stop), (cols.start, cols.stop)
                source.read(self.indexes, window=strip, out=bands[:, part])
                if hidden is not None and self.has_mask:
                    shown = source.read_masks(self.indexes, window=strip)
                    hidden[..., part, :] = shown == 0 if planes else ~shown.any(axis=0)
                if hidden is not None and self.alpha:
                    hidden[part] |= source.read(self.alpha, window=strip) == 0
        return self.packing.unpack(bands if planes else self._one_grid(bands), either(None, hidden))

    def _one_grid(self, bands: Array) -> Array:
        if len(bands) > 1 and not self.grey:
            red, green, blue = bands.astype(np.int32)
            return np.asarray(red << 16 | green << 8 | blue)
        if (bands[1:] != bands[0]).any():
            raise InputError(
                "it has several bands; choose with ",
                Parameter("band"),
                f": 1 (red), 2 (green), 3 (blue), or {COLOURS} to make each colour a class",
                *OR_AS_PLANES,
            )
        return np.asarray(bands[0])


def open_gdal(name: str, request: Request, size: int | None = None) -> GdalBand:
    """The band that a request chooses. `size` is the length of a file that lies in an archive."""
    first, within = request.split_band()
    with opened(name) as source:
        check_whole(source, size)
        parts = source.subdatasets
        one_page = name.startswith(PAGE)
        paged = bool(parts) and parts[0].startswith(PAGE) and not one_page
        unseen = not (paged or one_page) and _SEVERAL.search(source.tags().get(_DESCRIPTION, ""))
        if (paged and request.volume) or (unseen and source.count == 1):
            raise InputError("this stack of pages can be read only by the name of a file on disk")
        if source.count and not paged:
            return (_planes if request.volume else _band)(name, source, request)
        if source.count:
            parts.sort(key=lambda part: int(part.split(":")[1]))  # Rasterio puts 10 before 2.
            at = choose(first, dict.fromkeys(range(1, len(parts) + 1), ""), "pages")
            if at == 1:  # Only under its own name does GDAL read the files beside it.
                return _band(name, source, within)
            # Rasterio drops any quotation mark from the name of a part.
            parts[at - 1] = f"{PAGE}{parts[at - 1].split(':')[1]}:{name}"
        elif parts:
            names = (part.rpartition(":")[2].lstrip("/") for part in parts)
            at = choose(first, dict(enumerate(names, 1)), "variables")
        else:
            raise InputError("it holds no raster")
    return open_gdal(parts[at - 1], within)


def first_band(name: str, request: Request) -> GdalBand:
    """The first band of the first page, whose place and nodata hold for a whole stack."""
    with opened(name) as source:
        return _band(name, source, request._replace(band="1"))


def _planes(name: str, source: Any, request: Request) -> GdalBand:
    choose(request.band, {1: ""}, "volumes")
    storage = source.dtypes, map(repr, source.nodatavals), source.scales, source.offsets
    if len(set(zip(*storage, strict=True))) > 1:
        raise InputError("its bands are no volume: they differ in type, nodata, scale or offset")
    band = _band(name, source, request._replace(band="1"))
    roles = [role.name for role in source.colorinterp]
    # Libraries tag any three or four planes as colours, so alpha is a plane too, and hides nothing.
    notes = (f"its colours are planes ({', '.join(roles[:4])})",) if roles[0] == "red" else ()
    about = band.about._replace(shape=(source.count, *source.shape), notes=notes)
    has_mask = band.has_mask and "alpha" not in roles
    return replace(band, about=about, indexes=source.indexes, has_mask=has_mask, alpha=None)


def _band(name: str, source: Any, request: Request) -> GdalBand:
    indexes = _indexes(source, request.band)
    at = indexes[0] - 1
    if "complex" in source.dtypes[at]:
        raise InputError("its cells are complex, not real numbers")
    stored = np.dtype(np.int32 if request.band == COLOURS else source.dtypes[at])
    nodata = request.marker(_marker(source, at) if len(indexes) == 1 else None)
    packing = Packing(as_markers(nodata), source.scales[at], source.offsets[at])
    flags = {flag.name for flag in source.mask_flag_enums[at]}
    if "nodata" in flags:  # GDAL's comparison allows for rounding, so it sees more than ours.
        exact = stored.kind != "f" and isinstance(nodata, int | float) and nodata % 1 == 0
        has_mask = request.as_declared and not exact and nodata == nodata  # Not NaN.
    else:
        has_mask = "all_valid" not in flags and request.nodata is not None
    is_ldd = source.tags().get("PCRASTER_VALUESCALE") == "VS_LDD"
    encoding = "ldd" if is_ldd else recorded_encoding(source.tags(indexes[0]))
    dtype = packing.dtype(stored)
    tags = source.tags() | source.tags(indexes[0])  # Where converters leave CF's attributes.
    vertical = vertical_of(tags | {"units": source.units[at] or tags.get("units")})
    if source.units[at] and not vertical.positive and _hides_depths(name, source):
        vertical = vertical._replace(positive="down")
    georef = _georef(source)
    about = Description(source.shape, dtype, georef, packing.nodata, encoding, vertical=vertical)
    alpha = None if "alpha" in flags or request.nodata is None else _alpha(source, indexes)
    return GdalBand(about, name, indexes, packing, has_mask, request.band != COLOURS, alpha)


def _hides_depths(name: str, source: Any) -> bool:
    """Of a vertical system in GeoTIFF 1.0, GDAL reports only the unit unless it is asked."""
    if source.driver != "GTiff" or not source.crs or "VERT" in source.crs.to_wkt():
        return False
    rasterio = require("rasterio", "geo", "this format")
    with rasterio.Env(GTIFF_REPORT_COMPD_CS="YES"), opened(name) as whole:
        return ",DOWN]" in whole.crs.to_wkt()


def _alpha(source: Any, indexes: tuple[int, ...]) -> int | None:
    """GDAL heeds alpha only if it is uint8 or uint16, band 2 or 4, and the only mark of nodata."""
    roles = enumerate(source.colorinterp, 1)
    return next((at for at, role in roles if role.name == "alpha" and at not in indexes), None)


def _indexes(source: Any, choice: str | None) -> tuple[int, ...]:
    roles = [role.name for role in source.colorinterp]
    colours = roles[:3] == ["red", "green", "blue"] and source.dtypes[0] == "uint8"
    if colours and (choice == COLOURS or (choice is None and source.driver == "PNG")):
        return 1, 2, 3
    options = {
        index: source.descriptions[index - 1] or (role if colours else "")
        for index, role in enumerate(roles, 1)
        if role != "alpha" or choice
    }
    return (choose(choice, options, "bands"),)


def _marker(source: Any, at: int) -> Any:
    """A band's nodata value. Rasterio rounds one of 64 bits, but a VRT spells it out."""
    if source.dtypes[at] not in ("int64", "uint64"):
        return source.nodatavals[at]
    from xml.etree import ElementTree

    rasterio = require("rasterio", "geo", "this format")
    with rasterio.MemoryFile(ext="vrt") as memory:
        require("rasterio.shutil", "geo", "this format").copy(source, memory.name, driver="VRT")
        band = ElementTree.fromstring(memory.read()).findall("VRTRasterBand")[at]
    text = band.findtext("NoDataValue")
    return None if text is None else int(text)


def _georef(source: Any) -> Georef | None:
    if source.transform[:6] != IDENTITY:
        return Georef(source.transform, source.crs.to_wkt() if source.crs else None)
    if source.gcps[0] or source.tags(ns="RPC"):
        warn(
            "it is placed by ground control points or a camera model, which go unused, so it has "
            "no map coordinates. Warp it onto a grid first, as gdalwarp does."
        )
    return None
