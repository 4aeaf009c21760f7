"""Scan the grid each year, and melt each piece as a breadth-first search meets it."""

from collections import deque


def main():
    n, m = map(int, input().split())
    ice = [list(map(int, input().split())) for _ in range(n)]
    year = 0
    while True:
        seen = [[False] * m for _ in range(n)]
        sea = [[0] * m for _ in range(n)]
        pieces = 0
        for i in range(n):
            for j in range(m):
                if ice[i][j] > 0 and not seen[i][j]:
                    pieces += 1
                    seen[i][j] = True
                    queue = deque([(i, j)])
                    while queue:
                        r, c = queue.popleft()
                        for nr, nc in ((r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1)):
                            if nr < 0 or nr >= n or nc < 0 or nc >= m:
                                continue
                            if ice[nr][nc] == 0:
                                sea[r][c] += 1
                            elif not seen[nr][nc]:
                                seen[nr][nc] = True
                                queue.append((nr, nc))
        if pieces == 0:
            return 0
        if pieces >= 2:
            return year
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                ice[i][j] = max(0, ice[i][j] - sea[i][j])
        year += 1


if __name__ == "__main__":
    print(main())
