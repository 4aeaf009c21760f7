"""Rain: beside RichDEM, at scale, and in memory."""

import contextlib
import os

import numpy as np

import gridfate as gf

from commands import python
from measuring import duration, heading, input_file, insist, load, row, timed
from peers import compare
from routes import lake, name_of, spiral_flat, whole_metres
from scaling import nanoseconds
from workloads import noise, terrain

RAIN = 100  # In millimetres.


def staircase(side):
    """Pits in every other column, each row of them within the pond of the next."""
    rows, cols = np.indices((side, side), np.float32)
    return np.pad(
        (rows + cols + 3 * (cols % 2) + 3 * (rows % 2))[1:-1, 1:-1], 1, constant_values=1e5
    )


def onset_and_depth(heights, min_depth=0):
    ponding = gf.rain(heights, min_depth=min_depth)
    return ponding.onset, ponding.depth_at(RAIN)


@contextlib.contextmanager
def silenced():
    """RichDEM prints its progress from C++."""
    kept = [os.dup(stream) for stream in (1, 2)]
    with open(os.devnull, "w") as sink:  # noqa: PTH123
        for stream in (1, 2):
            os.dup2(sink.fileno(), stream)
    try:
        yield
    finally:
        for stream, copy in enumerate(kept, 1):
            os.dup2(copy, stream)
            os.close(copy)


def as_rdarray(values):
    import richdem

    geotransform = richdem.STANDARD_GEOTRANSFORM
    return richdem.rdarray(values.astype(np.float64), no_data=-9999, geotransform=geotransform)


def richdem_hierarchy(heights):
    import richdem

    dem, labels = as_rdarray(heights), richdem.get_new_depression_hierarchy_labels(heights.shape)
    with silenced():
        depressions, directions = richdem.get_depression_hierarchy(dem, labels)
    return dem, labels, directions, depressions


def richdem_depth(hierarchy, rain):
    import richdem

    water = as_rdarray(np.full(hierarchy[0].shape, rain / 1000))
    with silenced():
        richdem.fill_spill_merge(*hierarchy, water)
    return np.asarray(water)


def volumes_match(ours, theirs):
    """RichDEM sends water to the lowest neighbour, and not down the steepest slope."""
    return abs(ours.sum(dtype=np.float64) / theirs.sum() - 1) < 0.05


def peers():
    heading("Rain beside RichDEM, at 2,048²", "Job", "gridfate", "RichDEM", "Ratio")
    heights = load(terrain, 2048)

    def report(job, ours, theirs):
        row(job, duration(ours), duration(theirs), f"**{theirs / ours:.1f}x**")

    for job, min_depth in (("`onset` and one depth", 0), ("The same, with a `min_depth`", 0.05)):
        ours, theirs, _ = compare(
            job,
            lambda min_depth=min_depth: onset_and_depth(heights, min_depth)[1],
            lambda: richdem_depth(richdem_hierarchy(heights), RAIN),
            volumes_match,
        )
        report(job, ours, theirs)
    ponding, hierarchy, rains = gf.rain(heights), richdem_hierarchy(heights), iter(range(50, 99))
    ponding.depth_at(RAIN)
    insist(volumes_match(ponding.depth_at(49), richdem_depth(hierarchy, 49)), "a further depth")
    ours, _ = timed(lambda: ponding.depth_at(next(rains)))
    theirs, _ = timed(lambda: richdem_depth(hierarchy, next(rains)))
    report("Each further depth", ours, theirs)


def growth():
    heading("Rain: time for each cell", "Input", "Side", "Time", "Over terrain at 2,048²")
    usual = nanoseconds(onset_and_depth, load(terrain, 2048))
    row("terrain", "2,048", f"{usual:.1f} ns", "")
    cases = [(make, 2048) for make in (whole_metres, noise, lake, spiral_flat, staircase)]
    for make, side in [(terrain, 6476), *cases]:
        time = nanoseconds(onset_and_depth, load(make, side))
        row(name_of(make), f"{side:,}", f"{time:.1f} ns", f"{time / usual:.2f}x")


def memory():
    heading("Rain: peak memory", "Input", "Bytes for each further cell")
    job = f"p = gf.rain(h); p.onset; p.depth_at({RAIN})"
    peak = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    for make in (terrain, noise, lake):
        small, large = (
            python(f"h = np.load({str(input_file(make, side))!r}); {job}; {peak}")
            for side in (2048, 4096)
        )
        row(name_of(make), f"{(large - small) * 1024 / (4096**2 - 2048**2):.1f}")


def run():
    peers()
    growth()
    memory()
