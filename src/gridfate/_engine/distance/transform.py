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
from gridfate.grid import Array, Mask

STRIP_COLS = 1024  # Narrower strips of columns would waste what the processor reads ahead.
REACH = 96  # Up to about this many cells, trying each is quicker than an envelope.
LARGEST_TERM = 1000  # Of a simple ratio of sides. With larger terms, only far cells can tie.
LARGEST_WHOLE = 2**50  # Below this, rounding in the kernel stays under 1.
LARGEST_INT32 = 2**31 - 1
NO_LABELS = np.zeros(0, np.int32)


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
    weights, unit = _weights([np.asarray(side, float) for side in sides])
    odd = [axis for axis, weight in enumerate(weights) if (weight % 1).any()]
    if zeros.ndim == 3 and odd == [0]:  # The first pass is along axis 0, and must not round.
        swapped = tuple((1, 0, 2)[axis] for axis in wrap)
        squared, _ = squared_clearance(
            zeros.swapaxes(0, 1), (sides[1], sides[0], sides[2]), swapped
        )
        return np.ascontiguousarray(squared.swapaxes(0, 1)), unit

    longest = sum(weight.max() * size**2 for weight, size in zip(weights, zeros.shape, strict=True))
    whole = np.int32 if longest < LARGEST_INT32 else np.int64
    squared = np.empty(zeros.shape, float if odd or longest > LARGEST_WHOLE else whole)
    jit.expect(2 * zeros.ndim * zeros.size)
    _down_columns(zeros, squared, NO_LABELS, weights[0], 0 in wrap)
    # Whole terms are summed first, so that 5² + 0² and 3² + 4² round alike when the rest is added.
    for axis in sorted(range(1, zeros.ndim), key=lambda axis: axis in odd):
        _along_lines(squared, axis, weights[axis], axis in wrap)
    if squared.dtype == np.int64 and squared.max() < LARGEST_INT32:
        return squared.astype(np.int32), unit
    return squared, unit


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
    distance = np.empty(labels.shape)
    _down_columns(labels, distance, labels, np.array(1), wraps=False)

    def measure(rows: slice) -> None:
        stack = np.empty(3 * labels.shape[1], np.int64), np.empty(labels.shape[1])
        envelopes.label_lines(distance[rows].ravel(), labels[rows].ravel(), *weights, unit, *stack)

    runtime.in_parallel("measuring", measure, runtime.row_slices(labels.shape))
    return distance


def lengths(squared: Array, unit: float) -> Array:
    """The ``float64`` distances for what `squared_clearance` gave, or for any part of it."""
    flat, result = squared.ravel(), np.empty(squared.size)
    far = _far(squared)

    def convert(part: slice) -> None:
        np.sqrt(flat[part], out=result[part], dtype=float)
        if unit != 1:
            result[part] *= unit
        if flat[part].max(initial=0) == far:
            result[part][flat[part] == far] = np.inf

    runtime.in_parallel("measuring", convert, runtime.slices(0, squared.size))
    return result.reshape(squared.shape)


def _weights(sides: list[Array]) -> tuple[list[Array], float]:
    """The squares of the sides, in the unit that makes most of them whole; and that unit."""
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


def _down_columns(zeros: Mask, squared: Array, labels: Array, weight: Array, wraps: bool) -> None:
    flat = np.require(zeros, requirements=["C", "W"]).ravel(), squared.ravel(), labels.ravel()
    weights = np.full(len(squared), weight, squared.dtype)

    def measure(part: slice) -> None:
        envelopes.down_columns(*flat, part.start, part.stop, weights, wraps, _far(squared))

    step = max(STRIP_COLS, runtime.SLICE // len(squared))
    runtime.in_parallel("measuring", measure, runtime.slices(0, squared[0].size, step))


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
    costs = weight * np.arange(reach + 2) ** 2
    # Numba widens narrow integers, but not narrow floats, which hold small whole numbers as well.
    exact = block.dtype == np.int32 and costs[-1] < 2**24
    if block.dtype.kind == "i" and not exact:
        return False
    lowest = block.astype(np.float32 if exact else float, order="C")
    margins = [(reach, reach) if other == axis else (0, 0) for other in (-3, -2, -1)]
    if wraps:
        padded = np.pad(lowest, margins, "wrap")
    else:
        padded = np.pad(lowest, margins, constant_values=np.inf)
    plane, row = np.ogrid[: len(block), : block.shape[1]]
    starts = np.ravel_multi_index((plane, row + margins[1][0], margins[2][0]), padded.shape)
    stride = 1 if axis == -1 else block.shape[-1]
    settled = envelopes.search_nearby(
        padded.ravel(), starts.ravel(), stride, costs.astype(lowest.dtype), lowest.ravel()
    )
    if settled:
        block[...] = lowest
    return settled


def _take_envelopes(block: Array, weight: Array, wraps: bool) -> None:
    """Settle a block along its last axis, in time that does not depend on the distances."""
    given = lines = np.ascontiguousarray(block)
    length = block.shape[-1]
    wide = np.result_type(block, np.int64)
    weights = np.full(block.shape[:-1], weight, wide).ravel()
    if wraps:
        # Nothing beyond a ring's lowest item is nearer than it: cut there, and put it at both ends.
        cuts = given.argmin(axis=-1).ravel()
        lines = np.empty((len(cuts), length + 1), block.dtype)
        envelopes.rotate(given.ravel(), lines.ravel(), length, cuts)
    stack = np.empty(lines.shape[-1], np.int64), np.empty(lines.shape[-1], wide)
    envelopes.along_lines(lines.ravel(), weights, _far(block), *stack)
    if wraps:
        envelopes.rotate(lines.ravel(), given.ravel(), length, length - cuts)
    block[...] = given
