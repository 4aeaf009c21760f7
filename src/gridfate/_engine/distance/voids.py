"""Voids: nodata that is not joined to the border. They are held as runs, owned by their void.

A void's *shore* is the cells with data that share a side with it. The nearest cell with data is
always one of those, so filling costs no more than the voids' own cells.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._base.runs import Runs, ranges
from gridfate._compile import jit
from gridfate._engine.clock import LEVELS
from gridfate._engine.masks import label_runs
from gridfate._engine.scale import Scale
from gridfate._engine.sorting import sort
from gridfate._kernels.distance import voids as kernels
from gridfate.grid import Array, Cell, Mask, index_type


class Shore(NamedTuple):
    """Cells round voids, in any order. One may be listed several times."""

    void: Array
    row: Array
    col: Array
    value: Array

    @classmethod
    def among(cls, near: Runs, values: Array, missing: Mask, origin: Cell = (0, 0)) -> "Shore":
        """Those cells of a block's `near` runs that have data. The block begins at `origin`."""
        parts, gaps = [], missing.ravel()
        for void, rows, cols in near.cells():
            known = np.flatnonzero(~gaps.take(rows * missing.shape[1] + cols))
            void, rows, cols = void.take(known), rows.take(known), cols.take(known)
            parts.append(cls(void, rows + origin[0], cols + origin[1], values[rows, cols]))
        return cls.joined(parts)

    @classmethod
    def joined(cls, parts: list["Shore"]) -> "Shore":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: Array) -> "Shore":
        return Shore(*(column[which] for column in self))


class Nearness(NamedTuple):
    """Which cell with data is the nearest."""

    aspects: Array  # A cell's height over its width, for each row.
    greatest: bool  # Whether the greatest value wins a tie, as of depths, and not the least.


def find_voids(nodata: Runs, shape: tuple[int, ...]) -> Runs:
    """The voids among a grid's nodata, whose runs are whole and in row-major order."""
    rows, cols = shape
    jit.expect(3 * len(nodata.row))
    base, index = nodata.row * (cols + 1), index_type((rows + 1) * (cols + 1))
    ends = ((base + end).astype(index) for end in (nodata.start, nodata.stop))
    piece = label_runs(next(ends), next(ends), cols + 1, 8).owner
    at_border = np.isin(nodata.row, (0, rows - 1)) | (nodata.start == 0) | (nodata.stop == cols)
    return nodata._replace(owner=piece).take(~np.isin(piece, piece[at_border]))


def around(voids: Runs) -> Runs:
    """Runs that cover the shores of some voids, and may cover the voids too."""
    before = voids._replace(start=voids.start - 1, stop=voids.start)
    after = voids._replace(start=voids.stop, stop=voids.stop + 1)
    return Runs.joined([voids.moved(-1, 0), voids.moved(1, 0), before, after])


def beside(voids: Runs, cells: Array, width: int) -> Mask:
    """Which of some flat cells have a void among their eight neighbours."""
    starts = np.append(voids.row * width + voids.start, np.iinfo(np.int64).max)
    stops, found = voids.row * width + voids.stop, np.zeros(len(cells), np.bool_)
    for rows in (-1, 0, 1):
        middle = cells.astype(np.int64) + rows * width
        found |= starts[stops.searchsorted(middle)] <= middle + 1
    return found


def fill(
    block: Array, voids: Runs, shore: Shore, nearness: Nearness, whole: Cell, origin: Cell = (0, 0)
) -> None:
    """Give each void cell of a block the value of the nearest cell with data.

    `voids` are whole runs that meet the block, which begins at `origin` in a grid of shape `whole`.
    `nearness` is of the block's own rows. A masked block's voids lose their mask.
    """
    if np.ma.isMaskedArray(block):
        np.ma.soften_mask(block)
    scale = Scale.fitting(replace(LEVELS, shrinking=nearness.greatest), shore.value)
    jit.expect(len(shore.row))
    cells, order = sort(shore.col * whole[0] + shore.row)
    keys = scale.rising(shore.value.take(order)).astype(np.int64) * (-1 if nearness.greatest else 1)
    cursor = cells.searchsorted(np.arange(whole[1]) * whole[0])
    columns = kernels.Columns(whole[0], cells, keys + (keys >= 0), cursor)  # No label may be 0.
    (steps, height), numbers = np.empty((2, whole[1])), np.empty(4 * whole[1], np.int64)
    room = kernels.Room(steps, numbers[: whole[1]], numbers[whole[1] :], height)

    (top, left), lengths = origin, voids.stop - voids.start + 2
    right, total = left + block.shape[1], int(lengths.sum())
    jit.expect(4 * total)
    batches = math.ceil(total / runtime.SLICE)
    cuts = np.cumsum(lengths).searchsorted(runtime.SLICE * np.arange(1, batches))
    for some in runtime.in_turn("filling voids", np.split(np.arange(len(lengths)), cuts)):
        _, row, start, stop = voids.take(some)
        run, cols = ranges(np.maximum(start, left), np.minimum(stop, right))
        found, squares = np.empty(len(run), np.int64), nearness.aspects[row - top] ** 2
        kernels.label_runs(row, start, stop, squares, left, right, columns, room, found)
        block[row[run] - top, cols - left] = scale.times(
            (found - (found > 0)).astype(scale.key_type)
        )
