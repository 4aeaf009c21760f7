"""Order a network in which each node has one successor, and carry values along it."""

from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._kernels import flow, jit
from gridfate.encodings import EDGE, INTO_NODATA, NODATA, STEPS
from gridfate.grid import Array, index_type

STRIP_ROWS = 128  # In thinner strips, too many cells lie below a seam and wait for one thread.


def seal(code: Array) -> Array:
    """End, in place, every walk that is about to leave the grid or enter nodata."""
    height, width = code.shape
    for value, (rows, cols) in enumerate(STEPS):
        for step, view in ((rows, code), (cols, code.T)):
            if step and code.size:
                rim = view[0 if step < 0 else -1]
                rim[rim == value] = EDGE
    if code.max(initial=0) < NODATA:
        return code
    flat, offsets = code.ravel(), offsets_for(width)

    def stop_at_nodata(part: slice) -> None:
        for value, offset in enumerate(offsets[:8].tolist()):
            low, high = max(part.start, -offset), min(part.stop, height * width - offset)
            if low < high:
                cells, ahead = flat[low:high], flat[low + offset : high + offset]
                np.copyto(cells, INTO_NODATA, where=(cells == value) & (ahead == NODATA))

    runtime.in_parallel("reading directions", stop_at_nodata, runtime.slices(0, code.size))
    return code


def offsets_for(width: int) -> Array:
    """The change of flat index for each code."""
    return np.array([rows * width + cols for rows, cols in STEPS] + [0] * 4, np.int64)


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
        live_codes: int,
        strips: list[slice],
        exits: Array,
    ) -> None:
        """Peel each strip up to its `exits`, the nodes that lead out of it; then peel the rest."""
        self.code, self.offsets, self.index = code, offsets, index_type(len(code))
        order = np.empty(len(code) + len(strips), self.index)

        def peel_strip(number: int) -> Array:
            part = strips[number]
            queue = order[part.start + number : part.stop + number + 1]
            springs = flow.list_springs(part.start, code[part], live_codes, waiting[part], queue)
            return self._peel(queue, springs, waiting)

        waiting[exits] += 1
        self._strips: list[slice] = []
        done = 0
        for peeled in runtime.in_parallel("ordering", peel_strip, range(len(strips))):
            order[done : done + len(peeled)] = peeled
            self._strips.append(slice(done, done + len(peeled)))
            done += len(peeled)
        waiting[exits] -= 1
        ready = exits[waiting[exits] == 0]
        order[done : done + len(ready)] = ready
        rest = self._peel(order[done:], len(ready), waiting)
        self._order, self._rest = order, runtime.slices(done, done + len(rest))
        self.heads, self.lengths = self._find_loops(waiting)

    @classmethod
    def of_grid(cls, code: Array) -> "Network":
        """The network of a sealed grid of codes, without its nodata."""
        jit.expect(1.5 * code.size)
        width, flat = code.shape[1], code.ravel()
        offsets, waiting = offsets_for(width), np.zeros(code.size, np.uint8)
        runtime.in_parallel(
            "ordering",
            lambda part: flow.count_inflows(part.start, part.stop, flat, offsets, NODATA, waiting),
            runtime.slices(0, code.size),
        )
        rows = runtime.row_slices(code.shape, STRIP_ROWS)
        strips = [slice(strip.start * width, strip.stop * width) for strip in rows]
        rise = np.array([step[0] for step in STEPS] + [0] * 4, np.int8)
        exits = [
            row * width + np.flatnonzero(rise.take(code[row]) == step)
            for strip in rows[1:]
            for row, step in ((strip.start - 1, 1), (strip.start, -1))
        ]
        return cls(flat, offsets, waiting, NODATA, strips, np.concatenate([_NONE, *exits]))

    @classmethod
    def of_graph(cls, successor: Array) -> "Network":
        """The network ``node -> successor[node]``, in which every node has a code of its own."""
        count = len(successor)
        jit.expect(1.5 * count)
        code = np.arange(count, dtype=np.int64)
        waiting = np.bincount(successor, minlength=count)
        return cls(code, successor - code, waiting, count, [slice(0, count)], _NONE)

    def _peel(self, queue: Array, tail: int, waiting: Array) -> Array:
        head = 0
        while head < tail:
            steps = 16 * runtime.SLICE
            head, tail = flow.peel(head, tail, steps, self.code, self.offsets, waiting, queue)
        return queue[:tail]

    def _find_loops(self, waiting: Array) -> tuple[Array, Array]:
        heads, lengths = [], []
        for part in runtime.in_turn("finding loops", runtime.slices(0, len(waiting))):
            left = (part.start + np.flatnonzero(waiting[part] != 0)).astype(self.index)
            length = np.zeros(len(left), self.index)
            flow.trace_loops(left, self.code, self.offsets, waiting, length)
            heads.append(left[length > 0])
            lengths.append(length[length > 0])
        return np.concatenate(heads), np.concatenate(lengths)

    def walk(self, starts: Any, lengths: Any) -> Array:
        """The nodes of walks of given lengths, one after another."""
        starts, lengths = np.asarray(starts, self.index), np.asarray(lengths, self.index)
        nodes = np.empty(lengths.sum(dtype=np.int64), self.index)
        flow.walk(starts, lengths, self.code, self.offsets, nodes)
        return nodes

    def loop_nodes(self) -> Array:
        """The nodes of every loop, one loop after another."""
        return self.walk(self.heads, self.lengths)

    def loop_totals(self, values: Array) -> Array:
        """The sum of the values around each loop."""
        starts = np.cumsum(self.lengths, dtype=np.int64) - self.lengths
        return np.add.reduceat(values[self.loop_nodes()], starts, dtype=values.dtype)

    def accumulate(self, values: Array) -> Array:
        """Add to each node, in place, the values of all that walk through it."""
        jit.expect(0.3 * len(values))

        def carry(part: slice) -> None:
            flow.add_downstream(self._order[part], self.code, self.offsets, values)

        runtime.in_parallel("accumulating", carry, self._strips)
        for part in runtime.in_turn("accumulating", self._rest):
            carry(part)
        values[self.loop_nodes()] = np.repeat(self.loop_totals(values), self.lengths)
        return values

    def inherit(self, values: Array) -> Array:
        """Add to each node, in place, the values along its walk, up to its first on a loop."""
        jit.expect(0.3 * len(values))

        def carry(part: slice) -> None:
            flow.add_upstream(self._order[part], self.code, self.offsets, values)

        for part in runtime.in_turn("tracing", self._rest[::-1]):
            carry(part)
        runtime.in_parallel("tracing", carry, self._strips)
        return values

    def labels(self) -> Array:
        """The loop at which each node ends, from 1."""
        labels = np.zeros(len(self.code), self.index)
        numbers = np.arange(1, len(self.heads) + 1, dtype=self.index)
        labels[self.loop_nodes()] = np.repeat(numbers, self.lengths)
        return self.inherit(labels)

    def distances(self, strides: Array) -> Array:
        """In place, the sum of the strides from each node to its loop."""
        strides[self.loop_nodes()] = 0
        return self.inherit(strides)


_NONE = np.zeros(0, np.intp)
