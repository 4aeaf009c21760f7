"""Find each cell's node in the merge tree: weighted ancestors, by heavy path decomposition.

The tree's *nodes* are the basins, and then the links in order. A cell belongs to the highest node
above its basin whose key is not above its own. Each basin starts a *path*, which goes on through
every link at which its set has more basins than the other. So a way up meets O(log n) paths.

Laid out path by path, nodes have *places*, and a link takes that of a child with the same key.
Place n has two *slots*: 2n + 1 for the cells that appear with its link, and 2n for the others.
"""

from typing import NamedTuple

from gridfate._compile.hints import prefetch
from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Amounts, Counts, Keys, NodeIds, Positions, Scratch
from gridfate._kernels.union_find import find

BUCKETS = 2  # In a path's guide, for each of its links. Its basin has one.


class Tree(NamedTuple):
    """Each link's path and its two children, and the last key of each path.

    A path has two items in `onto`: itself, and the path that it joins after that key.
    """

    path: NodeIds
    children: NodeIds
    last_key: Keys
    onto: NodeIds


class Sets(NamedTuple):
    """A union-find over basins. A root has its set's basins, highest node and path's places."""

    parent: NodeIds
    basins: Counts
    top: NodeIds
    places: Counts


class Ramp(NamedTuple):
    """Roughly how many links lie below a key. It evens out keys, which crowd if they are floats.

    All keys are cut into stretches of ``2**shift``. Each has the links `below` it, and a slope.
    """

    shift: int
    below: Amounts
    slope: Amounts


class Index(NamedTuple):
    """The nodes of each path in order, from its place in `starts`, and the last key of each.

    A path is cut into buckets along the ramp, from its `lowest` point and `scale` to a unit.
    `guide` has the place at which each bucket begins, and beside it that place's last key.
    """

    starts: Positions
    nodes: NodeIds
    last_key: Keys
    ramp: Ramp
    lowest: Amounts
    scale: Amounts
    guide: Positions


@kernel
def grow_paths(
    start: int,
    stop: int,
    key: Keys,
    first: NodeIds,
    second: NodeIds,
    tree: Tree,
    sets: Sets,
    along: Positions,
) -> None:
    """Add a range of links to the tree, by union by size. Note how far `along` its path each is."""
    parent, basins, top, places = sets
    for link in range(start, stop):
        near, far = min(link + 8, stop - 1), min(link + 16, stop - 1)
        for ends in (first, second):
            prefetch(parent, ends[far])
            above = parent[ends[near]]
            for by_root in (parent, basins, top, places):
                prefetch(by_root, above)
        one, other = find(parent, first[link]), find(parent, second[link])
        heavy = one if basins[one] >= basins[other] else other
        light, node = one + other - heavy, len(parent) + link
        tree.children[2 * link], tree.children[2 * link + 1] = top[heavy], top[light]
        tree.last_key[light] = key[link] - 1
        tree.onto[2 * light + 1] = parent[light] = tree.path[link] = heavy
        inner = top[heavy] - len(parent)
        places[heavy] += (inner < 0) | (key[max(inner, 0)] != key[link])
        along[link], top[heavy] = places[heavy] - 1, node
        basins[heavy] += basins[light]


@kernel
def lay_out_links(start: int, key: Keys, path: NodeIds, along: Positions, index: Index) -> None:
    """Put some links, which are the nodes from `start`, in their places."""
    for at in range(len(key)):
        place = index.starts[path[at]] + along[at]
        index.nodes[place], index.last_key[place - 1] = start + at, key[at] - 1


@helper
def _height(ramp: Ramp, key: int) -> float:
    stretch = (key >> ramp.shift) + len(ramp.below) // 2
    height: float = ramp.below[stretch] + ramp.slope[stretch] * (key & (1 << ramp.shift) - 1)
    return height


@helper
def _first_bucket(index: Index, path: int) -> int:
    return int(BUCKETS * (index.starts[path] - path) + path)


@helper
def _bucket(index: Index, path: int, key: int) -> int:
    along = (_height(index.ramp, key) - index.lowest[path]) * index.scale[path]
    return _first_bucket(index, path) + int(along)


@kernel
def fill_guide(start: int, stop: int, birth: Keys, tree: Tree, index: Index) -> None:
    """Finish the index of a range of paths, whose links are laid out.

    No cell of a path is lower than the `birth` of its basin. Basin 0, of absent cells, has none.
    """
    starts, nodes, last_key, ramp, lowest, scale, guide = index
    buckets = range(_first_bucket(index, start), _first_bucket(index, stop))
    for bucket in buckets:
        guide[2 * bucket] = 0
    for path in range(start, stop):
        first, top = starts[path], starts[path + 1] - 1
        nodes[first], guide[2 * _first_bucket(index, path)] = path, first
        lowest[path] = scale[path] = 0
        if first < top:
            lowest[path] = _height(ramp, birth[path - 1])
            highest = _height(ramp, max(tree.last_key[path], last_key[top - 1] + 1))
            scale[path] = (BUCKETS * (top - first) - 0.5) / max(highest - lowest[path], 1e-9)
            for place in range(first, top):
                guide[2 * _bucket(index, path, last_key[place] + 1) + 2] = place + 1
    place = 0
    for bucket in buckets:
        place = max(place, guide[2 * bucket])
        guide[2 * bucket], guide[2 * bucket + 1] = place, last_key[place]


@helper
def path_of(tree: Tree, node: int) -> int:
    link = node - len(tree.last_key)
    return node if link < 0 else int(tree.path[link])


@helper
def path_at(tree: Tree, basin: int, key: int) -> int:
    """The path that stands for a basin's set, once all links up to a key are made."""
    path = basin
    while key > tree.last_key[path]:
        path = tree.onto[2 * path + 1]
    return path


@helper
def _climb(key: Keys, basin: NodeIds, tree: Tree, path: NodeIds, waiting: Scratch) -> None:
    """`path_at` for a block of cells."""
    count = 0
    for at in range(len(key)):
        own = tree.onto[2 * basin[at] + (key[at] > tree.last_key[basin[at]])]
        path[at], waiting[count] = own, at
        count += key[at] > tree.last_key[own]
    while count:
        rest, count = waiting[:count], 0
        for at in rest:
            own = tree.onto[2 * path[at] + 1]
            path[at], waiting[count] = own, at
            count += key[at] > tree.last_key[own]


@helper
def _bisect(last_key: Keys, low: int, high: int, key: int) -> int:
    """The slot of a key that is past the place `low`, and not past `high`."""
    while high - low > 1:
        middle = (low + high) >> 1
        if key > last_key[middle]:
            low = middle
        else:
            high = middle
    return 2 * high + int(key - 1 == last_key[low])


@helper
def _search(key: Keys, index: Index, found: Positions, buckets: Scratch, waiting: Scratch) -> None:
    """Turn the paths of a block of cells into their slots."""
    guide, count = index.guide, 0
    for at in range(len(key)):
        bucket = buckets[at] = _bucket(index, found[at], key[at])
        prefetch(guide, 2 * bucket + 1)
    for at in range(len(key)):
        own, entry = key[at], 2 * buckets[at]
        place, last = guide[entry], guide[entry + 1]
        is_past, is_crowded = own > last, guide[entry + 2] > place + 1
        found[at], waiting[count] = 2 * (place + is_past) + (own - 1 == last), at
        count += is_past & is_crowded
    for at in waiting[:count]:
        prefetch(index.last_key, found[at] >> 1)
    for at in waiting[:count]:
        entry = 2 * buckets[at]
        found[at] = _bisect(index.last_key, guide[entry], guide[entry + 2], key[at])


@kernel
def find_slots(
    key: Keys, basin: NodeIds, tree: Tree, index: Index, slots: Positions, scratch: Scratch
) -> None:
    """Give each cell its slot, which is 0 if it is absent.

    A block of cells takes each step together, and those that need another wait in a list. That
    leaves few branches for noise to defeat, and lets many loads overlap.
    """
    block = len(scratch) // 2
    for start in range(0, len(key), block):
        own, basins, found = key[start : start + block], basin[start:], slots[start:]
        any_present = False
        for at in range(len(own)):
            any_present |= basins[at] != 0
            found[at] = 0
        if any_present:
            _climb(own, basins, tree, found, scratch)
            _search(own, index, found, scratch[block:], scratch)


@kernel
def add_counts(slots: Positions, counts: Counts) -> None:
    """``np.bincount``, added to `counts`."""
    for slot in slots:
        counts[slot] += 1


@kernel
def add_by_node(nodes: NodeIds, counts: Counts, later: Counts, at_once: Counts) -> None:
    """Add the counts of the two slots of each place to those of its node."""
    for place in range(len(nodes)):
        later[nodes[place]] += counts[2 * place]
        at_once[nodes[place]] += counts[2 * place + 1]
