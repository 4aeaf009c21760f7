"""One band of anything that GDAL reads, whole or a window at a time."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate.errors import InputError, quote, require
from gridfate.grid import Array, Mask, either
from gridfate.io.georef import Georef
from gridfate.io.raster import DECLARED, Masked, masked, unpacked
from gridfate.io.truncation import check_whole

COLOURS = "rgb"  # As a band: each colour is a class, 0xRRGGBB.
STRIP_ROWS = 1024  # Read at a time, so that Ctrl-C is heard.
_OPENING = threading.Lock()  # Changing the filters of warnings is not safe across threads.


@dataclass(frozen=True)
class Band:
    """What a header says of a band. It holds no open file, so it can be sent to a worker."""

    name: str
    indexes: tuple[int, ...]
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    georef: Georef | None
    nodata: Any
    encoding: str | None
    has_mask: bool
    scaling: tuple[float, float]
    grey: bool  # The colour bands must be equal.

    def read(self, rows: slice, cols: slice) -> Masked:
        window = (rows.start, rows.stop), (cols.start, cols.stop)
        with _opened(self.name) as source:
            shape = len(self.indexes), rows.stop - rows.start, cols.stop - cols.start
            bands = np.empty(shape, source.dtypes[self.indexes[0] - 1])
            for part in runtime.in_turn("reading", runtime.slices(0, shape[1], STRIP_ROWS)):
                strip = (rows.start + part.start, rows.start + part.stop), window[1]
                bands[:, part] = source.read(self.indexes, window=strip)
            hidden: Mask | None = None
            if self.has_mask:
                hidden = either(None, source.read_masks(self.indexes[0], window=window) == 0)
        return unpacked(masked(self._one_grid(bands), self.nodata, hidden), self.scaling)

    def _one_grid(self, bands: Array) -> Array:
        if len(bands) > 1 and not self.grey:
            red, green, blue = bands.astype(np.int32)
            return np.asarray(red << 16 | green << 8 | blue)
        if (bands[1:] != bands[0]).any():
            raise InputError(
                "it has several bands; choose with --band: 1 (red), 2 (green), 3 (blue), "
                f"or {COLOURS} to make each colour a class"
            )
        return np.asarray(bands[0])


def open_quietly(name: Any, mode: str = "r", **profile: Any) -> Any:
    """Open with Rasterio, with no complaint about a grid that has no place on a map."""
    rasterio = require("rasterio", "geo", "this format")
    with _OPENING, warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        return rasterio.open(name, mode, **profile)


@contextmanager
def _opened(name: str) -> Iterator[Any]:
    rasterio = require("rasterio", "geo", "this format")
    try:
        # The fast path for PNG gives no error for a truncated file.
        with rasterio.Env(GDAL_PNG_WHOLE_IMAGE_OPTIM="NO"), open_quietly(name) as source:
            yield source
    except rasterio.errors.RasterioError as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        detail = " ".join(str(cause).split())
        raise InputError(f"cannot be read as a raster; is it whole? GDAL says: {detail}") from None


def open_band(name: str, band: int | str | None, nodata: Any) -> Band:
    """Read a header. `band` is a number or name, a variable, or ``variable:number``."""
    choice = None if band is None else str(band)
    with _opened(name) as source:
        variables = [] if source.count else source.subdatasets
        if not variables:
            return _describe(name, source, choice, nodata)
    names = [variable.rpartition(":")[2].lstrip("/") for variable in variables]
    variable, _, inner = (choice or "").partition(":")
    at = choose(variable or None, dict(enumerate(names, 1)), "variables")
    return open_band(variables[at - 1], inner or None, nodata)


def choose(choice: str | None, options: dict[int, str], kind: str) -> int:
    if choice is None and len(options) == 1:
        return next(iter(options))
    for number, name in options.items():
        if choice in (str(number), name):
            return number
    shown = [f"{number} ({name})" if name else str(number) for number, name in options.items()]
    listed = ", ".join(shown if len(shown) <= 30 else [*shown[:29], "...", shown[-1]])
    fault = f"it has several {kind}" if choice is None else f"{quote(choice)} is none of its {kind}"
    raise InputError(f"{fault}; choose with --band: {listed}")


def _describe(name: str, source: Any, choice: str | None, nodata: Any) -> Band:
    if not source.count:
        raise InputError("it holds no raster")
    roles = [role.name for role in source.colorinterp]
    variable = source.tags(1).get("NETCDF_VARNAME")
    if variable and choice and choice.partition(":")[0] == variable:
        choice = choice.partition(":")[2] or None
    colours = roles[:3] == ["red", "green", "blue"] and source.dtypes[0] == "uint8"
    if colours and (choice == COLOURS or (choice is None and source.driver == "PNG")):
        indexes: tuple[int, ...] = (1, 2, 3)
    else:
        options = {
            index: source.descriptions[index - 1] or (role if colours else variable or "")
            for index, role in enumerate(roles, 1)
            if role != "alpha" or choice
        }
        indexes = (choose(choice, options, "bands"),)

    at = indexes[0] - 1
    if "complex" in source.dtypes[at]:
        raise InputError("its cells are complex, not real numbers")
    check_whole(source)
    declared = isinstance(nodata, str) and nodata == DECLARED
    flags = {flag.name for flag in source.mask_flag_enums[at]}
    has_mask = declared and "per_dataset" in flags
    scaling = source.scales[at], source.offsets[at]
    stored = np.int32 if choice == COLOURS else source.dtypes[at]
    return Band(
        name=name,
        indexes=indexes,
        shape=source.shape,
        dtype=np.dtype(stored if scaling == (1, 0) else np.float64),
        georef=_georef(source),
        nodata=(None if len(indexes) > 1 else source.nodatavals[at]) if declared else nodata,
        encoding="ldd" if source.tags().get("PCRASTER_VALUESCALE") == "VS_LDD" else None,
        has_mask=has_mask,
        scaling=scaling,
        grey=choice != COLOURS,
    )


def _georef(source: Any) -> Georef | None:
    if source.transform.is_identity and not source.crs:  # Rasterio's stand-in for no transform.
        return None
    units = {value for key, value in source.tags().items() if key.endswith("#units")}
    degrees = {"degrees_north", "degrees_east"} <= units and abs(source.bounds.top) < 91
    return Georef(source.transform, source.crs.to_wkt() if source.crs else None, degrees)
