"""The sizes of the pieces in each merge, from a replay of all cells in order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._engine.sorting import gather, sort
from gridfate._engine.sweep import Curve, Sweep, part_of
from gridfate._kernels import jit, merges
from gridfate.grid import Array

Weigh = Callable[[Array], Array]  # From framed cells to their weights, as float64.


class Merges(NamedTuple):
    """For each merge: its framed cell, the whole piece, and the number and sizes of its parts."""

    neck: Array
    size: Array
    parts: Array
    largest: Array
    second: Array


def replay(sweep: Sweep, min_size: int, weigh: Weigh | None = None) -> tuple[Curve | None, Merges]:
    """List the merges between pieces of `min_size` cells or more. Past 1, count those too.

    With `weigh`, a merge's size, largest and second are sums of the cells' weights.
    """
    jit.expect(2 * sweep.frame.size)
    links = sweep.links
    keys, order = sort(sweep.key, below=sweep.absent)
    weighed = 0 if weigh is None else sweep.nodes
    around = sweep.frame.neighbours(sweep.connectivity), sweep.frame.seams
    terrain = merges.Terrain(sweep.key, sweep.basin, *around)
    pieces, record = _new_pieces(sweep, weighed), _new_record(sweep, weighed)
    bounds = np.append(np.unique(keys[:: runtime.SLICE]), sweep.absent)
    cell_cuts, link_cuts = keys.searchsorted(bounds), links.key.searchsorted(bounds)
    for run in runtime.in_turn("measuring pieces", range(len(bounds) - 1)):
        part = slice(cell_cuts[run], cell_cuts[run + 1])
        weights = np.zeros(0) if weigh is None else weigh(order[part])
        some_cells = merges.Cells(
            keys[part], order[part], gather(sweep.basin, order[part]), weights
        )
        some_links = part_of(links, slice(link_cuts[run], link_cuts[run + 1]))
        merges.replay(some_cells, some_links, terrain, pieces, record, min_size)

    found, births, deaths = record.totals
    curve = sweep.count(record.births[:births], record.deaths[:deaths]) if min_size > 1 else None
    sizes = record.size[:found], record.largest[:found], record.second[:found]
    size, largest, second = record.weights[: 3 * found].reshape(-1, 3).T if weighed else sizes
    return curve, Merges(record.neck[:found], size, record.parts[:found], largest, second)


def _new_pieces(sweep: Sweep, weighed: int) -> merges.Pieces:
    # The columns of one array, so that all of a basin's state costs one cache miss.
    column = iter(np.zeros((sweep.nodes, 8), sweep.frame.index).T)
    pieces = merges.Pieces(
        parent=next(column),
        before=next(column),
        size=next(column),
        parts=next(column),
        largest=next(column),
        second=next(column),
        neck=next(column),
        search=next(column),
        weight=np.zeros(weighed),
    )
    pieces.parent[:] = pieces.before[:] = sweep.singletons()
    return pieces


def _new_record(sweep: Sweep, weighed: int) -> merges.Record:
    births, deaths = np.empty((2, sweep.nodes), sweep.key.dtype)
    neck, size, parts, largest, second = np.empty((5, len(sweep.links.key)), sweep.frame.index)
    return merges.Record(
        totals=np.zeros(3, np.int64),
        births=births,
        deaths=deaths,
        neck=neck,
        size=size,
        parts=parts,
        largest=largest,
        second=second,
        weights=np.empty(3 * weighed),
    )
