"""A learner's solution to Iceberg, with one mistake. The guide for learners finds and mends it."""

import sys

sys.stdin.readline()
grid = [list(map(int, line.split())) for line in sys.stdin]


def around(r, c):
    return (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)


def is_whole(ice):
    left, stack = set(ice[1:]), ice[:1]
    while stack:
        for near in around(*stack.pop()):
            if near in left:
                left.remove(near)
                stack.append(near)
    return not left


def seas(r, c):
    return [grid[a][b] for a, b in around(r, c)].count(0)


ice = [(r, c) for r, row in enumerate(grid) for c, height in enumerate(row) if height]
year = 0
while ice and is_whole(ice):
    losses = ((r, c, seas(r, c)) for r, c in ice)
    for r, c, loss in losses:
        grid[r][c] = max(grid[r][c] - loss, 0)
    ice = [(r, c) for r, c in ice if grid[r][c]]
    year += 1
print(year if ice else 0)
