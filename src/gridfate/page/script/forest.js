// The pieces at every moment, by union-find. When two merge, the larger keeps its colour.
import { pixel } from "./colours.js";

export const TOO_SMALL = "#bdbdbd";
const BATCH = 8192;

export class Forest {
  /** A piece counts from `minSize` on. A *stage* rises as things join. */
  constructor(room, minSize = 0) {
    this.minSize = minSize;
    this.nodes = this.merges = 0;
    this.root = new Int32Array(room);
    this.size = new Float64Array(room);
    this.counted = new Int32Array(room); // The stage from which each is large enough.
    this.child = new Int32Array(room);
    this.parent = new Int32Array(room);
    this.stage = new Float64Array(room);
  }

  add(size = 0) {
    this.root[this.nodes] = this.nodes;
    this.size[this.nodes] = size;
    this.counted[this.nodes] = this.minSize > 1 ? 0x7fffffff : -1;
    return this.nodes++;
  }

  find(node) {
    const { root } = this;
    while (root[node] !== node) node = root[node] = root[root[node]];
    return node;
  }

  /** Unite two roots, and return the one that stays. */
  join(one, other, stage) {
    const parent = this.size[other] > this.size[one] ? other : one;
    const child = one + other - parent;
    this.root[child] = parent;
    this.child[this.merges] = child;
    this.parent[this.merges] = parent;
    this.stage[this.merges++] = stage;
    this.grow(parent, this.size[child], stage);
    return parent;
  }

  grow(root, size, stage) {
    this.size[root] += size;
    if (stage < this.counted[root] && this.size[root] >= this.minSize) this.counted[root] = stage;
  }

  /** The two largest pieces keep their colours to themselves, and none has its parent's. */
  finish(palette) {
    const { size, nodes } = this;
    let [first, second] = [0, -1];
    for (let node = 1; node < nodes; node++) {
      if (size[node] > size[first]) [first, second] = [node, first];
      else if (second < 0 || size[node] > size[second]) second = node;
    }
    const others = palette.length - 2;
    this.tint = Uint8Array.from({ length: nodes }, (_, node) => 2 + (node % others));
    this.tint[first] = 0;
    this.tint[second] = 1;
    for (let merge = this.merges - 1; merge >= 0; merge--) {
      const [child, taken] = [this.child[merge], this.tint[this.parent[merge]]];
      if (this.tint[child] === taken) this.tint[child] = 2 + ((taken - 1) % others);
    }
    this.palette = [...palette, TOO_SMALL];
    this.pixels = Uint32Array.from(this.palette, pixel);
    this.now = new Uint8Array(nodes);
    return this;
  }

  /** Each node's index into the palette, at a stage. */
  tintsAt(stage) {
    const { now, tint, counted, child, parent } = this;
    if (stage === this.shown) return now;
    this.shown = stage;
    for (let node = 0; node < now.length; node++)
      now[node] = counted[node] <= stage ? tint[node] : this.palette.length - 1;
    for (let merge = this.merges - 1; merge >= 0; merge--) {
      if (this.stage[merge] <= stage) now[child[merge]] = now[parent[merge]];
    }
    return now;
  }
}

/** Cells in order of stage, by counting sort, without those that never come. */
function inOrder(stages, count) {
  const starts = new Int32Array(count + 2);
  for (let cell = 0; cell < stages.length; cell++) starts[stages[cell] + 1]++;
  for (let stage = 0; stage <= count; stage++) starts[stage + 1] += starts[stage];
  const order = new Int32Array(starts[count]);
  for (let cell = 0; cell < stages.length; cell++) {
    if (stages[cell] < count) order[starts[stages[cell]]++] = cell;
  }
  return order;
}

/** For a cell at the border: its neighbour on a side, across a seam if need be, or else -1. */
function bordering(shape, { steps, wrap }) {
  return (cell, side) => {
    let [neighbour, stride] = [0, 1];
    for (let axis = shape.length - 1; axis >= 0; stride *= shape[axis--]) {
      const length = shape[axis];
      const at = (Math.floor(cell / stride) % length) + steps[side][axis];
      if ((at < 0 || at >= length) && !wrap.includes(axis)) return -1;
      neighbour += ((at + length) % length) * stride;
    }
    return neighbour | 0;
  };
}

/** The forest of a grid whose cells come in stages below `count`, and each cell's node from 1. */
export class Sweep {
  constructor(stages, count, shape, pieces) {
    const [, rows, cols] = (this.sides = [1, ...shape].slice(-3));
    const moves = pieces.steps.map((step) => [0, ...step].slice(-3));
    this.offsets = Int32Array.from(moves, ([z, y, x]) => (z * rows + y) * cols + x);
    Object.assign(this, { stages, beside: bordering(shape, pieces), isFlat: shape.length === 2 });
    this.order = inOrder(stages, count);
    const room = Math.min(this.order.length, (stages.length >> 1) + 1);
    this.forest = new Forest(room, pieces.min_size);
    this.nodes = new Int32Array(stages.length);
    this.done = 0;
  }

  /** Work for about so many milliseconds, and say whether that was enough. */
  run(patience) {
    const end = performance.now() + patience;
    while (this.done < this.order.length && performance.now() < end) {
      this.add(this.order.subarray(this.done, (this.done += BATCH)));
    }
    return this.done >= this.order.length;
  }

  add(cells) {
    const { stages, offsets, beside, isFlat, forest, nodes } = this;
    const [planes, rows, cols] = this.sides;
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      const line = (cell / cols) | 0;
      const z = isFlat ? 0 : (line / rows) | 0;
      const y = line - z * rows;
      const x = cell - line * cols;
      const isInside =
        x > 0 && x < cols - 1 && y > 0 && y < rows - 1 && (isFlat || (z > 0 && z < planes - 1));
      let root = -1;
      for (let side = 0; side < offsets.length; side++) {
        const neighbour = isInside ? cell + offsets[side] : beside(cell, side);
        if (neighbour < 0 || nodes[neighbour] === 0) continue;
        const other = forest.find(nodes[neighbour] - 1);
        if (other !== root) root = root < 0 ? other : forest.join(root, other, stages[cell]);
      }
      if (root < 0) root = forest.add();
      forest.grow(root, 1, stages[cell]);
      nodes[cell] = root + 1;
    }
  }
}
