"""What the headers of NRRD, MetaImage, NIfTI and MRC say and SimpleITK leaves out.

That is their units, the sign of MRC's bytes, and where the cells lie: it pads some files that are
cut short with zeros, and takes damaged ones as they come.
"""

import math
import re
import struct
import zlib
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridfate.errors import InputError
from gridfate.io._source import as_input_error

LONGEST = 1 << 24  # Bytes of a header, with its extensions or its list of files.
NIFTI_UNITS = {1: ("m", 1000), 2: ("mm", 1), 3: ("µm", 0.001)}  # By code, with the size in mm.
IMOD_STAMP = 1146047817
_NRRD_DATA = re.compile(rb"^data ?file: *(.*?)\s*$", re.MULTILINE | re.IGNORECASE)
_META_DATA = re.compile(rb"^ElementDataFile *[=:] *(.*?)[ \r]*\n", re.MULTILINE)
_NUMBERED = re.compile(r"(.*?)%\d*d(\S*)[\s\d-]*")


class Header(NamedTuple):
    sides: list[float]  # Of a voxel, x first as in ITK.
    units: list[str | None]
    offset: int = 0  # Of the cells, in their file.
    cell_bytes: int | None = None  # ``None`` if SimpleITK checks the length of the cells itself.
    encoding: str = "raw"  # Or "zlib" or "text".
    view: np.dtype[Any] | None = None  # The real type of cells that SimpleITK gives another.
    floats: str | None = None  # The stored type of cells whose NaN and infinity it makes 0.
    scale: float = 1
    shift: float = 0


def data_files(path: Path, start: bytes) -> list[Path]:
    """The files that hold the cells of a detached header, which begins with `start`."""
    if path.suffix.lower() == ".hdr":
        return [path.with_suffix(".IMG" if path.suffix.isupper() else ".img")]
    if start.startswith(b"NRRD"):
        start = _nrrd_text(start)
    found = _NRRD_DATA.search(start) or _META_DATA.search(start + b"\n")
    if not found or (name := found[1].decode(errors="surrogateescape")).upper() == "LOCAL":
        return []
    if name.split()[:1] == ["LIST"]:
        lines = start[found.end() :].decode(errors="surrogateescape").splitlines()
        return [path.parent / line.strip() for line in lines if line.strip()]
    if numbered := _NUMBERED.fullmatch(name):
        stem = path.parent / f"{numbered[1]}0"
        pattern = re.compile(rf"{re.escape(stem.name[:-1])} *-?\d+{re.escape(numbered[2])}")
        return [file for file in stem.parent.glob("*") if pattern.fullmatch(file.name)] or [stem]
    return [path.parent / name]


def _nrrd_text(start: bytes) -> bytes:
    return re.split(rb"\r?\n\r?\n", start, maxsplit=1)[0]


def _fields(text: bytes, between: str) -> dict[str, str]:
    lines = (line.partition(between) for line in text.decode(errors="replace").splitlines())
    return {key.strip().lower(): value.strip() for key, _, value in lines}


def of_nrrd(reader: Any, start: bytes, cell: np.dtype[Any]) -> Header:
    fields = _fields(_nrrd_text(start), ":")
    if fields.get("encoding", "").startswith("bz"):
        raise InputError("SimpleITK cannot unpack bzip2: save it raw or with gzip")
    axes, keys = reader.GetDimension(), reader.GetMetaDataKeys()
    names = [f"NRRD_units[{axis}]" for axis in range(axes)]
    units = [reader.GetMetaData(name) if name in keys else None for name in names]
    if of_space := re.findall(r'"(.*?)"', fields.get("space units", "")):
        along = np.abs(np.reshape(reader.GetDirection(), (axes, axes))).argmax(axis=0)
        units = [of_space[min(axis, len(of_space) - 1)] for axis in along]
    sides = list(reader.GetSpacing())
    known = [side for side in fields.get("spacings", "").split() if side.lower() != "nan"]
    if "space directions" not in fields and len(known) < min(axes, 3):  # ITK puts 1 for these.
        sides = [math.nan] * axes
    return Header(sides, units)


def check_metaimage(start: bytes) -> None:
    """Refuse a header that ITK would only print its complaints about."""
    if not _META_DATA.search(start + b"\n"):
        raise InputError("its header does not reach ElementDataFile; is it whole?")
    for field in ("DimSize", "ElementType"):
        if field.encode() not in start:
            raise InputError(f"its header has no {field}")


def of_metaimage(reader: Any, start: bytes, cell: np.dtype[Any]) -> Header:
    last = _META_DATA.search(start + b"\n")
    assert last
    fields = _fields(start[: last.end()], "=")
    encoding = "raw"
    if fields.get("compresseddata", "false").lower()[:1] in "t1":
        encoding = "zlib"
    elif fields.get("binarydata", "true").lower()[:1] in "f0":
        encoding = "text"
    skipped = max(0, int(fields.get("headersize", 0)))
    unit = fields.get("distanceunits", "?")
    return Header(
        list(reader.GetSpacing()),
        [None if unit == "?" else unit] * reader.GetDimension(),
        offset=skipped or (last.end() if last[1].upper() == b"LOCAL" else 0),
        cell_bytes=cell.itemsize * reader.GetNumberOfComponents(),
        encoding=encoding,
        scale=float(fields.get("elementtointensityfunctionslope", 1)),
        shift=float(fields.get("elementtointensityfunctionoffset", 0)),
    )


def of_nifti(reader: Any, start: bytes, cell: np.dtype[Any]) -> Header:
    order = "<" if start[0] else ">"  # It begins with its own length, 348.
    code, bits = struct.unpack_from(f"{order}2h", start, 70)
    (offset,) = struct.unpack_from(f"{order}f", start, 108)
    is_nifti = start[344:348] in (b"n+1\0", b"ni1\0")  # Analyze has no code for units.
    unit, millimetres = NIFTI_UNITS.get(start[123] & 7 if is_nifti else 0, (None, 1))
    return Header(
        [_short(side / millimetres) for side in reader.GetSpacing()],
        [unit] * reader.GetDimension(),
        offset=int(offset),
        cell_bytes=bits // 8,
        floats={16: f"{order}f4", 64: f"{order}f8"}.get(code),
    )


def of_mrc(reader: Any, start: bytes, cell: np.dtype[Any]) -> Header:
    order = "<" if start[64] else ">"  # The axis of columns is 1, 2 or 3.
    words, reals = (np.frombuffer(start, f"{order}{kind}4", 56).tolist() for kind in "if")
    sides = [_short(reader.GetSpacing()[axis - 1]) for axis in words[16:19]]
    if (
        400 < words[22] <= 630 and words[9] < words[2]
    ):  # By its space group, and the planes of each.
        raise InputError("it is a stack of several volumes: save one alone")
    view = None
    if words[3] == 0:  # Bytes are signed since MRC2014, and unsigned in much older software.
        lowest, highest = reals[19:21]
        signed = lowest < 0 <= highest - lowest or (words[27] >= 20140 and highest <= 127)
        signed = bool(words[39] & 1) if words[38] == IMOD_STAMP else signed
        view = np.dtype(np.int8 if signed else np.uint8)
    return Header(
        sides,
        ["Å" if any(reals[10:13]) else None] * 3,
        offset=1024 + words[23],
        cell_bytes=cell.itemsize * reader.GetNumberOfComponents(),
        view=view,
    )


def _short(side: float) -> float:
    """Without the error of ``float32``, so that a cube stays a cube."""
    return float(f"{side:.6g}")


def check_cells(header: Header, files: list[Path], voxels: int) -> None:
    """Refuse files that do not hold so many voxels."""
    if header.cell_bytes is None:
        return
    needed, unit = voxels * header.cell_bytes, "bytes"
    if header.encoding == "raw":
        found = sum(max(0, file.stat().st_size - header.offset) for file in files)
    elif header.encoding == "zlib":
        found = sum(_unpacked_size(file, header.offset) for file in files)
    else:
        needed, unit = voxels, "numbers"
        found = sum(len(file.read_bytes()[header.offset :].split()) for file in files)
    if found < needed:
        raise InputError(f"its cells are {needed:,} {unit}, but it has {found:,}; is it whole?")


def _unpacked_size(file: Path, offset: int) -> int:
    unpacker, size = zlib.decompressobj(zlib.MAX_WBITS | 32), 0  # With zlib's header or gzip's.
    with as_input_error("its cells are damaged:", zlib.error), file.open("rb") as stream:
        stream.seek(offset)
        while not unpacker.eof and (piece := stream.read(1 << 16)):
            size += len(unpacker.decompress(piece))
    return size
