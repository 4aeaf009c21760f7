"""The inputs of the benchmarks, and both sides of each comparison."""

import functools
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage

import gridfate as gf


class Race(NamedTuple):
    """`ours` and `peer` take the input. `agree` takes their two results."""

    name: str
    peer_name: str
    make: Callable
    ours: Callable
    peer: Callable
    agree: Callable


@functools.lru_cache(1)
def hills(side):
    noise = np.random.default_rng(0).standard_normal((side, side), np.float32)
    smooth = ndimage.gaussian_filter(noise, 32)
    return (smooth - smooth.min()) / (smooth.max() - smooth.min())


def noise(side):
    return np.random.default_rng(1).random((side, side), np.float32)


def terrain(side):
    return 100 * hills(side) + noise(side) / 2


def ice(side):
    return np.maximum(15 * hills(side) - 5, 0).astype(np.uint8)


def sources(side):
    return noise(side) < 0.001


def patches(side):
    smooth = ndimage.gaussian_filter(noise(side), 8)
    return smooth > np.quantile(smooth, 2 / 3)


def corners(side):
    """Two sources, too far apart for `merge_year` to find without the whole history."""
    settled = np.zeros((side, side), bool)
    settled[0, 0] = settled[-1, -1] = True
    return settled


def bridge(side, year=2):
    """Two blocks of ice, and a cell between them that lasts some years."""
    heights = np.full((side, side), 10 * year, np.uint8)
    heights[:, side // 2] = 0
    heights[side // 2, side // 2] = 2 * year
    return heights


def lasting_bridge(side):
    """It splits too late for `split_year` to find without the whole history."""
    return bridge(side, 20)


def directions(side):
    import pyflwdir

    return pyflwdir.from_dem(terrain(side)).to_array("d8")


def erosion_curve(heights):
    result = gf.erode(heights)
    return result.initial_count, result.times, result.counts


def opencv_years(heights):
    """Yield the number of pieces in each year."""
    import cv2

    sides = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]], np.float32)
    heights = np.pad(heights, 1)
    while True:
        yield cv2.connectedComponents(heights, connectivity=4)[0] - 1
        sea = (heights == 0).view(np.uint8)
        heights = cv2.subtract(heights, cv2.filter2D(sea, -1, sides))


def opencv_erosion_curve(heights):
    counts = np.array([*iter(opencv_years(heights).__next__, 0), 0])
    years = np.flatnonzero(np.diff(counts)) + 1
    return counts[0], years, counts[years]


def opencv_split_year(heights):
    counts = itertools.pairwise(iter(opencv_years(heights).__next__, 0))
    return next(year for year, (old, new) in enumerate(counts, 1) if new > old)


def opencv_merge_year(settled):
    import cv2

    distance = cv2.distanceTransform((~settled).view(np.uint8), cv2.DIST_L1, 3)
    low, high = 0, int(distance.max())
    while low < high:
        year = (low + high) // 2
        labels, _ = cv2.connectedComponents((distance <= year).view(np.uint8), connectivity=4)
        low, high = (low, year) if labels == 2 else (year + 1, high)
    return low


def water_curve(surface):
    result = gf.flood(surface, track="water", connectivity=8)
    return result.times, result.counts


def gudhi_intervals(surface):
    from gudhi.sklearn.cubical_persistence import CubicalPersistence

    return CubicalPersistence(homology_dimensions=0).fit_transform([surface])[0]


def curve_matches_intervals(curve, intervals):
    """GUDHI is spared turning its intervals into a curve: that happens here, off the clock."""
    births, deaths = np.sort(intervals.T)
    levels = np.unique(intervals[np.isfinite(intervals)])
    counts = births.searchsorted(levels, "right") - deaths.searchsorted(levels, "right")
    changes = np.diff(counts, prepend=0) != 0
    return same(curve, (levels[changes], counts[changes]))


def higra_tree(surface):
    import higra

    graph = higra.get_4_adjacency_implicit_graph(surface.shape)
    tree, levels = higra.component_tree_max_tree(graph, surface)
    return tree, levels, higra.attribute_area(tree)


def events_match_tree(events, found):
    """A split is a node of the max-tree with two or more children that are not single cells."""
    tree, levels, areas = found
    parts = np.bincount(tree.parents()[tree.num_leaves() : -1], minlength=len(areas))
    expected = np.column_stack([levels, areas, parts])[parts > 1]
    ours = np.column_stack([events["time"], events["size"], events["parts"]])
    return np.array_equal(*(rows[np.lexsort(rows.T)] for rows in (ours, expected)))


def basins(codes, **options):
    result = gf.drain(codes, **{"encoding": "merit", **options})
    return result.labels, result.accumulation()


def pyflwdir_basins(codes, kind="d8"):
    import pyflwdir

    flow = pyflwdir.from_array(codes, ftype=kind)
    return flow.basins(), flow.upstream_area()


def basins_match(ours, theirs):
    return same(ours, (theirs[0], np.maximum(theirs[1], 0)))


def same(ours, theirs):
    return all(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=True))


RACES = {
    "erode": Race("erode: counts", "OpenCV", ice, erosion_curve, opencv_erosion_curve, same),
    **{
        make.__name__: Race(
            f"erode: split_year, in year {year}",
            "OpenCV",
            make,
            lambda heights: gf.erode(heights).split_year,
            opencv_split_year,
            np.array_equal,
        )
        for make, year in ((bridge, 2), (lasting_bridge, 20))
    },
    **{
        key: Race(
            f"grow: merge_year, {what}",
            "OpenCV",
            make,
            lambda settled: gf.grow(settled).merge_year,
            opencv_merge_year,
            np.array_equal,
        )
        for key, make, what in (
            ("grow", sources, "1 source in 1,000"),
            ("grow-patches", patches, "a third in patches"),
            ("grow-far", corners, "2 sources, far apart"),
        )
    },
    **{
        f"flood-{make.__name__}": Race(
            f"flood: counts, {make.__name__}",
            "GUDHI",
            make,
            water_curve,
            gudhi_intervals,
            curve_matches_intervals,
        )
        for make in (terrain, noise)
    },
    "events": Race(
        "flood: events",
        "Higra",
        terrain,
        lambda surface: gf.flood(surface).events,
        higra_tree,
        events_match_tree,
    ),
    "drain": Race(
        "drain: labels, accumulation",
        "pyflwdir",
        directions,
        basins,
        pyflwdir_basins,
        basins_match,
    ),
}
