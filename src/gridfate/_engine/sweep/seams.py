"""Periodic boundaries: the pairs of cells that are neighbours across a wrapped axis's seam."""

import itertools
from collections.abc import Iterator

import numpy as np

from gridfate import runtime
from gridfate._engine.frame import Frame
from gridfate.grid import Array, Cell


def crossings(frame: Frame, connectivity: int, key: Array) -> Iterator[tuple[Array, Array, Cell]]:
    """Each pair of present neighbours across a seam, once: two framed cells, and their turns.

    The *turns* have 1 or -1 for each axis whose seam the step crosses. Pairs come in batches that
    share them, since on a thin grid there are up to 13 for each cell.
    """
    for step, turns in _leaving(frame, connectivity):
        starts = map(_starts, frame.shape, step, turns)
        cells = frame.flat(*np.ix_(*starts)).ravel().astype(frame.index)
        offset = int(np.dot(step - np.multiply(turns, frame.shape), frame.strides))
        for part in runtime.slices(0, len(cells)):
            here, there = cells[part], cells[part] + offset
            kept = np.maximum(key[here], key[there]) < np.iinfo(key.dtype).max
            yield here[kept], there[kept], turns


def _starts(length: int, step: int, crosses: int) -> Array:
    """The places along an axis from which a step crosses its seam, or from which it does not."""
    reached = np.arange(length) + step
    return np.flatnonzero(((reached < 0) | (reached >= length)) == bool(crosses))


def _leaving(frame: Frame, connectivity: int) -> Iterator[tuple[Cell, Cell]]:
    """Each forward step, with each choice of the seams that it could cross."""
    steps = frame.steps(connectivity)
    for step in steps[len(steps) // 2 :]:
        choices = ({0, by} if axis in frame.wrap else {0} for axis, by in enumerate(step))
        yield from ((step, turns) for turns in itertools.product(*choices) if any(turns))
