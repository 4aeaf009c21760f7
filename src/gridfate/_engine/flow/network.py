"""A parallel topological sort of a flow network, and sums upstream and downstream along it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.masks import list_cells
from gridfate._kernels.flow import successors
from gridfate._kernels.flow.successors import GRID_UNIT
from gridfate.encodings import NODATA, STEPS
from gridfate.grid import Array, index_type

STRIP_ROWS = 128  # In thinner strips, too many cells lie below a seam and wait for a later round.
GROUP = 4  # Strips joined in a round.
_NONE = np.zeros(0, np.intp)


def offsets_for(width: int) -> Array:
    """The change of flat index for each code."""
    return np.array([rows * width + cols for rows, cols in STEPS] + [0] * 4, np.int64)


def crossings(code: Array, wrap: tuple[int, ...]) -> tuple[Array, Array]:
    """The flat cells that step off a wrapped axis and no other, and the cells that they reach."""
    if not (wrap and code.size):
        return _NONE, _NONE
    height, width = code.shape
    ends = ([0, height - 1], range(width)), (range(height), [0, width - 1])
    rims = [np.ravel_multi_index(np.ix_(*ends[axis]), code.shape).ravel() for axis in wrap]
    cells = np.unique(np.concatenate(rims))
    cells = cells[code.ravel()[cells] < len(STEPS)]
    ahead = np.divmod(cells, width) + np.array(STEPS)[code.ravel()[cells]].T
    leaving = ((ahead < 0) | (ahead >= [[height], [width]])).any(axis=0)
    return cells[leaving], np.ravel_multi_index(tuple(ahead[:, leaving]), code.shape, mode="wrap")


def flat_steps(code: Array, cells: Array, targets: Array) -> tuple[Array, Array]:
    """A grid's flat codes and their offsets. `crossings` get codes of their own, above `NODATA`."""
    flat, offsets = code.ravel(), offsets_for(code.shape[1])
    if not len(cells):
        return flat, offsets
    jumps, which = np.unique(targets - cells, return_inverse=True)
    flat = flat.copy()
    flat[cells] = len(offsets) + which
    return flat, np.concatenate([offsets, jumps])


def count_inflows(stage: str, code: Array, offsets: Array, live_codes: int) -> Array:
    """The state of each flat cell, with the inflows from cells of codes below `live_codes`."""
    state = runtime.empty(len(code), np.uint8)

    def count(part: slice) -> None:
        np.bitwise_and(code[part], GRID_UNIT - 1, out=state[part])
        successors.count_inflows(part.start, part.stop, code, offsets, live_codes, state)

    runtime.in_parallel(stage, count, runtime.slices(0, len(code)))
    return state


def _seams(code: Array, rows: Array) -> list[Array]:
    """For each of some rows, the flat cells that step between it and the row above."""
    width = code.shape[1]
    # Codes 1 to 3 step down, and 5 to 7 up. Lower ones wrap round in the subtraction.
    steps = np.hstack([code[rows - 1] - 1, code[rows] - 5]) < 3
    return [(row - 1) * width + np.flatnonzero(both) for row, both in zip(rows, steps, strict=True)]


class _Block(NamedTuple):
    """Neighbouring strips that have been sorted as one."""

    unpeeled: int  # The number of its nodes that are not yet in any order.
    seam: Array  # The nodes that cross between this block and the next.


class Network:
    """Nodes in an order in which each comes before its successor, and the loops that remain.

    A node that is its own successor counts here as a loop of one. `heads` holds the first node
    of each loop, ascending, and `lengths` their lengths.
    """

    def __init__(
        self,
        code: Array,
        offsets: Array,
        state: Array,
        unit: int,
        absent: int,
        strips: list[slice],
        seams: list[Array],
    ) -> None:
        """`seams` has the nodes that cross after each strip. See `successors` for `state`.

        Kahn's method *peels* off the nodes that nothing flows into. Strips are peeled side by side
        with their seams held back, and then joined in groups until one is left. The last seam is
        that of wrapped axes, which may lead anywhere. Nodes with the code `absent` take no part.
        """
        self.code, self.offsets, self.index = code, offsets, index_type(len(code))
        self._unit = unit
        for seam in seams:
            state[seam] += unit
        self._strips, self._orders = strips, self._peel_strips(strips, absent, state)
        self._joins: list[list[Array]] = []  # The orders of each later round.
        blocks = [
            _Block(strip.stop - strip.start - len(order), seam)
            for strip, order, seam in zip(strips, self._orders, seams, strict=True)
        ]
        while len(blocks) > 1:
            blocks = self._join_blocks(blocks, state, state)
        if len(seams[-1]):  # A crossing's code may not fit in its state.
            self._join_blocks([*blocks, _Block(0, _NONE)], code, state)
        self.heads, self.lengths = self._find_loops(state)

    @classmethod
    def of_grid(cls, code: Array, wrap: tuple[int, ...] = ()) -> "Network":
        """The network of a sealed grid of codes, without its nodata."""
        jit.expect(1.5 * code.size)
        width = code.shape[1]
        crossing, targets = crossings(code, wrap)
        flat, offsets = flat_steps(code, crossing, targets)
        state = count_inflows("ordering", flat, offsets, NODATA)
        np.add.at(state, targets, GRID_UNIT)
        rows = runtime.row_slices(code.shape, STRIP_ROWS)
        strips = [slice(strip.start * width, strip.stop * width) for strip in rows]
        seams = _seams(code, np.array([strip.start for strip in rows[1:]], np.intp))
        return cls(flat, offsets, state, GRID_UNIT, NODATA, strips, [*seams, crossing])

    @classmethod
    def of_graph(cls, successor: Array) -> "Network":
        """The network ``node -> successor[node]``, in which every node has a code of its own."""
        count = len(successor)
        jit.expect(1.5 * count)
        code, unit = np.arange(count, dtype=np.int64), max(count, GRID_UNIT)
        state = code + unit * np.bincount(successor, minlength=count)
        return cls(code, successor - code, state, unit, count, [slice(0, count)], [_NONE])

    def _peel_strips(self, strips: list[slice], absent: int, state: Array) -> list[Array]:
        queues = runtime.empty(len(self.code) + len(strips), self.index)  # One spare place each.

        def peel(number: int) -> Array:
            part = strips[number]
            queue = queues[part.start + number : part.stop + number + 1]
            tail = list_cells(state[part] < absent, part.start, queue)
            return self._peel(queue, tail, state, state, sparse=False)

        return runtime.in_parallel("ordering", peel, range(len(strips)))

    def _join_blocks(self, blocks: list[_Block], code: Array, state: Array) -> list[_Block]:
        """Add a round in which each group of blocks becomes one."""

        def join(group: list[_Block]) -> tuple[Array, _Block]:
            held = np.concatenate([_NONE, *(block.seam for block in group[:-1])])
            state[held] -= self._unit
            ready, unpeeled = held[state[held] < self._unit], sum(block.unpeeled for block in group)
            queue = np.empty(unpeeled + 1, self.index)
            queue[: len(ready)] = ready
            order = self._peel(queue, len(ready), code, state, sparse=True)
            return order, _Block(unpeeled - len(order), group[-1].seam)

        groups = [blocks[group] for group in runtime.slices(0, len(blocks), GROUP)]
        joined = runtime.in_parallel("ordering", join, groups)
        self._joins.append([order for order, _ in joined])
        return [block for _, block in joined]

    def _peel(self, queue: Array, tail: int, code: Array, state: Array, *, sparse: bool) -> Array:
        head, tables = 0, (code, self.offsets, self._unit, state, queue)
        while head < tail:
            head, tail = successors.peel(head, tail, 16 * runtime.SLICE, sparse, *tables)
        return queue[:tail]

    def _find_loops(self, state: Array) -> tuple[Array, Array]:
        heads, lengths = [], []
        tables = self.code, self.offsets, self._unit, state
        room = np.empty((2, min(runtime.SLICE, len(state))), self.index)
        for part in runtime.in_turn("finding loops", runtime.slices(0, len(state))):
            count = successors.trace_loops(part.start, part.stop, *tables, *room)
            heads.append(room[0, :count].copy())
            lengths.append(room[1, :count].copy())
        all_heads = np.concatenate(heads)
        del heads  # Before the next copy is made.
        return all_heads, np.concatenate(lengths)

    def walk(self, starts: Any, lengths: Any) -> Array:
        """The nodes of walks of given lengths, one after another."""
        starts, lengths = np.asarray(starts, self.index), np.asarray(lengths, self.index)
        nodes = np.empty(lengths.sum(dtype=np.int64), self.index)
        successors.walk(starts, lengths, self.code, self.offsets, nodes)
        return nodes

    def successors(self, nodes: Array) -> Array:
        return (nodes + self.offsets[self.code[nodes]]).astype(nodes.dtype)

    def loop_nodes(self) -> Array:
        """The nodes of every loop, one loop after another."""
        return self.walk(self.heads, self.lengths)

    def _loops(self) -> Iterator[tuple[slice, Array]]:
        """Some loops at a time, with their nodes. On a sea of pits, every cell is one."""
        for part in runtime.slices(0, len(self.heads)):
            yield part, self.walk(self.heads[part], self.lengths[part])

    def _around(self, combine: np.ufunc, values: Array, part: slice) -> Array:
        starts = np.cumsum(self.lengths[part], dtype=np.int64) - self.lengths[part]
        return combine.reduceat(values, starts, dtype=values.dtype)

    def around_loops(self, combine: np.ufunc, values: Array) -> Array:
        """The sum, or the least, of the values around each loop."""
        return self._around(combine, values[self.loop_nodes()], slice(None))

    def set_loops(self, values: Array, by_loop: Array) -> None:
        """Give every node of each loop that loop's value."""
        for part, nodes in self._loops():
            values[nodes] = np.repeat(by_loop[part], self.lengths[part])

    def _load(self, strip: slice, *values: Array) -> None:
        """Read a strip into the cache in order, which is far quicker than as its walks meet it."""
        for array in (self.code, *values):
            array[strip].max(initial=0)

    def pass_downstream(
        self,
        stage: str,
        kernel: Callable[..., None],
        *values: Array,
        fill: Callable[[slice], None] | None = None,
    ) -> None:
        """Run a kernel over the nodes that are on no loop, each before its successor.

        It is first told whether the nodes are sparse. `fill` may set the values of each strip just
        before its turn, which leaves them in cache.
        """
        jit.expect(0.3 * len(self.code))

        def carry(order: Array, sparse: bool = True) -> None:
            for part in runtime.slices(0, len(order), 16 * runtime.SLICE):
                kernel(sparse, order[part], self.code, self.offsets, *values)

        def carry_strip(number: int) -> None:
            if fill:
                fill(self._strips[number])
            else:
                self._load(self._strips[number], *values)
            carry(self._orders[number], sparse=False)

        runtime.in_parallel(stage, carry_strip, range(len(self._strips)))
        for orders in self._joins:
            runtime.in_parallel(stage, carry, orders)

    def accumulate(self, values: Array, fill: Callable[[slice], None] | None = None) -> Array:
        """Add to each node, in place, the values of all that walk through it."""
        self.pass_downstream("accumulating", successors.add_downstream, values, fill=fill)
        for part, nodes in self._loops():
            values[nodes] = np.repeat(self._around(np.add, values[nodes], part), self.lengths[part])
        return values

    def _pass_upstream(self, kernel: Callable[..., None], values: Array) -> Array:
        jit.expect(0.3 * len(values))

        def carry(order: Array) -> None:
            for part in reversed(runtime.slices(0, len(order), 16 * runtime.SLICE)):
                kernel(order[part], self.code, self.offsets, values)

        def carry_strip(number: int) -> None:
            self._load(self._strips[number], values)
            carry(self._orders[number])

        for orders in reversed(self._joins):
            runtime.in_parallel("tracing", carry, orders)
        runtime.in_parallel("tracing", carry_strip, range(len(self._strips)))
        return values

    def inherit(self, values: Array) -> Array:
        """Add to each node, in place, the values downstream, as far as its first loop node."""
        return self._pass_upstream(successors.add_upstream, values)

    def labels(self) -> Array:
        """The loop at which each node ends, from 1."""
        labels = runtime.zeros(len(self.code), self.index)
        self.set_loops(labels, np.arange(1, len(self.heads) + 1, dtype=self.index))
        return self._pass_upstream(successors.copy_upstream, labels)

    def distances(self, strides: Array) -> Array:
        """In place, the sum of the strides from each node to its loop."""
        for _, nodes in self._loops():
            strides[nodes] = 0
        return self.inherit(strides)

    def longest_walks(self, strides: Array) -> Array:
        """The greatest sum of strides on a walk that ends in each node."""
        longest = runtime.zeros(len(strides), np.float64)
        self.pass_downstream("measuring", successors.lengthen_downstream, strides, longest)
        for part, nodes in self._loops():
            jit.expect(2 * len(nodes))
            tables = self.lengths[part], strides, longest[nodes], longest
            successors.lengthen_round_loops(nodes, *tables)
        return longest
