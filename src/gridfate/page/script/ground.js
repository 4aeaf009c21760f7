// What lies under everything: shaded relief, fixed colours and nodata.
import { blend, gradient, pixel } from "./colours.js";

const GROUND = gradient(["#D3DAC3", "#DFD9C6", "#E8E4DE"]);
const [PLAIN, BLACK, WHITE] = ["#FDFCF9", "#000000", "#FFFFFF"].map(pixel);
export const NO_DATA = "#e9ecef";
const SAMPLES = 20000;

export class Ground {
  constructor(reel, take) {
    const { shape, step, flipped } = reel.sheet;
    this.cols = Math.ceil(shape.at(-1) / step);
    this.north = flipped ? this.cols : -this.cols;
    this.backdrop = take.backdrop;
    this.colours = Uint32Array.from(take.backdrop.colours, (colour, kind) =>
      pixel(colour ?? (kind ? "#000000" : NO_DATA)),
    );
    this.about = take.heights;
    if (take.heights) this.heights = this.readHeights(take, reel.dial);
  }

  readHeights({ heights: { steps, low, step }, changes }, dial) {
    const { kinds } = this.backdrop;
    const heights = new Float32Array(kinds.length);
    [this.low, this.high] = [Infinity, -Infinity];
    for (let cell = 0; cell < heights.length; cell++) {
      const height = steps
        ? steps[cell]
          ? low + (steps[cell] - 1) * step
          : NaN
        : dial.moments[changes[cell]];
      heights[cell] = kinds[cell] === 1 ? height : NaN;
      if (heights[cell] < this.low) this.low = heights[cell];
      if (heights[cell] > this.high) this.high = heights[cell];
    }
    return heights;
  }

  /** How much lower the ground is towards the north-west, so many cells off. */
  rise(cell, reach) {
    const { heights } = this;
    const [up, col] = [this.north * reach, cell % this.cols];
    const [before, after] = [cell + up, cell - up];
    if (
      col < reach ||
      col + reach >= this.cols ||
      Math.min(before, after) < 0 ||
      Math.max(before, after) >= heights.length
    )
      return 0;
    return heights[after] - heights[before] + heights[cell + reach] - heights[cell - reach] || 0;
  }

  /** Slopes count against the map's own steep ones, so that a polder shows as well as a mountain. */
  steep(reach) {
    const stride = Math.ceil(this.heights.length / SAMPLES) | 1;
    const rises = Float32Array.from({ length: this.heights.length / stride }, (_, at) =>
      Math.abs(this.rise(at * stride, reach)),
    );
    const sloping = rises.filter(Boolean).sort();
    return sloping[Math.floor(0.9 * sloping.length)] ?? 1;
  }

  /** The colours of some cells, which lie about `reach` apart. */
  paint(cells, reach) {
    const { kinds } = this.backdrop;
    const { heights, low } = this;
    const painted = new Uint32Array(cells.length);
    if (heights && reach !== this.reach) [this.reach, this.steepness] = [reach, this.steep(reach)];
    const scale = 255 / (this.high - low || 1);
    for (let at = 0; at < cells.length; at++) {
      const cell = cells[at];
      if (kinds[cell] !== 1) painted[at] = this.colours[kinds[cell]];
      else if (!heights) painted[at] = PLAIN;
      else {
        const steep = this.rise(cell, reach) / this.steepness;
        const slope = steep / (1 + Math.abs(steep));
        const colour = GROUND[((heights[cell] - low) * scale) | 0];
        painted[at] =
          slope > 0
            ? blend(colour, WHITE, (200 * slope) | 0)
            : blend(colour, BLACK, (-95 * slope) | 0);
      }
    }
    return painted;
  }

  legend() {
    const { colours, labels } = this.backdrop;
    return labels.flatMap((label, kind) =>
      label ? [{ label, colour: colours[kind] ?? NO_DATA }] : [],
    );
  }

  describe(cell) {
    const label = this.backdrop.labels[this.backdrop.kinds[cell]];
    if (label || !this.about?.steps) return label ? [label] : [];
    const decimals = Math.min(
      Math.max(-Math.round(Math.log10(this.about.step)), 0),
      2 + 4 * (this.about.step < 1e-4),
    );
    return [
      `${this.about.label} ${this.heights[cell].toFixed(decimals)} ${this.about.unit}`.trim(),
    ];
  }
}
