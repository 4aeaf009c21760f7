"""Route more than 10⁹ cells on two workers of 2 GB each, and check every cell.

Valleys run from east to west. The floor of each is a chain of pits behind one dam at the western
border, so it fills to a flat that crosses every seam. Its slopes drain straight into that.
"""

import time

import numpy as np

import gridfate as gf

import workloads
from huge import peak_gigabytes, places
from huge_flood import TERRAIN_SIDE, TILE, two_workers
from measuring import duration, heading, input_file, insist, row, timed
from routes import whole_metres

SLOPE = 32
VALLEY = 2 * SLOPE + 1
SIDE = 500 * VALLEY
NORTH, SOUTH, WEST = 64, 4, 16


def valleys(rows, cols, side, filled=False):
    floor = np.where((cols == 0) | filled, 0, -1 - cols % 4).astype(np.float32)
    floor[cols == side - 1] = 1
    across = rows % VALLEY - SLOPE
    return np.where(across == 0, floor, np.float32(10 * abs(across)))


def generated(side):
    import dask.array as da

    def block(block_info=None):
        return valleys(*places(block_info[None]), side)

    chunks = da.core.normalize_chunks(TILE, (side, side))
    return da.map_blocks(block, chunks=chunks, meta=np.zeros((0, 0), np.float32))


def expected(rows, cols, side):
    """By the name of each raster."""
    across, cols = rows % VALLEY - SLOPE, cols.astype(np.int32)
    return {
        "filled": lambda: valleys(rows, cols, side, filled=True),
        "directions": lambda: np.select([across < 0, across > 0], [SOUTH, NORTH], WEST),
        "accumulation": lambda: np.where(
            across, np.int32(SLOPE + 1 - abs(across)), VALLEY * (side - cols)
        ),
    }


def check(name, raster):
    def wrong_cells(block, block_info=None):
        right = expected(*places(block_info[0]), len(raster))[name]()
        return np.array([[np.count_nonzero(np.ma.filled(block != right, True))]])

    insist(raster.map_blocks(wrong_cells, chunks=(1, 1), dtype=int).sum().compute() == 0, name)


def stages(side):
    """The seconds up to the accumulation, and those of the other rasters."""
    marks = [time.perf_counter()]
    rivers = gf.route(generated(side))
    check("accumulation", rivers.accumulation())
    marks.append(time.perf_counter())
    check("filled", rivers.filled)
    check("directions", rivers.directions())
    return np.diff([*marks, time.perf_counter()])


def run():
    with two_workers() as client:
        stages(70 * VALLEY)  # Loads the kernels on both workers.
        seconds = stages(SIDE)
        workers, own = max(client.run(peak_gigabytes).values()), peak_gigabytes()
    heading("Beyond memory: from heights to rivers", "Measure", "Value")
    row("Cells", f"{SIDE**2:,}")
    names = "`route` and `accumulation`", "Then `filled` and `directions`"
    for name, taken in zip(names, seconds, strict=True):
        row(name, f"{duration(taken)}, or {SIDE**2 / taken / 1e6:.1f} million cells a second")
    row("Peak memory", f"{workers:.2f} GB in a worker; {own:.2f} GB in the client and scheduler")


def on_terrain():
    """Both sides read one file, and have two cores."""
    title = f"Terrain of {TERRAIN_SIDE:,}², in tiles of {TILE // 2:,} on two workers"
    heading(title, "`route` and `accumulation`", "In memory", "Tiled", "Ratio")
    with two_workers():
        for name, make in (("Real heights", workloads.terrain), ("Whole metres", whole_metres)):
            stored = input_file(make, TERRAIN_SIDE)

            def solve(chunks, stored=stored):
                return int(gf.route(gf.io.read(stored, chunks=chunks)).accumulation().sum())

            (whole, total), (tiled, found) = (
                timed(lambda chunks=chunks: solve(chunks), runs=3, patience=20)
                for chunks in (None, TILE // 2)
            )
            insist(found == total, name)
            row(name, duration(whole), duration(tiled), f"**{tiled / whole:.2f}x**")
