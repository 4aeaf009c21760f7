"""Walk a learner through an answer, a step and a sentence at a time."""

from collections.abc import Hashable, Iterator
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from gridfate._engine.sweep.sweep import roots_up_to
from gridfate.drainage import drain
from gridfate.erosion import Erosion, erode
from gridfate.errors import plural
from gridfate.grid import Array
from gridfate.judge._board import Board, Drawn, around, fits
from gridfate.judge._formats import Puzzle
from gridfate.judge._rules import as_problem, ice_window, read_checked
from gridfate.judge._wording import Words, check_lang, worded_in
from gridfate.points import PointGrowth, grow_points

MOST_STEPS = 20
ARROWS = {b"U": "^", b"D": "v", b"L": "<", b"R": ">"}


class Remark(NamedTuple):
    """A sentence on one piece of the grid that was drawn last."""

    words: Words
    piece: int


Part: TypeAlias = Words | str | Drawn | Remark


def explain(
    problem: str | int, data: bytes | str, *, colour: bool = False, lang: str = "en"
) -> str:
    """Give the steps that lead to a contest problem's answer, as text for a terminal.

    A large input gets only the deciding step, around the place where it happens. Faults in the
    input raise and warn as in `solve`.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.
    data : bytes or str
        The text of the input.
    colour : bool, default False
        Whether to colour each piece with ANSI codes.
    lang : {"en", "ko"}, default "en"
        English or Korean. A language model wrote the Korean.

    Returns
    -------
    str
        A sentence and a grid for each step, and the answer on the last line.
    """
    check_lang(lang)
    lines = []
    for part in parts_of(problem, data, Board(colour)):
        words = part.words if isinstance(part, Remark) else part
        lines += words.lines if isinstance(words, Drawn) else [worded_in(lang, words)]
    return "\n".join(lines)


def parts_of(problem: str | int, data: bytes | str, board: Board) -> Iterator[Part]:
    """An opening, an empty line, a sentence before each grid, and then the conclusion."""
    chosen = as_problem(problem)
    puzzle = read_checked(chosen, data, strict=False)
    steps = {"iceberg": _iceberg, "civilization": _civilization, "piper": _piper}[chosen.name]
    return steps(puzzle, board)


def _years_shown(last: int, whole: bool) -> range:
    return range(0 if whole and last <= MOST_STEPS else max(last - 1, 0), last + 1)


def _excerpt(rows: range, cols: range, as_xy: bool = False) -> Words:
    down, across = ((span.start + 1, span.stop) for span in (rows, cols))
    if as_xy:
        where = Words("y {} to {} and x {} to {}", "y {}~{}, x {}~{}")
    else:
        where = Words("rows {} to {} and columns {} to {}", "{}~{}행, {}~{}열")
    return Words(
        f"Only the deciding step is shown, at {where.en.format(*down, *across)}.",
        f"답이 정해지는 단계만, {where.ko.format(*down, *across)} 범위에서 보여 줍니다.",
    )


def _answer(answer: int) -> Words:
    return Words(f"Answer: {answer}", f"답: {answer}")


def _iceberg(puzzle: Puzzle, board: Board) -> Iterator[Part]:
    if not puzzle.table.any():
        yield Words("There is no ice, so nothing splits.", "얼음이 없으니 분리될 것도 없습니다.")
        yield from ("", _answer(0))
        return
    rows, cols = (
        range(max(box.start - 1, 0), min(box.stop + 1, end))
        for box, end in zip(ice_window(puzzle.table), puzzle.table.shape, strict=True)
    )
    top, left = rows.start, cols.start
    ice = erode(puzzle.table[top : rows.stop, left : cols.stop])
    answer = last = 0
    if ice.initial_count == 1:
        answer, last = ice.split_year or 0, ice.split_year or ice.gone_year or 0
    last_to_melt = np.unravel_index(ice.melt_year.argmax(), ice.shape)
    row, col = ice.events[["row", "col"]][0].item() if answer else map(int, last_to_melt)
    window = around(row + top, col + left, rows, cols)
    years = _years_shown(last, fits(rows, cols))

    yield Words(
        "Each year, all at once, ice loses 1 for each side that touches sea.",
        "해마다 모든 얼음이 동시에, 바다에 닿은 면의 수만큼 낮아집니다.",
    )
    yield Words(
        "A cell shows its height and its piece: 3a. Sea is . and ice that just melted is ~",
        "칸에는 3a처럼 높이와 덩어리를 적습니다. 바다는 . 이고 방금 녹은 얼음은 ~ 입니다.",
    )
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
        cell_then = partial(cell, year, ice.heights_at(year), ice.labels_at(year))
        yield board.draw(*window, cell_then, ice.count_at(year))
    if answer:
        yield Words(
            f"The neck gave way at row {row + top + 1}, column {col + left + 1}.",
            f"{row + top + 1}행 {col + left + 1}열이 녹으면서 끊어졌습니다.",
        )
    elif ice.initial_count == 1:
        yield Words(
            "The ice melted away without ever being in two pieces.",
            "빙산은 한 번도 분리되지 않고 다 녹았습니다.",
        )
    else:
        yield Words("The ice did not start in one piece.", "빙산이 처음부터 한 덩어리가 아닙니다.")
    yield _answer(answer)


def _melting_sentence(ice: Erosion, year: int) -> Words:
    count, cells = ice.count_at(year), int((ice.melt_year > year).sum())
    if year == 0:
        return Words(
            f"Year 0: {plural(cells, 'cell')} of ice, in {plural(count, 'piece')}.",
            f"0년째: 얼음은 {cells:,}칸이고, 덩어리는 {count:,}개입니다.",
        )
    if melted := int((ice.melt_year == year).sum()):
        change = Words(f"{plural(melted, 'cell')} melted", f"{melted:,}칸이 녹았습니다")
    else:
        change = Words("the shore got thinner", "가장자리가 낮아졌습니다")
    state = {
        0: Words("No ice is left", "남은 얼음이 없습니다"),
        1: Words("The ice is still one piece", "아직 한 덩어리입니다"),
    }.get(count, Words(f"The ice has split into {count:,} pieces", f"{count:,}개로 분리되었습니다"))
    return Words(f"Year {year}: {change.en}. {state.en}.", f"{year}년째: {change.ko}. {state.ko}.")


def _civilization(puzzle: Puzzle, board: Board) -> Iterator[Part]:
    regions, world = grow_points(puzzle.table - 1), range(puzzle.world)
    answer = regions.merge_year or 0
    met, first, second = (regions.links[column].copy() for column in ("year", "a", "b"))
    ends = regions.points[[first[-1], second[-1]]] if len(met) else None
    x, y = (regions.points[0] if ends is None else ends.sum(axis=0) // 2).tolist()
    window = around(y, x, world, world)
    years = _years_shown(answer, fits(world, world))

    yield Words(
        "Each year every civilization spreads one step. Those that touch by a side are one.",
        "해마다 모든 문명이 한 칸씩 퍼집니다. 변이 맞닿은 문명은 하나로 결합됩니다.",
    )
    yield Words(
        "x runs across and y down. Each civilization has a letter, a capital on its origins.",
        "x는 오른쪽으로, y는 아래로 커집니다. 문명마다 글자가 하나씩 있고 발상지는 대문자입니다.",
    )
    if years.start or window != (world, world):
        yield _excerpt(*window, as_xy=True)
    yield ""
    nearest, distance = _nearest_origins(regions.points, *window, answer)

    def cell(year: int, pieces: Array, r: int, c: int) -> tuple[str, Hashable]:
        at = r - window[0].start, c - window[1].start
        if distance[at] > year:
            return ".", None
        name = board.name(piece := pieces[nearest[at]])
        return name if distance[at] else name.upper(), piece

    for year in years:
        yield _spreading_sentence(regions, year)
        pieces = roots_up_to(year, met, first, second, len(regions.points))
        yield board.draw(*window, partial(cell, year, pieces), regions.count_at(year))
    if ends is not None:
        (a, b), (c, d) = (ends + 1).tolist()
        gap = regions.links["distance"][-1]
        yield Words(
            f"The last to meet grew from ({a}, {b}) and ({c}, {d}), {plural(gap, 'step')} apart.",
            f"마지막에 만난 두 문명은 {gap:,}칸 떨어진 ({a}, {b}), ({c}, {d})에서 퍼졌습니다.",
        )
        yield Words(
            f"Both sides spread, and touching is enough: they meet in year {gap} // 2 = {answer}.",
            f"양쪽에서 퍼지고 맞닿기만 하면 되므로 {gap} // 2 = {answer}년째에 만납니다.",
        )
    yield _answer(answer)


def _spreading_sentence(regions: PointGrowth, year: int) -> Words:
    count, origins = regions.count_at(year), len(regions.points)
    if year == 0:
        change = Words(
            f"{plural(origins, 'origin')}, and those that touch are one",
            f"발상지는 {origins:,}곳이고, 맞닿은 곳은 하나입니다",
        )
    elif met := regions.count_at(year - 1) - count:
        change = Words(f"they spread, with {plural(met, 'merge')}", f"퍼져서 {met:,}번 결합합니다")
    else:
        change = Words("they spread, and none meet", "퍼지지만 아무도 만나지 않습니다")
    return Words(
        f"Year {year}: {change.en}. That leaves {plural(count, 'civilization')}.",
        f"{year}년째: {change.ko}. 문명은 {count:,}개입니다.",
    )


def _nearest_origins(points: Array, rows: range, cols: range, reach: int) -> tuple[Array, Array]:
    """For each cell of a window, the nearest origin and its distance, if that is within reach."""
    corner = np.abs(points - (cols.start, rows.start)).sum(axis=1)
    near = np.flatnonzero(corner <= reach + len(rows) + len(cols))
    nearest, distance = np.zeros((2, len(rows), len(cols)), np.int64)
    for row, col in np.ndindex(nearest.shape):
        gaps = np.abs(points[near] - (cols[col], rows[row])).sum(axis=1)
        nearest[row, col], distance[row, col] = near[gaps.argmin()], gaps.min()
    return nearest, distance


def _piper(puzzle: Puzzle, board: Board) -> Iterator[Part]:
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

    yield Words(
        "Every walk ends up going round a loop, and one safe cell on a loop catches them all.",
        "어디서 출발해도 결국 사이클을 돌게 되므로, 사이클마다 SAFE ZONE이 하나면 됩니다.",
    )
    yield Words(
        "A cell shows its arrow and its zone: >a. Loops are in capitals; * is the safe cell.",
        "칸에는 >a처럼 방향과 구역을 적습니다. 사이클은 대문자이고 * 는 SAFE ZONE입니다.",
    )
    if (rows, cols) != whole:
        yield _excerpt(rows, cols)
    yield ""
    yield board.draw(rows, cols, cell, walks.count)
    for basin, row, col, _, length, size in shown[:MOST_STEPS].tolist():
        name, end = board.name(basin), Words("an arrow off the map", "지도 밖으로 나갑니다")
        if length:
            end = Words(f"a loop of {length:,}", f"길이 {length:,}인 사이클에 이릅니다")
        words = Words(
            f"Zone {name}: walks from {plural(size, 'cell')} end in {end.en}. "
            f"Make row {row + 1}, column {col + 1} safe.",
            f"구역 {name}: {size:,}칸에서 출발한 길이 {end.ko}. "
            f"{row + 1}행 {col + 1}열에 SAFE ZONE을 둡니다.",
        )
        yield Remark(words, board.number(basin))
    if others := walks.count - len(shown[:MOST_STEPS]):
        yield Words(
            f"The same goes for {plural(others, 'other zone')}.",
            f"나머지 구역 {others:,}개도 마찬가지입니다.",
        )
    yield Words(
        "No walk leaves its zone, so each zone needs a safe cell of its own.",
        "자기 구역을 벗어나는 길은 없으므로 구역마다 SAFE ZONE이 하나씩 필요합니다.",
    )
    yield _answer(walks.count)
