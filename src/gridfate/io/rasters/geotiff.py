"""Write tiled, compressed GeoTIFF, and be sure that all of it reached the disk."""

import errno
import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from html import escape
from pathlib import Path

from gridfate import runtime
from gridfate._base.files import replacing
from gridfate._base.nodata import EXACT
from gridfate._geo.crs import to_wkt
from gridfate._geo.georef import Georef
from gridfate.errors import InputError, require
from gridfate.io._source import ENCODING_TAG
from gridfate.io._target import Blocks, Layout
from gridfate.io.rasters.datasets import open_quietly

BLOCK = 256


def write_geotiff(path: Path, blocks: Blocks, layout: Layout) -> None:
    """What is streamed becomes BigTIFF, written straight to the disk."""
    # GDAL does not always report a full disk. So Python writes the file, or else checks it.
    if layout.streamed:
        _write(path, blocks, layout)
        _check_whole(path)
    else:
        with in_memory(blocks, layout) as file:
            path.write_bytes(file)


@contextmanager
def in_memory(blocks: Blocks, layout: Layout) -> Iterator[memoryview]:
    """The bytes of a GeoTIFF."""
    with require("rasterio", "geo", "GeoTIFF").MemoryFile() as memory:
        _write(memory.name, blocks, layout)
        yield memory.getbuffer()


def _write(name: Path | str, blocks: Blocks, layout: Layout) -> None:
    rasterio = require("rasterio", "geo", "GeoTIFF")
    height, width = layout.shape[-2:]
    count = len(layout.bands) or 1
    dtype, georef, nodata, big = layout.dtype, layout.georef, layout.nodata, layout.streamed
    if nodata is not None and dtype.kind != "f" and abs(nodata) > EXACT:
        # Rasterio passes it as a float, and GDAL reads -9.2e+18 back as -9.
        raise InputError(f"a GeoTIFF cannot be given the nodata value {nodata}: keep within 2**53")
    if nodata is not None:
        nodata = dtype.type(nodata).item()
    if not height or not width:
        raise InputError("a GeoTIFF cannot be empty: write .npy")
    profile = {"driver": "GTiff", "height": height, "width": width, "count": count, "dtype": dtype}
    profile |= {"tiled": True, "blockxsize": BLOCK, "blockysize": BLOCK, "nodata": nodata}
    # No predictor: WhiteboxTools stops at the one for floats, and misreads the one for integers.
    profile |= {"compress": "deflate", "zlevel": 1}
    profile |= {"bigtiff": "yes" if big else "if_safer", "num_threads": runtime.get_threads()}
    if layout.bands:  # GDAL would take three or four bands of bytes for colours and alpha.
        profile |= {"photometric": "minisblack", "interleave": "band"}
    if georef:
        profile |= {"transform": rasterio.Affine(*georef.transform), "crs": georef.crs}

    # By default GDAL would hold a twentieth of the machine's memory in unwritten blocks.
    settings = {"GDAL_CACHEMAX": 2**28, "GDAL_PAM_ENABLED": "NO"}
    with rasterio.Env(**settings), open_quietly(name, "w", **profile) as target:
        if layout.bands:
            target.descriptions = layout.bands
        if layout.vertical.unit:
            target.units = [layout.vertical.unit] * count
        for band in target.indexes:
            if layout.encoding:
                target.update_tags(band, **{ENCODING_TAG: layout.encoding})
            if layout.vertical.positive:
                target.update_tags(band, positive=layout.vertical.positive)
        for rows, cols, block in blocks:
            window = (rows.start, rows.stop), (cols.start, cols.stop)
            target.write(block, target.indexes if layout.bands else 1, window=window)


def write_crs_sidecar(path: Path, georef: Georef) -> None:
    """Put a system that GeoTIFF cannot hold, such as a rotated pole, in GDAL's ``.aux.xml``."""
    sidecar = Path(f"{path}.aux.xml")
    if not georef.crs or sidecar.exists():
        return
    with suppress(UnicodeError), open_quietly(path.absolute()) as written:
        if not written.crs:
            with replacing(sidecar) as partial:
                wkt = escape(to_wkt(georef.crs))
                partial.write_text(f"<PAMDataset><SRS>{wkt}</SRS></PAMDataset>\n", "utf-8")


def _check_whole(path: Path) -> None:
    size = path.stat().st_size
    with open_quietly(path) as written:
        for band, ((row, col), _) in itertools.product(written.indexes, written.block_windows(1)):
            offset, length = (
                int(written.get_tag_item(f"BLOCK_{name}_{col}_{row}", "TIFF", band) or 0)
                for name in ("OFFSET", "SIZE")
            )
            if not length or offset + length > size:
                raise OSError(errno.EIO, "not all of it was written; is the disk full?")
