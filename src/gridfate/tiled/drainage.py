"""The solver of a `Drainage` for a Dask array."""

from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.flow.directions import Notation
from gridfate._engine.flow.misreading import warn_of_encoding
from gridfate._engine.flow.sinks import Sinks
from gridfate._engine.flow.snapping import Finds, Snaps
from gridfate._engine.flow.walks import check_total, rim_of
from gridfate.encodings import NODATA
from gridfate.errors import InputError
from gridfate.grid import Array, Cell, Mask, as_companion, is_dask
from gridfate.grid._cells import ONLY_SOME_JOBS
from gridfate.grid._packing import masked
from gridfate.tiled import tile
from gridfate.tiled.computing import blocks
from gridfate.tiled.following import Follower
from gridfate.tiled.seams import Seams, TileBasins
from gridfate.tiled.surveys import Surveys
from gridfate.tiled.tile import Tile
from gridfate.tiled.tiling import Each, Step, Tiling


def check_flat(array: Any, name: str) -> None:
    if array.ndim != 2:
        advice = ONLY_SOME_JOBS * (array.ndim == 3)
        raise InputError(f"{name} must have 2 dimensions, but its shape is {array.shape}{advice}")


def tiled_walks(directions: Any, notation: Notation, wrap: tuple[int, ...]) -> "TiledWalkSolver":
    check_flat(directions, "directions")
    tiling = Tiling(directions, "directions")
    notation.decode(np.empty((0, 0), directions.dtype))  # Checks the options.
    codes = Step(Notation.decode, notation, tiling.cut(directions), _origins(tiling))
    return TiledWalkSolver(tiling, codes, wrap, partial(_doubt, directions, notation))


def _origins(tiling: Tiling) -> Each:
    return Each((window.rows.start, window.cols.start) for window in tiling.windows.values)


def _doubt(directions: Any, notation: Notation, seams: Seams) -> None:
    if len(loops := seams.two_cell_loops()):
        middle = divmod(int(loops[len(loops) // 2]), seams.width)
        warn_of_encoding(directions, notation, 2 * len(loops), middle)


class TiledWalkSolver:
    """Where every walk ends, with rasters as lazy Dask arrays. `codes` makes each tile's anew.

    The first member that is asked for surveys the tiles. Only their rims and sinks are kept.
    """

    def __init__(
        self,
        tiling: Tiling,
        codes: Step,
        wrap: tuple[int, ...] = (),
        doubt: Callable[[Seams], None] | None = None,
    ) -> None:
        self._tiling, self.shape, self.wrap = tiling, tiling.shape, wrap
        self._missing = Step(np.equal, codes, NODATA)
        self._tile = Step(Tile, codes, tiling.windows, self.shape, wrap)
        self._surveys = Surveys(tiling, self._tile, wrap, doubt)
        self._follower = Follower(tiling, self._tile, self._missing, self._surveys)

    @property
    def _seams(self) -> Seams:
        return self._surveys.whole()

    def _dealt(self, by_node: Array) -> Each:
        return Each(np.split(by_node, self._seams.first_node[1:-1]))

    @lazy
    def _loop_entries(self) -> Each:
        return Each(map(self._seams.loop_entries, range(len(self._tiling))))

    @lazy
    def _basins(self) -> TileBasins:
        looped = [at for at, cells in enumerate(self._loop_entries.values) if len(cells)]
        step = Step(tile.measure_loops, self._tile, self._loop_entries)
        return self._seams.basins(self._tiling.ask(step, looped))

    @lazy
    def _distances(self) -> tuple[Array, Array]:
        """For each node, the steps from it onward, and the most to it within its tile."""
        measures = self._tiling.ask(Step(tile.measure_steps, self._tile, self._loop_entries))
        rim_steps, longest = map(np.concatenate, zip(*measures, strict=True))
        return self._seams.steps(rim_steps), longest

    @lazy
    def count(self) -> int:
        return len(self._seams.network.heads)

    @lazy
    def sinks(self) -> Sinks:
        return self._basins.sinks

    @lazy
    def labels(self) -> Any:
        step = Step(tile.labels, self._tile, self._dealt(self._basins.by_node))
        return self._tiling.raster(step, self._seams.index)

    @lazy
    def steps(self) -> Any:
        step = Step(tile.steps, self._tile, self._dealt(self._distances[0]), self._loop_entries)
        return self._tiling.raster(step, self._seams.index)

    @lazy
    def longest_path(self) -> int:
        return int(np.add(*self._distances).max(initial=0))

    def _as_weights(self, weights: Any) -> Any:
        chunks = self._tiling.chunks
        if is_dask(weights):
            if weights.shape != self.shape:
                shapes = f"shape {weights.shape}, but the grid has shape {self.shape}"
                raise InputError(f"weights has {shapes}")
            return self._tiling.cut(weights)
        values = weights
        if type(weights) is not np.ndarray or weights.shape != self.shape:
            values, missing = as_companion(weights, "weights", self.shape)
            if missing is not None:
                return da.from_array(
                    masked(values, None, missing), chunks, name=False, asarray=False
                )
        # A scalar, or a column of cell areas, is only ever repeated within a tile.
        kept = tuple(slice(None if stride else 1) for stride in values.strides)
        sizes = tuple(
            size if stride else 1 for size, stride in zip(chunks, values.strides, strict=True)
        )
        return da.broadcast_to(da.from_array(values[kept], sizes, name=False), self.shape, chunks)

    def _flows(self, weights: Any) -> Array:
        """What passes through each node."""
        totals, bounds = zip(*self._tiling.ask(Step(tile.weigh, self._tile, weights)), strict=True)
        check_total(sum(bounds))
        return self._seams.network.accumulate(np.concatenate(totals))

    def _accumulated(self, flows: Array, weights: Any = None) -> Step:
        seams = self._seams
        by_entry = seams.found.target[seams.entries], flows[seams.entries], seams.on_loop
        inflows = (Each(np.split(column, seams.first_entry[1:-1])) for column in by_entry)
        return Step(tile.accumulation, self._tile, *inflows, weights)

    def cell_counts(self) -> Any:
        return self._cell_counts

    @lazy
    def _cell_counts(self) -> Any:
        seams = self._seams
        flows = seams.network.accumulate(seams.found.size.astype(seams.index))
        return self._tiling.raster(self._accumulated(flows), flows.dtype)

    def accumulation(self, weights: Any) -> Any:
        tiled = self._as_weights(weights)
        flows = self._flows(tiled)
        return self._tiling.raster(self._accumulated(flows, tiled), flows.dtype)

    def totals(self, weights: Any) -> Array:
        return self._flows(self._as_weights(weights)).take(self._basins.heads)

    def missing(self) -> Any:
        return self._tiling.raster(self._missing, np.bool_)

    def path(self, cell: Cell) -> Array:
        return self._follower.path(cell)

    def catchment(self, cell: Cell) -> Any:
        return self._follower.catchment(cell)

    def first_of(self, cells: Array) -> Any:
        return self._follower.first_of(cells)

    def successors(self, cells: Array) -> Array:
        return self._follower.successors(cells)

    def reaches_rim(self, cells: Array) -> Mask:
        rim = Step(rim_of, self._tiling.with_halo(self._missing, True, self.wrap))
        return self._follower.values(self._accumulated(self._flows(rim), rim), cells) > 0

    def snap(self, searches: Snaps, area: Any, radius: float) -> Finds:
        windows = self._tiling.windows.values
        near = Each(searches.near(window.rows, window.cols, radius) for window in windows)
        tiles = [at for at, own in enumerate(near.values) if len(own.gauge)] or [0]
        step = Step(Snaps.run, near, area, radius, _origins(self._tiling))
        return Finds(*map(np.concatenate, zip(*self._tiling.ask(step, tiles), strict=True))).best()

    def overview(self, step: int) -> tuple[Array, Array]:
        labels = self.labels[::step, ::step].compute()
        flow = np.zeros_like(labels)
        for rows, cols, block in blocks("drawing", self.cell_counts()):
            (down, first_rows), (across, first_cols) = _pixels(rows, step), _pixels(cols, step)
            most = np.maximum.reduceat(np.maximum.reduceat(block, first_rows, 0), first_cols, 1)
            np.maximum(flow[down, across], most, out=flow[down, across])
        return labels, flow

    def arrows(self) -> None:
        return None

    def facts(self) -> dict[str, object]:
        count = {"count": self.count} if self._surveys.complete else {}
        return {"tiles": len(self._tiling), **count}


def _pixels(cells: slice, step: int) -> tuple[slice, Array]:
    """The pixels that some rows or columns fall in, and where among them each pixel begins."""
    pixels, firsts = np.unique(np.arange(cells.start, cells.stop) // step, return_index=True)
    return slice(pixels[0], pixels[-1] + 1), firsts
