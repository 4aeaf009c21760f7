"""Fill the voids of a Dask array. The client holds only the outline of its nodata."""

from typing import Any

import numpy as np

from gridfate._base.runs import Runs, ranges
from gridfate._engine.distance.voids import Nearness, Shore, around, fill, find_voids
from gridfate.grid import Mask
from gridfate.tiled.regions import dealt, runs_in
from gridfate.tiled.surface import Surface
from gridfate.tiled.tiling import Each, Step, Window, is_masked


def filled_voids(surface: Surface, stored: Any, nearness: Nearness) -> Any:
    """The `stored` cells of a surface with its voids filled. Their shores are read at once."""
    tiling = surface.tiling
    nodata = Runs.tidy(tiling.ask(Step(runs_in, surface.missing, tiling.windows)), tiling.shape)
    voids = find_voids(nodata, tiling.shape)
    if not len(voids.row):
        return stored
    cells, near = tiling.cut(stored), dealt(tiling, around(voids))
    step = Step(_shore, Each(near), cells, surface.missing, tiling.windows)
    shore = Shore.joined(tiling.ask(step, [at for at, own in enumerate(near) if len(own.row)]))
    shore = shore.take(np.argsort(shore.void))

    def shore_of(own: Runs) -> Shore:
        numbers = np.unique(own.owner)
        _, which = ranges(shore.void.searchsorted(numbers), shore.void.searchsorted(numbers + 1))
        return shore.take(which)

    parts = dealt(tiling, voids._replace(owner=np.arange(len(voids.row))))
    own = [voids.take(part.owner) for part in parts]  # Not cut at the seams.
    windows = tiling.windows.values
    ratios = Each(nearness._replace(aspects=nearness.aspects[window.rows]) for window in windows)
    inputs = Each(own), Each(map(shore_of, own)), ratios, tiling.windows, tiling.shape
    return tiling.raster(Step(_filled, cells, *inputs), stored.dtype, masked=is_masked(stored))


def _shore(near: Runs, block: Any, missing: Mask, window: Window) -> Shore:
    return Shore.among(near, np.ma.getdata(block), missing, window.origin)


def _filled(
    block: Any,
    voids: Runs,
    shore: Shore,
    nearness: Nearness,
    window: Window,
    whole: tuple[int, int],
) -> Any:
    if len(voids.row):
        block = block.copy()
        fill(block, voids, shore, nearness, whole, window.origin)
    return block
