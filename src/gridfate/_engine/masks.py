"""Bit-packed masks, 64 cells to a word: dilation, and labelling of connected pieces by runs."""

import numpy as np

from gridfate import runtime
from gridfate._base.runs import Runs
from gridfate._compile import jit
from gridfate._kernels import bits, run_labels
from gridfate.grid import Array, Mask, index_type

YEARS_AT_ONCE = 32  # An even number, so that each call ends in the array in which it began.
LEAP = 16  # The most cells that a mask is shifted by at once.
MARGIN = 2  # Empty rows at each end, so that every word has all eight neighbours.


def packed(mask: Array) -> Array:
    """The non-zero cells of a plane as rows of words, each with at least `LEAP` spare bits."""
    rows, cols = mask.shape
    octets = np.zeros((rows + 2 * MARGIN, 8 * -(-(cols + LEAP) // 64)), np.uint8)
    octets[MARGIN:-MARGIN, : -(-cols // 8)] = np.packbits(mask, axis=1, bitorder="little")
    return octets.view("<u8").astype(np.uint64, copy=False)


def list_cells(flags: Mask, start: int, cells: Array) -> int:
    """Put the cells of a flat mask, counted from `start`, in `cells`. Return their number."""
    octets = np.zeros(8 * (len(flags) // 64 + 1), np.uint8)
    octets[: -(-len(flags) // 8)] = np.packbits(flags, bitorder="little")
    return bits.list_set(start, octets.view("<u8").astype(np.uint64, copy=False), cells)


def unpacked(words: Array, cols: int) -> Array:
    octets = words[MARGIN:-MARGIN].astype("<u8", copy=False).view(np.uint8)
    return np.unpackbits(octets, axis=1, count=cols, bitorder="little").view(np.bool_)


def all_cells(shape: tuple[int, ...]) -> Array:
    """What `packed` gives for a full mask."""
    row = packed(np.ones((1, shape[1]), np.bool_))
    return np.repeat(row, [1] * MARGIN + [shape[0]] + [1] * MARGIN, axis=0)


def spread(words: Array, ground: Array, connectivity: int, years: int) -> Array:
    """Binary dilation of a packed mask, a step a year, within the packed `ground`."""
    jit.expect(2 * years * words.size)
    words, spare = words.copy(), np.zeros_like(words)
    tables = (max(runtime.SLICE // 128, 1), words.shape[1], connectivity == 8, ground.ravel())
    for some in runtime.in_turn("spreading", runtime.slices(0, years, YEARS_AT_ONCE)):
        bits.spread(some.stop - some.start, *tables, words.ravel(), spare.ravel())
    return spare if years % 2 else words


def leap(words: Array, ground: Array, connectivity: int, years: int, year: int) -> Array:
    """`spread` on `all_cells`, for a mask that has spread until `year`: many years to a pass.

    A cell that is over `year` steps from a source is over ``year // 2`` from it along one axis. So
    a leap of up to one more towards the source stays on the grid, and lands that much nearer.
    """
    stop, tables = year + years, (words.shape[1], connectivity == 8, ground.ravel())
    while year < stop:
        jit.expect(2 * words.size)
        reach, later = min(year // 2 + 1, stop - year, LEAP), np.empty_like(words)
        later[:MARGIN] = later[-MARGIN:] = 0
        bits.leap(reach, *tables, words.ravel(), later.ravel())
        year, words = year + reach, later
    return words


def packed_runs(words: Array, connectivity: int) -> Runs:
    """The runs of a packed mask, as flat ranges of bits, each owned by its piece."""
    jit.expect(0.3 * words.size)
    edges = np.empty(2 * words.size, index_type(64 * words.size))
    count = bits.list_edges(words.ravel(), edges)
    jit.expect(2 * count)
    if count > len(edges):  # There are more runs than words.
        edges = np.empty(count, edges.dtype)
        bits.list_edges(words.ravel(), edges)
    start, stop = edges[:count:2].copy(), edges[1:count:2].copy()
    return label_runs(start, stop, 64 * words.shape[1], connectivity)


def label_runs(start: Array, stop: Array, width: int, connectivity: int) -> Runs:
    """Number the connected pieces of flat runs from 1. Rows of `width` end with an empty cell."""
    parent, above = np.arange(len(start), dtype=start.dtype), 0
    tables = (width, int(connectivity == 8), start, stop, parent)
    for part in runtime.in_turn("finding pieces", runtime.slices(0, len(start))):
        above = run_labels.join_runs(part.start, part.stop, above, *tables)
    piece = np.empty_like(parent)
    run_labels.number_sets(parent, piece)
    return Runs.flat(piece, start, stop)
