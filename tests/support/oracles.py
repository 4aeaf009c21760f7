"""The rules, a year at a time, over sets of cells. Nothing here comes from the package.

A cell is a (row, col) pair, or has a plane before those. A state is the set of cells present at one
time. A piece is a connected subset of a state.
"""

import functools
import itertools
import math
from typing import NamedTuple


class Wrapped(NamedTuple):
    """A connectivity on a grid whose ends meet along some axes."""

    connectivity: int
    shape: tuple
    axes: tuple


def cells_of(shape):
    return set(itertools.product(*map(range, shape)))


@functools.cache
def neighbours(cell, connectivity=4):
    if isinstance(connectivity, Wrapped):
        return {folded(n, connectivity) for n in neighbours(cell, connectivity.connectivity)}
    most = {4: 1, 8: 2, 6: 1, 18: 2, 26: 3}[connectivity]
    around = itertools.product(*((at - 1, at, at + 1) for at in cell))
    return {n for n in around if 0 < sum(a != b for a, b in zip(n, cell, strict=True)) <= most}


def folded(cell, wrapped):
    return tuple(at % wrapped.shape[a] if a in wrapped.axes else at for a, at in enumerate(cell))


def winds(state, axis, wrapped):
    """Whether a walk on the unrolled grid meets a copy of a cell further along an axis."""
    seen = {}
    for start in state:
        front = [] if start in seen else [start]
        for unrolled in front:
            cell = folded(unrolled, wrapped)
            if cell in seen:
                if seen[cell][axis] != unrolled[axis]:
                    return True
            elif cell in state:
                seen[cell] = unrolled
                front += neighbours(unrolled, wrapped.connectivity)
    return False


def clearance(cell, zeros, sides, wrapped):
    def apart(axis, zero):
        straight = abs(cell[axis] - zero[axis])
        return min(straight, wrapped.shape[axis] - straight) if axis in wrapped.axes else straight

    squares = (sum((apart(a, zero) * side) ** 2 for a, side in enumerate(sides)) for zero in zeros)
    return math.sqrt(min(squares, default=math.inf))


def reach(start, cells, connectivity=4):
    """The cells that can be reached from those in `start` through `cells`."""
    reached, front = set(), set(start)
    while front:
        reached |= front
        front = {n for cell in front for n in neighbours(cell, connectivity)} & cells - reached
    return reached


def pieces(state, connectivity=4, min_size=1):
    """The pieces of a state, in order of their first cells."""
    found, left = [], set(state)
    while left:
        found.append(reach({min(left)}, left, connectivity))
        left -= found[-1]
    return [piece for piece in found if len(piece) >= min_size]


def melt(heights, shape, rate=None, lakes=True, walls=frozenset()):
    """The heights of the solid cells in each year, until nothing changes."""
    inside = cells_of(shape)
    outside = {n for cell in inside for n in neighbours(cell)} - inside
    years = [{cell: h for cell, h in heights.items() if h > 0 and cell not in walls}]
    while True:
        ice = years[-1]
        empty = inside - set(ice) - walls
        water = outside | empty if lakes else reach(outside, empty)
        lowered = {
            cell: h - (rate[cell] if rate else 1) * len(neighbours(cell) & water)
            for cell, h in ice.items()
        }
        if lowered == ice:
            return years
        years.append({cell: h for cell, h in lowered.items() if h > 0})


def spread(sources, ground, connectivity=4):
    """The owner of each settled cell in each year, until nothing changes."""
    first = pieces(sources & ground, connectivity)
    years = [{cell: label for label, piece in enumerate(first, 1) for cell in piece}]
    while True:
        settled = years[-1]
        offers = {
            cell: [settled[n] for n in neighbours(cell, connectivity) if n in settled]
            for cell in ground - set(settled)
        }
        new = {cell: min(owners) for cell, owners in offers.items() if owners}
        if not new:
            return years
        years.append(settled | new)


def events(larger, smaller, connectivity=4, min_size=1):
    """Each piece of the larger state that holds several pieces of the smaller, with those parts."""
    small = pieces(smaller, connectivity, min_size)
    wholes = [(w, [p for p in small if p <= w]) for w in pieces(larger, connectivity)]
    return [(w, sorted(parts, key=len, reverse=True)) for w, parts in wholes if len(parts) > 1]


def joined(state, a, b, connectivity=4):
    return bool(reach(a & state, state, connectivity) & b)


def lies_between(cell, a, b, state, connectivity=4):
    """Whether some way from one set to the other passes through a cell, and no cell twice.

    By Menger's theorem it does unless one other cell cuts it off from both.
    """
    if not all(joined(state, {cell}, end, connectivity) for end in (a, b)):
        return False
    return all(joined(state - {cut}, {cell}, a | b, connectivity) for cut in state - {cell})


def flood(ground, sea, connectivity=4):
    """The wet cells at each level. `ground` has their heights, and the rest of `sea` is water."""
    wet = {}
    for level in [-float("inf"), *sorted(set(ground.values()))]:
        low = {cell for cell in ground if ground[cell] <= level} | (sea - set(ground))
        wet[level] = reach(sea & low, low, connectivity) & set(ground)
    return wet


def walk(arrows, cell, shape, wrap=()):
    """The cells of a walk, why it ends, and the cells where it does. A pit's arrow is None."""
    path = [cell]
    while True:
        step = arrows[path[-1]]
        if step is None:
            return path, "pit", path[-1:]
        ahead = (path[-1][0] + step[0], path[-1][1] + step[1])
        ahead = tuple(at % shape[axis] if axis in wrap else at for axis, at in enumerate(ahead))
        if not (0 <= ahead[0] < shape[0] and 0 <= ahead[1] < shape[1]):
            return path, "edge", path[-1:]
        if ahead not in arrows:
            return path, "nodata", path[-1:]
        if ahead in path:
            return path, "loop", path[path.index(ahead) :]
        path.append(ahead)
