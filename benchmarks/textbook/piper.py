"""Walk from each unvisited cell, and count the walks that run into themselves."""

import sys


def main():
    rows, cols = map(int, sys.stdin.readline().split())
    grid = sys.stdin.read().split()
    moves = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
    walk_of = [[0] * cols for _ in range(rows)]
    walk = loops = 0
    for row in range(rows):
        for col in range(cols):
            if walk_of[row][col]:
                continue
            walk += 1
            r, c = row, col
            while not walk_of[r][c]:
                walk_of[r][c] = walk
                dr, dc = moves[grid[r][c]]
                r, c = r + dr, c + dc
            loops += walk_of[r][c] == walk
    return loops


print(main())
