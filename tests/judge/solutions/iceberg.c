// Melt a copy of the grid each year, and count the pieces by a recursive search.
#include <stdio.h>
#include <string.h>

int n, m, ice[300][300], next[300][300], seen[300][300];
int dr[4] = {-1, 1, 0, 0}, dc[4] = {0, 0, -1, 1};

void visit(int r, int c) {
    seen[r][c] = 1;
    for (int d = 0; d < 4; d++) {
        int nr = r + dr[d], nc = c + dc[d];
        if (ice[nr][nc] > 0 && !seen[nr][nc])
            visit(nr, nc);
    }
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 0; r < n; r++)
        for (int c = 0; c < m; c++)
            scanf("%d", &ice[r][c]);
    for (int year = 0;; year++) {
        int pieces = 0;
        memset(seen, 0, sizeof seen);
        for (int r = 1; r < n - 1; r++)
            for (int c = 1; c < m - 1; c++)
                if (ice[r][c] > 0 && !seen[r][c]) {
                    pieces++;
                    visit(r, c);
                }
        if (pieces != 1) {
            printf("%d\n", pieces >= 2 ? year : 0);
            return 0;
        }
        for (int r = 1; r < n - 1; r++)
            for (int c = 1; c < m - 1; c++) {
                int left = ice[r][c];
                for (int d = 0; d < 4 && left > 0; d++)
                    left -= ice[r + dr[d]][c + dc[d]] == 0;
                next[r][c] = left;
            }
        memcpy(ice, next, sizeof ice);
    }
}
