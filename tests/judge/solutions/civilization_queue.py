"""Spread from a queue with checks on the bounds, and unite by size."""


def main():
    n, k = map(int, input().split())
    owner = [[-1] * n for _ in range(n)]
    parent = list(range(k))
    size = [1] * k
    front = []
    for i in range(k):
        x, y = map(int, input().split())
        owner[x - 1][y - 1] = i
        front.append((x - 1, y - 1))

    def find(a):
        while parent[a] != a:
            a = parent[a]
        return a

    def around(x, y):
        for nx, ny in ((x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)):
            if nx >= 0 and nx < n and ny >= 0 and ny < n:
                yield nx, ny

    for year in range(n):
        for x, y in front:
            for nx, ny in around(x, y):
                if owner[nx][ny] >= 0:
                    a = find(owner[x][y])
                    b = find(owner[nx][ny])
                    if size[a] > size[b]:
                        a, b = b, a
                    if a != b:
                        parent[a] = b
                        size[b] += size[a]
        if size[find(0)] == k:
            return year
        reached = []
        for x, y in front:
            for nx, ny in around(x, y):
                if owner[nx][ny] < 0:
                    owner[nx][ny] = owner[x][y]
                    reached.append((nx, ny))
        front = reached
    return -1


if __name__ == "__main__":
    print(main())
