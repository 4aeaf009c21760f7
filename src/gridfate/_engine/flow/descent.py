"""Flow directions on a filled terrain: down its slopes, and then across its flats."""

import numpy as np

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.flow.terrain import as_reals, key_range
from gridfate._engine.flow.walks import step_lengths
from gridfate._engine.frame import Frame
from gridfate._engine.scale import Scale
from gridfate._kernels.flow import flats, steepest, waves
from gridfate._kernels.flow.flats import FLAT
from gridfate.encodings import EDGE, INTO_NODATA, NODATA, PIT, STEPS
from gridfate.encodings._writing import anticlockwise
from gridfate.grid import Array, Cell
from gridfate.grid._compass import Compass

INFINITY, DOUBLING = 255 << 23, 1 << 23  # As the bits of a float32, and as a step in those.


class Descent:
    """Steepest descent on one frame, whose border may hold the heights of other tiles.

    `directions` and their flat `offsets` are in the order that breaks ties on a flat: the sides,
    and then the corners. `_turns` puts them in the order for slopes.
    """

    def __init__(self, frame: Frame, compass: Compass) -> None:
        ways = np.array(anticlockwise(compass), np.uint8)
        order = np.argsort(ways % 2, kind="stable")
        self.frame, self.directions, self._turns = frame, ways[order], np.argsort(order)
        self.offsets = np.array(STEPS, np.int64)[self.directions] @ np.array([frame.width, 1])
        tied = np.arange(256)[:, None] >> self._turns & 1
        self._winners = np.where(tied.any(axis=1), ways[tied.argmax(axis=1)], np.uint8(FLAT))

    def slopes(self, scale: Scale, keys: Array, sides: tuple[Array, Array]) -> tuple[Array, Array]:
        """Framed codes, `FLAT` where nothing is lower, and there bits for the level neighbours."""
        frame = self.frame
        jit.expect(6 * frame.size)
        code, level = frame.new(np.uint8, NODATA), frame.new(np.uint8, 0)

        def descend(rows: slice) -> None:
            around = slice(rows.start * frame.width, (rows.stop + 2) * frame.width)
            distances = step_lengths(sides, rows)[:, self.directions].ravel()
            self._descend(scale, keys[around], distances, code[around], level[around])
            own = slice(*frame.span(rows))
            np.copyto(code[own], NODATA, where=keys[own] == scale.absent)

        runtime.in_parallel("descending", descend, runtime.row_slices(frame.shape))
        return code, level

    def _descend(self, scale: Scale, keys: Array, distances: Array, *outputs: Array) -> None:
        columns = self.frame.shape[1]
        found, heights = np.empty(columns, np.int32), _well_apart(scale, keys)
        if heights is None:
            steps = self.offsets, self.directions, self._turns, distances
            scratch = np.empty(columns), found
            steepest.descend(keys, as_reals(scale, keys), *steps, *scratch, *outputs)
        else:
            tables = self.offsets, distances, self._winners
            steepest.descend_to_lowest(heights, *tables, found, *outputs)

    def end_walks(
        self, code: Array, rim: Array, outlets: Array, origin: Cell, whole: tuple[int, int]
    ) -> None:
        """Make sinks of outlets, and of the rim's flat cells. The frame begins at `origin`."""
        sinks = rim[code[rim] == FLAT]
        rows, cols = np.add(self.frame.unflat(sinks), np.reshape(origin, (2, 1)))
        at_border = (rows == 0) | (rows == whole[0] - 1) | (cols == 0) | (cols == whole[1] - 1)
        code[sinks] = np.where(at_border, EDGE, INTO_NODATA)
        code[outlets] = PIT


def _well_apart(scale: Scale, keys: Array) -> Array | None:
    """Heights as ``float32``, if that holds them and no two drops from a cell give one slope.

    Two such heights differ by 1 part in 2**24 or more, and slopes tell 1 in 2**51 apart. So it is
    enough that their sizes, but for 0, lie within 2**24 of each other. Nodata is above them all.
    """
    if scale.key_type is not np.int32:
        return None
    low, high = key_range(keys)
    largest = max(-low, high)
    if scale.dtype.kind != "f":
        return keys.astype(np.float32) if largest <= 2**24 else None
    # The size of a key is the bits of its float. Less 1 and unsigned, that of 0 is the greatest.
    least = low if low > 0 else int((np.abs(keys) - 1).view(np.uint32).min())
    if largest >= INFINITY or largest - least > 24 * DOUBLING:
        return None
    if low < 0:
        return scale.times(keys).astype(np.float32, copy=False)
    return keys.clip(0, INFINITY).view(np.float32)  # As above, but sooner.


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

    def measure(self) -> None:
        if not self._parts:
            return
        frame = self._around.frame
        across, down = -(-frame.width // 8), -(-(frame.shape[0] + 2) // 8)
        # One array for both threads, since the allocator would keep smaller ones once freed.
        rooms = np.empty((2, 5 + waves.DIGITS, across * (down + 2) + 2), "<u8")

        def search(which: int) -> None:
            _measure(frame.width, across, self.distances[which], rooms[which])

        runtime.in_parallel("draining flats", search, range(2))

    def crossed(self) -> Array:
        """A sealed grid of codes with no loop, once the distances are measured."""
        self.cross()
        return self._around.frame.inside(self._code).copy()

    def cross(self) -> None:
        """Change the framed codes in place. On a flat that has no exit, they make loops."""
        around = self._around

        def cross(part: slice) -> None:
            scratch = np.empty((2, runtime.SLICE // 64 + 1), np.uint8)
            rasters = self._level, *self.distances, *scratch, self._code
            flats.cross(part.start, part.stop, around.offsets, around.directions, *rasters)

        runtime.in_parallel("draining flats", cross, self._parts)


def _measure(width: int, across: int, distance: Array, room: Array) -> None:
    """In a framed array, give each cell that is `UNREACHED` its steps from the nearest at 0.

    `room` has a row of blocks for each of two queues, the unreached, two fronts, and the digits.
    """
    queues, masks, margin = room[:2].ravel().view(np.int64), room[2:], across + 1
    masks.fill(0)
    unreached, front = masks[:2, margin:].view(np.uint8)
    waves.pack(width, distance, front, unreached)
    masks = masks.astype(np.uint64, copy=False)
    shores = np.flatnonzero(masks[1])
    queues[: len(shores)] = shores
    state = masks[0], masks[1:3].ravel(), queues, masks[3:].ravel()
    wave, count = 0, len(shores)
    while count:
        wave, count = waves.advance(wave, count, 4 * runtime.SLICE, across, *state)
    ones, twos, fours = masks[3:, margin:].astype("<u8", copy=False).view(np.uint8)
    waves.unpack(width, ones, twos, fours, distance)
