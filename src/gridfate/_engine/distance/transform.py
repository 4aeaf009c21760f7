"""The exact Euclidean distance transform: how far the nearest zero cell is, and which it is."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations, product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._compile import jit
from gridfate._kernels.distance import envelopes
from gridfate._kernels.distance.labels import label_columns, label_lines
from gridfate.grid import Array, Mask

STRIP_COLS = 1024  # Narrower strips of columns would waste what the processor reads ahead.
REACH = 96  # Up to about this many cells, trying each is quicker than an envelope.
LARGEST_TERM = 1000  # Of a simple ratio of sides. With larger terms, only far cells can tie.
LARGEST_WHOLE = 2**50  # Below this, rounding in the kernel stays under 1.
LARGEST_INT32 = 2**31 - 1
LARGEST_NARROW = 2**15 - 1  # The sum of two such squares fits ``uint16``.
LEAST_NARROW_REACH = 32  # If those would end a search sooner, it takes ``float64``.


def squared_clearance(
    zeros: Mask, sides: Sequence[ArrayLike], wrap: tuple[int, ...] = ()
) -> tuple[Array, float]:
    """The squared distance from each cell's centre to the nearest of `zeros`, and its unit.

    Where the sides are in a ratio of small whole numbers, the squares are whole: ``int32`` if they
    fit, or else ``int64``. Otherwise they are ``float64``. Either way, equal distances are equal.
    With no zero cell, all are the dtype's maximum, or infinite.

    On two axes a side may be one number for each row, as on a geographic grid. Each cell then
    measures as if all cells had the sides of its own row.

    >>> squared_clearance(np.array([[True, False, False], [False] * 3]), (0.3, 0.1), wrap=(1,))
    (array([[ 0,  1,  1],
           [ 9, 10, 10]], dtype=int32), 0.1)
    """
    if not zeros.size:
        return np.zeros(zeros.shape, np.int32), 1.0
    weights, unit = squared_sides(sides)
    odd = [axis for axis, weight in enumerate(weights) if (weight % 1).any()]
    if zeros.ndim == 3 and odd == [0]:  # The first pass is along axis 0, and must not round.
        swapped = tuple((1, 0, 2)[axis] for axis in wrap)
        squared, _ = squared_clearance(
            zeros.swapaxes(0, 1), (sides[1], sides[0], sides[2]), swapped
        )
        return np.ascontiguousarray(squared.swapaxes(0, 1)), unit

    longest = sum(weight.max() * size**2 for weight, size in zip(weights, zeros.shape, strict=True))
    dtype = float if odd or longest >= LARGEST_INT32 else np.int32
    squared = runtime.empty(zeros.size, dtype).reshape(zeros.shape)
    jit.expect(2 * zeros.ndim * zeros.size)
    _down_columns(zeros, squared, weights[0], 0 in wrap)
    # Whole terms are summed first, so that 5² + 0² and 3² + 4² round alike when the rest is added.
    for axis in sorted(range(1, zeros.ndim), key=lambda axis: axis in odd):
        if zeros.shape[axis] > 1:
            _along_lines(squared, axis, weights[axis], axis in wrap)
    if odd or not LARGEST_INT32 <= longest <= LARGEST_WHOLE:
        return squared, unit
    most = squared.max()  # They are whole, and so exact as floats.
    if most == np.inf:
        return np.full(zeros.shape, np.iinfo(np.int64).max), unit
    return squared.astype(np.int32 if most < LARGEST_INT32 else np.int64), unit


def spread_labels(labels: Array, weights: tuple[float, float], unit: float) -> Array:
    """Give each 0 of a C-ordered plane the nearest label, in place; the lowest on a tie.

    Returns the distance to that cell, centre to centre, which is infinite if there is no label.
    `weights` are the squares of a cell's height and width, in `unit`. To learn each cell's nearest
    source, give every source a label of its own.

    >>> labels = np.array([[7, 0, 0, 0, 5]])
    >>> spread_labels(labels, (1.0, 1.0), 10.0).tolist(), labels.tolist()
    ([[0.0, 10.0, 20.0, 10.0, 0.0]], [[7, 7, 5, 5, 5]])
    """
    if not labels.any():
        return np.full(labels.shape, np.inf)
    jit.expect(4 * labels.size)
    distance = runtime.empty(labels.size, float).reshape(labels.shape)

    def carry(cols: slice) -> None:
        label_columns(distance.ravel(), labels.ravel(), labels.shape[1], cols.start, cols.stop)

    def measure(rows: slice) -> None:
        stack = np.empty(3 * labels.shape[1], np.int64), np.empty(labels.shape[1])
        label_lines(distance[rows].ravel(), labels[rows].ravel(), *weights, unit, *stack)

    runtime.in_parallel("measuring", carry, _column_strips(labels))
    runtime.in_parallel("measuring", measure, runtime.row_slices(labels.shape))
    return distance


def lengths(squared: Array, unit: float) -> Array:
    """The ``float64`` distances for what `squared_clearance` gave, or for any part of it."""
    flat, result = squared.ravel(), runtime.empty(squared.size, float)

    def convert(part: slice) -> None:
        some = flat[part] if flat.dtype == np.int32 else flat[part].astype(float, copy=False)
        envelopes.take_roots(some, float(_far(squared)), float(unit), result[part])

    runtime.in_parallel("measuring", convert, runtime.slices(0, squared.size))
    return result.reshape(squared.shape)


def squared_sides(given: Sequence[ArrayLike]) -> tuple[list[Array], float]:
    """The squares of the sides, in the unit that makes most of them whole; and that unit."""
    sides = [np.asarray(side, float) for side in given]
    if any(side.min() != side.max() for side in sides):
        return [side**2 for side in sides], 1.0
    sizes = [float(side.max()) for side in sides]
    groups = [sizes, *combinations(sizes, 2), sizes[-1:]]
    unit = next(unit for group in groups if (unit := _common_unit(group)))
    multiples = [round(size / unit) if _is_whole(size / unit) else size / unit for size in sizes]
    return [np.array(float(multiple) ** 2) for multiple in multiples], unit


def _common_unit(sizes: Sequence[float]) -> float | None:
    ratios = [Fraction(size / min(sizes)).limit_denominator(LARGEST_TERM) for size in sizes]
    unit = min(sizes) / math.lcm(*(ratio.denominator for ratio in ratios))
    return unit if all(_is_whole(size / unit) for size in sizes) else None


def _is_whole(number: float) -> bool:
    return math.isclose(number, round(number), rel_tol=1e-15)


def _far(squared: Array) -> Any:
    return squared.dtype.type(np.inf if squared.dtype.kind == "f" else np.iinfo(squared.dtype).max)


def _column_strips(grid: Array) -> list[slice]:
    return runtime.slices(0, grid[0].size, max(STRIP_COLS, runtime.SLICE // len(grid)))


def _down_columns(zeros: Mask, squared: Array, weight: Array, wraps: bool) -> None:
    flat = zeros.ravel(), squared.ravel()
    weights = np.full(len(squared), weight, squared.dtype)

    def measure(cols: slice) -> None:
        steps = np.empty(cols.stop - cols.start, squared.dtype)
        envelopes.down_columns(*flat, cols.start, steps, weights, wraps, _far(squared))

    runtime.in_parallel("measuring", measure, _column_strips(squared))


def _along_lines(squared: Array, axis: int, weight: Array, wraps: bool) -> None:
    """Add the second or the third axis, in blocks that hold it whole."""
    volume = squared if squared.ndim == 3 else squared[np.newaxis]
    axis -= squared.ndim
    planes, rows, cols = volume.shape
    parts = runtime.row_slices((rows, cols) if axis == -1 else (cols, rows))

    def measure(job: tuple[slice, slice]) -> None:
        some, part = job
        block = volume[some, part] if axis == -1 else volume[some, :, part]
        if weight.ndim or not _search_nearby(block, axis, float(weight), wraps):
            _take_envelopes(
                block.swapaxes(axis, -1), weight[part] if weight.ndim else weight, wraps
            )

    jobs = list(product(runtime.row_slices((planes, rows * cols)), parts))
    runtime.in_parallel("measuring", measure, jobs)


def _search_nearby(block: Array, axis: int, weight: float, wraps: bool) -> bool:
    """Settle a block if all its distances are short, and otherwise leave it as it is."""
    reach = min(REACH, block.shape[axis])
    margin, dtype = _margin_and_type(block, reach, weight)
    costs = (weight * np.arange(margin + 2) ** 2).astype(dtype)
    costs[-1] = costs[min(reach, margin) + 1]  # Above this, the envelope takes over.
    padded = _padded(block, axis, margin, dtype, wraps)
    plane, row = np.ogrid[: len(block), : block.shape[1]]
    first = (plane, row, margin) if axis == -1 else (plane, row + margin, 0)
    starts = np.ravel_multi_index(first, padded.shape)
    stride = 1 if axis == -1 else block.shape[-1]
    lowest = np.empty(block.shape, dtype)
    settled = envelopes.search_nearby(padded.ravel(), starts.ravel(), stride, costs, lowest.ravel())
    if settled:
        block[...] = lowest
    return settled


def _margin_and_type(block: Array, reach: int, weight: float) -> tuple[int, Any]:
    """How far to search, in whole passes, and in which type. A narrow one is much the quicker."""
    margin = reach + -reach % envelopes.STEPS
    most = math.isqrt(int((LARGEST_NARROW - 1) / max(weight, 1))) - 1
    most -= most % envelopes.STEPS
    if block.dtype == np.int32 and most >= min(margin, LEAST_NARROW_REACH):
        return min(margin, most), np.uint16
    return margin, float


def _padded(block: Array, axis: int, margin: int, dtype: Any, wraps: bool) -> Array:
    """A copy of a block with margins along an axis. As ``uint16``, it has large squares capped."""
    shape, length = list(block.shape), block.shape[axis]
    shape[axis] += 2 * margin
    padded = np.empty(shape, dtype)
    lines = padded.swapaxes(axis, 0)
    inside = lines[margin:-margin]
    capped = block if dtype is float else block.clip(np.int32(0), np.int32(LARGEST_NARROW))
    inside[...] = capped.swapaxes(axis, 0)
    if wraps:
        lines[:margin] = inside[np.arange(-margin, 0) % length]
        lines[-margin:] = inside[np.arange(margin) % length]
    else:
        lines[:margin] = lines[-margin:] = np.inf if dtype is float else LARGEST_NARROW
    return padded


def _take_envelopes(block: Array, weight: Array, wraps: bool) -> None:
    """Settle a block along its last axis, in time that does not depend on the distances."""
    given = lines = np.ascontiguousarray(block, float)
    length = block.shape[-1]
    weights = np.full(block.shape[:-1], weight, float).ravel()
    if wraps:
        # Nothing beyond a ring's lowest item is nearer than it: cut there, and put it at both ends.
        cuts = given.argmin(axis=-1).ravel()
        lines = np.empty((len(cuts), length + 1))
        envelopes.rotate(given.ravel(), lines.ravel(), length, cuts)
    stack = np.empty(lines.shape[-1], np.int64), np.empty(lines.shape[-1])
    envelopes.along_lines(lines.ravel(), weights, float(_far(block)), *stack)
    if wraps:
        envelopes.rotate(lines.ravel(), given.ravel(), length, length - cuts)
    block[...] = given
