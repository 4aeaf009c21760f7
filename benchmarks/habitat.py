"""`connect` beside its peers, at a large size, and in memory."""

from functools import partial

import numpy as np
from scipy import ndimage, sparse

import gridfate as gf

from commands import bytes_a_cell
from measuring import duration, heading, load, row, timed
from peers import compare
from scaling import show

COSTS = np.array([1.0, 10, 30, 100])


def smooth(side, seed, sigma):
    noise = np.random.default_rng(seed).standard_normal((side, side), np.float32)
    return ndimage.gaussian_filter(noise, sigma)


def cover(side, sigma=9):
    """Classes 0 to 3 in blobs. Habitat, class 0, is 12% of the cells: at 2,048², 1,000 patches."""
    ground = smooth(side, 3, 4)
    classes = np.uint8(1) + np.digitize(ground, np.quantile(ground[:2048], [1 / 3, 2 / 3]))
    woods = smooth(side, 2, sigma)
    return np.where(woods > np.quantile(woods[:2048], 0.88), 0, classes).astype(np.uint8)


def fine_cover(side):
    """The same with smaller patches: at 10,000², 100,000."""
    return cover(side, 4.3)


def reach_and_tree(classes, cost):
    patches = gf.connect(classes == 0, cost=cost)
    return patches.reach, patches.tree


def mcp_reach(classes, cost):
    from skimage.graph import MCP_Geometric

    return MCP_Geometric(cost).find_costs(np.argwhere(classes == 0))[0]


def shapely_links(habitat, within):
    import shapely
    from rasterio.features import shapes

    labels = ndimage.label(habitat)[0]
    found = sorted(shapes(labels, habitat), key=lambda pair: pair[1])
    polygons = np.array([shapely.geometry.shape(outline) for outline, _ in found])
    a, b = shapely.STRtree(polygons).query(polygons, "dwithin", within + 1e-9)  # It rounds.
    return np.sort(shapely.distance(polygons[a[a < b]], polygons[b[a < b]]))


def one_group(patches):
    """The first 500 patches, and the least distance that makes them one group."""
    first = gf.connect((patches.labels > 0) & (patches.labels <= 500))
    return first, first.merge_distance


def removal_in_turn(links, areas, within):
    # A length of 0 would be no link to SciPy.
    ends, count = (links["a"] - 1, links["b"] - 1), len(areas)
    graph = sparse.csr_array((links["distance"] + 1e-300, ends), (count, count))

    def total(kept):
        lengths = sparse.csgraph.dijkstra(graph[kept][:, kept], directed=False)
        return areas[kept] @ 0.5 ** (lengths / within) @ areas[kept]

    everyone = np.arange(count)
    return 1 - np.array([total(everyone != lost) for lost in everyone]) / total(everyone)


def races():
    classes = load(cover, 2048)
    habitat, cost, wide = (
        classes == 0,
        COSTS[classes],
        10 ** (6 * np.random.default_rng(4).random(classes.shape)),
    )
    patches = gf.connect(habitat)
    first, within = one_group(patches)
    links, areas = first.graph(within).links, first.patches["area"]

    for name, costs in ("four classes", cost), ("noise", wide):
        yield (
            f"connect: reach and tree, {name}",
            "scikit-image",
            lambda costs=costs: reach_and_tree(classes, costs),
            lambda costs=costs: mcp_reach(classes, costs),
            lambda ours, peer: np.allclose(ours[0], peer, 1e-12, 0),
        )
    yield (
        "connect: straight links",
        "Shapely",
        lambda: gf.connect(habitat).graph(50).links["distance"],
        lambda: shapely_links(habitat, 50),
        np.allclose,
    )
    yield (
        "connect: straight reach",
        "SciPy",
        lambda: gf.connect(habitat).reach,
        lambda: ndimage.distance_transform_edt(~habitat, return_indices=True)[0],
        np.array_equal,
    )
    yield (
        "connect: importance",
        "SciPy",
        lambda: first.graph(within).importance["dpc"],
        lambda: removal_in_turn(links, areas, within),
        lambda ours, peer: np.allclose(ours, peer, 0, 1e-12),
    )


def without_each_link(links, areas, within):
    def total(kept):
        ends = links["a"][kept] - 1, links["b"][kept] - 1
        graph = sparse.csr_array((links["distance"][kept] + 1e-300, ends), (len(areas),) * 2)
        return areas @ 0.5 ** (sparse.csgraph.dijkstra(graph, directed=False) / within) @ areas

    every = np.arange(len(links))
    return 1 - np.array([total(every != lost) for lost in every]) / total(every)


def network():
    classes = load(cover, 2048)
    habitat, cost = classes == 0, COSTS[classes]
    patches = gf.connect(habitat)
    first, within = one_group(patches)
    links, areas, ids = first.graph(within).links, first.patches["area"], np.array(patches.labels)
    heading("A network", "Job", "Time", "Beside", "Its time", "Ratio")
    ours, peer, _ = compare(
        "link importance",
        lambda: first.graph(within).link_importance,
        lambda: without_each_link(links, areas, within),
        lambda ours, peer: np.allclose(ours, peer, 0, 1e-12),
    )
    job = f"`link_importance`, 500 patches and {len(links):,} links"
    row(job, duration(ours), "SciPy", duration(peer), f"**{peer / ours:.0f}x** as fast")

    def beside(name, call, other_name, other):
        call(), other()
        one, another = (min(timed(each)[0], timed(each)[0]) for each in (call, other))
        row(name, duration(one), other_name, duration(another), f"{one / another:.2f}x the time")

    for kind, costs, reach in ("straight", None, 50), ("by cost", cost, 1000):
        linked = partial(links_of, cost=costs, within=reach)
        beside(f"`ids`, {kind}: links", partial(linked, ids), "a mask", partial(linked, habitat))
        found = gf.connect(habitat, cost=costs)
        beside(
            f"`corridor()`, {kind}, of {len(found.graph(reach, direct=True).links):,} links",
            lambda found=found, reach=reach: found.graph(reach, direct=True).corridor(),
            "that of one link",
            partial(found.corridor, 1, 2),
        )
    lattice = np.kron(np.ones((600, 600)), [[1, 0], [0, 0]]) > 0
    beside(
        "`tree` of 360,000 dots, with `spacing=(1, 1000)`",
        lambda: gf.connect(lattice, spacing=(1, 1000)).tree,
        "square cells",
        lambda: gf.connect(lattice).tree,
    )


def links_of(habitat, cost, within):
    return gf.connect(habitat, cost=cost, ids=habitat.dtype != bool).graph(within).links


JOBS = {
    "Straight: `tree`": "gf.connect(grid == 0).tree",
    "Straight: `links` within 20 cells": "gf.connect(grid == 0).graph(20).links",
    "By cost: `tree`": "gf.connect(grid == 0, cost=COSTS[grid]).tree",
    "By cost: `links` within 500": "gf.connect(grid == 0, cost=COSTS[grid]).graph(500).links",
}
EVERYTHING = (
    "r = gf.connect(grid == 0{}); g = r.graph({}); "
    "r.labels, r.tree, r.reach, r.owner, r.lines(g.links), r.corridor(1, 2)"
)


def memory():
    heading("Patches: peak memory", "Job", "Bytes for each further cell")
    jobs = JOBS | {
        "Straight: every raster, links and lines": EVERYTHING.format("", 20),
        "By cost: the same": EVERYTHING.format(", cost=COSTS[grid]", 500),
    }
    for name, job in jobs.items():
        code = f"COSTS = np.array({COSTS.tolist()}); {job}"
        row(name, f"{bytes_a_cell(fine_cover, code):.1f}")


def sizes():
    grids = load(fine_cover, 2048), load(fine_cover, 10_000)
    counts = (f"{len(grid):,}², {gf.connect(grid == 0).count:,} patches" for grid in grids)
    heading("Patches: time for each cell", "Job", *counts, "Growth")
    for name, job in JOBS.items():
        show(name, lambda grid, job=job: eval(job, globals(), {"grid": grid}), *grids)
