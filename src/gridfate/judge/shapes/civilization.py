"""Inputs for civilization. Its world is square, so rows and columns give the origins' box."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import RandomState

from gridfate.grid import Array
from gridfate.judge._formats import Puzzle
from gridfate.judge.shapes.shape import Shape

MOST_ORIGINS = 100_000
CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])

Draw = Callable[[RandomState, int], Array]


def _origins(points: Array, random: RandomState, rows: int, cols: int) -> Puzzle:
    """The distinct points of a box in their order, with corners added if there is only one."""
    world = max(rows, cols)
    if not np.ptp(points, axis=0).any():
        points = np.vstack([points, [(0, 0), (cols - 1, rows - 1)]])
    _, firsts = np.unique(points[:, 0] * world + points[:, 1], return_index=True)
    # A narrow box lies along one border, or the other, or midway.
    shift = np.array([world - cols, world - rows]) * random.randint(3) // 2
    return Puzzle(points[np.sort(firsts)] + shift + 1, world)


def _squeezed(points: Array, rows: int, cols: int) -> Array:
    """Scale points of the whole world into a box. Those that touched still do."""
    world = max(rows, cols)
    return np.asarray(np.clip(points, 0, world - 1) * (cols, rows) // world)


def _boxed(draw: Draw, random: RandomState, rows: int, cols: int) -> Puzzle:
    return _origins(_squeezed(draw(random, max(rows, cols)), rows, cols), random, rows, cols)


def _scattered(random: RandomState, size: int) -> Array:
    return random.randint(size, size=(random.randint(2, size + 1), 2))


def _touching(random: RandomState, size: int) -> Array:
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])[random.randint(4, size=size)]
    return np.asarray(size // 2 + np.cumsum([(0, 0), *steps], axis=0))


def _apart(parity: int, random: RandomState, rows: int, cols: int) -> Puzzle:
    def anywhere() -> Array:
        return _squeezed(random.randint(max(rows, cols), size=2), rows, cols)

    start, end = anywhere(), anywhere()
    if rows * cols <= 3:  # Here a start may have no end at such a distance.
        start, end = np.zeros(2, np.int64), np.minimum((cols - 1, rows - 1), 2 - parity)
    else:
        while (start == end).all() or np.abs(start - end).sum() % 2 != parity:
            end = anywhere()
    return _origins(np.array([start, end]), random, rows, cols)


def _clusters(random: RandomState, size: int) -> Array:
    corners = CORNERS[random.permutation(4)] * (size - 1)
    reach = max(2, size // 8)
    offsets = random.randint(reach, size=(random.randint(2, 5), 2 * reach, 2))
    return np.asarray(np.abs(corners[: len(offsets), np.newaxis] - offsets).reshape(-1, 2))


def _chain(arrange: Callable[[Array], Array], about: str) -> Shape:
    """Touching origins along two edges, in an order that makes a naive union-find tree deep."""

    def draw(_: RandomState, size: int) -> Array:
        # Whichever end lies deepest, a latecomer beyond a gap asks for its root.
        along = np.append(arrange(np.arange(2, 2 * size - 3)), [0, 2 * size - 2])
        return np.column_stack([along - size + 1, along])

    return Shape(partial(_boxed, draw), about, large=True, harsh=True)


def _every_other_first(line: Array) -> Array:
    return np.concatenate([line[::2], line[1::2]])


def _opposite(_: RandomState, size: int) -> Array:
    return np.array([(0, 0), (size - 1, size - 1)])


def _full(random: RandomState, size: int) -> Array:
    cells = random.permutation(size * size)[: min(max(2, size * size // 4), MOST_ORIGINS)]
    return np.column_stack(np.divmod(cells, size))


def _borders(random: RandomState, size: int) -> Array:
    points = random.randint(size, size=(random.randint(2, size // 2 + 3), 2))
    count = len(points)
    points[np.arange(count), random.randint(2, size=count)] = random.choice([0, size - 1], count)
    return points


def _in_corners(random: RandomState, size: int) -> Array:
    return np.asarray(CORNERS[random.permutation(4)[: random.randint(2, 5)]] * (size - 1))


CIVILIZATION = {
    "random": Shape(partial(_boxed, _scattered), "scattered origins"),
    "touching": Shape(partial(_boxed, _touching), "origins that touch at the start"),
    "odd": Shape(partial(_apart, 1), "two origins an odd distance apart"),
    "even": Shape(partial(_apart, 0), "two origins an even distance apart"),
    "clusters": Shape(partial(_boxed, _clusters), "tight groups, far from each other"),
    "chain": _chain(np.asarray, "3,995 in a row, and two that join later"),
    "chain-reversed": _chain(np.flip, "the same, listed backwards"),
    "chain-alternate": _chain(_every_other_first, "the same, every other first"),
    "corners": Shape(partial(_boxed, _opposite), "opposite corners", large=True),
    "full": Shape(partial(_boxed, _full), "100,000 origins", large=True),
    "borders": Shape(partial(_boxed, _borders), "origins on the borders", large=True),
    "any-corners": Shape(partial(_boxed, _in_corners), "origins in two, three or four corners"),
}
