// The painter of a drainage: the walk from a chosen cell, and all that drains through it.
import { blend, pixel } from "./colours.js";
import { amount } from "./words.js";

const CATCHMENT = "#F0A030";
export const WALK = "#c1121f";

export class FlowPainter {
  constructor(reel, take) {
    const { onward, areas } = take.flow;
    const [rows, cols] = reel.sheet.shape.map((length) => Math.ceil(length / reel.sheet.step));
    Object.assign(this, {
      flow: take.flow,
      kinds: take.backdrop.kinds,
      step: reel.sheet.step,
      rows,
      cols,
      walk: [],
    });
    this.upstream = new Float64Array(onward.length);
    const waiting = new Int32Array(onward.length);
    for (let cell = 0; cell < onward.length; cell++) {
      this.upstream[cell] = areas.length === onward.length ? areas[cell] : areas[(cell / cols) | 0];
      if (onward[cell]) waiting[cell + onward[cell]]++;
    }
    // Each cell comes after all that drain to it. Those on loops never come.
    const order = new Int32Array(onward.length);
    let count = 0;
    for (let start = 0; start < onward.length; start++) {
      for (let cell = start; waiting[cell] === 0; cell += onward[cell]) {
        waiting[cell] = -1;
        order[count++] = cell;
        if (!onward[cell]) break;
        this.upstream[cell + onward[cell]] += this.upstream[cell];
        waiting[cell + onward[cell]]--;
      }
    }
    this.order = order.subarray(0, count);
    this.shareOnLoops(waiting);
    this.inside = new Uint8Array(onward.length);
  }

  /** All of a basin passes each cell of its loop. Those cells are left with a `waiting` of -2. */
  shareOnLoops(waiting) {
    const { onward } = this.flow;
    for (let start = 0; start < onward.length; start++) {
      if (waiting[start] <= 0) continue;
      const loop = [];
      for (let cell = start; waiting[cell] > 0; cell += onward[cell]) {
        loop.push(cell);
        waiting[cell] = -2;
      }
      const total = loop.reduce((sum, cell) => sum + this.upstream[cell], 0);
      for (const cell of loop) this.upstream[cell] = total;
    }
    this.waiting = waiting;
  }

  /** The cell with most upstream, within some cells. A finger never hits a river. */
  nearestRiver(cell, reach) {
    const [row, col] = [Math.floor(cell / this.cols), cell % this.cols];
    let best = cell;
    for (let y = Math.max(row - reach, 0); y <= Math.min(row + reach, this.rows - 1); y++) {
      for (let x = Math.max(col - reach, 0); x <= Math.min(col + reach, this.cols - 1); x++) {
        if (this.upstream[y * this.cols + x] > this.upstream[best]) best = y * this.cols + x;
      }
    }
    return best;
  }

  isWater(cell) {
    return this.kinds[cell] === 0 || (this.flow.sea && this.kinds[cell] > 1);
  }

  choose(chosen) {
    const { onward } = this.flow;
    const { inside, order } = this;
    inside.fill(0);
    this.walk = [];
    if (this.isWater(chosen) && !onward[chosen]) return;
    for (let cell = chosen; !inside[cell]; cell += onward[cell]) {
      inside[cell] = 1;
      this.walk.push(cell);
    }
    if (this.waiting[chosen] !== -2) for (const cell of this.walk.slice(1)) inside[cell] = 0;
    for (let at = order.length - 1; at >= 0; at--)
      inside[order[at]] |= inside[order[at] + onward[order[at]]];
  }

  /** The walk as a line of the whole grid's rows and columns, with a gap at each seam. */
  line() {
    const [rows, cols] = [[], []];
    for (const cell of this.walk) {
      const [row, col] = [Math.floor(cell / this.cols), cell % this.cols].map(
        (at) => (at + 0.5) * this.step - 0.5,
      );
      if (Math.max(Math.abs(row - rows.at(-1)), Math.abs(col - cols.at(-1))) > 4 * this.step)
        [rows, cols].forEach((list) => list.push(NaN));
      rows.push(row);
      cols.push(col);
    }
    return { rows, cols };
  }

  /** Whether the catchment reaches the map's border, away from the chosen cell. */
  isCutOff() {
    const { inside, rows, cols } = this;
    const [row, col] = [Math.floor(this.walk[0] / cols), this.walk[0] % cols];
    const holds = (y, x) =>
      inside[y * cols + x] && Math.max(Math.abs(y - row), Math.abs(x - col)) > 2;
    // Water leaves at the border's own cells, so a catchment may end one short of it.
    for (let x = 0; x < cols; x++) if (holds(1, x) || holds(rows - 2, x)) return true;
    for (let y = 0; y < rows; y++) if (holds(y, 1) || holds(y, cols - 2)) return true;
    return false;
  }

  figures() {
    const { unit, sides, length_unit: lengthUnit } = this.flow;
    const [start] = this.walk;
    const aside = this.isCutOff() ? "reaches the map's edge" : "";
    const figures = [
      {
        name: "area",
        label: "drains through the spot",
        unit,
        value: this.upstream[start] ?? 0,
        aside,
      },
    ];
    if (!sides) return figures;
    let length = 0;
    for (let at = 0; at + 1 < this.walk.length && this.waiting[this.walk[at]] !== -2; at++) {
      const [from, to] = [this.walk[at], this.walk[at + 1]];
      const row = Math.floor(from / this.cols);
      const [down, across] = [
        row !== Math.floor(to / this.cols),
        from % this.cols !== to % this.cols,
      ];
      length += Math.hypot(down * sides[2 * row], across * sides[2 * row + 1]);
    }
    return [...figures, { name: "length", label: "to its end", unit: lengthUnit, value: length }];
  }

  paint(cells, under, out) {
    const { inside } = this;
    const tint = pixel(CATCHMENT);
    for (let at = 0; at < cells.length; at++)
      out[at] = inside[cells[at]] ? blend(under[at], tint, 125) : under[at];
  }

  describe(cell) {
    return this.isWater(cell) ? [] : [`drains ${amount(this.upstream[cell], this.flow.unit)}`];
  }

  legend() {
    return [
      { label: "catchment", colour: CATCHMENT },
      { label: "where the water goes", colour: WALK, shape: "line" },
    ];
  }
}
