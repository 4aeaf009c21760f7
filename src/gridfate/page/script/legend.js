// What explains the map: its legend, the figures, and the words for a cell.
import { ALERT, INK } from "./colours.js";
import { byId, element, swatch } from "./dom.js";
import { OTHER_LINK } from "./marks.js";
import { amount } from "./words.js";

function legendEntry({ label, colour, shape = "", ramp, stripes, ends }) {
  if (ramp)
    return element(
      "li",
      "",
      `${label}:`,
      ` ${ends[0]}`,
      swatch("ramp", `linear-gradient(90deg, ${ramp})`),
      ends[1],
    );
  const bands = stripes?.slice(0, 4).map((one, at) => `${one} ${25 * at}% ${25 * at + 25}%`);
  return element("li", "", swatch(shape, bands ? `conic-gradient(${bands})` : colour), label);
}

/** `entries` are those of the cells. `ringed` names what is ringed, if anything is. */
export function drawLegend(take, entries, ringed) {
  const labelled = take.overlays.filter(({ label }) => label);
  const rivers = labelled.filter(({ type }) => type === "Lines").slice(-1);
  const all = [
    ...entries,
    ...rivers.map(({ colour }) => ({ label: "rivers", colour, shape: "line" })),
    ...labelled
      .filter(({ type }) => type === "Marks")
      .map(({ label, colour, symbol }) => ({
        label,
        colour: colour ?? "#fff",
        shape: symbol === "ring" ? "ring" : "dot",
      })),
    ...(take.links ? [{ label: "links that join groups", colour: INK, shape: "line" }] : []),
    ...(take.links?.tree.includes(0)
      ? [{ label: "other links", colour: OTHER_LINK, shape: "line" }]
      : []),
    ...(take.places?.states ?? []).map(({ label, colour }) => ({
      label: `place ${label}`,
      colour,
      shape: "dot",
    })),
    ...(ringed ? [{ label: ringed, colour: `${ALERT}00`, shape: "ring" }] : []),
  ];
  const key = JSON.stringify(all);
  if (byId("legend").dataset.key === key) return;
  byId("legend").dataset.key = key;
  byId("legend").replaceChildren(...all.map(legendEntry));
}

/** Each has a name, a label, a unit and a value, and perhaps an aside. */
export function drawFigures(figures) {
  figures.forEach(({ name, label, unit, value, aside = "" }, at) => {
    if (!byId("figures").children[at]) {
      const output = Object.assign(element("output"), { name, ariaLive: "off" });
      byId("figures").append(element("div", "card", output, element("span"), element("small")));
    }
    const [output, caption, small] = byId("figures").children[at].children;
    output.value = name === "count" && value < 1e4 ? value : amount(value, unit);
    output.dataset.value = value;
    caption.textContent =
      name === "count" && value === 1 ? label.replace(/^(\w+)s\b/, "$1") : label;
    small.textContent = aside;
  });
}

/** Where a cell lies: on the map, or else in the grid. */
export function placeWords({ transform, in_degrees: inDegrees, shape, step }, plane, row, col) {
  const cell = `${shape.length === 3 ? `plane ${plane * step}, ` : ""}row ${row}, column ${col}`;
  if (!transform) return cell;
  const [a, b, c, d, e, f] = transform;
  const decimals = Math.min(Math.max(1 - Math.floor(Math.log10(Math.hypot(a, d))), 0), 12);
  const [x, y] = [a * (col + 0.5) + b * (row + 0.5) + c, d * (col + 0.5) + e * (row + 0.5) + f].map(
    (at) => at.toFixed(decimals),
  );
  return `${inDegrees ? `lon ${x}, lat ${y}` : `x ${x}, y ${y}`} (${cell})`;
}
