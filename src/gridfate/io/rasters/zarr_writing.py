"""Write a Zarr array: from here, or from the workers that make its blocks."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gridfate._geo.crs import to_wkt
from gridfate.errors import require
from gridfate.grid import Array
from gridfate.io._source import ENCODING_TAG
from gridfate.io._target import Blocks, Layout

Prepared = tuple[Array, Any]  # A block's cells, and a note about them.

# The convention by which GDAL finds the transform of an array that has no coordinates.
SPATIAL = {"uuid": "689b58e2-cf7b-45e0-9fff-9cfc0883d6b4", "name": "spatial"}
BAND_NAMES = "band_names"


def write_zarr(path: Path, blocks: Blocks, layout: Layout) -> None:
    array = _create(path, layout, _attributes(layout))
    for rows, cols, block in blocks:
        array[(..., rows, cols) if layout.bands else (rows, cols)] = block


def write_from_workers(
    path: Path,
    layers: Sequence[Any],
    prepare: Callable[[Any], Prepared],
    check: Callable[[Any], None],
    layout: Layout,
) -> None:
    """Write a 2-D Dask array, or one for each band.

    `prepare` makes a block's cells, and a note for `check`, which runs here. A worker that does not
    share the disk still compresses, and sends its chunk here.
    """
    from gridfate.tiled.computing import as_computed, stack_tiles
    from gridfate.tiled.tiling import Step, Tiling

    _create(path, layout, _attributes(layout))
    if not all(layout.shape):
        return
    regular = [layer.rechunk(layout.chunks[-2:]) for layer in layers]  # One task for each file.
    tiling = Tiling(regular[0], "values")
    block = Step(stack_tiles, *regular) if layout.bands else regular[0]
    bare = layout._replace(georef=None)
    step = Step(_write_chunk, path, Step(prepare, block), tiling.windows, bare)
    try:
        for _, box in as_computed("writing", tiling.tasks(step)):
            note, unwritten = box.item()
            check(note)
            _put(path, unwritten)
    except BaseException:  # Tasks that still run must not find the folder while it is emptied.
        shutil.rmtree(path.rename(path.with_suffix(".failed")))
        raise


def _write_chunk(
    path: Path, prepared: Prepared, window: Any, layout: Layout
) -> tuple[Any, dict[str, bytes]]:
    """Write one chunk, or return its files if this worker does not see the folder."""
    cells, note = prepared
    store: dict[str, Any] = {}  # Zarr's own store would make a missing folder anew.
    _create(store, layout, {})[..., window.rows, window.cols] = cells
    files = {key: data.to_bytes() for key, data in store.items() if key != "zarr.json"}
    if not path.is_dir():
        return note, files
    _put(path, files)
    return note, {}


def _put(path: Path, files: dict[str, bytes]) -> None:
    """If a worker is killed meanwhile, its task is run again, and writes over what it left."""
    for key, data in files.items():
        for folder in Path(key).parents[-2::-1]:
            (path / folder).mkdir(exist_ok=True)
        (path / key).write_bytes(data)


def _attributes(layout: Layout) -> dict[str, Any]:
    attributes = layout.vertical.attributes()
    if georef := layout.georef:
        attributes |= {"transform": georef.transform, "zarr_conventions": [SPATIAL]}
        attributes |= {"spatial:transform": georef.transform, "spatial:dimensions": ["y", "x"]}
    if georef and georef.crs:
        attributes["_CRS"] = {"wkt": to_wkt(georef.crs)}  # As GDAL names it.
    if layout.nodata is not None and layout.nodata == layout.nodata:  # JSON has no NaN.
        attributes["nodata"] = np.asarray(layout.nodata, layout.dtype).item()
    if layout.encoding:
        attributes[ENCODING_TAG] = layout.encoding
    if layout.bands:
        attributes[BAND_NAMES] = layout.bands
    if layout.spacing:
        attributes |= {"spacing": layout.spacing, "spacing_unit": layout.unit}
    return attributes


def _create(store: Any, layout: Layout, attributes: dict[str, Any]) -> Any:
    zarr = require("zarr", "dask", "Zarr")
    return zarr.create_array(
        store,
        shape=layout.shape,
        dtype=layout.dtype,
        chunks=layout.chunks,
        fill_value=layout.fill,  # GDAL takes this for nodata, whatever it is.
        attributes=attributes,
        dimension_names=("band" if layout.bands else "z", "y", "x")[-len(layout.shape) :],
    )
