"""A learner's solutions: ``python learner.py PROBLEM [MISTAKE]``. Right with no mistake."""

import sys

problem, mistake = [*sys.argv[1:], None][:2]
header, *rows = (line.split() for line in sys.stdin)
if mistake == "swapped sides":  # As a program does that reads word by word.
    words, width = (
        [word for row in rows for word in (row[0] if problem == "piper" else row)],
        int(header[0]),
    )
    rows = [words[at : at + width] for at in range(0, len(words), width)]
    header, rows = header[::-1], [["".join(row)] for row in rows] if problem == "piper" else rows
SIDES = [(-1, 0), (1, 0), (0, -1), (0, 1)]


def reach(start, cells, steps=SIDES):
    seen, stack = {start}, [start]
    while stack:
        r, c = stack.pop()
        for dr, dc in steps:
            if (near := (r + dr, c + dc)) in cells and near not in seen:
                seen.add(near)
                stack.append(near)
    return seen


def iceberg():
    grid = {(r, c): int(h) for r, row in enumerate(rows) for c, h in enumerate(row)}
    steps = SIDES + [(-1, -1), (-1, 1), (1, -1), (1, 1)] * (mistake == "diagonals")
    ice, year = list(grid), 0
    while ice := [cell for cell in ice if grid[cell] > 0]:
        left, pieces = set(ice), 0
        while left:
            left -= reach(next(iter(left)), left, steps)
            pieces += 1
        if pieces == 2 or (pieces > 2 and mistake != "exactly two"):
            return year
        sea = reach((0, 0), grid.keys() - set(ice)) if mistake == "lakes" else grid
        after = grid if mistake == "in place" else {}
        for r, c in ice:
            around = (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)
            height = grid[r, c] - len([n for n in around if grid[n] == 0 and n in sea])
            after[r, c] = height if mistake == "below zero" else max(height, 0)
        grid.update(after)
        year += 1
        if year > {"cap": 20, "cap at 100": 100}.get(mistake, 2000):
            break
    return year if mistake == "last year" else 0


def civilization():
    points = [(int(x), int(y)) for x, y in rows]
    if mistake in ("farthest", "nearest"):
        gaps = [sorted(abs(x - a) + abs(y - b) for a, b in points) for x, y in points]
        return max(row[-1 if mistake == "farthest" else 1] for row in gaps) // 2
    width = int(header[0]) + 2
    owner = [-1] * width + ([-1] + [0] * (width - 2) + [-1]) * (width - 2) + [-1] * width
    front = [x * width + y for x, y in points]
    parent, pieces, year = list(range(len(points) + 1)), len(points), 0
    for number, cell in enumerate(front, 1):
        owner[cell] = number

    def find(node):
        if mistake in ("recursive", "recursive backwards"):
            if parent[node] != node:
                parent[node] = find(parent[node])
            return parent[node]
        while parent[node] != node:
            parent[node] = node = parent[parent[node]]
        return node

    def unite(a, b):
        a, b = find(a), find(b)
        a, b = (b, a) if mistake == "recursive backwards" else (a, b)
        parent[a] = b
        return a != b

    def touch(cells):
        near = ((owner[c], owner[c + step]) for c in cells for step in (1, -1, width, -width))
        return sum(unite(a, b) for a, b in near if b > 0 and a != b)

    while True:
        if mistake != "overlap":
            pieces -= touch(front)
        if (pieces == 1 and (year or mistake != "year 0")) or (mistake, year) == ("cap", 10):
            return year
        reached = []
        for cell in front:
            for near in (cell + 1, cell - 1, cell + width, cell - width):
                if owner[near] == 0:
                    owner[near] = owner[cell]
                    reached.append(near)
                elif mistake == "overlap" and owner[near] > 0:
                    pieces -= unite(owner[cell], owner[near])
        front, year = reached, year + 1


def piper():
    width, arrows = int(header[1]), "".join(row[0] for row in rows)
    moves = {"U": -width, "D": width, "L": -1, "R": 1}
    if mistake == "last find":
        parent = list(range(len(arrows)))

        def find(node):
            if parent[node] != node:
                parent[node] = find(parent[node])
            return parent[node]

        for cell, arrow in enumerate(arrows):
            a, b = sorted((find(cell), find(cell + moves[arrow])))
            parent[b] = a
        return len(set(parent))
    walk_of, zones = [None] * len(arrows), 0
    for start in range(len(arrows)):
        if walk_of[start] is None:
            cell = start
            while walk_of[cell] is None:
                walk_of[cell] = start
                cell += moves[arrows[cell]]
            closed = cell == start if mistake == "its start" else walk_of[cell] == start
            zones += closed or mistake == "every walk"
    return zones


solve = {"iceberg": iceberg, "civilization": civilization, "piper": piper}[problem]
print(0 if mistake == "zero" else solve())
