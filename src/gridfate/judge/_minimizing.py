"""Test-case reduction (delta debugging): make a failing input smaller, but legal and failing."""

import time
from collections.abc import Callable, Iterator

import numpy as np

from gridfate.grid import Array
from gridfate.judge import _formats
from gridfate.judge._formats import Puzzle
from gridfate.judge._rules import Problem, ice_window
from gridfate.judge.shapes.piper import turned_inward

Current = Callable[[], Puzzle]


def shrink(
    problem: Problem, puzzle: Puzzle, fails: Callable[[Puzzle], bool], seconds: float
) -> Puzzle:
    """Try simpler inputs until none fails or time is up. Each success is built on at once."""
    deadline, tried = time.monotonic() + seconds, set()
    moves = {"iceberg": _ice_moves, "civilization": _origin_moves, "piper": _arrow_moves}
    before = None
    while puzzle is not before:
        before = puzzle
        for candidate in moves[problem.name](lambda: puzzle):  # noqa: B023 - it must see updates
            if time.monotonic() > deadline:
                return puzzle
            if not candidate.table.size or _weight(candidate) >= _weight(puzzle):
                continue
            if (mark := hash(_formats.write(candidate))) in tried or any(problem.broken(candidate)):
                continue
            tried.add(mark)
            if fails(candidate):
                puzzle = candidate
    return puzzle


def _weight(puzzle: Puzzle) -> tuple[int, int, int]:
    """The measure of size that each step must lower, so that shrinking ends."""
    total = 0 if puzzle.table.dtype.kind == "S" else int(puzzle.table.sum())
    return puzzle.table.size, puzzle.world, total


def _runs(length: Callable[[], int]) -> Iterator[slice]:
    """Halves, quarters and so on down to single items, from the back, of a list that shrinks."""
    size = length()
    while size > 1:
        size = (size + 1) // 2
        for stop in range(length(), 0, -size):
            if stop <= length():
                yield slice(max(stop - size, 0), stop)


def _without_lines(current: Current) -> Iterator[Array]:
    for axis in (0, 1):
        for run in _runs(lambda: current().table.shape[axis]):  # noqa: B023 - used within the loop
            yield np.delete(current().table, run, axis)


def _ice_moves(current: Current) -> Iterator[Puzzle]:
    """Simpler ice: with rows, columns or cells removed, and then with lower heights."""

    def cropped(heights: Array) -> Puzzle:
        return Puzzle(np.pad(heights[ice_window(heights)], 1))

    yield cropped(current().table)
    yield from map(cropped, _without_lines(current))
    for run in _runs(lambda: int(np.count_nonzero(current().table))):
        heights = current().table.copy()
        heights.flat[np.flatnonzero(heights)[run]] = 0
        yield cropped(heights)
    for divisor, less in ((2, 0), (1, 1)):
        yield Puzzle(np.maximum(current().table // divisor - less, current().table > 0))
        for cell in np.argwhere(current().table > 1):
            heights = current().table.copy()
            heights[tuple(cell)] = max(heights[tuple(cell)] // divisor - less, 1)
            yield Puzzle(heights)


def _origin_moves(current: Current) -> Iterator[Puzzle]:
    """Simpler origins: fewer, then closer together, and then in a smaller world."""

    def tightened(points: Array) -> Puzzle:
        points = points - points.min(axis=0, initial=current().world) + 1
        return Puzzle(points, int(points.max(initial=2)))

    yield tightened(current().table)
    for run in _runs(lambda: len(current().table)):
        yield tightened(np.delete(current().table, run, 0))
        yield Puzzle(np.delete(current().table, run, 0), current().world)
    for axis in (0, 1):
        for edge in np.unique(current().table[:, axis])[::-1]:
            for step in (1024, 256, 64, 16, 4, 2, 1):
                points = current().table.copy()
                points[points[:, axis] >= edge, axis] -= step
                if points.min() >= 1:
                    yield tightened(points)
    yield Puzzle(current().table, max(current().world - 1, int(current().table.max())))


def _arrow_moves(current: Current) -> Iterator[Puzzle]:
    return (turned_inward(letters) for letters in _without_lines(current) if letters.size > 1)
