"""Spread by breadth-first search, and unite neighbours with a union-find."""

import sys


def main():
    side, pieces = map(int, sys.stdin.readline().split())
    front = [tuple(map(int, line.split())) for line in sys.stdin]
    owner = [[-1] * (side + 2)] + [[-1] + [0] * side + [-1] for _ in range(side)]
    owner.append([-1] * (side + 2))
    parent = list(range(pieces + 1))
    for number, (x, y) in enumerate(front, 1):
        owner[x][y] = number

    def find(node):
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    year = 0
    while True:
        for x, y in front:
            own = owner[x][y]
            for other in (owner[x - 1][y], owner[x + 1][y], owner[x][y - 1], owner[x][y + 1]):
                if other > 0 and other != own:
                    a, b = find(own), find(other)
                    if a != b:
                        parent[a] = b
                        pieces -= 1
        if pieces == 1:
            return year
        reached = []
        for x, y in front:
            for p, q in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
                if owner[p][q] == 0:
                    owner[p][q] = owner[x][y]
                    reached.append((p, q))
        front = reached
        year += 1


print(main())
