"""Flow directions on a filled terrain: down its slopes, and then across its flats."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.terrain import as_reals
from gridfate._engine.flow.walks import step_lengths
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._kernels.flow import flats, steepest
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import EDGE, INTO_NODATA, NODATA, PIT, STEPS
from gridfate.encodings._writing import anticlockwise
from gridfate.grid import Array, Cell, index_type
from gridfate.grid._compass import Compass


class Descent:
    """Steepest descent on one frame, whose border may hold the heights of other tiles.

    `directions` and their flat `offsets` are in the order that breaks ties.
    """

    def __init__(self, frame: Frame, compass: Compass) -> None:
        self.frame, self.directions = frame, np.array(anticlockwise(compass), np.uint8)
        self.offsets = np.array(STEPS, np.int64)[self.directions] @ np.array([frame.width, 1])

    def slopes(self, scale: Scale, keys: Array, sides: tuple[Array, Array]) -> tuple[Array, Array]:
        """Framed codes, which are `FLAT` where nothing is lower, and bits for level neighbours."""
        frame = self.frame
        jit.expect(6 * frame.size)
        code, level = frame.new(np.uint8, NODATA), runtime.zeros(frame.size, np.uint8)

        def descend(rows: slice) -> None:
            missing = frame.inside(keys)[rows] == scale.absent
            around = slice(rows.start * frame.width, (rows.stop + 2) * frame.width)
            distances = step_lengths(sides, rows)[:, self.directions].ravel()
            steps = self.offsets, self.directions, distances
            heights, scratch = as_reals(scale, keys[around]), np.empty(frame.shape[1])
            frame.inside(code)[rows] = FLAT
            steepest.descend(keys[around], heights, *steps, scratch, code[around], level[around])
            np.copyto(frame.inside(code)[rows], NODATA, where=missing)

        runtime.in_parallel("descending", descend, runtime.row_slices(frame.shape))
        return code, level

    def end_walks(
        self, code: Array, rim: Array, outlets: Array, origin: Cell, whole: tuple[int, int]
    ) -> None:
        """Make sinks of outlets, and of the rim's flat cells. The frame begins at `origin`."""
        sinks = rim[code[rim] == FLAT]
        rows, cols = np.add(self.frame.unflat(sinks), np.reshape(origin, (2, 1)))
        at_border = (rows == 0) | (rows == whole[0] - 1) | (cols == 0) | (cols == whole[1] - 1)
        code[sinks] = np.where(at_border, EDGE, INTO_NODATA)
        code[outlets] = PIT


class Flats:
    """Resolves the flats that `Descent.slopes` left, by two breadth-first searches.

    `distances` are from each flat's exits and from higher ground. Until `measure` has run, only the
    cells beside those have theirs.
    """

    def __init__(self, around: Descent, code: Array, level: Array) -> None:
        self._around, self._code, self._level = around, code, level
        self.distances = np.full((2, len(code)), flats.OFF_FLAT, np.uint8)

        def mark(part: slice) -> int:
            flats.mark_shores(part.start, part.stop, around.offsets, code, level, *self.distances)
            return int(np.count_nonzero(code[part] == FLAT))

        parts = runtime.slices(*around.frame.span())
        counts = runtime.in_parallel("draining flats", mark, parts)
        self._parts = [part for part, count in zip(parts, counts, strict=True) if count]
        self._count = sum(counts)

    def measure(self) -> None:
        runtime.in_parallel("draining flats", self._measure, list(self.distances))

    def _measure(self, distance: Array) -> None:
        queue, head, tail = np.empty(self._count + 1, index_type(len(distance))), 0, 0
        for part in self._parts:
            shore = part.start + np.flatnonzero(distance[part] == 0)
            queue[tail : tail + len(shore)] = shore
            tail += len(shore)
        offsets = self._around.offsets
        while head < tail:
            head, tail = flats.measure(head, tail, 16 * runtime.SLICE, offsets, distance, queue)

    def crossed(self) -> Array:
        """A sealed grid of codes with no loop, once the distances are measured."""
        around = self._around
        tables = around.offsets, around.directions, np.argsort(around.directions % 2, kind="stable")

        def cross(part: slice) -> None:
            greatest = np.zeros(part.stop - part.start, np.uint8)
            rasters = self._level, *self.distances, greatest, self._code
            flats.cross(part.start, part.stop, *tables, *rasters)

        runtime.in_parallel("draining flats", cross, self._parts)
        return around.frame.inside(self._code).copy()
