"""A flood from the sea beside a plain `critical_times`, and what many places cost beside one."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import gridfate as gf

import workloads
from measuring import duration, heading, input_file, insist, load, row, timed

PEAK = """
import sys, numpy, flooding
flooding.JOBS[sys.argv[1]](numpy.load(sys.argv[2]))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def plain(surface):
    return gf.flood(surface, track="water").critical_times("left")


def water(surface):
    result = gf.flood(surface, sea="left")
    levels = np.linspace(0, surface[::16, ::16].max(), 100)
    return result, levels, result.level, result.area_at(levels), result.volume_at(levels)


def pieces(surface):
    result, levels, *rest = water(surface)
    return result, levels, *rest, result.counts, result.largest_at(levels)


JOBS = {"`level`, area and volume": water, "the same, `counts` and `largest_at`": pieces}


def bytes_a_cell(job, make):
    """The rise in peak resident memory from one size to the next, input and results included."""
    sides, peaks = (2048, 4096), []
    for side in sides:
        arguments = [sys.executable, "-c", PEAK, job, input_file(make, side)]
        peaks.append(1024 * int(subprocess.check_output(arguments, cwd=Path(__file__).parent)))
    return (peaks[1] - peaks[0]) / (sides[1] ** 2 - sides[0] ** 2)


def run():
    columns = "Time", "Plain `critical_times`", "Ratio", "Bytes a cell"
    heading("A flood from the sea, at 100 levels", "Job", "Surface", *columns)
    for make in (workloads.terrain, workloads.noise):
        surface = load(make, 2048)
        for name, job in JOBS.items():
            insist(np.array_equal(job(surface)[2], plain(surface)), name)
            ours, base = (timed(lambda: call(surface))[0] for call in (job, plain))  # noqa: B023
            cost = f"{ours / base:.2f}x", f"{bytes_a_cell(name, make):.0f}"
            row(name, make.__name__, duration(ours), duration(base), *cost)
    places()
    options()


def places():
    import geopandas
    import shapely

    heading("From an array and shapes to the report", "Places", "Time", "Over one point")
    georef = gf.io.Georef((1, 0, 0, 0, -1, 2048), "EPSG:32632")
    dem = gf.io.Raster(np.ma.array(load(workloads.terrain, 2048)), georef)
    xy = np.random.default_rng(0).uniform(0, 2048, (10_000, 2))
    kinds = {
        "1 point": shapely.points(xy[:1]),
        "10,000 points": shapely.points(xy),
        "10,000 roads, each across 30 cells": shapely.linestrings(xy[:, None] + [[0, 0], [20, 10]]),
        "10,000 plots of 100 cells": shapely.box(*xy.T, *(xy + 10).T),
    }
    one = None
    for name, shapes in kinds.items():
        frame = geopandas.GeoSeries(shapes, crs=georef.crs)

        def report(frame=frame):
            return gf.flood(dem, sea="left").report(frame, mainland="right", at=50)

        report()
        seconds = timed(report)[0]
        one = one or seconds
        row(name, duration(seconds), f"{seconds / one:.2f}x")


def options():
    import geopandas
    import shapely

    heading("What if", "Step", "Time", "Over a plain flood's `level` and area")
    georef, random = gf.io.Georef((1, 0, 0, 0, -1, 2048), "EPSG:32632"), np.random.default_rng(0)
    dem = gf.io.Raster(np.ma.array(load(workloads.terrain, 2048)), georef)
    xy, starts = random.uniform(0, 2048, (10_000, 2)), random.integers(0, 2040, (1000, 2))
    walls, houses = (
        gf.io.read_places(geopandas.GeoSeries(shapes, crs=georef.crs), dem)
        for shapes in (
            shapely.linestrings(xy[:, None] + [[0, 0], [20, 10]]),
            shapely.box(*xy.T, *(xy + 10).T),
        )
    )
    crests, culverts = random.uniform(0, 100, 10_000), np.stack([starts, starts + 7], axis=1)

    def flood(**options):
        result = gf.flood(dem, sea="left", **options)
        return result.level, result.area_at(50)

    def report(levels):
        result = gf.flood(dem, sea="left")
        return result.volume_at(levels), result.report(houses, mainland="right", at=levels)

    for name, step, base in (
        (
            "`edit` of 10,000 lines, each across 30 cells",
            partial(gf.edit, dem, walls, at_least=crests),
            flood,
        ),
        ("`edit` of 10,000 polygons of 100 cells", partial(gf.edit, dem, houses, by=10), flood),
        ("A flood with 1,000 culverts", partial(flood, culverts=culverts), flood),
        (
            "Volumes and a report on those polygons at ten levels, over one",
            partial(report, list(range(30, 80, 5))),
            partial(report, [50]),
        ),
    ):
        step()
        seconds = timed(step)[0]
        row(name, duration(seconds), f"{seconds / timed(base)[0]:.2f}x")
