"""Drainage: walkers follow the arrows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gridfate import runtime
from gridfate._kernels import jit
from gridfate._kernels.doubling import count_loops
from gridfate._network import Network, offsets_for, seal
from gridfate._result import Result, frozen, lazy, table
from gridfate.encodings import NODATA, PIT, Encoding, decode
from gridfate.errors import InputError
from gridfate.grid import (
    Array,
    Cell,
    Grid,
    Mask,
    Number,
    as_cell,
    as_companion,
    is_dask,
    refuse_any,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate.io import Georef

KINDS = ("pit", "edge", "nodata", "loop")  # The first three in the order of their codes.
DOUBLING_CELLS = 4_000_000  # Up to here, NumPy counts basins in less time than Numba loads.


class Drainage(Result):
    """Where every walk ends, as `drain` returns it. Members are computed on first use."""

    def __init__(self, code: Array) -> None:
        self._code = code

    @property
    def shape(self) -> tuple[int, int]:
        """The grid's rows and columns."""
        return int(self._code.shape[0]), int(self._code.shape[1])

    @lazy
    def _network(self) -> Network:
        return Network.of_grid(self._code)

    def _ones(self) -> Array:
        """A new flat array with 1 for each cell, and 0 on nodata."""
        code, ones = self._code.ravel(), np.empty(self._code.size, self._network.index)
        runtime.in_parallel(
            "counting",
            lambda part: np.copyto(ones[part], code[part] != NODATA),
            runtime.slices(0, len(code)),
        )
        return ones

    @lazy
    def count(self) -> int:
        """The number of basins, which is the fewest safe cells that catch every walker."""
        code = self._code.ravel()
        if jit.compiling() or "_network" in vars(self) or len(code) > DOUBLING_CELLS:
            return len(self._network.heads)
        jit.expect(0.05 * len(code))
        successor = offsets_for(self.shape[1]).astype(np.int32).take(code)
        successor += np.arange(len(code), dtype=np.int32)
        return count_loops(successor) - int(np.count_nonzero(code == NODATA))

    @lazy
    def sinks(self) -> Array:
        """A table with one row a basin: ``basin, row, col, kind, loop_length, size``.

        `kind` is ``"loop"``, ``"pit"``, ``"edge"`` or ``"nodata"``. A loop's cell is its first in
        row-major order, and other kinds have a `loop_length` of 0.
        """
        heads, lengths = self._network.heads, self._network.lengths
        sizes = self._cell_counts.ravel()[heads]
        return sink_table(heads, self._code.ravel()[heads], lengths, sizes, self.shape[1])

    @lazy
    def labels(self) -> Array:
        """A raster of each cell's basin, from 1 in row-major order of the sinks; 0 on nodata."""
        return self._network.labels().reshape(self.shape)

    @lazy
    def steps(self) -> Array:
        """A raster of the moves from each cell to its sink, or to its loop; 0 on nodata."""
        return self._network.distances(self._ones()).reshape(self.shape)

    @lazy
    def longest_path(self) -> int:
        """The most `steps` of any cell."""
        return int(self.steps.max(initial=0))

    @lazy
    def _cell_counts(self) -> Array:
        return self._network.accumulate(self._ones()).reshape(self.shape)

    def accumulation(self, weights: ArrayLike | None = None) -> Array:
        """A raster of the cells, or the weight, whose walk includes each cell; 0 on nodata.

        A cell counts itself, and a cell on a loop gets its whole basin. Whole weights are summed
        exactly in ``int64``, and real ones in ``float64``.
        """
        if weights is None:
            return frozen(self._cell_counts)
        values = as_weights(as_companion(weights, "weights", self.shape), self._code)
        check_total(absolute_total(values))
        return self._network.accumulate(values.ravel()).reshape(self.shape)

    def totals(self, weights: ArrayLike) -> Array:
        """The sum of a raster, such as cell areas or rainfall, over each basin of `sinks`."""
        return self.accumulation(weights).ravel().take(self._network.heads)

    def _start(self, cell: Sequence[int]) -> Cell:
        row, col = as_cell(cell, self.shape)
        if self._code[row, col] == NODATA:
            raise InputError(f"row {row}, column {col} is nodata")
        return row, col

    def path(self, cell: Sequence[int]) -> Array:
        """The ``(row, col)`` of each cell on the walk from a cell: to its sink, or once round."""
        row, col = self._start(cell)
        length = self.steps[row, col] + self._network.lengths[self.labels[row, col] - 1]
        nodes = self._network.walk([row * self.shape[1] + col], [length])
        return np.column_stack(np.divmod(nodes, self.shape[1]))

    def catchment(self, cell: Sequence[int]) -> Mask:
        """The mask of cells whose walk includes a cell."""
        row, col = self._start(cell)
        if self.steps[row, col] == 0:
            return np.asarray(self.labels == self.labels[row, col])
        passes = np.zeros(self.shape, np.uint8)
        passes[row, col] = 1
        return self._network.inherit(passes.ravel()).reshape(self.shape).view(np.bool_)

    def plot(
        self, ax: Any = None, *, georef: "Georef | None" = None, title: str | None = None
    ) -> "Figure":
        """Draw the basins, the main rivers and the sinks. `georef` gives map units."""
        from gridfate.plot.rivers import plot_drainage

        return plot_drainage(self, ax, georef, title)

    def _overview(self, step: int) -> tuple[Array, Array]:
        """For each block of `step` cells a side, one label and the greatest accumulation."""
        flow = self._cell_counts
        for axis in (0, 1) if flow.size else ():
            flow = np.maximum.reduceat(flow, np.arange(0, flow.shape[axis], step), axis)
        return self.labels[::step, ::step], flow

    def _facts(self) -> dict[str, object]:
        return {"shape": self.shape, "count": self.count}


def sink_table(cells: Array, codes: Array, lengths: Array, sizes: Array, width: int) -> Array:
    """The table of sinks, from their flat indices, ascending."""
    is_loop = codes < PIT
    rows, cols = np.divmod(cells, max(width, 1))
    return table(
        basin=np.arange(1, len(cells) + 1, dtype=cells.dtype),
        row=rows,
        col=cols,
        kind=np.array(KINDS)[np.where(is_loop, KINDS.index("loop"), codes - PIT)],
        loop_length=lengths * is_loop,
        size=sizes,
    )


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
    """The most that a sum of whole weights could reach. Real ones cannot wrap around."""
    return float(np.abs(weights, dtype=float).sum()) if weights.dtype.kind == "i" else 0


def check_total(total: float) -> None:
    if total >= 2**63 * (1 - 1e-9):
        raise InputError("the weights add up to more than int64 holds: pass them as floats")


def drain(
    directions: Any,
    *,
    encoding: str | Encoding | None = None,
    nodata: Number | str | None = None,
    south_up: bool = False,
) -> Drainage:
    """Follow the arrows from every cell, and find where each walk ends.

    A walk ends at a sink: a loop, a pit, or the last cell before it would leave the map or enter
    nodata.

    Parameters
    ----------
    directions
        Rows of text or a character array (``UDLR``, ``NSWE`` or ``^v<>``), or a numeric grid.
        Given a Dask array, or a DataArray that holds one, the result's rasters are Dask arrays.
    encoding
        For a numeric grid, a name from `ENCODINGS` or an `Encoding`. It is never guessed.
    nodata
        The value, or the character, of missing cells. It wins over a code.
    south_up
        True if north is the next row rather than the previous one.

    Examples
    --------
    >>> walks = drain(["RRL", "RRR"])
    >>> walks.count, walks.sinks["kind"].tolist()
    (2, ['loop', 'edge'])

    Notes
    -----
    O(n) for n cells.
    """
    if is_dask(directions):
        if directions.size != 0:
            from gridfate.tiled.drainage import TiledDrainage

            return TiledDrainage(directions, encoding, nodata, south_up)
        directions = np.empty(directions.shape, directions.dtype)
    return Drainage(seal(decode(directions, encoding, nodata, south_up)))
