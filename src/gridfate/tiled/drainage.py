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
from gridfate._engine.flow.walks import Known, check_start, check_total, touching
from gridfate.encodings import NODATA
from gridfate.errors import InputError
from gridfate.grid import Array, Cell, Mask, index_type, without
from gridfate.grid._cells import ONLY_SOME_JOBS
from gridfate.tiled.computing import blocks
from gridfate.tiled.seams import Seams, TileBasins
from gridfate.tiled.slopes import TiledSlopes
from gridfate.tiled.surveys import Check, Surveys
from gridfate.tiled.tile import Tile
from gridfate.tiled.tiling import Each, Step, Tiling, Window


def check_flat(array: Any, name: str) -> None:
    if array.ndim != 2:
        advice = ONLY_SOME_JOBS if array.ndim == 3 else ""
        raise InputError(f"{name} must have 2 dimensions, but its shape is {array.shape}{advice}")


def tiled_walks(directions: Any, notation: Notation, wrap: tuple[int, ...]) -> "TiledWalkSolver":
    check_flat(directions, "directions")
    tiling = Tiling(directions, "directions")
    notation.decode(np.empty((0, 0), directions.dtype))  # Checks the options.
    codes = Step(Notation.decode, notation, tiling.cut(directions), tiling.origins)
    return TiledWalkSolver(tiling, codes, wrap, partial(_warn_of_loops, directions, notation))


def _warn_of_loops(directions: Any, notation: Notation, seams: Seams) -> None:
    if len(loops := seams.two_cell_loops()):
        middle = divmod(int(loops[len(loops) // 2]), seams.width)
        warn_of_encoding(directions, notation, 2 * len(loops), middle)


class TiledWalkSolver:
    """Where every walk ends, with rasters as lazy Dask arrays. `codes` makes each tile's anew.

    The first member that is asked for surveys the tiles, and only their rims and sinks are kept. A
    `path` or a `catchment` surveys only as many as it needs. Cells are flat indices.
    """

    def __init__(
        self, tiling: Tiling, codes: Step, wrap: tuple[int, ...] = (), check: Check = None
    ) -> None:
        self._tiling, self.shape, self.wrap = tiling, tiling.shape, wrap
        self._index = index_type(self.shape[0] * self.shape[1])
        self._codes, self._missing = codes, Step(np.equal, codes, NODATA)
        self._tile = Step(Tile, codes, tiling.windows, self.shape, wrap)
        self._surveys = Surveys(tiling, self._tile, wrap, check)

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
        step = Step(Tile.measure_loops, self._tile, self._loop_entries)
        return self._seams.basins(self._tiling.ask(step, looped))

    @lazy
    def _distances(self) -> tuple[Array, Array]:
        """For each node, the steps from it onward, and the most to it within its tile."""
        measures = self._tiling.ask(Step(Tile.measure_steps, self._tile, self._loop_entries))
        rim_steps, longest = map(np.concatenate, zip(*measures, strict=True))
        return self._seams.steps(rim_steps), longest

    @lazy
    def count(self) -> int:
        return len(self._seams.network.heads)

    @lazy
    def sinks(self) -> Sinks:
        return self._basins.sinks

    @lazy
    def _labels(self) -> Step:
        return Step(Tile.labels, self._tile, self._dealt(self._basins.by_node))

    @lazy
    def labels(self) -> Any:
        return self._tiling.raster(self._labels, self._seams.index)

    @lazy
    def steps(self) -> Any:
        step = Step(Tile.steps, self._tile, self._dealt(self._distances[0]), self._loop_entries)
        return self._tiling.raster(step, self._seams.index)

    @lazy
    def longest_path(self) -> int:
        return int(np.add(*self._distances).max(initial=0))

    def _flows(self, weights: Any) -> Array:
        """What passes through each node."""
        totals, bounds = zip(*self._tiling.ask(Step(Tile.weigh, self._tile, weights)), strict=True)
        check_total(sum(bounds))
        return self._seams.network.accumulate(np.concatenate(totals))

    def _accumulated(self, flows: Array, weights: Any = None) -> Step:
        seams = self._seams
        by_entry = seams.found.target[seams.entries], flows[seams.entries], seams.on_loop
        inflows = (Each(np.split(column, seams.first_entry[1:-1])) for column in by_entry)
        return Step(Tile.accumulation, self._tile, *inflows, weights)

    def cell_counts(self) -> Any:
        return self._cell_counts

    @lazy
    def _cell_counts(self) -> Any:
        seams = self._seams
        flows = seams.network.accumulate(seams.found.size.astype(np.int64))
        return self._tiling.raster(self._accumulated(flows.astype(seams.index)), seams.index)

    def accumulation(self, weights: Any) -> Any:
        tiled = self._tiling.companion(weights, "weights")
        flows = self._flows(tiled)
        return self._tiling.raster(self._accumulated(flows, tiled), flows.dtype)

    def totals(self, weights: Any) -> Array:
        return self._flows(self._tiling.companion(weights, "weights")).take(self._basins.heads)

    def missing(self) -> Any:
        return self._tiling.raster(self._missing, np.bool_)

    def _ask_of(self, cells: Array, task: Callable[..., Array], *inputs: Any) -> Array:
        """An answer for each cell, from ``task(*inputs, own_cells)`` on the tiles that have any."""
        shares = self._tiling.shares(self._tiling.tile_of(cells))
        tiles = [at for at, share in enumerate(shares) if len(share)]
        step = Step(task, *inputs, Each(cells[share] for share in shares))
        answers = self._tiling.ask(step, tiles)
        return np.concatenate(answers)[np.argsort(np.concatenate(shares))] if tiles else cells

    def _values(self, raster: Step, cells: Array) -> Array:
        return self._ask_of(cells, _at, raster, self._tiling.windows)

    def _start(self, cell: Cell) -> tuple[Array, int]:
        """A cell with data as an array of one flat index, and its tile."""
        start = np.array([cell[0] * self.shape[1] + cell[1]])
        check_start(cell, not self._values(self._missing, start)[0])
        return start, int(self._tiling.tile_of(start)[0])

    def path(self, cell: Cell) -> Array:
        start, home = self._start(cell)
        [first] = self._ask_of(start, Tile.walks, self._tile)
        tries = (seams.entries_after(home, first[-1]) for seams, _ in self._surveys.around(home))
        entries = next(found for found in tries if found is not None)
        cells = np.concatenate([first, *self._ask_of(entries, Tile.walks, self._tile)])
        cells = cells[np.sort(np.unique(cells, return_index=True)[1])]  # A loop goes round once.
        return np.column_stack(np.divmod(cells, self.shape[1])).astype(self._index)

    def _stopped(self, cells: Array, numbers: Array) -> Step:
        shares = self._tiling.shares(self._tiling.tile_of(cells))
        own = (Each(column[share] for share in shares) for column in (cells, numbers))
        return Step(Tile.stopped, self._tile, *own)

    def _with_exits(self, seams: Seams, cells: Array, numbers: Array) -> tuple[Array, Array]:
        """Add to some numbered cells each exit that leads to one, with the number of the first."""
        targets = seams.found.target[seams.entries]
        near = np.isin(self._tiling.tile_of(targets), self._tiling.tile_of(cells))
        by_entry = np.zeros(len(targets), np.int64)
        by_entry[near] = self._values(self._stopped(cells, numbers), targets[near])
        ahead = seams.first_ahead(by_entry).astype(numbers.dtype)
        exits = np.flatnonzero(ahead)
        return np.append(seams.found.sink[exits], cells), np.append(ahead[exits], numbers)

    def catchment(self, cell: Cell) -> Any:
        start, home = self._start(cell)
        for seams, fringe in self._surveys.around(home):
            stops = self._with_exits(seams, start, np.ones(1, np.uint8))
            tiles = np.unique(self._tiling.tile_of(stops[0]))
            if not fringe[tiles].any():
                break
        raster = self._tiling.raster(Step(np.not_equal, self._stopped(*stops), 0), np.bool_)
        spans = zip(self._tiling.edges, np.divmod(tiles, self._tiling.layout[1]), strict=True)
        box = tuple(slice(edges[at.min()], edges[at.max() + 1]) for edges, at in spans)
        catchment = da.zeros(raster.shape, chunks=raster.chunks, dtype=np.bool_)
        catchment[box] = raster[box]  # The tiles outside are then never read.
        return catchment

    def first_of(self, cells: Array) -> Any:
        places, firsts = np.unique(cells, return_index=True)
        stops = self._with_exits(self._seams, places, (firsts + 1).astype(self._index))
        return self._tiling.raster(self._stopped(*stops), self._index)

    def successors(self, cells: Array) -> Array:
        ahead = self._ask_of(cells, Tile.successors, self._tile)
        return np.where(self._values(self._missing, ahead), cells, ahead).astype(cells.dtype)

    def slopes(self, stream: Any) -> TiledSlopes:
        return TiledSlopes(self._tiling, self._codes, stream, self.wrap)

    def reaches_unknown(self, cells: Array, known: Known) -> Mask:
        unknown = self._missing
        if len(known.void_basins):
            unknown = Step(np.isin, self._labels, np.append(0, known.void_basins))
        if known.sea is not None:
            unknown = Step(without, unknown, self._tiling.cut(known.sea))
        rim = Step(touching, self._tiling.with_halo(unknown, True, self.wrap))
        return self._values(self._accumulated(self._flows(rim), rim), cells) > 0

    def snap(self, searches: Snaps, area: Any, radius: float) -> Finds:
        windows = self._tiling.windows.values
        near = Each(searches.near(window.rows, window.cols, radius) for window in windows)
        tiles = [at for at, own in enumerate(near.values) if len(own.gauge)] or [0]
        step = Step(Snaps.run, near, area, radius, self._tiling.origins)
        return Finds(*map(np.concatenate, zip(*self._tiling.ask(step, tiles), strict=True))).best()

    def overview(self, rows: slice, cols: slice) -> tuple[Array, Array]:
        labels, step = self.labels[rows, cols].compute(), rows.step
        flow = np.zeros_like(labels)
        counts = self.cell_counts()[rows.start : rows.stop, cols.start : cols.stop]
        for *spans, block in blocks("drawing", counts):
            (down, first_rows), (across, first_cols) = (_pixels(span, step) for span in spans)
            most = np.maximum.reduceat(np.maximum.reduceat(block, first_rows, 0), first_cols, 1)
            np.maximum(flow[down, across], most, out=flow[down, across])
        return labels, flow

    def arrows(self) -> None:
        return None

    def facts(self) -> dict[str, object]:
        count = {"count": self.count} if self._surveys.complete else {}
        return {"tiles": len(self._tiling), **count}


def _at(raster: Array, window: Window, cells: Array) -> Array:
    return np.asarray(raster[window.to_own(cells)])


def _pixels(cells: slice, step: int) -> tuple[slice, Array]:
    """The pixels that some rows or columns fall in, and where among them each pixel begins."""
    pixels, firsts = np.unique(np.arange(cells.start, cells.stop) // step, return_index=True)
    return slice(pixels[0], pixels[-1] + 1), firsts
