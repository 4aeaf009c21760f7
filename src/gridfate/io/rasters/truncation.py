"""Detect truncated files, in formats whose libraries pad the missing part with zeros or skip it."""

import io
import math
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, BinaryIO, Literal

import numpy as np

from gridfate.errors import InputError

HEADER_BYTES = {"PCRaster": 256, "ENVI": 0, "ISCE": 0}
SRTM_BYTES = (2 * 1201**2, 2 * 1801 * 3601, 2 * 3601**2)
NETCDF_ITEM_BYTES = (0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8)  # By type code.


def check_whole(source: Any, size: int | None) -> None:
    """Refuse a dataset that is shorter than its header says. `size` is for a file in an archive."""
    if source.files and (path := Path(source.files[0])).is_file():
        size = path.stat().st_size
        if source.driver == "netCDF":
            check_netcdf(path)
    packed = source.tags(ns="ENVI").get("file_compression") == "1"
    if size is not None and source.driver in HEADER_BYTES and not packed:
        cells = source.height * source.width * source.count
        item = np.dtype(source.dtypes[0].replace("complex_", "")).itemsize
        _check_size(size, HEADER_BYTES[source.driver] + cells * item)


def check_netcdf(file: Path | bytes) -> None:
    with io.BytesIO(file) if isinstance(file, bytes) else file.open("rb") as stream:
        needed = _classic_netcdf_size(stream)
        _check_size(stream.seek(0, io.SEEK_END), needed)


def check_unopened(start: bytes, suffix: str, size: int) -> None:
    """Refuse a file that GDAL does not recognise only because it is cut short."""
    if suffix == ".hgt" and size not in SRTM_BYTES and not start.isascii():
        raise InputError(f"it has {size:,} bytes, which no SRTM tile has; is it whole?")
    if start.startswith(b"SQLite format 3\0"):
        page, pages = int.from_bytes(start[16:18], "big"), int.from_bytes(start[28:32], "big")
        _check_size(size, page * pages)


def check_tiff(stream: IO[bytes]) -> None:
    """Refuse a TIFF whose chain of pages is cut off. Libraries just give the pages that remain."""
    mark = stream.read(4)
    order: Literal["little", "big"] = "little" if mark.startswith(b"II") else "big"
    count_bytes, tag_bytes, offset_bytes = (8, 20, 8) if b"+" in mark else (2, 12, 4)

    def number(at: int, size: int) -> int:
        with suppress(OSError, ValueError, OverflowError):  # Too far even to seek.
            stream.seek(at)
            if len(digits := stream.read(size)) == size:
                return int.from_bytes(digits, order)
        raise InputError("its last page is cut off; is it whole?")

    page, seen = number(offset_bytes, offset_bytes), {0}
    while page not in seen:
        seen.add(page)
        page = number(page + count_bytes + number(page, count_bytes) * tag_bytes, offset_bytes)


def _check_size(size: int, needed: int) -> None:
    if size < needed:
        raise InputError(f"it is truncated: {size:,} bytes, where its header needs {needed:,}")


def _classic_netcdf_size(stream: BinaryIO) -> int:
    """Where the last variable ends. NetCDF-4 gives 0, since HDF5 checks its own size."""
    sizes = {b"CDF\x01": (4, 4), b"CDF\x02": (4, 8), b"CDF\x05": (8, 8)}.get(stream.read(4))
    if not sizes:
        return 0
    count_bytes, offset_bytes = sizes

    def number(size: int = count_bytes) -> int:
        return int.from_bytes(stream.read(size), "big")

    def skip(item_bytes: int = 1) -> None:
        stream.seek(-(-number() * item_bytes // 4) * 4, 1)

    def entries() -> range:
        number(4)  # The tag of the list.
        return range(number())

    def skip_attributes() -> None:
        for _ in entries():
            skip()
            skip(NETCDF_ITEM_BYTES[number(4)])

    records, lengths = number(), []
    for _ in entries():
        skip()
        lengths.append(number())
    skip_attributes()
    fixed_end = record_end = record_bytes = 0
    for _ in entries():
        skip()
        shape = [lengths[number()] for _ in range(number())]
        skip_attributes()
        size = NETCDF_ITEM_BYTES[number(4)] * math.prod(filter(None, shape))
        number()  # The padded size, which overflows for large variables.
        end = number(offset_bytes) + size
        if 0 in shape:  # It repeats along the unlimited dimension.
            record_end, record_bytes = max(record_end, end), record_bytes + size
        else:
            fixed_end = max(fixed_end, end)
    if not 0 < records < 256**count_bytes - 1:  # The largest count means that it is unknown.
        return fixed_end
    return max(fixed_end, record_end + (records - 1) * record_bytes)
