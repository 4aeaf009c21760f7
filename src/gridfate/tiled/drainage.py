"""The solver of a `Drainage` for a Dask array."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import dask.array as da
import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.directions import Notation
from gridfate._engine.doubts import doubt_encoding
from gridfate._engine.sinks import Sinks
from gridfate._engine.walks import check_start, check_total
from gridfate.errors import InputError
from gridfate.grid import Array, Cell, as_companion, is_dask
from gridfate.grid.cells import ONLY_SOME_JOBS
from gridfate.grid.packing import masked
from gridfate.tiled import tile
from gridfate.tiled.computing import blocks, compute_all
from gridfate.tiled.seams import Basins, Seams
from gridfate.tiled.tile import NONE, Place, Tile

Task = Callable[..., Any]
Arguments = Callable[[int], tuple[Any, ...]]


def _run(block: Any, plan: Array, *others: Any, task: Task, boxed: bool) -> Any:
    place, arguments = plan.item()
    with runtime.single_threaded():  # Dask has the threads.
        result = task(Tile(block, place), *arguments, *others)
    return _box(result) if boxed else result


def _box(value: Any) -> Array:
    box = np.empty((1, 1), object)
    box[0, 0] = value
    return box


def _as_tiles(array: Any, name: str) -> Any:
    if array.ndim != 2:
        raise InputError(
            f"{name} must have 2 dimensions, but its shape is {array.shape}"
            + ONLY_SOME_JOBS * (array.ndim == 3)
        )
    if math.isnan(array.size):
        raise InputError(f"{name} has chunks of unknown size: call .compute_chunk_sizes() first")
    return array.rechunk(tuple(tuple(filter(None, sizes)) or (0,) for sizes in array.chunks))


class TiledWalkSolver:
    """Where every walk ends, with rasters as lazy Dask arrays.

    The first member that is asked for surveys the tiles. Only their rims and sinks are kept.
    """

    def __init__(self, directions: Any, notation: Notation, wrap: tuple[int, ...]) -> None:
        self._source = _as_tiles(directions, "directions")
        self.shape = int(self._source.shape[0]), int(self._source.shape[1])
        self._notation, self.wrap = notation, wrap
        notation.decode(np.empty((0, 0), self._source.dtype))  # Checks the options.
        self._edges = [np.cumsum([0, *sizes]) for sizes in self._source.chunks]
        self._places = [
            Place(top, left, self.shape, notation, wrap)
            for top in self._edges[0][:-1].tolist()
            for left in self._edges[1][:-1].tolist()
        ]

    def _raster(self, task: Task, arguments: Arguments, dtype: Any, *others: Any) -> Any:
        """A lazy array with one block from each tile. With `object`, a block is one result."""
        plans = [_box((place, arguments(at))) for at, place in enumerate(self._places)]
        grid = np.concatenate(plans).reshape(self._source.numblocks)
        planned = da.from_array(grid, chunks=1, name=False)
        boxed = dtype is object
        return da.map_blocks(
            _run,
            self._source,
            planned,
            *others,
            task=task,
            boxed=boxed,
            chunks=planned.chunks if boxed else self._source.chunks,
            meta=np.empty((0, 0), dtype),
            token=f"drain-{task.__name__}",
        )

    def _ask(
        self, task: Task, arguments: Arguments, *others: Any, tiles: Sequence[int] | None = None
    ) -> list[Any]:
        """One small result from each tile, or from some."""
        tasks = self._raster(task, arguments, object, *others).to_delayed().ravel()
        chosen = tasks if tiles is None else tasks[list(tiles)]
        return [box.item() for box in compute_all("surveying tiles", list(chosen))]

    @lazy
    def _seams(self) -> Seams:
        seams = Seams(self._ask(tile.survey, lambda _: ()), self.shape)
        loops = seams.two_cell_loops()
        if len(loops):
            middle = divmod(int(loops[len(loops) // 2]), self.shape[1])
            doubt_encoding(self._source, self._notation, 2 * len(loops), middle)
        return seams

    def _loop_entries(self, at: int) -> tuple[Array]:
        return (self._seams.loop_entries(at),)

    @lazy
    def _basins(self) -> Basins:
        looped = [at for at in range(len(self._places)) if len(self._seams.loop_entries(at))]
        return self._seams.basins(self._ask(tile.measure_loops, self._loop_entries, tiles=looped))

    @lazy
    def _distances(self) -> tuple[Array, Array]:
        """For each node, the steps from it onward, and the most to it within its tile."""
        measures = self._ask(tile.measure_steps, self._loop_entries)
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
        seams, basin = self._seams, self._basins.by_node
        return self._raster(tile.labels, lambda at: (basin[seams.nodes(at)],), seams.index)

    @lazy
    def steps(self) -> Any:
        seams, beyond = self._seams, self._distances[0]
        return self._raster(
            tile.steps, lambda at: (beyond[seams.nodes(at)], seams.loop_entries(at)), seams.index
        )

    @lazy
    def longest_path(self) -> int:
        return int(np.add(*self._distances).max(initial=0))

    def _as_weights(self, weights: Any) -> Any:
        chunks = self._source.chunks
        if is_dask(weights):
            if weights.shape != self.shape:
                shapes = f"shape {weights.shape}, but the grid has shape {self.shape}"
                raise InputError(f"weights has {shapes}")
            return _as_tiles(weights, "weights").rechunk(chunks)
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
        totals, bounds = zip(*self._ask(tile.weigh, lambda _: (), weights), strict=True)
        check_total(sum(bounds))
        return self._seams.network.accumulate(np.concatenate(totals))

    def cell_counts(self) -> Any:
        return self._cell_counts

    @lazy
    def _cell_counts(self) -> Any:
        seams = self._seams
        return self._accumulated(seams.network.accumulate(seams.found.size.astype(seams.index)))

    def accumulation(self, weights: Any) -> Any:
        tiled = self._as_weights(weights)
        return self._accumulated(self._flows(tiled), tiled)

    def _accumulated(self, flows: Array, *weights: Any) -> Any:
        seams = self._seams

        def arguments(at: int) -> tuple[Array, Array, Array]:
            exits = seams.entries[seams.entering(at)]
            return seams.found.target[exits], flows[exits], seams.on_loop[seams.entering(at)]

        return self._raster(tile.accumulation, arguments, flows.dtype, *weights)

    def totals(self, weights: Any) -> Array:
        return self._flows(self._as_weights(weights)).take(self._basins.heads)

    def _tile_of(self, cells: Any) -> Any:
        rows, cols = np.divmod(cells, self.shape[1])
        down = self._edges[0].searchsorted(rows, "right") - 1
        across = self._edges[1].searchsorted(cols, "right") - 1
        return down * self._source.numblocks[1] + across

    def _locate(self, cell: Cell) -> tuple[int, int, int]:
        """A cell's flat index, its basin and its steps."""
        basin, steps = da.compute(self.labels[cell], self.steps[cell])
        check_start(cell, basin != 0)
        return cell[0] * self.shape[1] + cell[1], int(basin), int(steps)

    def _walks(self, starts: Array) -> Array:
        """The walk from each start within its own tile, one after another."""
        homes = self._tile_of(starts)
        tiles = np.unique(homes).tolist()
        by_tile = self._ask(tile.walks, lambda at: (starts[homes == at],), tiles=tiles)
        by_start = {int(walk[0]): walk for walks in by_tile for walk in walks}
        return np.concatenate([by_start[start] for start in starts.tolist()])

    def path(self, cell: Cell) -> Array:
        start, basin, steps = self._locate(cell)
        length = steps + self.sinks.lengths[basin - 1]
        cells = self._walks(np.array([start]))
        if len(cells) < length:
            entries = self._seams.entries_after(self._tile_of(start), cells[-1])
            cells = np.concatenate([cells, self._walks(entries)])[:length]
        return np.column_stack(np.divmod(cells, self.shape[1])).astype(self._seams.index)

    def catchment(self, cell: Cell) -> Any:
        start, basin, steps = self._locate(cell)
        if steps == 0:
            return self.labels == basin
        seams, home = self._seams, self._tile_of(start)

        def given(beyond: Array) -> Arguments:
            """`beyond` says for each node whether its walk goes on through the cell."""
            return lambda at: (beyond[seams.nodes(at)], np.array([start]) if at == home else NONE)

        # First the cell's own tile alone, to learn which of its entries lead through the cell.
        unknown = np.zeros(len(seams.successor), np.uint8)
        [passes] = self._ask(tile.catchment, given(unknown), tiles=[home])
        entering, place = seams.entering(home), self._places[home]
        rows, cols = np.divmod(seams.found.target[seams.entries[entering]], self.shape[1])
        through = passes[rows - place.top, cols - place.left]
        beyond = seams.network.inherit(seams.at_entries(through, entering)).astype(np.uint8)
        return self._raster(tile.catchment, given(beyond), np.bool_)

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
        count = {"count": self.count} if "_seams" in vars(self) else {}
        return {"tiles": len(self._places), **count}


def _pixels(cells: slice, step: int) -> tuple[slice, Array]:
    """The pixels that some rows or columns fall in, and where among them each pixel begins."""
    pixels, firsts = np.unique(np.arange(cells.start, cells.stop) // step, return_index=True)
    return slice(pixels[0], pixels[-1] + 1), firsts
