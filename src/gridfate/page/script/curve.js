// One figure over time, on which a click sets the time.
import { ACCENT, ALERT, MUTED } from "./colours.js";
import { countUpTo } from "./dial.js";
import { byId, sharpContext } from "./dom.js";
import { capitalized, inFigures, roundedDown, unitFor } from "./words.js";

const MARGIN = { left: 48, right: 14, top: 8, bottom: 20 };

export class Curve {
  /** `figures` has one for each take. */
  constructor(clock, figures, redraw) {
    Object.assign(this, { clock, figures, canvas: byId("curve") });
    const pick = (event) => {
      if (!event.buttons) return;
      const [low, high] = this.span;
      const step = roundedDown((high - low) / 200);
      const share = Math.min(Math.max((event.offsetX - MARGIN.left) / this.width, 0), 1);
      clock.go(Number((Math.round((low + share * (high - low)) / step) * step).toPrecision(12)));
    };
    this.canvas.addEventListener("pointerdown", pick);
    this.canvas.addEventListener("pointermove", pick);
    byId("chart").hidden = false;
    new ResizeObserver(redraw).observe(this.canvas);
  }

  /** For each column of pixels, the least and the greatest value, so that no peak is lost. */
  columns({ values }) {
    const [{ moments }, [low, high]] = [this.clock.dial, this.span];
    const momentAt = (x) =>
      Math.max(countUpTo(moments, low + (x / this.width) * (high - low)) - 1, 0);
    return Array.from({ length: this.width }, (_, x) => {
      const some = values.subarray(momentAt(x), momentAt(x + 1) + 1);
      const ends = [some.reduce((a, b) => Math.min(a, b)), some.reduce((a, b) => Math.max(a, b))];
      return some[0] > some.at(-1) ? ends.reverse() : ends;
    });
  }

  draw(shown) {
    const [{ dial, time }, context] = [this.clock, sharpContext(this.canvas)];
    const height = this.canvas.clientHeight - MARGIN.top - MARGIN.bottom;
    const width = Math.max(this.canvas.clientWidth - MARGIN.left - MARGIN.right, 1);
    const whole = [dial.moments[0], Math.max(dial.moments.at(-1), dial.span[1])];
    const span = time >= dial.span[0] && time <= dial.span[1] ? dial.span : whole;
    if (String([span, width]) !== String([this.span, this.width])) {
      Object.assign(this, { span, width });
      this.lines = this.figures.map((figure) => this.columns(figure));
    }
    const top = Math.max(...this.lines.flat(2).filter(Number.isFinite)) || 1;
    const [unit, factor] = unitFor(top, this.figures[0].unit);
    const x = (at) => MARGIN.left + Math.min((at - span[0]) / (span[1] - span[0]), 1) * width;
    const y = (value) => MARGIN.top + height * (1 - Math.min(value / top, 1));
    const bracketed = (text) => (text ? ` (${text})` : "");
    byId("chart-title").textContent =
      `${capitalized(this.figures[0].label)}${bracketed(unit)} by ${dial.name}${bracketed(dial.unit)}`;

    Object.assign(context, {
      font: "11px system-ui, sans-serif",
      textAlign: "right",
      textBaseline: "middle",
    });
    const up = Math.max(roundedDown(top / factor / 2), this.figures[0].name === "count" ? 1 : 0);
    for (let tick = 0; tick * up * factor <= top; tick++) {
      context.fillStyle = "#e6ebf0";
      context.fillRect(MARGIN.left, Math.round(y(tick * up * factor)), width, 1);
      context.fillStyle = "#55626f";
      context.fillText(
        inFigures(tick * up),
        MARGIN.left - 6,
        y(tick * up * factor),
        MARGIN.left - 8,
      );
    }
    context.textAlign = "center";
    const along = Math.max(roundedDown((span[1] - span[0]) / 2.5), dial.digits === "whole" ? 1 : 0);
    for (let tick = Math.ceil(span[0] / along); tick * along <= span[1]; tick++) {
      const text = (tick * along + 0).toLocaleString("en", { maximumSignificantDigits: 9 });
      const last = this.canvas.clientWidth - context.measureText(text).width / 2;
      context.fillText(text, Math.min(x(tick * along), last), MARGIN.top + height + 12);
    }
    for (const take of [1 - shown, shown].filter((at) => at < this.lines.length)) {
      Object.assign(context, {
        strokeStyle: take === shown ? ACCENT : MUTED,
        lineWidth: take === shown ? 2 : 1.5,
        lineJoin: "round",
      });
      context.beginPath();
      this.lines[take].forEach((ends, at) =>
        ends.forEach((value) => context.lineTo(MARGIN.left + at + 1, y(value))),
      );
      context.stroke();
    }
    context.fillStyle = ALERT;
    context.fillRect(x(time) - 0.5, MARGIN.top, 1, height);
    context.beginPath();
    context.arc(x(time), y(this.clock.valueOf(this.figures[shown])), 4, 0, 2 * Math.PI);
    context.fill();
  }
}
