"""Trees of bounding boxes, and the exact gap between the contents of two.

A box has the coordinates of cell corners, so its bottom and right lie just past its last cell.
"""

import math
from typing import NamedTuple

from gridfate._compile.jit import helper, kernel
from gridfate._kernels.buffers import Counts, NodeIds, Positions, Scratch

# A split halves the spread of the centres along one axis, or else the number of boxes.
DEEPEST = 3 * 64


class Boxes(NamedTuple):
    top: Counts
    bottom: Counts
    left: Counts
    right: Counts


class Trees(NamedTuple):
    """Binary trees. One over k boxes takes 2k - 1 nodes in a row, and its root is the first."""

    top: Counts
    bottom: Counts
    left: Counts
    right: Counts
    second: NodeIds  # The first child is the next node. In a leaf, the complement of its box.


class Weights(NamedTuple):
    """The squares of a cell's height and width."""

    down: float
    across: float


@kernel
def build_trees(
    first: int,
    last: int,
    bounds: Positions,
    order: Positions,
    boxes: Boxes,
    tallness: float,
    trees: Trees,
) -> None:
    """Give some sets of boxes a tree each. `bounds` cuts `order` into the sets.

    `tallness` is a cell's height over its width, which tells the longer side of a set.
    """
    for tree in range(first, last):
        root = 2 * bounds[tree] - tree
        # Until its turn comes, a node holds the range of its boxes in place of its own box.
        trees.top[root], trees.bottom[root] = bounds[tree], bounds[tree + 1]
        nodes = 2 * (bounds[tree + 1] - bounds[tree]) - 1
        for node in range(root, root + nodes):
            start, stop = trees.top[node], trees.bottom[node]
            if stop - start == 1:
                trees.second[node] = ~order[start]
                continue
            middle = start + _split(order[start:stop], boxes, tallness)
            trees.second[node] = second = node + 2 * (middle - start)
            trees.top[node + 1], trees.bottom[node + 1] = start, middle
            trees.top[second], trees.bottom[second] = middle, stop
        for node in range(root + nodes - 1, root - 1, -1):
            _enclose(node, boxes, trees)


@helper
def _split(order: Positions, boxes: Boxes, tallness: float) -> int:
    """Partition boxes at the middle of their centres' longer range. Counts the first part."""
    north = south = boxes.top[order[0]] + boxes.bottom[order[0]]  # All these are doubled.
    west = east = boxes.left[order[0]] + boxes.right[order[0]]
    for box in order:
        row = boxes.top[box] + boxes.bottom[box]
        col = boxes.left[box] + boxes.right[box]
        north, south, west, east = min(north, row), max(south, row), min(west, col), max(east, col)
    if north == south and west == east:
        return len(order) // 2
    low, high, middle = boxes.top, boxes.bottom, (north + south) // 2
    if east - west > (south - north) * tallness:
        low, high, middle = boxes.left, boxes.right, (west + east) // 2
    count = 0
    for at in range(len(order)):
        box = order[at]
        order[at] = order[count]
        order[count] = box
        count += low[box] + high[box] <= middle
    return count


@helper
def _enclose(node: int, boxes: Boxes, trees: Trees) -> None:
    second = trees.second[node]
    if second < 0:
        trees.top[node], trees.bottom[node] = boxes.top[~second], boxes.bottom[~second]
        trees.left[node], trees.right[node] = boxes.left[~second], boxes.right[~second]
    else:
        trees.top[node] = min(trees.top[node + 1], trees.top[second])
        trees.bottom[node] = max(trees.bottom[node + 1], trees.bottom[second])
        trees.left[node] = min(trees.left[node + 1], trees.left[second])
        trees.right[node] = max(trees.right[node + 1], trees.right[second])


@helper
def gap(these: Trees, one: int, those: Trees, other: int, weights: Weights) -> float:
    """The squared distance between the boxes of two nodes."""
    rows = float(max(these.top[one] - those.bottom[other], those.top[other] - these.bottom[one], 0))
    cols = float(max(these.left[one] - those.right[other], those.left[other] - these.right[one], 0))
    return rows * rows * weights.down + cols * cols * weights.across


@helper
def _extent(trees: Trees, node: int) -> int:
    """Half the perimeter of a node's box, or 0 for a leaf. The larger node is opened first."""
    sides: int = trees.bottom[node] - trees.top[node] + trees.right[node] - trees.left[node]
    return sides if trees.second[node] >= 0 else 0


@helper
def least_gap(
    trees: Trees, one: int, other: int, limit: float, weights: Weights, stack: Scratch
) -> tuple[float, int, int]:
    """The least squared distance between the leaves of two trees, and those two boxes.

    It is infinite if it is over `limit`. The order of the search, and so the choice among equals,
    does not depend on the limit.
    """
    least, box, other_box = math.inf, 0, 0
    stack[0], stack[1], size = one, other, 2
    while size:
        size -= 2
        one, other = stack[size], stack[size + 1]
        between = gap(trees, one, trees, other, weights)
        if between > limit or between >= least:
            continue
        extent, other_extent = _extent(trees, one), _extent(trees, other)
        if extent == other_extent == 0:
            least, box, other_box = between, ~trees.second[one], ~trees.second[other]
            continue
        side = 0 if extent >= other_extent else 1
        opened, kept = stack[size + side], stack[size + 1 - side]
        near, far = opened + 1, trees.second[opened]
        if gap(trees, far, trees, kept, weights) < gap(trees, near, trees, kept, weights):
            near, far = far, near
        stack[size + side] = far
        stack[size + 2 + side], stack[size + 3 - side] = near, kept
        size += 4
    return least, box, other_box
