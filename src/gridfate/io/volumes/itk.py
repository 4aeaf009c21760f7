"""NRRD, MetaImage, NIfTI and MRC, read by SimpleITK."""

import math
import shutil
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np

from gridfate.errors import InputError, require, warn
from gridfate.grid._packing import Masked, Packing
from gridfate.grid._voxels import Voxel, voxel_from
from gridfate.io._kinds import check_flat
from gridfate.io._source import Description, Request, Source, as_input_error, choose_step
from gridfate.io._stored import Stored
from gridfate.io.memory import check_fits
from gridfate.io.volumes import headers
from gridfate.io.volumes.headers import Header


class Format(NamedTuple):
    name: str
    image_io: str
    suffix: str
    header_of: Callable[[Any, bytes, np.dtype[Any]], Header]


FORMATS = {
    "NRRD": Format("NRRD", "NrrdImageIO", ".nrrd", headers.of_nrrd),
    "MetaImage": Format("MetaImage", "MetaImageIO", ".mha", headers.of_metaimage),
    "NIfTI": Format("NIfTI", "NiftiImageIO", ".nii", headers.of_nifti),
    "MRC": Format("MRC", "MRCImageIO", ".mrc", headers.of_mrc),
}


@dataclass(frozen=True)
class _Image:
    about: Description
    stored: Stored
    format: Format
    header: Header
    detached: list[Path]
    step: tuple[int, ...]
    packing: Packing

    def read(self, rows: slice, cols: slice) -> Masked:
        return self._whole[..., rows, cols]

    @cached_property
    def _whole(self) -> Masked:
        sitk = require("SimpleITK", "volumes", self.format.name)
        header = self.header
        with _reader(self.stored, self.format) as (reader, path):
            files = self.detached or [path]
            headers.check_cells(header, files, math.prod(reader.GetSize()))
            with _quoting("its cells cannot be read; is it whole?"):
                image = reader.Execute()
            every = sitk.GetArrayViewFromImage(image)  # Valid only while `image` lives.
            if reader.GetNumberOfComponents() > 1:
                every = np.moveaxis(every, -1, 0)
            cells = np.array(every[self.step], order="C")
            if header.floats:  # NIfTI stores components in this order too.
                raw = np.memmap(files[0], header.floats, "r", header.offset, every.shape)[self.step]
                np.copyto(cells, raw, where=~np.isfinite(raw))
        return self.packing.unpack(cells.view(header.view or cells.dtype))


@contextmanager
def _quoting(complaint: str) -> Iterator[None]:
    """ITK's errors begin with lines about its own source."""
    try:
        yield
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1].rpartition("): ")[2]
        raise InputError(f"{complaint} SimpleITK says: {cause}") from None


@contextmanager
def _reader(stored: Stored, kind: Format, start: bytes | None = None) -> Iterator[tuple[Any, Path]]:
    """A reader that has read the header, and its file. `start` is enough for the header.

    What is packed is unpacked first. Given ``a.nii.gz``, ITK would read an ``a.nii`` beside it.
    """
    sitk = require("SimpleITK", "volumes", kind.name)
    with TemporaryDirectory() as folder:
        path = stored.path or Path(folder, f"volume{kind.suffix}")
        if not stored.path and start:
            path.write_bytes(start)
        elif not stored.path:
            with stored.reading() as stream, path.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        reader = sitk.ImageFileReader()
        reader.SetImageIO(kind.image_io)
        reader.SetFileName(str(path).encode().decode())  # A name in no UTF-8 would end the process.
        shown = sitk.ProcessObject.GetGlobalWarningDisplay()
        sitk.ProcessObject.SetGlobalWarningDisplay(False)
        try:
            with _quoting(f"its header cannot be read as {kind.name}."):
                reader.ReadImageInformation()
            yield reader, path
        finally:
            sitk.ProcessObject.SetGlobalWarningDisplay(shown)


def open_itk(stored: Stored, name: str, request: Request) -> Source:
    """`name` is the format's. Times and the components of a voxel are steps for `band`."""
    kind = FORMATS[name]
    sitk = require("SimpleITK", "volumes", name)
    start = stored.start(headers.LONGEST)
    if name == "MetaImage":
        headers.check_metaimage(start)
    detached = _detached(stored, start, name)
    with _reader(stored, kind, start) as (reader, _):
        components = reader.GetNumberOfComponents()
        cell = sitk.GetArrayViewFromImage(sitk.Image([1, 1], reader.GetPixelID())).dtype
        if cell.kind == "c":
            raise InputError("its cells are complex, not real numbers")
        with as_input_error(f"its header cannot be read as {name}:", ValueError, struct.error):
            header = kind.header_of(reader, start, cell)
    size = reader.GetSize()[::-1]
    whole = (components, *size) if components > 1 else size
    check_flat(whole, request)
    step = choose_step(whole, request)
    check_fits(whole, 2 * cell.itemsize)  # ITK's copy of every step, and ours.
    shape = whole[len(step) :]
    axes = 3 if request.volume else 2
    voxel = Voxel()
    if axes <= len(size):
        voxel = voxel_from(header.sides[axes - 1 :: -1], header.units[axes - 1 :: -1])
        _check_square(np.reshape(reader.GetDirection(), (len(size), -1))[:, :axes])
    packing = Packing(request.markers or (), header.scale, header.shift)
    about = Description(
        shape, packing.dtype(header.view or cell), None, packing.nodata, voxel=voxel
    )
    return _Image(about, stored, kind, header, detached, step, packing)


def _detached(stored: Stored, start: bytes, name: str) -> list[Path]:
    if name == "MRC" or (name == "NIfTI" and stored.suffix != ".hdr"):
        return []
    files = headers.data_files(stored.path or Path(stored.name), start)
    if files and not stored.path:
        raise InputError(f"its cells are in {files[0].name}: unpack both into one folder")
    for file in files:
        if not file.is_file():
            raise InputError(f"its cells are in {file.name}, which is missing")
    return files


def _check_square(directions: Any) -> None:
    if not np.allclose(directions.T @ directions, np.eye(directions.shape[1]), atol=1e-3):
        warn(
            "its axes are not at right angles, as from a tilted gantry, but distances take them "
            "to be. Resample it first."
        )
