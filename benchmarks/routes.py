"""From heights to rivers: beside TopoToolbox and pyflwdir, at scale, and in memory."""

import itertools
from functools import partial

import numpy as np

import gridfate as gf

from commands import python
from measuring import duration, heading, input_file, load, row, timed
from peers import compare
from scaling import nanoseconds
from workloads import terrain


def whole_metres(side):
    return np.round(load(terrain, side))


def walled(corridor):
    """A flat between walls, with one way out beside its first cell."""
    heights = np.pad(np.where(corridor[1:-1, 1:-1], 1, 2), 1, constant_values=2).astype("f4")
    heights[0, 1] = 0
    return heights


def spiral_flat(side):
    """Rings, each blocked behind its first cell and opened there into the next."""
    inward = np.minimum(np.arange(side), np.arange(side)[::-1])
    corridor, corners = np.minimum.outer(inward, inward) % 2 == 1, np.arange(1, side // 2 - 2, 2)
    corridor[corners + 1, corners], corridor[corners + 2, corners + 1] = False, True
    return walled(corridor)


def zigzag_flat(side):
    """Up and down every other column, which is the worst order for the cache."""
    corridor = np.zeros((side, side), bool)
    corridor[:, 1::2] = corridor[-2, 2::4] = corridor[1, 4::4] = True
    return walled(corridor)


def lake(side):
    return walled(np.ones((side, side), bool))


def accumulation(heights):
    return gf.route(heights).accumulation()


def carved_accumulation(heights):
    return gf.route(heights, carve=True).accumulation()


def topotoolbox_grid(heights):
    import topotoolbox

    grid = topotoolbox.GridObject()
    grid.z, grid.cellsize = heights, 1.0
    return grid


def topotoolbox_accumulation(heights):
    import topotoolbox

    return topotoolbox.FlowObject(topotoolbox_grid(heights)).flow_accumulation().z


def rivers_match(ours, theirs):
    """TopoToolbox carves by a rule of its own, so only the largest basin can be compared.

    Where passes are equally high, the two rules move a few percent of it.
    """
    return abs(ours.max() / theirs.max() - 1) < 0.05


def pyflwdir_orders(codes):
    import pyflwdir

    flow = pyflwdir.from_array(codes, ftype="d8")
    return flow.stream_order(mask=flow.upstream_area() >= 100)


def name_of(make):
    return make.__name__.replace("_", " ")


# For each job: its input from the heights, our side, the peer's name and side, and their check.
RACES = {
    "route: accumulation": (
        np.asarray,
        accumulation,
        "TopoToolbox",
        topotoolbox_accumulation,
        rivers_match,
    ),
    "route: carved accumulation": (
        np.asarray,
        carved_accumulation,
        "TopoToolbox",
        topotoolbox_accumulation,
        rivers_match,
    ),
    "route: filled": (
        np.asarray,
        lambda heights: gf.route(heights).filled,
        "TopoToolbox",
        lambda heights: topotoolbox_grid(heights).fillsinks().z,
        np.array_equal,
    ),
    "drain: stream orders": (
        lambda heights: gf.route(heights).directions().data,
        lambda codes: gf.drain(codes, encoding="esri").streams(100).order,
        "pyflwdir",
        pyflwdir_orders,
        np.array_equal,
    ),
}


def peers(sides=(2048, 4096), inputs=(terrain, whole_metres), jobs=tuple(RACES)):
    heading("Routing beside peers", "Job", "Input", "Side", "gridfate", "Peer", "Ratio")
    for make, side in itertools.product(inputs, sides):
        heights = load(make, side)
        for job in jobs:
            prepare, ours, peer_name, peer, agree = RACES[job]
            grid = prepare(heights)
            seconds, peer_seconds, _ = compare(job, partial(ours, grid), partial(peer, grid), agree)
            times = duration(seconds), f"{peer_name} {duration(peer_seconds)}"
            row(job, name_of(make), f"{side:,}", *times, f"**{peer_seconds / seconds:.1f}x**")


def growth(cases):
    heading("Routing: time for each cell", "Input", "Side", "Time", "Over terrain at 2,048²")
    accumulation(load(terrain, 2048))
    usual = nanoseconds(accumulation, load(terrain, 2048))
    row("terrain", "2,048", f"{usual:.1f} ns", "")
    for make, side in cases:
        time = nanoseconds(accumulation, load(make, side))
        row(name_of(make), f"{side:,}", f"{time:.1f} ns", f"{time / usual:.2f}x")


def memory():
    heading("Routing: peak memory", "Job", "Input", "Bytes for each further cell")
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for job, call, makes in [
        ("accumulation", "route(h).accumulation()", (terrain, whole_metres, lake)),
        ("carved accumulation", "route(h, carve=True).accumulation()", (terrain, whole_metres)),
        ("filled", "route(h).filled", (terrain,)),
    ]:
        for make in makes:
            _, small, large = (
                python(f"h = np.load({str(input_file(make, side))!r}); gf.{call}; {peak}")
                for side in (2048, 2048, 4096)
            )
            extra = (large - small) * 1024 / (4096**2 - 2048**2)
            row(f"route: {job}", name_of(make), f"{extra:.1f}")


def voids():
    heading("Filling voids, at 2,048²", "Voids", "Time", "Over `route` and `accumulation`")
    heights, random = load(terrain, 2048), np.random.default_rng(0)
    blocks = np.kron(random.random((128, 128)) < 0.02, np.ones((16, 16), bool))
    for name, gaps in {
        "2% of the cells, in blocks of 16²": blocks,
        "1% of the cells, scattered": random.random(heights.shape) < 0.01,
        "One of 512²": np.pad(np.ones((512, 512), bool), 768),
    }.items():
        seconds, _ = timed(partial(gf.fill_voids, np.where(gaps, np.nan, heights)))
        row(name, duration(seconds), f"{seconds / timed(partial(accumulation, heights))[0]:.2f}x")


def many_gauges():
    heading("Routing: a thousand gauges, at 2,048²", "Step", "Time")
    rivers = gf.route(load(terrain, 2048))
    cells = np.random.default_rng(0).integers(0, 2048, (1000, 2))
    gauges = rivers.gauges(cells, radius=20)
    for name, step in {
        "One gauge: `table` and `labels`": lambda: rivers.gauges(cells[:1], radius=20).table,
        "A thousand, snapped within 20 cells": lambda: rivers.gauges(cells, radius=20).table,
        "Their whole catchments as polygons": lambda: gf.io.catchment_polygons(gauges),
    }.items():
        row(name, duration(timed(step)[0]))


def run():
    peers()
    growth([(make, side) for make in (spiral_flat, zigzag_flat, lake) for side in (2048, 4096)])
    memory()
    voids()
    many_gauges()


def sizes():
    growth([(terrain, 10_000), (spiral_flat, 10_000), (zigzag_flat, 10_000)])
