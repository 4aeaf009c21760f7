"""The rules of `connect`, stated with other people's libraries and with tables of all pairs."""

import itertools
import math

import numpy as np
import shapely
from scipy import ndimage, sparse
from scipy.sparse import csgraph


def patches_of(habitat, connectivity=4, min_size=1):
    pieces, count = ndimage.label(habitat, np.ones((3, 3)) if connectivity == 8 else None)
    kept = [piece for piece in range(1, count + 1) if (pieces == piece).sum() >= min_size]
    return sum((number * (pieces == piece) for number, piece in enumerate(kept, 1)), 0 * pieces)


def numbers(labels):
    return range(1, labels.max(initial=0) + 1)


def square(cell, sides):
    (top, left), (bottom, right) = np.multiply(cell, sides), np.multiply(np.add(cell, 1), sides)
    return shapely.box(left, top, right, bottom)


def straight_distances(labels, sides):
    """From the edge of each patch to the edge of each other."""
    cells = [np.argwhere(labels == patch) for patch in numbers(labels)]
    shapes = [shapely.union_all([square(cell, sides) for cell in some]) for some in cells]
    return shapely.distance(*np.meshgrid(shapes, shapes)) if shapes else np.zeros((0, 0))


def straight_reach(cells, sides):
    return ndimage.distance_transform_edt(~cells, sides)


def cost_reach(cells, cost, sides, watertight=False):
    """Dijkstra's method, on a graph with an edge for each step between two neighbours."""
    cost, node = np.asarray(cost, float), np.arange(cells.size).reshape(cells.shape)
    beyond, edges = np.pad(node, 1, constant_values=-1), []
    for down, across in ((0, 1), (1, -1), (1, 0), (1, 1)):
        ends = np.roll(beyond, (-down, -across), (0, 1))[1:-1, 1:-1]
        a, b = node[ends >= 0], ends[ends >= 0]
        length = math.hypot(down * sides[0], across * sides[1])
        slips = np.isinf(cost.flat[a + across]) & np.isinf(cost.flat[b - across])
        steps = length * (cost.flat[a] + cost.flat[b]) / 2
        edges.append((np.where(slips & watertight, np.inf, steps), a, b))
    weights, a, b = map(np.concatenate, zip(*edges, strict=True))
    graph = sparse.csr_matrix((weights, (a, b)), (cells.size, cells.size))
    totals = csgraph.dijkstra(graph, directed=False, indices=node[cells], min_only=True)
    return totals.reshape(cells.shape)


def cost_distances(labels, reaches):
    """`reaches` has a raster for each patch."""
    rows = [[reach[labels == patch].min() for patch in numbers(labels)] for reach in reaches]
    return np.reshape(rows, (len(rows), len(rows)))


def cost_of(way, cost, sides):
    steps = itertools.pairwise(map(tuple, way))
    return sum(math.hypot(*np.subtract(a, b) * sides) * (cost[a] + cost[b]) / 2 for a, b in steps)


def network(distances, within):
    linked = (distances <= within) & ~np.eye(len(distances), dtype=bool)
    return csgraph.csgraph_from_dense(np.where(linked, distances, np.inf), null_value=np.inf)


def groups(distances, within):
    return csgraph.connected_components(network(distances, within), directed=False)[1] + 1


def tree_lengths(distances):
    """Kruskal's method, with a label for each patch."""
    group, lengths = list(range(len(distances))), []
    for a, b in sorted(itertools.combinations(group, 2), key=lambda pair: distances[pair]):
        if group[a] != group[b] and distances[a, b] < math.inf:
            group = [group[a] if own == group[b] else own for own in group]
            lengths.append(distances[a, b])
    return lengths


def likeliest(distances, within, probability, at):
    lengths = csgraph.shortest_path(network(distances, within))
    return np.where(lengths < math.inf, probability ** (lengths / at), 0)


def fewest_links(distances, within):
    return csgraph.shortest_path(network(distances, within), unweighted=True)


def totals_without_each(distances, areas, *graph):
    """The numerator of PC, with each patch removed in turn."""
    rests = [np.delete(np.arange(len(areas)), lost) for lost in range(len(areas))]
    return np.array(
        [
            areas[rest] @ likeliest(distances[np.ix_(rest, rest)], *graph) @ areas[rest]
            for rest in rests
        ]
    )
