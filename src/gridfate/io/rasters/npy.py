"""NumPy's own files, whole or a window at a time."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridfate.errors import InputError, Parameter
from gridfate.grid._packing import Masked, masked
from gridfate.io._source import OR_AS_PLANES, Description, InMemory, Request, Source, choose_step
from gridfate.io._target import Blocks, Layout
from gridfate.io.rasters.raw import copied

MARK = b"\x93NUMPY"


@dataclass(frozen=True)
class _Mapped:
    about: Description
    path: Path
    step: tuple[int, ...]

    def read(self, rows: slice, cols: slice) -> Masked:
        cells = copied(_array(self.path)[(*self.step, ..., rows, cols)], self.about.dtype)
        return masked(cells, self.about.nodata)


def _array(file: Path | bytes) -> Any:
    try:
        if isinstance(file, bytes):
            return np.lib.format.read_array(io.BytesIO(file))
        return np.lib.format.open_memmap(file, "r")
    except Exception as error:  # A damaged header fails in many ways inside NumPy's parser.
        raise InputError(f"not a whole .npy file of numbers: {error}") from None


def open_npy(file: Path | bytes, request: Request) -> Source:
    array = _array(file)
    nodata = request.marker()
    if array.ndim < 2 or (array.ndim > 3 and not request.volume):
        wanted = "a volume must have 3" if request.volume else "a grid must have 2"
        raise InputError(f"{wanted} dimensions, but its shape is {array.shape}")
    step = choose_step(array.shape, request) if request.volume else _band(array.shape, request.band)
    dtype = np.result_type(array.dtype, np.str_) if array.dtype.kind == "S" else array.dtype
    if isinstance(file, bytes):
        return InMemory(masked(np.asarray(array[step], dtype), nodata), nodata=nodata)
    return _Mapped(Description(array[step].shape, dtype, nodata=nodata), file, step)


def _band(shape: tuple[int, ...], band: str | None) -> tuple[int, ...]:
    count = shape[0] if len(shape) == 3 else 1
    choice = str(1 if band is None and count == 1 else band)
    if choice not in map(str, range(1, count + 1)):
        parts = f"its shape is {shape}; choose with ", Parameter("band"), f": 1 to {count}"
        raise InputError(*parts, *(OR_AS_PLANES if band is None else ()))
    return (int(choice) - 1,) if len(shape) == 3 else ()


def write_npy(path: Path, blocks: Blocks, layout: Layout) -> None:
    """The blocks must be strips of whole rows or planes, in order."""
    header = {"descr": layout.dtype.str, "fortran_order": False, "shape": layout.shape}
    with path.open("wb") as stream:
        np.lib.format.write_array_header_1_0(stream, header)
        if not layout.bands:
            stream.writelines(block.tobytes() for _, _, block in blocks)
            return
        start, (_, height, width) = stream.tell(), layout.shape
        for rows, _, block in blocks:
            for band, strip in enumerate(block):
                stream.seek(start + (band * height + rows.start) * width * strip.itemsize)
                stream.write(strip.tobytes())
