"""Connected-component labelling across tiles, in row-major order of the pieces' first cells.

Were each tile alone, a piece's number would follow from how many begin in each row of each tile.
The seams then drop the numbers of those that are part of an earlier one. So the client sees rows
and ports (see `SweptTile`), and never the pieces that lie within a tile.
"""

from typing import Any

import numpy as np

from gridfate._engine.sweep.sweep import roots_up_to
from gridfate.grid import Array
from gridfate.tiled.outlines import SweptTile
from gridfate.tiled.sweep import Rims, TiledSweep
from gridfate.tiled.tiling import Each, Step

NONE = np.iinfo(np.int64).max


def labels_up_to(sweep: TiledSweep, limit: int, index: Any) -> Any:
    """A lazy raster that numbers the pieces among the cells with keys up to a limit."""
    tiling, own = sweep.tiling, Step(SweptTile.labels, sweep.tile, limit)
    surveys = sweep.ask(Step(_survey, sweep.tile, own))
    across = tiling.layout[1]
    parts = [(window.rows, at % across) for at, window in enumerate(tiling.windows.values)]
    begin = np.zeros((tiling.shape[0], across), np.int64)  # Pieces, by row and column of tiles.
    for part, (earlier, _) in zip(parts, surveys, strict=True):
        begin[part] = np.diff(earlier)
    before = begin.cumsum().reshape(begin.shape) - begin
    alone = np.concatenate(
        [_in_turn(before[part], *survey) for part, survey in zip(parts, surveys, strict=True)]
    )
    alone[alone == 0] = NONE
    first = _least_of_joined(sweep.rims, limit, alone)
    is_dropped = (first < alone) & (alone < NONE)
    dropped = np.unique(alone[is_dropped])
    before -= dropped.searchsorted(before, "right")
    by_port = sweep.rims.dealt(first - dropped.searchsorted(first)), sweep.rims.dealt(is_dropped)
    starts = Each(before[part].copy() for part in parts)
    return tiling.raster(Step(_labels, sweep.tile, own, starts, *by_port, index), index)


def _least_of_joined(rims: Rims, limit: int, values: Array) -> Array:
    """For each port, the least value of those that are joined to it."""
    key, _, first, second = rims.links
    root, least = roots_up_to(limit, key, first, second, rims.count), values.copy()
    np.minimum.at(least, root, values)
    return np.asarray(least[root])


def _in_turn(before: Array, earlier: Array, labels: Array) -> Array:
    """A tile's labels, counted on in each row from the pieces `before` it. 0 stays 0."""
    rows = (earlier.searchsorted(labels) - 1).clip(0)
    return np.where(labels > 0, before[rows] + labels - earlier[rows], 0)


def _survey(tile: SweptTile, labels: Array) -> tuple[Array, Array]:
    """How many pieces begin above each row and in all, and the label of each port's rim cells."""
    earlier = np.maximum.accumulate(np.insert(tile.frame.inside(labels).max(axis=1), 0, 0))
    by_port = np.zeros(len(tile.ports), labels.dtype)
    for ports, cells in zip(tile.rim_ports, tile.rim, strict=True):
        np.maximum.at(by_port, ports, labels[cells])
    return earlier, by_port


def _labels(
    tile: SweptTile, labels: Array, before: Array, numbers: Array, is_dropped: Array, index: Any
) -> Array:
    earlier, by_port = _survey(tile, labels)
    kept = np.ones(earlier[-1] + 1, np.bool_)
    kept[0] = kept[by_port[is_dropped]] = False
    rank = kept.cumsum()
    number = _in_turn(before, rank[earlier], rank).astype(index)
    number[by_port[by_port > 0]] = numbers[by_port > 0]
    return np.asarray(number[tile.frame.inside(labels)])
