"""What well-known mistakes would print, so that a wrong answer can be recognised."""

import itertools
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from gridfate.erosion import erode
from gridfate.flooding import flood
from gridfate.grid import SIDES, Array
from gridfate.history import History
from gridfate.judge._wording import Words
from gridfate.points import grow_points

NEVER_ENDS = -1
MOVES = dict(zip((b"U", b"D", b"L", b"R"), SIDES, strict=True))


class Mistake(NamedTuple):
    """A hint in English and in Korean, and what a program that needs it would print."""

    en: str
    ko: str
    answer: Callable[[Array], int]


def _simulated(heights: Array, *, in_place: bool, clamp: bool) -> int:
    """Melt a year at a time, perhaps wrongly: `in_place`, or with no `clamp` at height 0."""
    ice, year = heights.copy(), 0
    while (count := flood(ice > 0).count_at(0)) == 1:
        before = ice.copy()
        seen = ice if in_place else before
        for row, col in np.argwhere(ice > 0):
            left = ice[row, col] - sum(seen[row + r, col + c] == 0 for r, c in SIDES)
            ice[row, col] = max(left, 0) if clamp else left
        if np.array_equal(ice, before):
            return NEVER_ENDS
        year += 1
    return year if count else 0


def _first_year(ice: History, test: Callable[[Array], Array]) -> int:
    return int(next(iter(ice.times[test(ice.counts)]), 0))


def _longest_link(points: Array) -> int:
    return int(grow_points(points).links["distance"][-1])


def _distances(points: Array) -> Array:
    return np.asarray(np.abs(points[:, np.newaxis] - points).sum(axis=2))


def _walks(letters: Array) -> Iterator[bool]:
    """Walk from each unvisited cell to a visited one, and say whether that is where it began."""
    visited = set()
    for start in np.ndindex(letters.shape):
        if (cell := start) not in visited:
            while cell not in visited:
                visited.add(cell)
                rows, cols = MOVES[letters.item(cell)]
                cell = (cell[0] + rows, cell[1] + cols)
            yield cell == start


def _distinct_parents(keep: str, ties: bool, shorten: str, letters: Array) -> int:
    """A union-find over the arrows, which wrongly counts distinct parents instead of roots.

    The count depends on the details. `keep` is the rule of union: by "size", by "rank", the "first"
    or "last" root, or "none". With `ties`, the cell's own root wins those. `shorten` is the kind of
    path compression.
    """
    parent, weight = list(range(letters.size)), [1] * letters.size

    def find(node: int) -> int:
        path = []
        while parent[node] != node:
            path.append(node)
            if shorten == "halve":
                parent[node] = parent[parent[node]]
            node = parent[node]
        if shorten == "flatten":
            for passed in path:
                parent[passed] = node
        return node

    for cell, letter in enumerate(letters.ravel().tolist()):
        rows, cols = MOVES[letter]
        a, b = find(cell), find(cell + rows * letters.shape[1] + cols)
        lead = {"none": 0, "first": b - a, "last": a - b}.get(keep, weight[a] - weight[b])
        if a != b:
            root, other = (a, b) if lead > 0 or (lead == 0 and ties) else (b, a)
            parent[other] = root
            weight[root] += weight[other] if keep == "size" else int(lead == 0)
    return len(set(parent))


_NO_LAST_FIND = Words(
    "a missing last find. A cell's parent need not be its root, so count find(cell), "
    "or the cells that are their own parents.",
    "마지막에 find를 빠뜨린 것으로 보입니다. parent에 적힌 값이 루트라는 보장은 없으니, find의 "
    "결과를 세거나 자기 자신이 부모인 칸을 세세요.",
)
_UNIONS = [
    ("first", True),
    ("last", True),
    *itertools.product(("none", "size", "rank"), (True, False)),
]

MISTAKES = {
    "iceberg": [
        Mistake(
            "melting in place. All cells melt at once, so count all seas before changing any.",
            "배열을 바로바로 고치면서 녹인 것으로 보입니다. 모든 칸은 동시에 녹으니, 바다를 "
            "모두 센 뒤에 높이를 바꾸세요.",
            partial(_simulated, in_place=True, clamp=True),
        ),
        Mistake(
            "a height below zero not counted as sea. Stop heights at 0.",
            "음수가 된 높이를 바다로 세지 않은 것으로 보입니다. 높이는 0에서 멈추게 하세요.",
            partial(_simulated, in_place=False, clamp=False),
        ),
        Mistake(
            "lakes that do not melt. Enclosed water melts ice just as the open sea does.",
            "호수 쪽을 녹이지 않은 것으로 보입니다. 얼음에 둘러싸인 물도 바깥 바다와 똑같이 "
            "얼음을 녹입니다.",
            lambda heights: erode(heights, lakes=False).split_year or 0,
        ),
        Mistake(
            "diagonals joining pieces. Cells are joined through their four sides only.",
            "대각선도 이어진 것으로 센 듯합니다. 칸은 동서남북 네 방향으로만 이어집니다.",
            lambda heights: erode(heights, connectivity=8).split_year or 0,
        ),
        Mistake(
            "waiting for exactly two pieces. Two or more is a split.",
            "정확히 두 덩어리가 되기를 기다린 것으로 보입니다. 두 덩어리 이상이면 분리입니다.",
            lambda heights: _first_year(erode(heights), lambda counts: counts == 2),
        ),
        Mistake(
            "printing the last year instead of 0. Ice that melts away whole never split.",
            "0 대신 다 녹은 해를 출력한 것으로 보입니다. 분리되지 않고 다 녹으면 답은 0입니다.",
            lambda heights: _first_year(erode(heights), lambda counts: counts != 1),
        ),
    ],
    "civilization": [
        Mistake(
            "no merge in year 0. Origins that touch are one before anything spreads.",
            "0년째의 결합을 빠뜨린 것으로 보입니다. 인접한 발상지는 처음부터 하나입니다.",
            lambda points: max(_longest_link(points) // 2, 1),
        ),
        Mistake(
            "waiting for overlap instead of touch. Neighbouring cells already join two regions.",
            "두 문명이 겹칠 때까지 기다린 것으로 보입니다. 인접하기만 해도 결합됩니다.",
            lambda points: (_longest_link(points) + 1) // 2,
        ),
        Mistake(
            "using the farthest pair. Two origins can be joined through others.",
            "가장 먼 두 발상지로 계산한 것으로 보입니다. 다른 문명을 거쳐서도 결합됩니다.",
            lambda points: int(_distances(points).max()) // 2,
        ),
        Mistake(
            "using only nearest neighbours. Groups that form must still join each other.",
            "가장 가까운 이웃만 본 것으로 보입니다. 그렇게 생긴 무리끼리도 결합되어야 합니다.",
            lambda points: int(np.sort(_distances(points))[:, 1].max()) // 2,
        ),
    ],
    "piper": [
        Mistake(
            "counting every walk as a zone. A walk that runs into an earlier one adds none.",
            "탐색을 시작할 때마다 구역을 하나씩 센 것으로 보입니다. 앞서 지나간 길에 합류하면 "
            "새 구역이 아닙니다.",
            lambda letters: len(list(_walks(letters))),
        ),
        Mistake(
            "seeing a loop only when a walk returns to its start. It may enter by a tail.",
            "출발한 칸으로 돌아올 때만 사이클로 센 것으로 보입니다. 사이클 밖에서 출발해 "
            "들어갈 수도 있습니다.",
            lambda letters: sum(_walks(letters)),
        ),
        *(
            Mistake(*_NO_LAST_FIND, partial(_distinct_parents, keep, ties, shorten))
            for keep, ties in _UNIONS
            for shorten in ("flatten", "halve", "leave")
        ),
    ],
}
