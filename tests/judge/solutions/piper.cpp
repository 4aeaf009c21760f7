// Follow each walk by recursion, and count those that run into themselves.
#include <iostream>
#include <string>
#include <vector>

std::string arrows;
std::vector<char> state;
int rows, cols, zones;

void walk(int cell) {
    volatile char frame[64] = {};  // However well this is compiled, a usual stack is too small.
    char arrow = arrows[cell];
    int next = cell + (arrow == 'U' ? -cols : arrow == 'D' ? cols : arrow == 'L' ? -1 : 1);
    state[cell] = 1;
    zones += state[next] == 1;
    if (state[next] == 0) walk(next);
    state[cell] = 2 + frame[cell % 64];
}

int main() {
    std::cin >> rows >> cols;
    for (std::string row; std::cin >> row;) arrows += row;
    state.resize(arrows.size());
    for (int cell = 0; cell < rows * cols; cell++)
        if (state[cell] == 0) walk(cell);
    std::cout << zones << '\n';
}
