// What is drawn over the cells: lines, links, places, names and rings.
import { ALERT, INK, pixel } from "./colours.js";

export const OTHER_LINK = "#6A51A3";
const MOST_NAMES = 40;
const MOST_DOTS = 1500;
const SPECK = 7; // In pixels. A smaller shape is a dot.

const specks = document.createElement("canvas");

/** Add part of a line to the path, without the points that would not show. */
function trace(context, map, { rows, cols }, start = 0, stop = rows.length) {
  let [lastX, lastY, lastSide, isDown] = [NaN, NaN, 0, false];
  for (let at = start; at < stop; at++) {
    const [x, y] = [map.x(cols[at]), map.y(rows[at])];
    const side = (x < 0) | ((x > map.width) << 1) | ((y < 0) << 2) | ((y > map.height) << 3);
    const isLast = at + 1 === stop || Number.isNaN(rows[at + 1]);
    if (Number.isNaN(x + lastX) || side & lastSide) isDown = false;
    else if (Math.abs(x - lastX) + Math.abs(y - lastY) < 2 && !isLast) continue;
    else {
      if (!isDown) context.moveTo(lastX, lastY);
      context.lineTo(x, y);
      isDown = true;
    }
    [lastX, lastY, lastSide] = [x, y, side];
  }
}

function stroke(context, colour, width, add) {
  context.beginPath();
  add();
  Object.assign(context, { strokeStyle: colour, lineWidth: width, lineJoin: "round" });
  context.stroke();
}

export function drawLine(context, map, line, colour, width) {
  stroke(context, colour, width, () => trace(context, map, line));
}

function dot(context, x, y, radius, colour) {
  stroke(context, INK, radius > 3 ? 1.2 : 0.7, () => context.arc(x, y, radius, 0, 2 * Math.PI));
  context.fillStyle = colour;
  context.fill();
}

export function drawRing(context, x, y, radius = 11) {
  stroke(context, "#fff", 5, () => context.arc(x, y, radius, 0, 2 * Math.PI));
  stroke(context, ALERT, 2.5, () => context.arc(x, y, radius, 0, 2 * Math.PI));
}

/** Where the keyboard points. */
export function drawCross(context, x, y) {
  stroke(context, INK, 1.5, () => {
    for (const [across, down] of [
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ]) {
      context.moveTo(x + 4 * across, y + 4 * down);
      context.lineTo(x + 14 * across, y + 14 * down);
    }
  });
}

export function drawOverlays(context, map, overlays) {
  for (const overlay of overlays) {
    if (overlay.type === "Lines")
      drawLine(context, map, overlay, overlay.colour, 1.4 * overlay.width);
    else {
      overlay.rows.forEach((row, at) => {
        const [x, y] = [map.x(overlay.cols[at]), map.y(row)];
        if (overlay.symbol === "ring") drawRing(context, x, y, 6);
        else dot(context, x, y, overlay.size / 1.6, overlay.colour ?? "#fff");
      });
    }
  }
}

export function drawLinks(context, map, { times, tree, lines }, time) {
  const width = Math.min(Math.max(25 / Math.sqrt(times.length + 1), map.isZoomed ? 1.4 : 0.7), 2);
  for (const inTree of [0, 1]) {
    stroke(context, inTree ? INK : OTHER_LINK, inTree ? width : width / 1.5, () => {
      for (let at = 0; at < times.length; at++) {
        if (tree[at] === inTree && times[at] <= time)
          trace(context, map, lines, lines.bounds[at], lines.bounds[at + 1]);
      }
    });
  }
}

/**
 * Dots in the colours of their ranks. Of those that would cover each other, the highest shows.
 * It returns which are shown, unless they are too many to name.
 */
function drawDots(context, map, cells, axes, rankOf, colours) {
  const count = cells.length / axes;
  const near = map.scale / map.scaleFor(map.rows, map.cols);
  const radius = Math.min(Math.max((55 * near) / Math.sqrt(count), 2), 5.5);
  const [side, across] = [Math.ceil(1.6 * radius), Math.ceil(map.width / Math.ceil(1.6 * radius))];
  const best = new Int32Array(across * Math.ceil(map.height / side));
  const ranks = new Int8Array(best.length).fill(-1);
  let seen = 0;
  for (let at = 0; at < count; at++) {
    const x = map.x(cells[(at + 1) * axes - 1]);
    const y = map.y(cells[(at + 1) * axes - 2]);
    if (!(x >= 0 && x < map.width && y >= 0 && y < map.height)) continue;
    const slot = ((y / side) | 0) * across + ((x / side) | 0);
    const rank = rankOf(at);
    seen += rank >= 0;
    if (rank <= ranks[slot]) continue;
    best[slot] = at;
    ranks[slot] = rank;
  }
  const shown = best.filter((_, slot) => ranks[slot] >= 0);
  if (shown.length > MOST_DOTS) {
    drawSpecks(context, ranks, across, side, colours);
    return null;
  }
  colours.forEach((colour, rank) => {
    best.forEach((at, slot) => {
      if (ranks[slot] === rank) dot(context, ...spotOf(map, cells, at), radius, colour);
    });
  });
  return seen > MOST_NAMES ? null : shown;
}

/** A crowd as one image, which has a speck in each of its slots that is taken. */
function drawSpecks(context, ranks, across, side, colours) {
  const image = new ImageData(2 * across, (2 * ranks.length) / across);
  const pixels = new Uint32Array(image.data.buffer);
  const inks = colours.map((colour) => pixel(colour === "#FFFFFF" ? "#55626f" : colour));
  for (let slot = 0; slot < ranks.length; slot++) {
    if (ranks[slot] >= 0) pixels[4 * slot - 2 * (slot % across)] = inks[ranks[slot]];
  }
  Object.assign(specks, { width: image.width, height: image.height });
  specks.getContext("2d").putImageData(image, 0, 0);
  context.imageSmoothingEnabled = false;
  context.drawImage(specks, side / 4, side / 4, across * side, (image.height * side) / 2);
}

/** Where one of some cells lies on the screen. */
function spotOf(map, cells, at) {
  const end = (at + 1) * map.sheet.shape.length;
  return [map.x(cells[end - 1]), map.y(cells[end - 2])];
}

export function drawPoints(context, map, points, forest, time) {
  const tints = forest.tintsAt(time);
  drawDots(context, map, points, 2, (at) => tints[at], forest.palette);
}

/** The longer side of each shape's box, in cells. */
function spansOf({ rows, cols, bounds }) {
  return Float32Array.from(bounds.subarray(1), (stop, at) => {
    let [top, bottom, left, right] = [Infinity, -Infinity, Infinity, -Infinity];
    for (let point = bounds[at]; point < stop; point++) {
      if (Number.isNaN(rows[point])) continue;
      [top, bottom] = [Math.min(top, rows[point]), Math.max(bottom, rows[point])];
      [left, right] = [Math.min(left, cols[point]), Math.max(right, cols[point])];
    }
    return Math.max(bottom - top, right - left, 0);
  });
}

/** The index of a place's state at a time. */
export function stateOf({ states }, at, time) {
  let state = states.length - 1;
  while (state > 0 && !(states[state].times[at] <= time)) state--;
  return Math.max(state, 0);
}

export function drawPlaces(context, map, places, time) {
  const { cells, shapes, fields } = places;
  const [axes, colours] = [
    map.sheet.shape.length,
    places.states.length ? places.states.map((state) => state.colour) : ["#FFFFFF"],
  ];
  const spans = shapes && (places.spans ??= spansOf(shapes));
  const isOutlined = (at) => spans && spans[at] * map.scale >= SPECK;
  const outlined = shapes ? Array.from(spans.keys()).filter(isOutlined) : [];
  colours.forEach((colour, state) => {
    stroke(context, state ? colour : "#55626f", state ? 2 : 1, () => {
      for (const at of outlined) {
        if (stateOf(places, at, time) === state)
          trace(context, map, shapes, shapes.bounds[at], shapes.bounds[at + 1]);
      }
    });
  });
  const isHere = (at) =>
    cells[at * axes] >= 0 &&
    (axes === 2 || Math.floor(cells[3 * at] / map.sheet.step) === map.plane);
  const dotted = drawDots(
    context,
    map,
    cells,
    axes,
    (at) => (isHere(at) && !isOutlined(at) ? stateOf(places, at, time) : -1),
    colours,
  );
  const where = (at) => spotOf(map, cells, at);
  if (!dotted) return;
  const inView = ([x, y]) => x > 0 && x < map.width && y > 0 && y < map.height;
  const named = [...dotted, ...outlined.filter((at) => inView(where(at)))];
  if (named.length <= MOST_NAMES)
    drawNames(
      context,
      map,
      named.map((at) => [fields.name[at], ...where(at)]),
    );
}

function drawNames(context, map, names) {
  const taken = [];
  Object.assign(context, {
    font: "600 12px system-ui, sans-serif",
    textBaseline: "middle",
    textAlign: "left",
  });
  Object.assign(context, { strokeStyle: "#fff", lineWidth: 3, fillStyle: INK });
  for (const [name, x, y] of names) {
    const text = name.length > 28 ? `${name.slice(0, 27)}…` : name;
    const { width } = context.measureText(text);
    const left = x + 9 + width < map.width ? x + 9 : x - 9 - width;
    if (taken.some(([from, to, row]) => left < to && left + width > from && Math.abs(row - y) < 14))
      continue;
    taken.push([left, left + width, y]);
    context.strokeText(text, left, y);
    context.fillText(text, left, y);
  }
}
