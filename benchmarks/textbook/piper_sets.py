"""Unite each cell with the one that it points at, and count the sets."""

import sys


def main():
    rows, cols = map(int, sys.stdin.readline().split())
    grid = sys.stdin.read().split()
    moves = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
    parent = list(range(rows * cols))

    def find(node):
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    for row in range(rows):
        for col in range(cols):
            dr, dc = moves[grid[row][col]]
            parent[find(row * cols + col)] = find((row + dr) * cols + col + dc)
    return len({find(node) for node in range(rows * cols)})


print(main())
