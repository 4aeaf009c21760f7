"""Flood more than 10⁹ cells from the sea on two workers of 2 GB each, and check every cell.

The sea is nodata in the west. Dyke k runs down column 100 k, is k + ½ high, and has one notch of
height k. The polder behind it lies below 0 and is full of pits, so it all floods at level k.
"""

import os
import time
from contextlib import contextmanager

import numpy as np

import gridfate as gf

import workloads
from huge import peak_gigabytes, places
from measuring import duration, heading, input_file, insist, row, timed

SIDE, TILE, POLDER, PIT = 32_000, 4096, 100, 20
TERRAIN_SIDE, DASKS_TRIM = 8192, 65_536


@contextmanager
def two_workers(trim=None):
    """By default Dask has workers hand back freed memory at once, and then fault it in again."""
    import dask
    from distributed import Client, LocalCluster

    os.environ.pop("MALLOC_TRIM_THRESHOLD_", None)  # An earlier cluster leaves it set.
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        dask.config.set({"distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": trim}),
        LocalCluster(2, memory_limit="2GB", **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def notch(dyke, side):
    return 1 + dyke * 7919 % (side - 2)


def with_dykes(polders, rows, cols, side):
    dyke, across = np.divmod(cols[0], POLDER)
    crests = dyke[across == 0]
    polders[:, across == 0] = crests + 0.5 * (rows != notch(crests, side))
    polders[:, dyke == 0] = np.nan
    return polders


def generated(side):
    import dask.array as da

    def block(block_info=None):
        rows, cols = places(block_info[None])
        return with_dykes(-np.float32(rows % PIT) - np.float32(cols % PIT), rows, cols, side)

    chunks = da.core.normalize_chunks(TILE, (side, side))
    return da.map_blocks(block, chunks=chunks, meta=np.zeros((0, 0), np.float32))


def wrong_cells(level, side, block_info=None):
    rows, cols = places(block_info[0])
    expected = with_dykes(np.float32(cols // POLDER).repeat(len(rows), 0), rows, cols, side)
    return (level.filled(-1) != np.nan_to_num(expected, nan=-1)).sum(keepdims=True)


def check_level(flooding, side):
    wrong = flooding.level.map_blocks(wrong_cells, side, chunks=(1, 1), dtype=int)
    insist(wrong.sum().compute() == 0, "the levels")


def check_counts(flooding, side):
    """A notch cuts its dyke in two, and parts both halves from the land further in."""
    dykes = side // POLDER - 1
    insist(np.array_equal(flooding.times, np.arange(2, 2 * dykes + 2) / 2), "the times")
    insist(flooding.counts.tolist() == [3, 1] * (dykes - 1) + [2, 0], "the counts")


def check_water(flooding, side):
    """Just after each notch is topped."""
    dyke = np.arange(1, side // POLDER)
    area = (dyke * POLDER - 1) * side + 1
    polders = -(PIT - 1) / 2 * (2 * POLDER - 1) * side * dyke
    crests = side * (dyke**2 - 1) / 2 - (dyke - 1) / 2 + dyke
    volume = (dyke + 0.25) * area - polders - crests
    insist(np.array_equal(flooding.area_at(dyke + 0.25), area), "the areas")
    insist(np.allclose(flooding.volume_at(dyke + 0.25), volume, 1e-12, 0), "the volumes")
    last = int(dyke[-1])
    insist(flooding.spill((0, side - 1)) == (notch(last, side), last * POLDER), "the spill")


def stages(side):
    """The seconds of each."""
    marks = [time.perf_counter()]
    flooding = gf.flood(generated(side), sea="nodata")
    for check in (check_level, check_counts, check_water):
        check(flooding, side)
        marks.append(time.perf_counter())
    return np.diff(marks)


def run():
    with two_workers() as client:
        stages(4200)  # Loads the kernels on both workers.
        level, counts, water = stages(SIDE)
        workers, own = max(client.run(peak_gigabytes).values()), peak_gigabytes()
    heading("Beyond memory: a flood from the sea", "Measure", "Value")
    row("Cells", f"{SIDE**2:,}")
    for name, seconds in (
        ("`flood` and `level`", level),
        ("Then `times` and `counts`", counts),
        ("Then areas, volumes and a spill", water),
    ):
        row(name, f"{duration(seconds)}, or {SIDE**2 / seconds / 1e6:.0f} million cells a second")
    row("Peak memory", f"{workers:.2f} GB in a worker; {own:.2f} GB in the client and scheduler")


def on_terrain():
    """Both sides read one file, and have two cores."""
    stored = input_file(workloads.terrain, TERRAIN_SIDE)
    jobs = {
        "`level`, from the sea": ("left", lambda one: [float(one.level.max())]),
        "`counts`, from the sea": ("left", lambda one: one.counts),
        "`labels_at`, from the sea": ("left", lambda one: [int(one.labels_at(50).max())]),
        "`counts`, with no sea": (None, lambda one: one.counts),
    }

    def measure(chunks):
        def solve(sea, ask, cells=slice(None)):
            return ask(gf.flood(gf.io.read(stored, chunks=chunks).values[cells], sea=sea))

        for job in jobs.values():
            solve(*job, slice(128))  # Loads the kernels.
        return [timed(lambda job=job: solve(*job), runs=3) for job in jobs.values()]

    measures = [measure(None)]
    for trim in (None, DASKS_TRIM):
        with two_workers(trim):
            measures.append(measure(TILE // 2))
    title = f"Terrain of {TERRAIN_SIDE:,}², in tiles of {TILE // 2:,} on two workers"
    heading(title, "`flood` and", "In memory", "Tiled", "Ratio", "With Dask's default trimming")
    for name, (whole, expected), (tiled, found), (trimmed, _) in zip(jobs, *measures, strict=True):
        insist(np.array_equal(found, expected), name)
        ratios = f"**{tiled / whole:.2f}x**", f"{trimmed / whole:.2f}x"
        row(name, duration(whole), duration(tiled), *ratios)
