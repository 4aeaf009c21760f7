"""Union-find (disjoint sets) over *links*, which are edges with integer keys as weights."""

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Counts, Flags, Keys, Labels, NodeIds, Positions


@helper
def find(parent: NodeIds, node: int) -> int:
    """The root of a node's set. Halving the path keeps this at O(log n), amortised."""
    above: int = parent[node]
    while parent[above] != above:
        further = parent[above]
        parent[node] = further
        node, above = further, parent[further]
    return above


@kernel
def choose_links(
    order: Positions, first: NodeIds, second: NodeIds, parent: NodeIds, needed: Flags
) -> None:
    """Kruskal's method: `join` links in some order, and note which of them unite two sets."""
    for at in range(len(order)):
        link = order[at]
        near, far = order[min(at + 8, len(order) - 1)], order[min(at + 16, len(order) - 1)]
        for ends in (first, second):
            prefetch(ends, far)
            prefetch(parent, ends[near])
        one, other = find(parent, first[link]), find(parent, second[link])
        parent[max(one, other)], needed[link] = min(one, other), one != other


@kernel
def count_changes(births: Keys, deaths: Keys, before: int, keys: Keys, counts: Counts) -> int:
    """From two sorted lists of keys, list each key at which the count changes, and the count.

    It starts at `before`. Both lists end with a spare key, above all the others of either.
    """
    born = dead = changes = previous = 0
    while born + dead < len(births) + len(deaths) - 2:  # With no other branch: noise defeats them.
        key = min(births[born], deaths[dead])
        born += births[born] == key
        dead += deaths[dead] == key
        keys[changes], counts[changes] = key, before + born - dead
        is_last = min(births[born], deaths[dead]) != key
        changes += is_last & (born - dead != previous)
        previous = born - dead if is_last else previous
    return changes


@kernel
def build_tree(
    start: int,
    stop: int,
    first: NodeIds,
    second: NodeIds,
    parent: NodeIds,
    top: NodeIds,
    above: NodeIds,
) -> None:
    """Build a merge tree (dendrogram): each link is a node above the two sets that it unites.

    Those nodes are numbered after the leaves. `parent` unites leaves, and `top` has the highest
    tree node of each of its sets.
    """
    for link in range(start, stop):
        near, far = min(link + 8, stop - 1), min(link + 16, stop - 1)
        for ends in (first, second):
            prefetch(parent, ends[far])
            prefetch(parent, parent[ends[near]])
            prefetch(top, parent[ends[near]])
        one, other = find(parent, first[link]), find(parent, second[link])
        node = above[top[one]] = above[top[other]] = len(parent) + link
        # The set that grew last is most often the larger, so it keeps its root.
        root, other = (one, other) if top[one] > top[other] else (other, one)
        parent[other], top[root] = root, node


@kernel
def pass_up(above: NodeIds, weight: Counts, earliest: Keys) -> None:
    """Give each tree node the total weight, and the earliest key, of the leaves below it."""
    for node in range(len(above)):
        if above[node] != node:
            weight[above[node]] += weight[node]
            earliest[above[node]] = min(earliest[above[node]], earliest[node])


@kernel
def pass_down(above: NodeIds, value: Keys) -> None:
    """Give each tree node the least value on its way to the root."""
    for node in range(len(above) - 1, -1, -1):
        value[node] = min(value[node], value[above[node]])


@kernel
def join(first: NodeIds, second: NodeIds, parent: NodeIds) -> None:
    """Unite the two ends of each link."""
    for link in range(len(first)):
        one, other = find(parent, first[link]), find(parent, second[link])
        parent[max(one, other)] = min(one, other)


@kernel
def join_up_to(limit: int, key: Keys, first: NodeIds, second: NodeIds, parent: NodeIds) -> int:
    """`join`, for the links with keys up to a limit. It returns the last node's root."""
    for link in range(len(first)):
        if key[link] <= limit:
            one, other = find(parent, first[link]), find(parent, second[link])
            parent[max(one, other)] = min(one, other)
    return find(parent, len(parent) - 1)


@kernel
def last_meeting(key: Keys, first: NodeIds, second: NodeIds, parent: NodeIds, birth: Keys) -> int:
    """`join`, returning the last link between two sets that were both born before it, or -1."""
    last = -1
    for link in range(len(key)):
        one, other = find(parent, first[link]), find(parent, second[link])
        last = link if max(birth[one], birth[other]) < key[link] else last
        parent[max(one, other)] = min(one, other)
        birth[min(one, other)] = min(birth[one], birth[other])
    return last


@kernel
def number_pieces(
    key: Keys,
    limit: int,
    basin: NodeIds,
    parent: NodeIds,
    number: Labels,
    labels: Labels,
    pieces: int,
) -> int:
    """Label the cells with keys up to `limit`, numbering on from `pieces` as each is first met."""
    for cell in range(len(key)):
        if key[cell] <= limit:
            root = find(parent, basin[cell])
            if number[root] == 0:
                pieces += 1
                number[root] = pieces
            labels[cell] = number[root]
    return pieces
