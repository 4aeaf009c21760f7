// A painter colours cells at a moment, over the ground. It also says what they are.
import { blend, gradient, pixel } from "./colours.js";
import { Forest, Sweep, TOO_SMALL } from "./forest.js";
import { amount, inFigures, whenWords } from "./words.js";

const [LOW, CUT_OFF] = ["#F0C95C", "#B483C6"];

class TimePainter {
  constructor(reel, take, ground) {
    Object.assign(this, { reel, take, ground, changes: take.changes, kinds: take.backdrop.kinds });
  }

  describe(cell) {
    const { dial, verb } = this.reel;
    const time = dial.moments[this.changes[cell]];
    if (this.kinds[cell] !== 1) return [];
    if (time === undefined) return [`never ${verb.replace("is reached", "reached")}`];
    return [`${verb} ${whenWords(dial, time).replace(/^(at|in)/, dial.exact ? "$1" : "by")}`];
  }
}

class PiecePainter extends TimePainter {
  /** Millions of pieces take seconds to find. Until `redraw` is called, they have one colour. */
  constructor(reel, take, ground, redraw) {
    super(reel, take, ground);
    const { pieces, dial, sheet, palette } = reel;
    const count = dial.moments.length;
    this.stages = pieces.shrinking ? take.changes.map((change) => count - change) : take.changes;
    if (!pieces.steps) return;
    const sweep = new Sweep(this.stages, count, sheet.shape, pieces);
    const work = (patience) => {
      if (!sweep.run(patience)) return setTimeout(work, 0, 25);
      [this.nodes, this.forest] = [sweep.nodes, sweep.forest.finish(palette)];
      redraw();
    };
    work(600);
  }

  paint(cells, under, out, { moment }) {
    const { pieces, dial, palette } = this.reel;
    const stage = pieces.shrinking ? dial.moments.length - 1 - moment : moment;
    const { stages, kinds, nodes, forest } = this;
    const [tints, rest, only] = [forest?.tintsAt(stage), pixel(pieces.rest[0]), pixel(palette[0])];
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (kinds[cell] !== 1) out[at] = under[at];
      else if (stages[cell] > stage) out[at] = rest;
      else out[at] = forest ? forest.pixels[tints[nodes[cell] - 1]] : only;
    }
  }

  legend() {
    const { pieces, palette } = this.reel;
    const small = { label: `under ${amount(pieces.min_size, "cells")}`, colour: TOO_SMALL };
    const plain = { label: pieces.steps ? "finding the pieces…" : "pieces", colour: palette[0] };
    return [
      this.forest ? { label: "a colour for each piece", stripes: palette } : plain,
      ...(this.forest && pieces.min_size > 1 ? [small] : []),
      { label: pieces.rest[1], colour: pieces.rest[0] },
    ];
  }
}

class SeaPainter extends TimePainter {
  paint(cells, under, out, { moment, time }) {
    const { changes, kinds } = this;
    const [{ heights }, { cut_off: cutOff }] = [this.ground, this.take];
    const depths = (this.depths ??= gradient(this.reel.bar.stops));
    const [scale, low, parted] = [255 / this.reel.bar.high, pixel(LOW), pixel(CUT_OFF)];
    const slack = this.take.heights.steps ? this.take.heights.step / 2 : 0; // Heights are rounded.
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (kinds[cell] !== 1) out[at] = under[at];
      else if (changes[cell] <= moment)
        out[at] = depths[Math.min(this.depthOf(cell, time) * scale, 255) | 0];
      else if (time - heights[cell] > slack) out[at] = blend(under[at], low, 170);
      else out[at] = cutOff && cutOff[cell] <= moment ? blend(under[at], parted, 180) : under[at];
    }
  }

  /** Heights are rounded, but no cell floods below its own ground. */
  depthOf(cell, time) {
    return time - Math.min(this.ground.heights[cell], this.reel.dial.moments[this.changes[cell]]);
  }

  describe(cell, { moment, time }) {
    const said = super.describe(cell);
    if (this.kinds[cell] !== 1 || this.changes[cell] > moment) return said;
    const { rounded, step } = this.take.heights;
    const depth = `${Number(this.depthOf(cell, time).toFixed(2))} ${this.reel.dial.unit}`.trim();
    const doubt = rounded && step > 0.01 ? `, ± ${step / 2}` : "";
    return [...said, `now ${depth} deep${doubt}`];
  }

  legend() {
    const { bar } = this.reel;
    return [
      { label: bar.label, ramp: bar.stops, ends: ["0", `${inFigures(bar.high)}+`] },
      ...(this.take.heights.steps ? [{ label: "below the level, but not wet", colour: LOW }] : []),
      ...(this.take.cut_off ? [{ label: "cut off", colour: CUT_OFF }] : []),
    ];
  }
}

class PondPainter extends TimePainter {
  paint(cells, under, out, { moment, time }) {
    const { changes } = this;
    const { moments } = this.reel.dial;
    const onsets = (this.onsets ??= gradient(this.reel.bar.stops));
    const scale = 255 / (time || 1);
    for (let at = 0; at < cells.length; at++) {
      const change = changes[cells[at]];
      out[at] = change <= moment ? onsets[(moments[change] * scale) | 0] : under[at];
    }
  }

  legend({ time }) {
    return [
      { label: this.reel.bar.label, ramp: this.reel.bar.stops, ends: ["0", inFigures(time)] },
    ];
  }
}

class PatchPainter {
  constructor(reel, take) {
    const { a, b, times, tree, sizes } = take.links;
    Object.assign(this, { reel, take, forest: new Forest(sizes.length) });
    sizes.forEach((size) => this.forest.add(size));
    tree.forEach(
      (joins, at) =>
        joins && this.forest.join(this.forest.find(a[at]), this.forest.find(b[at]), times[at]),
    );
    this.forest.finish(reel.palette);
  }

  paint(cells, under, out, { time }) {
    const [{ labels }, { pixels }, tints] = [this.take, this.forest, this.forest.tintsAt(time)];
    for (let at = 0; at < cells.length; at++) {
      const patch = labels[cells[at]];
      out[at] = patch ? pixels[tints[patch - 1]] : under[at];
    }
  }

  describe(cell) {
    const [{ names, sizes, unit }, patch] = [this.take.links, this.take.labels[cell]];
    return patch ? [names?.[patch - 1] ?? `patch ${patch}`, amount(sizes[patch - 1], unit)] : [];
  }

  legend() {
    return [{ label: "a colour for each group", stripes: this.reel.palette }];
  }
}

export const PAINTERS = {
  pieces: PiecePainter,
  sea: SeaPainter,
  ponds: PondPainter,
  links: PatchPainter,
};
