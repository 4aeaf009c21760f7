"""The three contest problems: what the judge promises, and the answer."""

import warnings
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from gridfate.erosion import erode
from gridfate.errors import InputError, InputWarning
from gridfate.flooding import flood
from gridfate.grid import Array, first_cell
from gridfate.judge._formats import Puzzle, read_civilization, read_iceberg, read_piper
from gridfate.judge._names import problem_name
from gridfate.points import grow_points


class Broken(NamedTuple):
    """A promise that an input breaks, and what that means for the answer, if anything."""

    promise: str
    outcome: str | None = None


class Problem(NamedTuple):
    """A contest problem: its name, its limits, and how to read, validate and answer an input."""

    name: str
    seconds: int  # The judge's limits for compiled languages.
    megabytes: int
    read: Callable[[bytes | str], Puzzle]
    broken: Callable[[Puzzle], Iterator[Broken]]
    answer: Callable[[Puzzle], int]


def ice_window(heights: Array) -> tuple[slice, slice]:
    """The smallest box around the ice. The sea beyond it acts just as the edge does."""
    rows, cols = np.flatnonzero(heights.any(axis=1)), np.flatnonzero(heights.any(axis=0))
    if not len(rows):
        return slice(0, 0), slice(0, 0)
    return slice(int(rows[0]), int(rows[-1]) + 1), slice(int(cols[0]), int(cols[-1]) + 1)


def _check_ice(puzzle: Puzzle) -> Iterator[Broken]:
    heights = puzzle.table
    if not 3 <= min(heights.shape) <= max(heights.shape) <= 300:
        yield Broken("N and M should be from 3 to 300")
    if cell := first_cell(heights > 10):
        yield Broken(f"{puzzle.place(cell)}: heights should be at most 10")
    if (cells := np.count_nonzero(heights)) > 10_000:
        yield Broken(f"there should be at most 10,000 cells of ice, not {cells:,}")
    on_border = heights > 0
    on_border[1:-1, 1:-1] = False
    if cell := first_cell(on_border):
        place = puzzle.place(cell)
        yield Broken(f"{place}: the border should be all zeros", "beyond it is taken as sea")
    if (pieces := flood(heights[ice_window(heights)] > 0).count_at(0)) != 1:
        yield Broken(f"the ice should start in one piece, not {pieces:,}", "the answer is 0")


def _split_year(puzzle: Puzzle) -> int:
    ice = erode(puzzle.table[ice_window(puzzle.table)])
    if ice.initial_count != 1:
        return 0
    # From one piece, the first change of count is a split unless it is the end of the ice.
    return int(ice.times[0]) if ice.counts[0] > 1 else 0


def _check_origins(puzzle: Puzzle) -> Iterator[Broken]:
    points = puzzle.table
    if not 2 <= puzzle.world <= 2_000:
        yield Broken("N should be from 2 to 2,000")
    if not 2 <= len(points) <= 100_000:
        outcome = "one origin is united in year 0" if len(points) == 1 else None
        yield Broken("K should be from 2 to 100,000", outcome)
    places = points[:, 0] * puzzle.world + points[:, 1]
    if not np.diff(np.sort(places)).all():
        order = np.argsort(places, kind="stable")
        row = order[1:][np.diff(places[order]) == 0].min()
        point = f"point {points[row, 0]} {points[row, 1]}"
        promise = f"line {puzzle.line(row)}: {point} is repeated, but origins should be distinct"
        yield Broken(promise, "they count as one")


def _merge_year(puzzle: Puzzle) -> int:
    # A shortest way between two origins stays in their box, so the world's edge never matters.
    return grow_points(puzzle.table).merge_year or 0


def _check_arrows(puzzle: Puzzle) -> Iterator[Broken]:
    letters = puzzle.table
    if max(letters.shape) > 1_000:
        yield Broken("N and M should be at most 1,000")
    leaves = np.zeros(letters.shape, np.bool_)
    leaves[0] |= letters[0] == b"U"
    leaves[-1] |= letters[-1] == b"D"
    leaves[:, 0] |= letters[:, 0] == b"L"
    leaves[:, -1] |= letters[:, -1] == b"R"
    if cell := first_cell(leaves):
        place = puzzle.place(cell, "column")
        yield Broken(f"{place}: no arrow should leave the map", "each that does ends a basin")


def _basin_count(puzzle: Puzzle) -> int:
    from gridfate.drainage import drain  # A tenth of the time of solving another problem.

    return drain(puzzle.table).count


PROBLEMS = (
    Problem("iceberg", 1, 256, read_iceberg, _check_ice, _split_year),
    Problem("civilization", 2, 512, read_civilization, _check_origins, _merge_year),
    Problem("piper", 1, 256, read_piper, _check_arrows, _basin_count),
)


def as_problem(name: str | int) -> Problem:
    return next(problem for problem in PROBLEMS if problem.name == problem_name(name))


def read_checked(problem: Problem, data: bytes | str, strict: bool) -> Puzzle:
    """Read an input, and warn of the broken promises that bear on its answer."""
    puzzle = problem.read(data)
    for promise, outcome in problem.broken(puzzle):
        if strict:
            raise InputError(promise)
        if outcome:
            warnings.warn(f"{promise}; {outcome}", InputWarning, stacklevel=3)
    return puzzle
