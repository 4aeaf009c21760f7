"""Bottleneck paths across tiles: when each cell is first joined to some sources, and by which."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridfate._base.runs import Runs
from gridfate._compile import jit
from gridfate._engine.frame import Frame
from gridfate._engine.sorting import gather
from gridfate._engine.sweep.keyed_cells import KeyedCells
from gridfate._kernels.sweep import necks
from gridfate.grid import Array, Mask
from gridfate.tiled.outlines import SweptTile
from gridfate.tiled.regions import Region, numbered
from gridfate.tiled.sweep import TiledSweep
from gridfate.tiled.tiling import Each, Step, Tiling


def joining_keys(tiling: Tiling, keys: Any, sources: Any, key_type: Any, connectivity: int) -> Step:
    """The tiled form of `_engine.sweep.joining.joining_keys`. One pass runs at once.

    `keys` and the mask of `sources` are each a `Step`, or a Dask array cut by `tiling`, with no
    frame. The greatest `key_type` marks an absent cell, and also one that is never joined. The
    client keeps only the rims, so the step that comes back sweeps its tile again.

    >>> import dask.array as da
    >>> heights = da.from_array(np.array([[1, 5, 2, 7]], np.int32), 1)
    >>> tiling = Tiling(heights, "heights")
    >>> filled = joining_keys(tiling, heights, Step(np.equal, heights, 1), np.int32, 8)
    >>> tiling.raster(filled, np.int32).compute().tolist()
    [[1, 5, 5, 7]]
    """
    sweep = TiledSweep(tiling, Step(_framed, keys), key_type, connectivity)
    return Step(Frame.inside, tiling.frames, Joins(sweep, sources).keys)


def _framed(keys: Array) -> Array:
    return np.pad(keys, 1, constant_values=np.iinfo(keys.dtype).max).ravel()


class Joins:
    """When each cell is joined to some `sources`, a mask for each tile. Only `tiles` have any.

    `keys` is the step of each tile's framed joining keys.
    """

    def __init__(self, sweep: TiledSweep, sources: Any, tiles: Sequence[int] | None = None) -> None:
        found = sweep.ask(Step(_from_within, sweep.tile, sources), tiles)
        rims = sweep.rims
        ports = KeyedCells.none(rims.count, sweep.key_type)
        for at, within in zip(range(len(found)) if tiles is None else tiles, found, strict=True):
            if within is not None:
                ports.key[rims.of_tile(at)], ports.cell[rims.of_tile(at)] = within
        ports = ports.through_tree(rims.tree, KeyedCells(rims.links.key, rims.links.cell))
        beyond = Each(ports.at(rims.of_tile(at)) for at in range(len(sweep.tiling)))
        self._sweep, self._basins = sweep, Step(_of_basins, sweep.tile, sources, beyond)
        self.keys = Step(_of_cells, sweep.tile, self._basins)
        self._port_keys = ports.key

    def lines(self) -> list[Array]:
        """The `Tiling.lines` of the joining keys, which take no further pass."""
        return [np.maximum(keys, self._port_keys[ports]) for keys, ports in self._sweep.rims.lines]

    def necks(self, places: Region, *, timeless: bool = True) -> KeyedCells:
        """The cell that first joins each place. Only the tiles of the places are swept.

        Without `timeless`, their cells that are always present take no part.
        """
        sweep, found = self._sweep, KeyedCells.none(len(places), self._sweep.key_type)
        step = Step(_of_places, sweep.tile, self._basins, places.runs, timeless)
        for own, necks_within in sweep.ask(step, places.tiles):
            found.keep_earliest(own, necks_within)
        return found


def _from_within(tile: SweptTile, sources: Mask) -> KeyedCells | None:
    basins = _of_basins(tile, sources, KeyedCells.none(0, tile.key.dtype))
    return None if basins is None else basins.at(tile.ports)


def _of_basins(tile: SweptTile, sources: Mask, beyond: KeyedCells) -> KeyedCells | None:
    """When each basin is joined, given when the ports are. With no way in, it needs no sweep."""
    cells = tile.frame.framed(np.flatnonzero(sources))
    if not len(cells) and (beyond.key == tile.absent).all():
        return None
    jit.expect(len(cells))
    sweep = tile.sweep
    earliest = np.zeros(sweep.nodes, tile.frame.index)
    necks.keep_earliest(sweep.basins_of(cells), cells, tile.key, earliest)
    basins = KeyedCells.none(sweep.nodes, tile.key.dtype)
    held = np.flatnonzero(earliest)
    basins.key[held], basins.cell[held] = tile.keyed(earliest[held])
    basins.keep_earliest(tile.ports[: len(beyond.key)], beyond)
    links = KeyedCells(sweep.links.key, tile.to_whole(sweep.links.cell))
    return basins.through_tree(sweep.tree, links)


def _of_cells(tile: SweptTile, basins: KeyedCells | None) -> Array:
    if basins is None:
        return np.full_like(tile.key, tile.absent)
    keys = gather(basins.key, tile.sweep.basin)
    np.maximum(keys, tile.key, out=keys)
    return keys


def _of_places(
    tile: SweptTile, basins: KeyedCells | None, runs: Runs, timeless: bool
) -> tuple[Array, KeyedCells]:
    places, runs = numbered(runs)
    found = KeyedCells.none(len(places), tile.key.dtype)
    if basins is not None:
        for owners, rows, cols in runs.cells():
            cells = tile.framed(rows, cols)
            if not timeless:
                cells[tile.key[cells] == -tile.absent] = 0
            joining = basins.at(tile.sweep.basins_of(cells)).later(tile.keyed(cells))
            found.keep_earliest(owners, joining)
    return places, found
