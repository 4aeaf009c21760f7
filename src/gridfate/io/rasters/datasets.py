"""Open a dataset with Rasterio, and word what goes wrong."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gridfate.errors import InputError, InputWarning, require

_OWN_NAME = re.compile(r"/vsi\w+[/?]|[A-Za-z][\w+]+:.")  # One letter would be a Windows drive.
_OPENING = threading.RLock()  # Changing the filters of warnings is not safe across threads.


class NoRasterError(InputError):
    """GDAL could not open a file at all."""


def is_gdal_name(name: str) -> bool:
    """Whether a name that is no file's may be one of GDAL's own, such as ``/vsizip/a.zip/b``."""
    return _OWN_NAME.match(name) is not None


def open_quietly(name: Any, mode: str = "r", **profile: Any) -> Any:
    """Open with Rasterio, with no complaint about a grid that has no place on a map."""
    rasterio = require("rasterio", "geo", "this format")
    with _OPENING, warnings.catch_warnings():
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        return rasterio.open(name, mode, **profile)


@contextmanager
def held_warnings() -> Iterator[list[tuple[object, ...]]]:
    """Hold back each `InputWarning` of the block, and list its parts. Other threads' pass."""
    held: list[tuple[object, ...]] = []
    with _OPENING, warnings.catch_warnings(action="always", category=InputWarning):
        show, thread = warnings.showwarning, threading.get_ident()

        def hold(message: Any, *where: Any, **more: Any) -> None:
            if isinstance(message, InputWarning) and threading.get_ident() == thread:
                held.append(message.parts)
            else:
                show(message, *where, **more)

        warnings.showwarning = hold
        yield held


@contextmanager
def opened(name: str, alone: bool = False) -> Iterator[Any]:
    """A Rasterio dataset whose errors become `InputError`. `alone` skips looking for sidecars."""
    rasterio = require("rasterio", "geo", "this format")
    settings = {
        "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # That path gives no error for a truncated file.
        "GDAL_ONE_BIG_READ": "NO",  # Nor does this one, for raw cells.
        "CPL_VSIL_GZIP_WRITE_PROPERTIES": "NO",  # Reading must leave no file beside the input.
    }
    if alone:
        settings["GDAL_DISABLE_READDIR_ON_OPEN"] = "EMPTY_DIR"
    source = None
    try:
        with rasterio.Env(**settings), open_quietly(name) as source:
            yield source
    except rasterio.errors.RasterioError as error:
        cause: BaseException = error
        while cause.__cause__:
            cause = cause.__cause__
        detail = " ".join(str(cause).split())
        if source is None:
            raise NoRasterError(f"cannot be read as a raster. GDAL says: {detail}") from None
        doubt = "." if source.driver in ("VRT", "GTI") else "; is it whole?"  # Those hold no cells.
        raise InputError(f"cannot be read as a raster{doubt} GDAL says: {detail}") from None
