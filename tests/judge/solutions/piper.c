// Follow each walk by recursion, and count those that run into themselves.
#include <stdio.h>

int n, m, zones;
char map[1000][1001], state[1000][1000];

void walk(int r, int c) {
    int nr = r + (map[r][c] == 'D') - (map[r][c] == 'U');
    int nc = c + (map[r][c] == 'R') - (map[r][c] == 'L');
    state[r][c] = 1;
    if (state[nr][nc] == 1)
        zones++;
    if (state[nr][nc] == 0)
        walk(nr, nc);
    state[r][c] = 2;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 0; r < n; r++)
        scanf("%s", map[r]);
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++)
            if (state[r][c] == 0)
                walk(r, c);
    printf("%d\n", zones);
}
