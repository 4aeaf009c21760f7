"""Walk a learner through an answer, a step and a sentence at a time."""

from collections.abc import Hashable, Iterator
from functools import partial

import numpy as np

from gridfate._kernels import forest, jit
from gridfate.drainage import drain
from gridfate.erosion import Erosion, erode
from gridfate.errors import plural
from gridfate.grid import Array
from gridfate.judge.board import Board, around, fits
from gridfate.judge.formats import Puzzle
from gridfate.judge.problems import Problem, as_problem, ice_window, read_checked
from gridfate.points import PointGrowth, grow_points

MOST_STEPS = 20
ARROWS = {b"U": "^", b"D": "v", b"L": "<", b"R": ">"}


def explain(problem: str | int, data: bytes | str, *, colour: bool = False) -> str:
    """The steps that lead to a contest problem's answer, as text for a terminal.

    A large input gets only the deciding step, around the place where it happens.
    """
    chosen = as_problem(problem)
    return explain_puzzle(chosen, read_checked(chosen, data, strict=False), colour)


def explain_puzzle(problem: Problem, puzzle: Puzzle, colour: bool) -> str:
    steps = {"iceberg": _iceberg, "civilization": _civilization, "piper": _piper}[problem.name]
    return "\n".join(steps(puzzle, Board(colour)))


def _years_shown(last: int, whole: bool) -> range:
    return range(0 if whole and last <= MOST_STEPS else max(last - 1, 0), last + 1)


def _excerpt(rows: range, cols: range, names: tuple[str, str] = ("rows", "columns")) -> str:
    spans = (
        f"{name} {s.start + 1} to {s.stop}" for name, s in zip(names, (rows, cols), strict=True)
    )
    return "Only the deciding step is shown, at {} and {}.".format(*spans)


def _iceberg(puzzle: Puzzle, board: Board) -> Iterator[str]:
    if not puzzle.table.any():
        yield "There is no ice, so nothing splits.\n\nAnswer: 0"
        return
    rows, cols = (
        range(max(box.start - 1, 0), min(box.stop + 1, end))
        for box, end in zip(ice_window(puzzle.table), puzzle.table.shape, strict=True)
    )
    top, left = rows.start, cols.start
    ice = erode(puzzle.table[top : rows.stop, left : cols.stop])
    answer = (ice.split_year or 0) if ice.initial_count == 1 else 0
    last = answer or (ice.gone_year or 0) * (ice.initial_count == 1)
    last_to_melt = np.unravel_index(ice.melt_year.argmax(), ice.shape)
    row, col = ice.events[["row", "col"]][0].item() if answer else map(int, last_to_melt)
    window = around(row + top, col + left, rows, cols)
    years = _years_shown(last, fits(rows, cols))

    yield "Each year, all at once, ice loses 1 for each side that touches sea."
    yield "A cell shows its height and its piece: 3a. Sea is . and ice that just melted is ~"
    if years.start or window != (rows, cols):
        yield _excerpt(*window)
    yield ""

    def cell(year: int, heights: Array, labels: Array, r: int, c: int) -> tuple[str, Hashable]:
        at = r - top, c - left
        if piece := labels[at]:
            return f"{heights[at]}{board.name(piece)}", piece
        return "~" if year and ice.melt_year[at] == year else ".", None

    for year in years:
        yield _melting_sentence(ice, year)
        yield from board.draw(
            *window, partial(cell, year, ice.heights_at(year), ice.labels_at(year))
        )
    if answer:
        yield f"The neck gave way at row {row + top + 1}, column {col + left + 1}."
    elif ice.initial_count == 1:
        yield "The ice melted away without ever being in two pieces."
    else:
        yield "The ice did not start in one piece."
    yield f"Answer: {answer}"


def _melting_sentence(ice: Erosion, year: int) -> str:
    count, cells = ice.count_at(year), int((ice.melt_year > year).sum())
    if year == 0:
        return f"Year 0: {plural(cells, 'cell')} of ice, in {plural(count, 'piece')}."
    melted = int((ice.melt_year == year).sum())
    change = f"{plural(melted, 'cell')} melted" if melted else "the shore got thinner"
    state = {0: "No ice is left", 1: "The ice is still one piece"}.get(count)
    return f"Year {year}: {change}. {state or f'The ice has split into {count:,} pieces'}."


def _civilization(puzzle: Puzzle, board: Board) -> Iterator[str]:
    regions, world = grow_points(puzzle.table - 1), range(puzzle.world)
    answer = regions.merge_year or 0
    ends = (
        regions.points[list(regions.links[["a", "b"]][-1].item())] if len(regions.links) else None
    )
    x, y = (regions.points[0] if ends is None else ends.sum(axis=0) // 2).tolist()
    window = around(y, x, world, world)
    years = _years_shown(answer, fits(world, world))

    yield "Each year every civilization spreads one step. Those that touch by a side are one."
    yield "x runs across and y down. Each civilization has a letter, a capital on its origins."
    if years.start or window != (world, world):
        yield _excerpt(*window, ("y", "x"))
    yield ""
    nearest, distance = _nearest_origins(regions.points, *window, answer)

    def cell(year: int, pieces: Array, r: int, c: int) -> tuple[str, Hashable]:
        at = r - window[0].start, c - window[1].start
        if distance[at] > year:
            return ".", None
        name = board.name(piece := pieces[nearest[at]])
        return name if distance[at] else name.upper(), piece

    for year in years:
        count = regions.count_at(year)
        if year == 0:
            change = f"{plural(len(regions.points), 'origin')}, and those that touch are one"
        else:
            met = regions.count_at(year - 1) - count
            change = (
                f"they spread, with {plural(met, 'merge')}" if met else "they spread, and none meet"
            )
        yield f"Year {year}: {change}. That leaves {plural(count, 'civilization')}."
        yield from board.draw(*window, partial(cell, year, _pieces_of_origins(regions, year)))
    if ends is not None:
        (a, b), (c, d) = (ends + 1).tolist()
        gap = regions.links["distance"][-1]
        yield f"The last to meet grew from ({a}, {b}) and ({c}, {d}), {plural(gap, 'step')} apart."
        yield f"Both sides spread, and touching is enough: they meet in year {gap} // 2 = {answer}."
    yield f"Answer: {answer}"


def _nearest_origins(points: Array, rows: range, cols: range, reach: int) -> tuple[Array, Array]:
    """For each cell of a window, the nearest origin and its distance, if that is within reach."""
    corner = np.abs(points - (cols.start, rows.start)).sum(axis=1)
    near = np.flatnonzero(corner <= reach + len(rows) + len(cols))
    nearest, distance = np.zeros((2, len(rows), len(cols)), np.int64)
    for row, col in np.ndindex(nearest.shape):
        gaps = np.abs(points[near] - (cols[col], rows[row])).sum(axis=1)
        nearest[row, col], distance[row, col] = near[gaps.argmin()], gaps.min()
    return nearest, distance


def _pieces_of_origins(regions: PointGrowth, year: int) -> Array:
    links = regions.links[regions.links["year"] <= year]
    parent = np.arange(len(regions.points), dtype=links["a"].dtype)
    jit.expect(len(links))
    forest.join(links["a"].copy(), links["b"].copy(), parent)
    while (parent != parent[parent]).any():
        parent = parent[parent]
    return parent


def _piper(puzzle: Puzzle, board: Board) -> Iterator[str]:
    walks = drain(puzzle.table)
    sinks, whole = walks.sinks, (range(walks.shape[0]), range(walks.shape[1]))
    largest = sinks[sinks["size"].argmax()]
    rows, cols = around(int(largest["row"]), int(largest["col"]), *whole)
    shown = sinks[np.isin(sinks["row"], rows) & np.isin(sinks["col"], cols)]
    safe = set(shown[["row", "col"]].tolist())
    for basin in shown["basin"]:
        board.name(basin)

    def cell(r: int, c: int) -> tuple[str, Hashable]:
        name = board.name(basin := walks.labels[r, c])
        text = ARROWS[puzzle.table[r, c]] + (name if walks.steps[r, c] else name.upper())
        return text + ("*" if (r, c) in safe else " "), basin

    yield "Every walk ends up going round a loop, and one safe cell on a loop catches them all."
    yield "A cell shows its arrow and its zone: >a. Loops are in capitals; * is the safe cell."
    if (rows, cols) != whole:
        yield _excerpt(rows, cols)
    yield ""
    yield from (line.rstrip() for line in board.draw(rows, cols, cell))
    for basin, row, col, _, length, size in shown[:MOST_STEPS].tolist():
        end = f"a loop of {length:,}" if length else "an arrow off the map"
        yield (
            f"Zone {board.name(basin)}: walks from {plural(size, 'cell')} end in {end}. "
            f"Make row {row + 1}, column {col + 1} safe."
        )
    if others := walks.count - len(shown[:MOST_STEPS]):
        yield f"The same goes for {plural(others, 'other zone')}."
    yield "No walk leaves its zone, so each zone needs a safe cell of its own."
    yield f"Answer: {walks.count}"
