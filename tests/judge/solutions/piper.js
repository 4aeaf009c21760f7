// Follow each walk by recursion, and count those that run into themselves.
const [, cols, ...rows] = require("fs").readFileSync("/dev/stdin", "utf8").split(/\s+/);
const arrows = rows.join(""), state = new Uint8Array(arrows.length);
const moves = { U: -cols, D: +cols, L: -1, R: 1 };
let zones = 0;

function walk(cell) {
  const next = cell + moves[arrows[cell]];
  state[cell] = 1;
  if (state[next] === 1) zones++;
  if (state[next] === 0) walk(next);
  state[cell] = 2;
}

for (let cell = 0; cell < state.length; cell++) if (state[cell] === 0) walk(cell);
console.log(String(zones));
