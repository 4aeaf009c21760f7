"""The solver of a `Drainage` in memory, and the helpers that the tiled solver shares with it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from gridfate import runtime
from gridfate._base.result import lazy
from gridfate._engine.flow.network import Network
from gridfate._engine.flow.sinks import Sinks
from gridfate._engine.flow.snapping import Finds, Snaps
from gridfate._engine.sorting import gather
from gridfate.encodings import NODATA, PIT, STEPS
from gridfate.errors import InputError
from gridfate.grid import (
    Array,
    Cell,
    Grid,
    Mask,
    as_array,
    as_companion,
    is_dask,
    refuse_any,
    without,
)
from gridfate.grid._packing import masked

AreasAt: TypeAlias = Callable[[Array, Array], Array]  # Upstream areas, by rows and columns.


class Known(NamedTuple):
    """Besides the nodata, what decides whether more land may drain to a catchment."""

    void_basins: Array = np.zeros(0, np.intp)  # Their water may belong to a neighbour.
    sea: Mask | None = None  # It is nodata, but no land drains out of it.


class WalkSolver:
    """The walks of a sealed grid of codes. `Drainage` says what each member means."""

    def __init__(self, code: Array, wrap: tuple[int, ...] = ()) -> None:
        self.code, self.shape = code, (int(code.shape[0]), int(code.shape[1]))
        self.wrap = wrap

    @lazy
    def network(self) -> Network:
        return Network.of_grid(self.code, self.wrap)

    def _set_ones(self, values: Array, part: slice) -> None:
        """Give some flat cells 1, and nodata 0."""
        np.copyto(values[part], self.code.ravel()[part] != NODATA)

    @lazy
    def count(self) -> int:
        return len(self.network.heads)

    @lazy
    def sinks(self) -> Sinks:
        heads, lengths = self.network.heads, self.network.lengths
        codes, sizes = gather(self.code.ravel(), heads), gather(self._cell_counts.ravel(), heads)
        return Sinks(heads, codes, lengths, sizes, self.shape[1])

    @lazy
    def labels(self) -> Array:
        return self.network.labels().reshape(self.shape)

    @lazy
    def steps(self) -> Array:
        ones = runtime.empty(self.code.size, self.network.index)
        runtime.in_parallel("counting", partial(self._set_ones, ones), runtime.slices(0, len(ones)))
        return self.network.distances(ones).reshape(self.shape)

    @lazy
    def longest_path(self) -> int:
        return int(self.steps.max(initial=0))

    @lazy
    def _cell_counts(self) -> Array:
        counts = runtime.empty(self.code.size, self.network.index)
        return self.network.accumulate(counts, partial(self._set_ones, counts)).reshape(self.shape)

    def cell_counts(self) -> Array:
        return self._cell_counts

    def accumulation(self, weights: Any) -> Array:
        values = as_weights(as_companion(weights, "weights", self.shape), self.code)
        check_total(absolute_total(values))
        return self.network.accumulate(values.ravel()).reshape(self.shape)

    def totals(self, weights: Any) -> Array:
        return gather(self.accumulation(weights).ravel(), self.network.heads)

    def path(self, cell: Cell) -> Array:
        check_start(cell, self.code[cell] != NODATA)
        length = self.steps[cell] + self.network.lengths[self.labels[cell] - 1]
        nodes = self.network.walk([cell[0] * self.shape[1] + cell[1]], [length])
        return np.column_stack(np.divmod(nodes, self.shape[1]))

    def catchment(self, cell: Cell) -> Mask:
        check_start(cell, self.code[cell] != NODATA)
        if self.steps[cell] == 0:
            return np.asarray(self.labels == self.labels[cell])
        passes = np.zeros(self.shape, np.uint8)
        passes[cell] = 1
        return self.network.inherit(passes.ravel()).reshape(self.shape).view(np.bool_)

    def catchment_of_all(self, cells: Array) -> Mask:
        """The cells whose walk includes any of some flat cells."""
        cells = cells[self.code.ravel()[cells] != NODATA]
        passes = np.zeros(self.code.size, np.uint8)
        passes[cells] = 1
        return self.ending_at(cells).inherit(passes).reshape(self.shape).view(np.bool_)

    def missing(self) -> Mask:
        return np.asarray(self.code == NODATA)

    def successors(self, cells: Array) -> Array:
        return self.network.successors(cells)

    def ending_at(self, cells: Array) -> Network:
        """The network in which walks stop at some flat cells, or at those of a flat mask."""
        code = self.code.copy()
        code.ravel()[cells] = PIT
        return Network.of_grid(code, self.wrap)

    def first_of(self, cells: Array) -> Array:
        network = self.ending_at(cells)
        places, firsts = np.unique(cells, return_index=True)
        labels = runtime.zeros(len(network.code), network.index)
        labels[places] = firsts + 1
        return network.inherit(labels).reshape(self.shape)

    def reaches_unknown(self, cells: Array, known: Known) -> Mask:
        basins = known.void_basins
        unknown = self.missing() | np.isin(self.labels, basins) if len(basins) else self.missing()
        rim = touching(padded(without(unknown, known.sea), True, self.wrap)).astype(
            self.network.index
        )
        return np.asarray(self.network.accumulate(rim.ravel())[cells] > 0)

    def snap(self, searches: Snaps, area: Array, radius: float) -> Finds:
        return searches.run(area, radius).best()

    def lengths(self, sides: tuple[Array, Array]) -> Array:
        return self.network.distances(strides(self.code, sides).ravel()).reshape(self.shape)

    def upstream_lengths(self, sides: tuple[Array, Array]) -> Array:
        return self.network.longest_walks(strides(self.code, sides).ravel()).reshape(self.shape)

    def overview(self, rows: slice, cols: slice) -> tuple[Array, Array]:
        flow = self._cell_counts[rows.start : rows.stop, cols.start : cols.stop]
        if flow.size:
            for axis, length in enumerate(flow.shape):
                flow = np.maximum.reduceat(flow, np.arange(0, length, rows.step), axis)
        return self.labels[rows, cols], flow

    def arrows(self) -> tuple[Array, Mask]:
        return self.code, self.steps == 0

    def facts(self) -> dict[str, object]:
        return {"count": self.count}


def padded(values: Array, outside: Any, wrap: tuple[int, ...]) -> Array:
    """A grid padded by one cell: from the other end along a wrapped axis, and else `outside`."""
    joined = np.array([[axis in wrap and values.size > 0] * 2 for axis in (0, 1)], int)
    return np.pad(np.pad(values, joined, "wrap"), 1 - joined, constant_values=outside)


def touching(cells: Mask) -> Mask:
    """Some cells and their eight neighbours, from a mask that is padded by one cell."""
    upright = cells[:-2] | cells[1:-1] | cells[2:]
    return upright[:, :-2] | upright[:, 1:-1] | upright[:, 2:]


def rim_of(absent: Mask) -> Mask:
    """The present cells that touch an absent one, from a mask that is padded by one cell."""
    return touching(absent) & ~absent[1:-1, 1:-1]


def step_lengths(sides: tuple[Array, Array], rows: slice = slice(None)) -> Array:
    """For each row and each code, the length of that step. It is 0 where a walk ends."""
    down, across = np.array([*STEPS, *[(0, 0)] * 4]).T
    return np.asarray(np.hypot(sides[0][rows, None] * down, sides[1][rows, None] * across))


def strides(
    code: Array, sides: tuple[Array, Array], part: Callable[[Array], Array] = np.asarray
) -> Array:
    """A new raster of the length of each cell's step, or of some `part` of that."""
    lengths = np.empty(code.shape)

    def measure(rows: slice) -> None:
        lengths[rows] = np.take_along_axis(part(step_lengths(sides, rows)), code[rows], axis=1)

    runtime.in_parallel("measuring", measure, runtime.row_slices(code.shape))
    return lengths


def repeated(weights: Any, shape: tuple[int, int]) -> Any:
    """One weight for each row or for each column, as a view of the grid's shape."""
    if is_dask(weights) or getattr(weights, "shape", None) == shape:
        return weights
    values, missing = as_array(weights, "weights")
    if values.shape not in ((shape[0], 1), (1, shape[1]), (1, 1)):
        return weights
    spread = np.broadcast_to(values, shape)
    return spread if missing is None else masked(spread, None, np.broadcast_to(missing, shape))


def check_start(cell: Cell, has_data: bool) -> None:
    if not has_data:
        raise InputError(f"row {cell[0]}, column {cell[1]} is nodata")


def as_weights(weights: Grid, code: Array, origin: Cell = (0, 0)) -> Array:
    """A copy of the weights in the type of their sums, with 0 on nodata."""
    values, missing = weights
    live = code != NODATA
    if missing is not None:
        advice = "Fill it, with 0 if it adds nothing."
        refuse_any(missing & live, values, f"weight {{}} is missing. {advice}", origin)
    if values.dtype.kind == "u" and values.itemsize == 8:
        refuse_any((values >= 2**63) & live, values, "weight {} does not fit int64", origin)
    copy = np.zeros(code.shape, np.float64 if values.dtype.kind == "f" else np.int64)
    np.copyto(copy, values, where=live, casting="unsafe")
    return copy


def absolute_total(weights: Array) -> float:
    """A bound on any sum of integer weights, to check for overflow. It is 0 for floats."""
    return float(np.abs(weights, dtype=float).sum()) if weights.dtype.kind == "i" else 0


def check_total(total: float) -> None:
    if total >= 2**63 * (1 - 1e-9):
        raise InputError("the weights add up to more than int64 holds: pass them as floats")
