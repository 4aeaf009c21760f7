"""Thresholds and counts in volumes beside their peers, and the cost of a scan's critical radius."""

import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

import gridfate as gf

from distances import pores
from measuring import duration, heading, input_file, insist, load, row, timed

BISECTIONS = 24  # They exhaust the 24 bits of these float32 numbers.
PEAK = """
import sys, numpy, volumes
volumes.critical_radius(numpy.load(sys.argv[1]))
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def cube(side):
    return np.random.default_rng(0).random((side,) * 3, np.float32)


def threshold(noise, connectivity):
    return gf.flood(noise, track="water", connectivity=connectivity).critical_time("front", "back")


def bisected(noise, connectivity):
    import cc3d

    low, high = 0.0, 1.0
    for _ in range(BISECTIONS):
        middle = (low + high) / 2
        labels = cc3d.connected_components(
            noise <= middle, connectivity=connectivity, binary_image=True
        )
        crosses = np.intersect1d(labels[0], labels[-1]).any()
        low, high = (low, middle) if crosses else (middle, high)
    return high


def counts(noise):
    water = gf.flood(noise, track="water")
    return water.times, water.counts


def persistence(noise):
    import cripser

    return cripser.computePH(noise, maxdim=0)[:, 1:3]


def same_counts(curve, pairs):
    times, found = curve
    births, deaths = np.sort(pairs, axis=0).T
    return np.array_equal(
        births.searchsorted(times, "right") - deaths.searchsorted(times, "right"), found
    )


def critical_radius(mask):
    return gf.shrink(mask).critical_time("front", "back")


def races():
    large, small = load(cube, 256), load(cube, 128)
    for connectivity in (6, 26):
        both = partial(threshold, large, connectivity), partial(bisected, large, connectivity)
        yield f"flood: threshold, 256³, {connectivity} neighbours", "cc3d", *both, float.__eq__
    both = partial(counts, small), partial(persistence, small)
    yield "flood: counts, 128³", "cripser", *both, same_counts


def sizes():
    heading(
        "The critical radius of smooth pores",
        "Side",
        "Time",
        "For each voxel",
        "Peak, in bytes a voxel",
    )
    for side in (256, 512):
        mask = load(pores, side)
        insist(critical_radius(mask) > 0, "the pores")
        seconds = timed(lambda mask=mask: critical_radius(mask), patience=10)[0]
        arguments = [sys.executable, "-c", PEAK, input_file(pores, side)]
        peak = 1024 * int(subprocess.check_output(arguments, cwd=Path(__file__).parent))
        row(
            side,
            duration(seconds),
            f"{1e9 * seconds / mask.size:.1f} ns",
            f"{peak / mask.size:.1f}",
        )
