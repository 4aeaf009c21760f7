"""A parallel topological sort of a flow network, and sums upstream and downstream along it."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.masks import list_cells
from gridfate._kernels.flow import successors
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
    """The in-degree of each flat cell, from the cells whose codes are below `live_codes`."""
    counts = runtime.zeros(len(code), np.uint8)

    def count(part: slice) -> None:
        successors.count_inflows(part.start, part.stop, code, offsets, live_codes, counts)

    runtime.in_parallel(stage, count, runtime.slices(0, len(code)))
    return counts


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
        waiting: Array,
        absent: int,
        strips: list[slice],
        seams: list[Array],
    ) -> None:
        """`waiting` counts each node's inflows. `seams` has the nodes that cross after each strip.

        Kahn's method *peels* off the nodes that nothing flows into. Strips are peeled side by side
        with their seams held back, and then joined in groups until one is left. The last seam is
        that of wrapped axes, which may lead anywhere. Nodes with the code `absent` take no part.
        """
        self.code, self.offsets, self.index = code, offsets, index_type(len(code))
        for seam in seams:
            waiting[seam] += 1
        orders = self._peel_strips(strips, absent, waiting)
        self._rounds = [orders]
        blocks = [
            _Block(strip.stop - strip.start - len(order), seam)
            for strip, order, seam in zip(strips, orders, seams, strict=True)
        ]
        while len(blocks) > 1:
            blocks = self._join_blocks(blocks, waiting)
        if len(seams[-1]):
            self._join_blocks([*blocks, _Block(0, _NONE)], waiting)
        self.heads, self.lengths = self._find_loops(waiting)

    @classmethod
    def of_grid(cls, code: Array, wrap: tuple[int, ...] = ()) -> "Network":
        """The network of a sealed grid of codes, without its nodata."""
        jit.expect(1.5 * code.size)
        width = code.shape[1]
        crossing, targets = crossings(code, wrap)
        flat, offsets = flat_steps(code, crossing, targets)
        waiting = count_inflows("ordering", flat, offsets, NODATA)
        np.add.at(waiting, targets, 1)
        rows = runtime.row_slices(code.shape, STRIP_ROWS)
        strips = [slice(strip.start * width, strip.stop * width) for strip in rows]
        rise = np.array([step[0] for step in STEPS] + [0] * 4, np.int8)
        seams = [
            (row - 1) * width + np.flatnonzero(rise.take(code[row - 1 : row + 1]) == [[1], [-1]])
            for row in (strip.start for strip in rows[1:])
        ]
        return cls(flat, offsets, waiting, NODATA, strips, [*seams, crossing])

    @classmethod
    def of_graph(cls, successor: Array) -> "Network":
        """The network ``node -> successor[node]``, in which every node has a code of its own."""
        count = len(successor)
        jit.expect(1.5 * count)
        code = np.arange(count, dtype=np.int64)
        waiting = np.bincount(successor, minlength=count)
        return cls(code, successor - code, waiting, count, [slice(0, count)], [_NONE])

    def _peel_strips(self, strips: list[slice], absent: int, waiting: Array) -> list[Array]:
        queues = runtime.empty(len(self.code) + len(strips), self.index)  # One spare place each.

        def peel(number: int) -> Array:
            part = strips[number]
            queue = queues[part.start + number : part.stop + number + 1]
            springs = (waiting[part] == 0) & (self.code[part] != absent)
            return self._peel(queue, list_cells(springs, part.start, queue), waiting)

        return runtime.in_parallel("ordering", peel, range(len(strips)))

    def _join_blocks(self, blocks: list[_Block], waiting: Array) -> list[_Block]:
        """Add a round in which each group of blocks becomes one."""

        def join(group: list[_Block]) -> tuple[Array, _Block]:
            held = np.concatenate([_NONE, *(block.seam for block in group[:-1])])
            waiting[held] -= 1
            ready, unpeeled = held[waiting[held] == 0], sum(block.unpeeled for block in group)
            queue = np.empty(unpeeled + 1, self.index)
            queue[: len(ready)] = ready
            order = self._peel(queue, len(ready), waiting)
            return order, _Block(unpeeled - len(order), group[-1].seam)

        groups = [blocks[group] for group in runtime.slices(0, len(blocks), GROUP)]
        joined = runtime.in_parallel("ordering", join, groups)
        self._rounds.append([order for order, _ in joined])
        return [block for _, block in joined]

    def _peel(self, queue: Array, tail: int, waiting: Array) -> Array:
        head = 0
        while head < tail:
            steps = 16 * runtime.SLICE
            head, tail = successors.peel(head, tail, steps, self.code, self.offsets, waiting, queue)
        return queue[:tail]

    def _find_loops(self, waiting: Array) -> tuple[Array, Array]:
        heads, lengths = [], []
        room = np.empty(min(runtime.SLICE, len(waiting)), self.index)
        for part in runtime.in_turn("finding loops", runtime.slices(0, len(waiting))):
            left = room[: list_cells(waiting[part] != 0, part.start, room)]
            length = np.zeros(len(left), self.index)
            successors.trace_loops(left, self.code, self.offsets, waiting, length)
            heads.append(left[length > 0])
            lengths.append(length[length > 0])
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

    def pass_downstream(self, stage: str, kernel: Callable[..., None], *values: Array) -> None:
        """Run a kernel over the nodes that are on no loop, each before its successor."""
        jit.expect(0.3 * len(self.code))

        def carry(order: Array) -> None:
            for part in runtime.slices(0, len(order), 16 * runtime.SLICE):
                kernel(order[part], self.code, self.offsets, *values)

        for orders in self._rounds:
            runtime.in_parallel(stage, carry, orders)

    def accumulate(self, values: Array) -> Array:
        """Add to each node, in place, the values of all that walk through it."""
        self.pass_downstream("accumulating", successors.add_downstream, values)
        for part, nodes in self._loops():
            values[nodes] = np.repeat(self._around(np.add, values[nodes], part), self.lengths[part])
        return values

    def inherit(self, values: Array) -> Array:
        """Add to each node, in place, the values downstream, as far as its first loop node."""
        jit.expect(0.3 * len(values))

        def carry(order: Array) -> None:
            for part in reversed(runtime.slices(0, len(order), 16 * runtime.SLICE)):
                successors.add_upstream(order[part], self.code, self.offsets, values)

        for orders in reversed(self._rounds):
            runtime.in_parallel("tracing", carry, orders)
        return values

    def labels(self) -> Array:
        """The loop at which each node ends, from 1."""
        labels = runtime.zeros(len(self.code), self.index)
        self.set_loops(labels, np.arange(1, len(self.heads) + 1, dtype=self.index))
        return self.inherit(labels)

    def distances(self, strides: Array) -> Array:
        """In place, the sum of the strides from each node to its loop."""
        for _, nodes in self._loops():
            strides[nodes] = 0
        return self.inherit(strides)
