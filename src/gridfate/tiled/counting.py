"""The number of pieces of a tiled sweep: those of each tile alone, less what the seams merge."""

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.scale import Scale
from gridfate._engine.sorting import sort
from gridfate._engine.sweep.pieces import Steps, forward_steps
from gridfate._engine.sweep.sweep import CountCurve
from gridfate.grid import Array
from gridfate.tiled.outlines import SweptTile
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Step


class TiledCounts:
    """A lazy `Steps`. On noise the count changes at every third cell, so `up_to` fetches less."""

    def __init__(self, sweep: TiledSweep, scale: Scale, index: type[np.integer]) -> None:
        self._sweep, self._scale, self._index = sweep, scale, index

    @property
    def initial(self) -> int:
        return self._sweep.rims.pieces if self._scale.clock.shrinking else 0

    def up_to(self, limits: Array) -> Array:
        """The number of pieces among the cells with keys up to each limit."""
        if "_curve" in vars(self):
            return _count_up_to(self._curve, limits)
        sweep, step = self._sweep, Step(_counts, self._sweep.tile, limits)
        apart = sum(sweep.ask(step)) if len(limits) == 1 else sweep.tiling.total(step)
        undone = np.sort(sweep.rims.inner).searchsorted(limits, "right")
        return np.asarray(apart + undone - sweep.rims.links.key.searchsorted(limits, "right"))

    @lazy
    def _curve(self) -> CountCurve:
        changes, rims = self._sweep.ask(Step(_changes, self._sweep.tile)), self._sweep.rims
        for keys, change in ((rims.inner, 1), (rims.links.key, -1)):
            changes.append((keys, np.full(len(keys), change, np.int32)))
        keys, by = map(np.concatenate, zip(*changes, strict=True))
        del changes
        keys, by = sort(keys, items=by)
        last = np.append(keys[1:] != keys[:-1], True)[: len(keys)]
        keys, counts = keys[last], by.cumsum(dtype=self._index)[last]
        changed = np.diff(counts, prepend=counts.dtype.type(0)) != 0
        return CountCurve(keys[changed], counts[changed])

    @lazy
    def _forward(self) -> Steps:
        return forward_steps(self._curve, self._scale)

    @property
    def times(self) -> Array:
        return self._forward.times

    @property
    def counts(self) -> Array:
        return self._forward.counts


def _count_up_to(curve: CountCurve, limits: Array) -> Array:
    changes, counts = curve.keys.searchsorted(limits, "right"), np.zeros(len(limits), np.int64)
    counts[changes > 0] = curve.counts[changes[changes > 0] - 1]
    return counts


def _counts(tile: SweptTile, limits: Array) -> Array:
    return _count_up_to(tile.sweep.curve(), limits)


def _changes(tile: SweptTile) -> tuple[Array, Array]:
    keys, counts = tile.sweep.curve()
    return keys.copy(), np.diff(counts, prepend=counts.dtype.type(0))
