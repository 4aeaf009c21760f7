// Numbers, amounts and times as text.

const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const SIX_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 6 });
// From what size on an amount has a larger unit, that unit, and its size.
const LARGER = {
  m: [1e3, "km", 1e3],
  "m²": [1e5, "km²", 1e6],
  "m³": [1e7, "km³", 1e9],
  µm: [1e3, "mm", 1e3],
  "µm²": [1e5, "mm²", 1e6],
  "µm³": [1e6, "mm³", 1e9],
};

export const inFigures = (value) => (Math.abs(value) >= 100 ? WHOLE : THREE_DIGITS).format(value);
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** The unit for amounts up to a size, and what to divide them by. */
export function unitFor(size, unit) {
  const [from, larger, factor] = LARGER[unit] ?? [Infinity];
  return Math.abs(size) >= from ? [larger, factor] : [unit, 1];
}

export function amount(value, unit = "") {
  if (!Number.isFinite(value)) return "unbounded";
  if (unit === "%") return `${value.toFixed(value < 10 ? 1 : 0)}%`;
  if (unit === "cells" && value === 1) return "1 cell";
  const [shown, factor] = unitFor(value, unit);
  return `${inFigures(value / factor)} ${shown}`.trim();
}

/** In the fewest digits that stand for it in the grid's own type. */
export function typedTime(dial, time) {
  for (let digits = 1; dial.digits === "single" && digits < 9; digits++) {
    const short = Number(time.toPrecision(digits));
    if (Math.fround(short) === Math.fround(time)) return String(short);
  }
  return String(time);
}

export function timeWords(dial, time) {
  if (Number.isNaN(time)) return "no data";
  if (!Number.isFinite(time)) return time > 0 ? "never" : "always";
  if (dial.digits === "whole") return `year ${WHOLE.format(time)}`;
  // Rounded up, so that typing it goes to a time by which the thing has happened.
  const digits = Math.abs(time) >= 1000 ? 6 : 4;
  let short = Number(time.toPrecision(digits));
  if ((dial.digits === "single" ? Math.fround(short) : short) < time) {
    short += 10 ** (Math.floor(Math.log10(Math.abs(time))) + 1 - digits);
  }
  return `${SIX_DIGITS.format(short)} ${dial.unit}`.trim();
}

/** The same after a verb: "in year 3", "at 2.5 m", "at level 7". */
export function whenWords(dial, time) {
  if (!Number.isFinite(time)) return timeWords(dial, time);
  const before = dial.digits === "whole" ? "in" : dial.unit ? "at" : `at ${dial.name}`;
  return `${before} ${timeWords(dial, time)}`;
}

/** The greatest of 1, 2 and 5 times a power of ten that is at most a size. */
export function roundedDown(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([5, 2].find((digit) => digit * power <= size) ?? 1);
}
