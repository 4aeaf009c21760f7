"""Flow directions on a filled terrain: down its slopes, and then across its flats."""

import numpy as np

from gridfate import runtime
from gridfate._base.spacing import Spacing
from gridfate._engine.terrain import Terrain
from gridfate._engine.walks import step_lengths
from gridfate._kernels import descent, flats, jit
from gridfate._kernels.flats import FLAT
from gridfate.encodings import EDGE, INTO_NODATA, NODATA, PIT, STEPS
from gridfate.encodings.writing import anticlockwise
from gridfate.grid import Array, index_type
from gridfate.grid.compass import Compass


def flow_codes(terrain: Terrain, spacing: Spacing, compass: Compass) -> Array:
    """A sealed grid of codes, with no loop."""
    frame = terrain.frame
    jit.expect(6 * frame.size)
    directions = np.array(anticlockwise(compass), np.uint8)
    offsets = np.array(STEPS, np.int64)[directions] @ np.array([frame.width, 1])
    code, level = _descend(terrain, spacing, directions, offsets)
    _end_walks(terrain, code)
    _cross_flats(frame.span(), directions, offsets, code, level)
    return frame.inside(code).copy()


def _descend(
    terrain: Terrain, spacing: Spacing, directions: Array, offsets: Array
) -> tuple[Array, Array]:
    """Framed codes, which are `FLAT` where nothing is lower, and each cell's level neighbours."""
    frame, keys, sides = terrain.frame, terrain.level, spacing.sides
    code, level = frame.new(np.uint8, NODATA), runtime.zeros(frame.size, np.uint8)

    def descend(rows: slice) -> None:
        missing = frame.inside(keys)[rows] == terrain.scale.absent
        around = slice(rows.start * frame.width, (rows.stop + 2) * frame.width)
        distances = step_lengths(sides, rows)[:, directions].ravel()
        frame.inside(code)[rows] = FLAT
        descent.descend(
            keys[around],
            terrain.reals(keys[around]),
            offsets,
            directions,
            distances,
            np.empty(frame.shape[1]),
            code[around],
            level[around],
        )
        np.copyto(frame.inside(code)[rows], NODATA, where=missing)

    runtime.in_parallel("descending", descend, runtime.row_slices(frame.shape))
    return code, level


def _end_walks(terrain: Terrain, code: Array) -> None:
    height, width = terrain.frame.shape
    sinks = terrain.rim[code[terrain.rim] == FLAT]
    rows, cols = terrain.frame.unflat(sinks)
    at_border = (rows == 0) | (rows == height - 1) | (cols == 0) | (cols == width - 1)
    code[sinks] = np.where(at_border, EDGE, INTO_NODATA)
    code[terrain.outlets] = PIT


def _cross_flats(
    span: tuple[int, int], directions: Array, offsets: Array, code: Array, level: Array
) -> None:
    parts = runtime.slices(*span)
    to_exit, from_higher = np.full((2, len(code)), flats.OFF_FLAT, np.uint8)

    def mark(part: slice) -> int:
        flats.mark_shores(part.start, part.stop, offsets, code, level, to_exit, from_higher)
        return int(np.count_nonzero(code[part] == FLAT))

    counts = runtime.in_parallel("draining flats", mark, parts)
    parts = [part for part, count in zip(parts, counts, strict=True) if count]
    runtime.in_parallel(
        "draining flats",
        lambda distance: _measure(distance, parts, sum(counts), offsets),
        (to_exit, from_higher),
    )
    sides_first = np.argsort(directions % 2, kind="stable")

    def cross(part: slice) -> None:
        greatest = np.zeros(part.stop - part.start, np.uint8)
        tables = offsets, directions, sides_first
        flats.cross(part.start, part.stop, *tables, level, to_exit, from_higher, greatest, code)

    runtime.in_parallel("draining flats", cross, parts)


def _measure(distance: Array, parts: list[slice], flat_cells: int, offsets: Array) -> None:
    queue, head, tail = np.empty(flat_cells + 1, index_type(len(distance))), 0, 0
    for part in parts:
        shore = part.start + np.flatnonzero(distance[part] == 0)
        queue[tail : tail + len(shore)] = shore
        tail += len(shore)
    while head < tail:
        head, tail = flats.measure(head, tail, 16 * runtime.SLICE, offsets, distance, queue)
