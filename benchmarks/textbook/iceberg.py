"""Melt the list of ice cells each year, and search it for a second piece."""

import sys


def main():
    sys.stdin.readline()
    grid = [list(map(int, line.split())) for line in sys.stdin]
    ice = [(r, c) for r, row in enumerate(grid) for c, height in enumerate(row) if height]
    year = 0
    while ice:
        seen, stack = {ice[0]}, [ice[0]]
        melting = []
        while stack:
            r, c = stack.pop()
            sea = 0
            for near in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                if grid[near[0]][near[1]] == 0:
                    sea += 1
                elif near not in seen:
                    seen.add(near)
                    stack.append(near)
            if sea:
                melting.append((r, c, sea))
        if len(seen) < len(ice):
            return year
        for r, c, sea in melting:
            grid[r][c] = max(0, grid[r][c] - sea)
        ice = [(r, c) for r, c in ice if grid[r][c]]
        year += 1
    return 0


print(main())
