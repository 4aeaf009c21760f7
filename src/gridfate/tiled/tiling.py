"""Work that is the same on every tile, run as one Dask task a tile."""

import itertools
import math
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from gridfate import runtime
from gridfate._engine.flow.walks import padded
from gridfate._engine.frame import Frame
from gridfate.errors import InputError
from gridfate.grid import Array, as_companion, is_dask
from gridfate.grid._packing import masked
from gridfate.tiled.computing import compute_all

FAN_IN = 8  # Results that one task adds up.


class Step:
    """A lazy call of ``task(*inputs)`` on each tile.

    An input is another step, a Dask array that is cut into the tiles, an `Each`, or else a value
    that all tiles share. Steps that build on each other run in one task, each of them once. Dask
    would not fuse those that share an input, and would keep and send whole tiles between them.
    """

    def __init__(self, task: Callable[..., Any], *inputs: Any) -> None:
        self.task, self.inputs = task, inputs


class Each:
    """A small value for each tile, in row-major order."""

    def __init__(self, values: Iterable[Any]) -> None:
        self.values = list(values)


class Window(NamedTuple):
    """Where a tile lies in a raster that is `width` wide."""

    rows: slice
    cols: slice
    width: int

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows.stop - self.rows.start, self.cols.stop - self.cols.start

    @property
    def origin(self) -> tuple[int, int]:
        return self.rows.start, self.cols.start

    def frame(self) -> Frame:
        return Frame(self.shape)

    def rim(self) -> list[tuple[Array, Array]]:
        """The tile's own rows and columns along each of its `sides`."""
        rows, cols = np.broadcast_arrays(*np.indices(self.shape, sparse=True))
        return list(zip(sides(rows), sides(cols), strict=True))

    def to_whole(self, rows: Array, cols: Array) -> Array:
        """Cells of the tile as row-major indices of the raster."""
        first = self.rows.start * self.width + self.cols.start
        return np.asarray(rows.astype(np.int64) * self.width + cols + first)

    def to_own(self, cells: Array) -> tuple[Array, Array]:
        """The reverse of `to_whole`. A cell may lie outside the tile."""
        rows, cols = np.divmod(cells, self.width)
        return rows - self.rows.start, cols - self.cols.start


class _Program:
    """A step and all that it builds on, fused into one function. It holds none of their rasters.

    Each input has a *slot*: its kind, and its index among those of that kind. A `boxed` result is
    wrapped in an array of one object, so that Dask takes it for a block.
    """

    def __init__(self, last: Step, arrays: list[Any], lists: list[Each], boxed: bool) -> None:
        """It adds the inputs that differ between tiles to `arrays` and `lists`."""
        self.calls: list[tuple[Callable[..., Any], list[tuple[str, int]]]] = []
        self.shared: list[Any] = []
        self.boxed = boxed
        slots: dict[int, tuple[str, int]] = {}

        def slot(item: Any) -> tuple[str, int]:
            if id(item) not in slots:
                kind, held, kept = "shared", self.shared, item
                if isinstance(item, Step):
                    kind, held, kept = "call", self.calls, (item.task, [*map(slot, item.inputs)])
                elif isinstance(item, da.Array | Each):
                    kind, held = ("own", lists) if isinstance(item, Each) else ("block", arrays)
                slots[id(item)] = kind, len(held)
                held.append(kept)
            return slots[id(item)]

        slot(last)

    def __call__(self, plan: Array, *blocks: Any) -> Any:
        given = {"shared": self.shared, "own": plan.item(), "block": blocks}
        values = {(kind, at): item for kind in given for at, item in enumerate(given[kind])}
        with runtime.single_threaded():  # Dask has the threads.
            for at, (task, slots) in enumerate(self.calls):
                values["call", at] = task(*(values[slot] for slot in slots))
                needed = {slot for _, later in self.calls[at + 1 :] for slot in later}
                values = {slot: values[slot] for slot in values.keys() & {*needed, ("call", at)}}
        [result] = values.values()
        return _boxes([result], (1, 1)) if self.boxed else result


def _boxes(values: Sequence[Any], shape: tuple[int, int]) -> Array:
    return np.fromiter(values, object, len(values)).reshape(shape)


class Tiling:
    """How a 2-D Dask array is cut. Tiles are numbered in row-major order, and none is empty."""

    def __init__(self, array: Any, name: str) -> None:
        if math.isnan(array.size):
            advice = "call .compute_chunk_sizes() first"
            raise InputError(f"{name} has chunks of unknown size: {advice}")
        self.chunks = tuple(tuple(int(size) for size in sizes if size) for sizes in array.chunks)
        self.shape = sum(self.chunks[0]), sum(self.chunks[1])
        self.layout = len(self.chunks[0]), len(self.chunks[1])
        self.edges = [np.cumsum([0, *sizes]) for sizes in self.chunks]
        spans = ([slice(*ends) for ends in itertools.pairwise(at.tolist())] for at in self.edges)
        self.windows = Each(map(Window._make, itertools.product(*spans, [self.shape[1]])))
        self.origins = Each(window.origin for window in self.windows.values)
        self.frames = Step(Window.frame, self.windows)

    def __len__(self) -> int:
        return math.prod(self.layout)

    def tile_of(self, cells: Any) -> Any:
        """The tile of each of some row-major indices."""
        places = zip(self.edges, np.divmod(cells, self.shape[1]), strict=True)
        down, across = (edges.searchsorted(at, "right") - 1 for edges, at in places)
        return down * self.layout[1] + across

    def shares(self, tiles: Array) -> list[Array]:
        """From the tile of each of some items, the ascending indices of each tile's items."""
        order = np.argsort(tiles, kind="stable")
        return np.split(order, tiles[order].searchsorted(np.arange(1, len(self))))

    def cut(self, array: Any) -> Any:
        """A Dask array of the same shape, in these tiles."""
        return array.rechunk(self.chunks)

    def companion(self, data: Any, name: str) -> Any:
        """A number, or any raster of the same shape, as a Dask array in these tiles."""
        if is_dask(data):
            if data.shape != self.shape:
                shapes = f"shape {data.shape}, but the grid has shape {self.shape}"
                raise InputError(f"{name} has {shapes}")
            return self.cut(data)
        values, chunks = data, self.chunks
        if type(data) is not np.ndarray or data.shape != self.shape:
            values, missing = as_companion(data, name, self.shape)
            if missing is not None:
                with_gaps = masked(values, None, missing)
                return da.from_array(with_gaps, chunks, name=False, asarray=False)
        # A scalar, or a column of cell areas, is only ever repeated within a tile.
        kept = tuple(slice(None if stride else 1) for stride in values.strides)
        sizes = tuple(chunks[axis] if values.strides[axis] else 1 for axis in (0, 1))
        return da.broadcast_to(da.from_array(values[kept], sizes, name=False), self.shape, chunks)

    def _mapped(self, step: Step, meta: Array, boxed: bool) -> Any:
        arrays: list[Any] = []
        lists = [self.windows]  # So that there is a plan for each tile, even with no other list.
        program = _Program(step, arrays, lists, boxed)
        plans = _boxes([*zip(*(each.values for each in lists), strict=True)], self.layout)
        planned = da.from_array(plans, chunks=1, name=False)
        chunks = planned.chunks if boxed else self.chunks
        name = f"{step.task.__name__.strip('_')}-{uuid.uuid4().hex}"
        return da.map_blocks(program, planned, *arrays, chunks=chunks, meta=meta, name=name)

    def raster(self, step: Step, dtype: Any, *, masked: bool = False) -> Any:
        """The lazy Dask array whose blocks a step makes."""
        meta = np.ma.zeros((0, 0), dtype) if masked else np.zeros((0, 0), dtype)
        return self._mapped(step, meta, boxed=False)

    def tasks(self, step: Step) -> list[Any]:
        """For each tile, a delayed array whose one item is the step's result."""
        return list(self._mapped(step, np.empty((0, 0), object), boxed=True).to_delayed().ravel())

    def ask(self, step: Step, tiles: Iterable[int] | None = None) -> list[Any]:
        """Compute a step now, on each tile or on some. Its results must be small."""
        tasks = self.tasks(step)
        chosen = tasks if tiles is None else [tasks[at] for at in tiles]
        return [box.item() for box in compute_all("surveying tiles", chosen)]

    def any(self, step: Step, tiles: Sequence[int] | None = None) -> bool:
        """Whether a mask has a true cell. It tries growing batches of tiles, in random order."""
        order = np.random.default_rng(0).permutation(len(self) if tiles is None else tiles)
        batches = np.split(order, 4 ** np.arange(len(order).bit_length() // 2))
        return any(any(self.ask(Step(np.any, step), batch)) for batch in batches)

    def total(self, step: Step) -> Any:
        """The sum of a step's results, which are never all held at once."""
        tasks = self.tasks(step)
        while len(tasks) > 1:
            parts = runtime.slices(0, len(tasks), FAN_IN)
            tasks = [dask.delayed(sum)(tasks[part]) for part in parts]  # type: ignore[attr-defined]
        return compute_all("measuring tiles", tasks)[0].item()

    def with_halo(self, step: Any, outside: Any, wrap: tuple[int, ...] = ()) -> Step:
        """Each tile of a raster with the ring of cells around it, which is `outside` off the map.

        This takes one pass at once, for the rims. Afterwards no tile waits for another.
        """
        return self.ringed(step, self.lines(self.ask(Step(sides, step))), outside, wrap)

    def ringed(
        self, step: Any, lines: list[Array], outside: Any, wrap: tuple[int, ...] = ()
    ) -> Step:
        """`with_halo`, for a raster whose `lines` are known."""
        turned = tuple(1 - axis for axis in wrap)
        top, bottom, left, right = map(padded, lines, [outside] * 4, [wrap, wrap, turned, turned])
        rings = []
        for at, (rows, cols, _) in enumerate(self.windows.values):
            down, across = divmod(at, self.layout[1])
            wide, tall = slice(cols.start, cols.stop + 2), slice(rows.start, rows.stop + 2)
            above, below = bottom[down, wide], top[down + 2, wide]
            rings.append((above, below, right[across, tall], left[across + 2, tall]))
        return Step(_ringed, step, Each(rings))

    def lines(self, rims: Sequence[Sequence[Array]]) -> list[Array]:
        """Join the `sides` of all tiles: four arrays, whose rows each run across the raster."""
        numbers: Array = np.arange(len(self)).reshape(self.layout)
        return [
            np.concatenate([rims[at][side] for at in order.flat]).reshape(len(order), -1)
            for side, order in enumerate([numbers, numbers, numbers.T, numbers.T])
        ]


def is_masked(array: Any) -> bool:
    """Whether the blocks of a Dask array are masked arrays."""
    return bool(np.ma.isMaskedArray(array._meta))  # noqa: SLF001 - Dask has no public name for it


def sides(block: Array) -> list[Array]:
    """Copies of a tile's top and bottom rows, and of its left and right columns."""
    return [side.copy() for side in (block[0], block[-1], block[:, 0], block[:, -1])]


def _ringed(block: Array, ring: Sequence[Array]) -> Array:
    ringed = np.pad(block, 1)
    ringed[0], ringed[-1], ringed[:, 0], ringed[:, -1] = ring
    return ringed
