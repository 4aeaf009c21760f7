"""Write `kernels.txt`: every kernel and signature that the jobs use, and so that a wheel packs.

It asks each job for all that it can give, on tiny grids of each usual type.
"""

import inspect
import sys
import warnings
from contextlib import suppress
from pathlib import Path
from unittest.mock import patch

import dask
import dask.array as da
import numpy as np

import gridfate as gf
from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sweep import sweep

from pack_kernels import LISTED, line_of

HEADING = "# The kernels that a wheel packs. `make kernels` writes this file by running the jobs."
USUAL_TYPES = ("bool", "uint8", "int16", "int32", "float32", "float64")
HEIGHTS = np.random.default_rng(0).integers(0, 6, (8, 9))
CORNERS = (0, 0), (7, 8)
LEVELS = np.arange(300) / 50  # More than a byte can number.


def read_properties(result: object) -> None:
    for name in dir(type(result)):
        if not name.startswith("_") and not inspect.isfunction(getattr(type(result), name)):
            with suppress(gf.InputError):  # Some are refused tile by tile, or need an option.
                getattr(result, name)


def ask_history(history: gf.History) -> None:
    read_properties(history)
    history.critical_times("left")
    history.neck("left", "right")
    history.labels_at(2)
    history.count_at(2)
    if not history.tiled:
        history.largest_at([1, 2])
        history.largest_at(np.arange(300))
        history.weighted_events(np.ones(history.shape))
    for axis in history.wrap:
        history.wrapping_time(axis)


def ask_flood(surface: np.ndarray) -> None:
    flooding = gf.flood(surface, sea="left")
    ask_history(flooding)
    flooding.report("top", mainland="right", at=2)
    flooding.cut_off_at(2, "right")
    for levels in (LEVELS[:2], LEVELS):
        flooding.volume_at(levels)
        flooding.count_at(levels)


def ask_rain(heights: np.ndarray) -> None:
    ponding = gf.rain(heights, runoff=heights, culverts=[CORNERS])
    ask_history(ponding)
    ponding.depth_at(2)
    ponding.ponds_at(2)
    ponding.report("top", at=2, floor=1)
    ponding.plot()


def ask_drainage(drainage: gf.Drainage, weights: np.ndarray) -> None:
    read_properties(drainage)
    drainage.accumulation(weights)
    drainage.totals(weights)
    drainage.path(CORNERS[0])
    drainage.catchment(CORNERS[0])
    read_properties(drainage.gauges(list(CORNERS), radius=1, skip=True))
    streams = drainage.streams(2)
    read_properties(streams)
    dask.compute(streams.distance, streams.height_above(weights))


def ask_patches(patches: gf.Patches) -> None:
    read_properties(patches)
    read_properties(patches.graph(9, direct=True))
    patches.graph(99).corridor()
    patches.corridor(1, 2)
    patches.path(1, 2)
    patches.link(1, 2)


def run_in_memory(grid: np.ndarray) -> None:
    volume = grid.reshape(2, 4, 9)
    _ = gf.erode(grid).split_year, gf.grow(grid == 0).merge_year  # These answer early.
    _ = gf.grow(grid == 0, walls=grid == 2).merge_year
    ask_history(gf.erode(grid))
    ask_history(gf.grow(grid == 0))
    ask_history(gf.grow(grid == 0, walls=grid == 2, wrap=1))
    ask_flood(grid)
    ask_rain(grid)
    _ = gf.flood(grid, sea="left", culverts=[CORNERS], min_depth=1).level
    _ = gf.flood(grid, min_size=2).counts
    ask_history(gf.flood(volume, wrap=0))
    ask_drainage(gf.route(grid), grid)
    read_properties(gf.route(grid, carve=True, sea_level=0))
    gf.fill_voids(np.ma.masked_array(grid, HEIGHTS == 3))
    ask_patches(gf.connect(grid == 0))
    ask_patches(gf.connect(grid == 0, cost=np.maximum(grid, grid.max())))


def run_on_extremes() -> None:
    """Large values and odd spacings call for wider types, whatever the grid's own."""
    _ = gf.erode(HEIGHTS, lakes=False).melt_year
    for tallest in (2**8, 2**31):
        _ = gf.erode(np.pad([[tallest]], 1)).split_year
    for spacing in (1, (1, 2**15), (1, np.pi)):
        ask_history(pores := gf.shrink(HEIGHTS, spacing=spacing, wrap=1))
        pores.intrusion("top")
        _ = gf.shrink(np.arange(300)[None] > 0, spacing=spacing, wrap=1).clearance
    ask_history(gf.shrink(HEIGHTS.reshape(2, 4, 9), spacing=(np.pi, 1, 1)))
    _ = gf.route(HEIGHTS + 2**24).count
    ask_drainage(gf.drain(HEIGHTS + 1, encoding="ldd", wrap=1), HEIGHTS)
    gf.drain(HEIGHTS.astype("uint8") + 1, encoding="ldd")
    read_properties(gf.grow_points([(0, 0), (3, 4), (10**9, 10**9)]))


def run_in_strips(grid: np.ndarray) -> None:
    """A large grid is swept in strips that share basins, and has too many for NumPy's sort."""
    with patch.object(runtime, "SLICE", 16), patch.object(sweep, "STRIP_ROWS", 2):
        _ = gf.flood(grid).counts


def run_tiled(grid: np.ndarray) -> None:
    tiles = da.from_array(grid, chunks=(8, 5))
    with dask.config.set(scheduler="synchronous"):
        ask_flood(tiles)
        ask_drainage(routing := gf.route(tiles), tiles)
        dask.compute(routing.labels, routing.steps, routing.filled, routing.accumulation(tiles))


def main(target: Path) -> None:
    # The jobs take their compiled paths, but each kernel is noted and then interpreted.
    lines: set[str] = set()
    jit.mode = "always"
    jit.load = lambda kernel, signature: lines.add(line_of(kernel, signature))
    warnings.simplefilter("ignore", gf.InputWarning)
    for dtype in USUAL_TYPES:
        run_in_memory(HEIGHTS.astype(dtype))
        run_in_strips(HEIGHTS.astype(dtype))
        run_tiled(HEIGHTS.astype(dtype))
    run_on_extremes()
    target.write_text("\n".join([HEADING, *sorted(lines), ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else LISTED)
