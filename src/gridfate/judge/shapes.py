"""Legal inputs in the shapes that break wrong programs."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import RandomState  # Unlike Generator, its streams never change.

from gridfate.flooding import flood
from gridfate.grid import Array
from gridfate.judge.formats import Puzzle

ICE_SIDE = 100  # The largest square within the judge's 10,000 cells of ice.


class Shape(NamedTuple):
    make: Callable[[RandomState, int], Puzzle]
    about: str
    large: bool = False  # Whether it is meant to run at the judge's full size.


def _in_sea(ice: Array, random: RandomState, size: int) -> Puzzle:
    """The largest piece of some ice, turned any way, somewhere in a square sea."""
    ice = np.rot90(ice, random.randint(4))
    labels = flood(ice > 0).labels_at(0)
    if labels.any():
        ice = ice * (labels == 1 + np.bincount(labels.ravel())[1:].argmax())
    sea = np.zeros((size, size), np.int64)
    top, left = (random.randint(1, size - side) for side in ice.shape)
    sea[top : top + ice.shape[0], left : left + ice.shape[1]] = ice if ice.any() else 1
    return Puzzle(sea)


def _ice_shape(draw: Callable[[RandomState, int], Array], about: str, large: bool = False) -> Shape:
    def make(random: RandomState, size: int) -> Puzzle:
        return _in_sea(draw(random, min(size - 2, ICE_SIDE)), random, size)

    return Shape(make, about, large)


def _heights(random: RandomState, side: int, least: int = 1, most: int = 10) -> Array:
    return random.randint(least, most + 1, (side, side))


def _patchy(random: RandomState, side: int) -> Array:
    return np.asarray(_heights(random, side) * (random.rand(side, side) < 0.8))


def _lakes(random: RandomState, side: int) -> Array:
    ice = _heights(random, side)
    ice[1:-1, 1:-1] *= random.rand(side, side)[1:-1, 1:-1] < 0.7
    ice[side // 2, side // 2] *= side < 3
    return ice


def _neck(random: RandomState, side: int) -> Array:
    ice = _heights(random, side, 7)
    ice[:, side // 2] = 0
    ice[random.randint(side), side // 2] = random.randint(1, 8)
    return ice


def _three_way(random: RandomState, side: int) -> Array:
    ice, middle = np.zeros((side, side), np.int64), side // 2
    ice[middle] = ice[middle:, middle] = 10
    ice[middle, middle] = random.randint(1, 3)
    return ice


def _corners(random: RandomState, side: int) -> Array:
    diagonal = np.eye(side, dtype=np.int64)
    return np.asarray(10 * diagonal + np.eye(side, k=1, dtype=np.int64) * random.randint(1, 5))


def _late_split(_: RandomState, side: int) -> Array:
    ice = np.full((side, side), 10)
    ice[:, side // 2] = 1 if side < 20 else 8
    return ice


def _winding(random: RandomState, size: int) -> Puzzle:
    """Thin bands across the whole sea, which a recursive search follows to the end."""
    side = size - 2
    ice = np.zeros((side, side), np.int64)
    bands = min((side + 1) // 2, 10_000 // (side + 1))
    ice[: 2 * bands : 2] = 10
    ice[1 : 2 * bands - 1 : 4, -1] = ice[3 : 2 * bands - 1 : 4, 0] = 10
    return _in_sea(ice, random, size)


ICEBERG = {
    "random": _ice_shape(_patchy, "random heights, with bays and holes"),
    "lakes": _ice_shape(_lakes, "enclosed lakes, which melt their shores"),
    "neck": _ice_shape(_neck, "two masses and a thin neck"),
    "three-way": _ice_shape(_three_way, "three pieces appear in one year"),
    "corners": _ice_shape(_corners, "the pieces still touch at their corners"),
    "never": _ice_shape(lambda r, n: np.full((n, n), r.randint(1, 11)), "ice that never splits"),
    "winding": Shape(_winding, "one thin band of 10,000 cells", large=True),
    "late-split": _ice_shape(_late_split, "a full block that splits near the end", large=True),
    "slowest": _ice_shape(lambda _, n: np.full((n, n), 10), "the slowest melt", large=True),
}


def _origins(points: Array, size: int) -> Puzzle:
    """The distinct points in their order, from 1, with corners added if there is only one."""
    points = np.clip(points, 0, size - 1)
    if not np.ptp(points, axis=0).any():
        points = np.vstack([points, [(0, 0), (size - 1, size - 1)]])
    _, firsts = np.unique(points[:, 0] * size + points[:, 1], return_index=True)
    return Puzzle(points[np.sort(firsts)] + 1, size)


def _scattered(random: RandomState, size: int) -> Puzzle:
    return _origins(random.randint(size, size=(random.randint(2, size + 1), 2)), size)


def _touching(random: RandomState, size: int) -> Puzzle:
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])[random.randint(4, size=size)]
    return _origins(size // 2 + np.cumsum([(0, 0), *steps], axis=0), size)


def _apart(parity: int) -> Callable[[RandomState, int], Puzzle]:
    def make(random: RandomState, size: int) -> Puzzle:
        start, end = random.randint(size, size=(2, 2))
        while (start == end).all() or np.abs(start - end).sum() % 2 != parity:
            end = random.randint(size, size=2)
        return _origins(np.array([start, end]), size)

    return make


def _clusters(random: RandomState, size: int) -> Puzzle:
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])[random.permutation(4)] * (size - 1)
    reach = max(2, size // 8)
    offsets = random.randint(reach, size=(random.randint(2, 5), 2 * reach, 2))
    return _origins(np.abs(corners[: len(offsets), np.newaxis] - offsets).reshape(-1, 2), size)


def _chain(arrange: Callable[[Array], Array]) -> Callable[[RandomState, int], Puzzle]:
    """Touching origins along two edges, in an order that makes a naive union-find tree deep."""

    def make(_: RandomState, size: int) -> Puzzle:
        # Whichever end lies deepest, a latecomer beyond a gap asks for its root.
        along = np.append(arrange(np.arange(2, 2 * size - 3)), [0, 2 * size - 2])
        return _origins(np.column_stack([along - size + 1, along]), size)

    return make


def _every_other_first(line: Array) -> Array:
    return np.concatenate([line[::2], line[1::2]])


def _full(random: RandomState, size: int) -> Puzzle:
    cells = random.permutation(size * size)[: min(max(2, size * size // 4), 100_000)]
    return _origins(np.column_stack(np.divmod(cells, size)), size)


CIVILIZATION = {
    "random": Shape(_scattered, "scattered origins"),
    "touching": Shape(_touching, "origins that touch at the start"),
    "odd": Shape(_apart(1), "two origins an odd distance apart"),
    "even": Shape(_apart(0), "two origins an even distance apart"),
    "clusters": Shape(_clusters, "tight groups, far from each other"),
    "chain": Shape(_chain(np.asarray), "3,995 in a row, and two that join later", large=True),
    "chain-reversed": Shape(_chain(np.flip), "the same, listed backwards", large=True),
    "chain-alternate": Shape(_chain(_every_other_first), "the same, every other first", large=True),
    "corners": Shape(lambda _, n: _origins(np.array([(0, 0)]), n), "opposite corners", large=True),
    "full": Shape(_full, "100,000 origins", large=True),
}


def turned_inward(letters: Array) -> Puzzle:
    """Arrows with each one that would leave the map turned to stay on it."""
    letters = letters.astype("S1")
    for view, (before, after), across in ((letters, "UD", "R"), (letters.T, "LR", "D")):
        for rim, outward, inward in ((view[0], before, after), (view[-1], after, before)):
            rim[rim == outward.encode()] = inward if len(view) > 1 else across
    letters[-1, -1] = b"U" if letters.shape[1] == 1 else letters[-1, -1]
    return Puzzle(letters)


def _snake(rows: int, cols: int) -> Array:
    letters = np.full((rows, cols), "R")
    letters[1::2] = "L"
    letters[::2, -1] = letters[1::2, 0] = "D"
    return letters


def _huge_loop(_: RandomState, size: int) -> Puzzle:
    letters, even = np.full((size, size), "U"), size - size % 2
    letters[:even, 1:] = _snake(even, size - 1)
    letters[0, 0], letters[even - 1, 1] = "R", "L"
    return turned_inward(letters)


def _tiny_loops(_: RandomState, size: int) -> Puzzle:
    return turned_inward(np.tile(np.resize(["R", "L"], size), (size, 1)))


def _funnel(random: RandomState, size: int) -> Puzzle:
    return turned_inward(random.choice(["U", "L"], (size, size)))


def _any_arrows(random: RandomState, size: int) -> Puzzle:
    return turned_inward(random.choice(list("UDLR"), (size, size)))


PIPER = {
    "random": Shape(_any_arrows, "random arrows"),
    "funnel": Shape(_funnel, "many walks that join earlier ones"),
    "tail": Shape(
        lambda _, n: turned_inward(_snake(n, n)), "one long tail into a loop", large=True
    ),
    "huge-loop": Shape(_huge_loop, "one loop through every cell", large=True),
    "tiny-loops": Shape(_tiny_loops, "500,000 loops of two cells", large=True),
    "full": Shape(_any_arrows, "a million random arrows", large=True),
}
