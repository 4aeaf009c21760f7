"""Raw binary files: cells one after another, with no header to give their shape or type."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate.errors import InputError, Parameter, plural
from gridfate.grid import Array, brief
from gridfate.grid._packing import Masked, Packing
from gridfate.io._source import Description, Request, Source, choose_step
from gridfate.io._stored import Stored, unpack

RAW_SUFFIXES = (".raw", ".bin", ".vol")
TYPES_BY_BYTES = {1: "uint8", 2: "uint16", 4: "float32", 8: "float64"}
LONGEST_HEADER = 1 << 16


@dataclass(frozen=True)
class Contiguous:
    """A grid or a volume within a block of cells in C order."""

    about: Description
    file: Path | bytes
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    picks: tuple[int | slice, ...]  # From the block to the grid.
    packing: Packing

    def read(self, rows: slice, cols: slice) -> Masked:
        if isinstance(self.file, bytes):
            block: Array = np.ndarray(self.shape, self.dtype, self.file, self.offset)
        else:
            block = np.memmap(self.file, self.dtype, "r", self.offset, self.shape)
        return self.packing.unpack(copied(block[self.picks][..., rows, cols]))


def copied(mapped: Array, dtype: np.dtype[Any] | None = None) -> Array:
    """Mapped cells in memory and in native byte order, a few at a time so that Ctrl-C is heard."""
    cells = np.empty(mapped.shape, (dtype or mapped.dtype).newbyteorder("="))
    step = max(64, 64 * runtime.SLICE * len(cells) // max(cells.size, 1))
    for part in runtime.in_turn("reading", runtime.slices(0, len(cells), step)):
        cells[part] = mapped[part]
    return cells


def open_raw(stored: Stored, request: Request, shape: Any, dtype: Any) -> Source:
    if shape is None or dtype is None:
        raise InputError("raw cells need both ", Parameter("shape"), " and ", Parameter("dtype"))
    shape, dtype = _as_shape(shape), _as_dtype(dtype)
    needed = math.prod(shape) * dtype.itemsize
    file = stored.path or stored.whole(2)
    if _size(file) != needed:  # Or else its first cells could be taken for the mark of an archive.
        stored, band = unpack(stored, request.band)
        request = request._replace(band=band)
        file = stored.path or stored.whole(2)
    if _size(file) != needed:
        raise _wrong_size(_size(file), shape, dtype)

    picks = choose_step(shape, request)
    grid = shape if request.volume else shape[-2:]
    order = {">": "big-endian ", "<": "little-endian ", "|": ""}[dtype.str[0]]
    counts = map(plural, shape, ("plane", "row", "column")[-len(shape) :])
    note = f"raw {order}{dtype.name}, in {' of '.join(counts)}"
    packing = Packing(request.markers or ())
    about = Description(grid, dtype.newbyteorder("="), nodata=request.marker(), notes=(note,))
    return Contiguous(about, file, 0, dtype, shape, picks, packing)


def _size(file: Path | bytes) -> int:
    return len(file) if isinstance(file, bytes) else file.stat().st_size


def _as_shape(shape: Any) -> tuple[int, ...]:
    try:
        sizes = tuple(map(operator.index, shape))
    except TypeError:
        sizes = ()
    if len(sizes) not in (2, 3) or min(sizes) < 1:
        wanted = "rows and columns, or planes, rows and columns, each from 1"
        raise InputError(Parameter("shape"), f" must be {wanted}, not {brief(shape)}")
    return sizes


def _as_dtype(given: Any) -> np.dtype[Any]:
    """A dtype, little-endian by default. NumPy itself refuses a spelling such as ``>uint16``."""
    big = isinstance(given, str) and given.startswith(">")
    try:
        dtype: np.dtype[Any] = np.dtype(given.lstrip("<>") if isinstance(given, str) else given)
    except (TypeError, ValueError, SyntaxError):
        dtype = np.dtype(object)
    if dtype.kind not in "iuf" or dtype.itemsize > 8:
        wanted = "a type of number, such as uint8, float32 or for big-endian >uint16"
        raise InputError(Parameter("dtype"), f" must be {wanted}, not {brief(given)}")
    return dtype.newbyteorder(">" if big or dtype.byteorder == ">" else "<")


def _wrong_size(size: int, shape: Sequence[int], dtype: np.dtype[Any]) -> InputError:
    """The error for a file of another size, with the types and shapes that would fit it."""
    cells = math.prod(shape)
    needed = cells * dtype.itemsize
    fits: list[tuple[object, ...]] = []
    if size % cells == 0 and (name := TYPES_BY_BYTES.get(size // cells)):
        fits.append(
            ("a ", Parameter("dtype"), f" of {plural(size // cells, 'byte')}, such as {name}")
        )
    for kept in {tuple(shape[1:]), tuple(shape[-2:])}:
        count, left = divmod(size, math.prod(kept) * dtype.itemsize)
        if count and not left:
            fits.append((Parameter("shape"), f" {','.join(map(str, (count, *kept)))}"))
    parts: list[object] = [
        f"it has {plural(size, 'byte')}, but {' x '.join(map(str, shape))} cells of {dtype.name} "
        f"take {needed:,}"
    ]
    for number, fit in enumerate(sorted(fits, key=str)):
        parts += [", or " if number else ". It would fit ", *fit]
    if not fits and size < needed:
        parts.append("; is it whole?")
    elif not fits and size - needed <= LONGEST_HEADER:
        parts.append(f". If the first {size - needed:,} are a header, cut them off")
    return InputError(*parts)
