"""The likeliest and the shortest paths from each node of a graph, and what each node or link adds.

A node's links are `linked[bounds[node] : bounds[node + 1]]`, with their probabilities in `chance`.
"""

from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, NodeIds, Positions


class Graph(NamedTuple):
    bounds: Positions
    linked: NodeIds
    chance: Amounts
    row: Positions  # Of each link in the table, which has it once for both its ends.
    area: Amounts


class Paths(NamedTuple):
    """The state of a search. Between searches, `best` and `place` hold zeros."""

    best: Amounts  # The probability of the likeliest path to each node,
    parent: NodeIds  # the node before it on that path,
    via: Positions  # and the row of the link between them.
    order: NodeIds  # The nodes, as they were settled.
    heap: NodeIds  # A binary heap from item 1, with the likeliest on top,
    place: Positions  # and where each node is in it, or 0.


class Subtrees(NamedTuple):
    """The tree of paths in preorder, so that each subtree is one range."""

    before: Amounts  # By position: the probability with no node lost,
    nodes: NodeIds  # the node,
    via: Positions  # and the link to it.
    size: Counts  # Of each node's subtree, itself included.
    free: Positions  # While laying out: the next free position in each subtree.


@helper
def _raise(paths: Paths, size: int, node: int, chance: float) -> int:
    """Give a node a higher probability, and return the heap's new size."""
    paths.best[node] = chance
    at = paths.place[node]
    if at == 0:
        at = size = size + 1
    while at > 1 and paths.best[paths.heap[at >> 1]] < chance:
        _put(paths, at, paths.heap[at >> 1])
        at >>= 1
    _put(paths, at, node)
    return size


@helper
def _put(paths: Paths, at: int, node: int) -> None:
    paths.heap[at], paths.place[node] = node, at


@helper
def _pop(paths: Paths, size: int) -> int:
    """Take the top off a heap of `size` nodes."""
    best, heap = paths.best, paths.heap
    top: int = heap[1]
    moved, at = heap[size], 1
    while 2 * at < size:
        child = 2 * at
        child += best[heap[child + 1]] > best[heap[child]]
        if best[heap[child]] <= best[moved]:
            break
        _put(paths, at, heap[child])
        at = child
    _put(paths, at, moved)
    paths.place[top] = 0
    return top


@helper
def _search(graph: Graph, paths: Paths, size: int) -> int:
    """Dijkstra's method from a heap of `size` nodes. Returns how many it settled."""
    count = 0
    while size:
        node = _pop(paths, size)
        size -= 1
        paths.order[count] = node
        count += 1
        for link in range(graph.bounds[node], graph.bounds[node + 1]):
            other = graph.linked[link]
            offered = paths.best[node] * graph.chance[link]
            if offered > paths.best[other]:
                paths.parent[other], paths.via[other] = node, graph.row[link]
                size = _raise(paths, size, other, offered)
    return count


@kernel
def sum_likeliest(
    first: int,
    last: int,
    graph: Graph,
    paths: Paths,
    subtrees: Subtrees,
    reached: Amounts,
    of_links: bool,
    losses: Amounts,
) -> None:
    """For each of some sources, sum the other nodes' areas times the probability of reaching them.

    Unless `losses` is empty, add to each node or link what the source's pairs lose without it.
    """
    for source in range(first, last):
        paths.best[source], paths.heap[1] = 1.0, source
        count = _search(graph, paths, 1)
        total = 0.0
        for node in paths.order[1:count]:
            total += graph.area[node] * paths.best[node]
        reached[source] = total
        _lay_out(paths, count, subtrees)
        for at in range(1, count if len(losses) else 0):
            root, link = subtrees.nodes[at], subtrees.via[at] if of_links else -1
            start, stop = at if of_links else at + 1, at + subtrees.size[root]
            if start < stop:
                _search(graph, paths, _remove(graph, paths, subtrees.nodes[at:stop], link))
                loss = _restore(graph, paths, subtrees, start, stop)
                losses[link if of_links else root] += graph.area[source] * loss
                paths.best[root] = subtrees.before[at]
        for node in subtrees.nodes[:count]:
            paths.best[node] = 0.0


@helper
def _lay_out(paths: Paths, count: int, subtrees: Subtrees) -> None:
    order, size, free = paths.order[:count], subtrees.size, subtrees.free
    for node in order:
        size[node] = 1
    for at in range(count - 1, 0, -1):
        size[paths.parent[order[at]]] += size[order[at]]
    for at in range(count):
        node, position = order[at], 0
        if at:
            position = free[paths.parent[node]]
            free[paths.parent[node]] += size[node]
        subtrees.nodes[position], subtrees.before[position] = node, paths.best[node]
        subtrees.via[position], free[node] = paths.via[node], position + 1


@helper
def _remove(graph: Graph, paths: Paths, subtree: NodeIds, lost: int) -> int:
    """Take out the link to a subtree or, if `lost` is -1, its root. Returns the heap's size.

    Only the paths to the nodes behind it change, so the heap holds their links from the rest.
    """
    best, size = paths.best, 0
    for node in subtree:
        best[node] = 0.0
    for node in subtree[int(lost < 0) :]:
        chance = 0.0
        for link in range(graph.bounds[node], graph.bounds[node + 1]):
            offered = best[graph.linked[link]] * graph.chance[link]
            if offered > chance and graph.row[link] != lost:
                chance = offered
        if chance > 0:
            size = _raise(paths, size, node, chance)
    if lost < 0:
        best[subtree[0]] = 1.0  # No path is likelier, so none will enter it.
    return size


@helper
def _restore(graph: Graph, paths: Paths, subtrees: Subtrees, start: int, stop: int) -> float:
    """Put the paths to some nodes back, and return the area times probability that they lost."""
    loss = 0.0
    for position in range(start, stop):
        node, before = subtrees.nodes[position], subtrees.before[position]
        loss += graph.area[node] * (before - paths.best[node])
        paths.best[node] = before
    return loss


@kernel
def sum_fewest(
    sources: NodeIds, graph: Graph, queue: NodeIds, hops: Counts, reached: Amounts, depth: Amounts
) -> None:
    """For each source: the sum of areas over 1 + the fewest links, and the mean of those links.

    `hops` holds zeros, before and after.
    """
    for at in range(len(sources)):
        queue[0], hops[sources[at]] = sources[at], 1
        head, tail = 0, 1
        while head < tail:
            node = queue[head]
            head += 1
            for other in graph.linked[graph.bounds[node] : graph.bounds[node + 1]]:
                if hops[other] == 0:
                    queue[tail], hops[other] = other, hops[node] + 1
                    tail += 1
        total, links = 0.0, 0
        for node in queue[:tail]:
            total += graph.area[node] / hops[node]
            links += hops[node] - 1
            hops[node] = 0
        reached[at], depth[at] = total, links / tail
