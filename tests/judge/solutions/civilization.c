// Spread by breadth-first search, and unite neighbours with a recursive union-find.
#include <stdio.h>

int n, k, owner[2001][2001], parent[100001], qx[4000000], qy[4000000], head, tail;
int dx[4] = {-1, 1, 0, 0}, dy[4] = {0, 0, -1, 1};

int find(int a) {
    return parent[a] == a ? a : (parent[a] = find(parent[a]));
}

int inside(int x, int y) {
    return x >= 1 && x <= n && y >= 1 && y <= n;
}

void claim(int x, int y, int who) {
    owner[x][y] = who;
    qx[tail] = x;
    qy[tail] = y;
    tail++;
    for (int d = 0; d < 4; d++) {
        int nx = x + dx[d], ny = y + dy[d];
        if (inside(nx, ny) && owner[nx][ny] != 0) {
            int a = find(who), b = find(owner[nx][ny]);
            k -= a != b;
            parent[b] = a;
        }
    }
}

int main(void) {
    int count, x, y, year = 0;
    scanf("%d %d", &n, &count);
    k = count;
    for (int i = 1; i <= count; i++) {
        scanf("%d %d", &x, &y);
        parent[i] = i;
        claim(x, y, i);
    }
    while (k > 1) {
        for (int stop = tail; head < stop; head++)
            for (int d = 0; d < 4; d++) {
                int nx = qx[head] + dx[d], ny = qy[head] + dy[d];
                if (inside(nx, ny) && owner[nx][ny] == 0)
                    claim(nx, ny, owner[qx[head]][qy[head]]);
            }
        year++;
    }
    printf("%d\n", year);
}
