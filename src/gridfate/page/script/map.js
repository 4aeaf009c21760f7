// The map: which cells are in view, how they get to the screen, and how the view is moved.
import { byId, sharpContext } from "./dom.js";
import { amount, roundedDown } from "./words.js";

const CLOSEST = 64; // Pixels to a cell.
const DRAG = 4; // A pointer that moves fewer pixels has clicked.
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class MapView {
  /** `heard` has `moved()`, and `pointed` and `clicked`, which get a row and a column. */
  constructor(sheet, heard) {
    Object.assign(this, {
      sheet,
      heard,
      canvas: byId("map"),
      buffer: document.createElement("canvas"),
      plane: 0,
    });
    [this.rows, this.cols] = sheet.shape.slice(-2);
    this.down = sheet.stretch * (sheet.flipped ? -1 : 1);
    const [top, bottom, left, right] = sheet.focus ?? [0, this.rows, 0, this.cols];
    this.canvas.parentElement.style.setProperty(
      "--tallness",
      ((bottom - top) * sheet.stretch) / (right - left),
    );
    this.listen();
    this.fit(sheet.focus);
    new ResizeObserver(() =>
      this.isMoved ? this.move(this.row, this.col, this.scale) : this.fit(sheet.focus),
    ).observe(this.canvas);
  }

  /** Rows and columns have the centres of cells at whole numbers. */
  x(col) {
    return this.width / 2 + (col - this.col) * this.scale;
  }

  y(row) {
    return this.height / 2 + (row - this.row) * this.scale * this.down;
  }

  placeAt(x, y) {
    return [
      this.row + (y - this.height / 2) / this.scale / this.down,
      this.col + (x - this.width / 2) / this.scale,
    ];
  }

  /** The index of a place in the rasters, or -1. */
  cellAt(row, col) {
    const { step } = this.sheet;
    const [y, x] = [Math.round(row), Math.round(col)];
    if (!(y >= 0 && y < this.rows && x >= 0 && x < this.cols)) return -1;
    return (
      (this.plane * Math.ceil(this.rows / step) + Math.floor(y / step)) *
        Math.ceil(this.cols / step) +
      Math.floor(x / step)
    );
  }

  scaleFor(rows, cols) {
    return (
      0.97 *
      Math.min(this.canvas.clientWidth / cols, this.canvas.clientHeight / rows / this.sheet.stretch)
    );
  }

  fit(box) {
    const [top, bottom, left, right] = box ?? [0, this.rows, 0, this.cols];
    this.move(
      (top + bottom - 1) / 2,
      (left + right - 1) / 2,
      this.scaleFor(bottom - top, right - left),
    );
    this.isMoved = false;
  }

  move(row, col, scale) {
    const whole = this.scaleFor(this.rows, this.cols) || 1;
    [this.width, this.height] = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.scale = Math.max(Math.min(scale, CLOSEST), whole);
    this.row = Math.min(Math.max(row, -0.5), this.rows - 0.5);
    this.col = Math.min(Math.max(col, -0.5), this.cols - 0.5);
    this.isZoomed = this.scale > 1.01 * whole;
    this.canvas.classList.toggle("zoomed", this.isZoomed && this.isMoved === true); // Or a finger scrolls the page.
    this.canvas.dataset.view = [this.x(0), this.y(0), this.scale, this.scale * this.down];
    [this.isMoved, this.seen] = [true, null];
    this.heard.moved();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [row, col] = this.placeAt(x, y);
    const whole = this.scaleFor(this.rows, this.cols);
    const kept = this.scale / Math.max(Math.min(this.scale * factor, CLOSEST), whole);
    this.isMoved = true;
    this.move(row + (this.row - row) * kept, col + (this.col - col) * kept, this.scale / kept);
  }

  /** Bring a spot to the middle, near enough to see it. A small map stays whole. */
  visit(row, col) {
    const close = this.scaleFor(Math.max(this.rows / 6, 90), Math.max(this.cols / 6, 90));
    if (close > this.scaleFor(this.rows, this.cols) || this.isZoomed)
      this.move(row, col, Math.max(this.scale, close));
  }

  slice(plane) {
    [this.plane, this.seen] = [plane, null];
    this.heard.moved();
  }

  listen() {
    const { canvas, heard } = this;
    const held = new Map();
    let travelled = 0;
    canvas.addEventListener("pointerdown", (event) => {
      canvas.setPointerCapture(event.pointerId);
      travelled = held.size ? DRAG : 0;
      held.set(event.pointerId, [event.offsetX, event.offsetY]);
    });
    canvas.addEventListener("pointermove", ({ pointerId, offsetX: x, offsetY: y }) => {
      if (!held.has(pointerId)) return heard.pointed(...this.placeAt(x, y));
      const [[lastX, lastY], other] = [
        held.get(pointerId),
        [...held].find(([id]) => id !== pointerId)?.[1],
      ];
      held.set(pointerId, [x, y]);
      travelled += Math.hypot(x - lastX, y - lastY);
      if (other)
        this.zoom(
          Math.hypot(x - other[0], y - other[1]) /
            (Math.hypot(lastX - other[0], lastY - other[1]) || 1),
          ...other,
        );
      else if (travelled >= DRAG)
        this.move(
          ...this.placeAt(this.width / 2 + lastX - x, this.height / 2 + lastY - y),
          this.scale,
        );
    });
    canvas.addEventListener("pointerup", (event) => {
      if (held.delete(event.pointerId) && travelled < DRAG)
        heard.clicked(...this.placeAt(event.offsetX, event.offsetY));
    });
    canvas.addEventListener("pointercancel", (event) => held.delete(event.pointerId));
    const wheel = (event) => {
      event.preventDefault();
      this.zoom(2 ** (-event.deltaY / (event.deltaMode ? 10 : 300)), event.offsetX, event.offsetY);
    };
    canvas.addEventListener("wheel", wheel, { passive: false });
    canvas.addEventListener("keydown", (event) => this.press(event) && event.preventDefault());
    for (const name of ["focus", "blur"]) canvas.addEventListener(name, heard.moved);
    byId("zoom-in").addEventListener("click", () => this.zoom(2));
    byId("zoom-out").addEventListener("click", () => this.zoom(0.5));
    byId("zoom-fit").addEventListener("click", () =>
      this.fit(this.isMoved ? this.sheet.focus : null),
    );
  }

  /** With Shift, an arrow moves by one cell. */
  press({ key, shiftKey, ctrlKey, metaKey, altKey }) {
    if (ctrlKey || metaKey || altKey) return false;
    if (key in KEYS) {
      const [across, down] = KEYS[key].map(
        (way) => way * (shiftKey ? 1 : Math.max(30 / this.scale, 1)),
      );
      this.move(this.row + down * Math.sign(this.down), this.col + across, this.scale);
      this.heard.pointed(this.row, this.col);
    } else if ("+=-".includes(key)) this.zoom(key === "-" ? 0.5 : 2);
    else if (key === "0") this.fit(this.sheet.focus);
    else if (key === "Enter" || key === " ") this.heard.clicked(this.row, this.col);
    else return false;
    return true;
  }

  /** The cells in view: each once, or one for each pixel if they are smaller. */
  sample() {
    const { step } = this.sheet;
    const [corner, opposite] = [this.placeAt(0, 0), this.placeAt(this.width, this.height)];
    const [rows, cols] = [this.rows, this.cols].map((length, axis) => {
      const [low, high] = [corner[axis] + 0.5, opposite[axis] + 0.5].sort((a, b) => a - b);
      const [start, stop] = [
        Math.max(Math.floor(low / step), 0),
        Math.min(Math.ceil(high / step), Math.ceil(length / step)),
      ];
      const pixels = (stop - start) * step * this.scale * (axis ? 1 : this.sheet.stretch);
      const count = Math.max(Math.min(stop - start, Math.round(pixels)), 1);
      const picked = Int32Array.from(
        { length: count },
        (_, at) => start + ((at + 0.5) * (stop - start)) / count,
      );
      return {
        picked,
        ends: [start * step - 0.5, stop * step - 0.5],
        reach: Math.round((stop - start) / count) || 1,
      };
    });
    const [cells, width] = [
      new Int32Array(rows.picked.length * cols.picked.length),
      cols.picked.length,
    ];
    rows.picked.forEach((row, at) => {
      const first = this.cellAt(row * step, 0);
      for (let col = 0; col < width; col++) cells[at * width + col] = first + cols.picked[col];
    });
    Object.assign(this.buffer, { width, height: rows.picked.length });
    return { cells, rows, cols, image: new ImageData(width, rows.picked.length), under: new Map() };
  }

  /** Paint the cells, and return the context for whatever lies over them. */
  draw(ground, painter, clock) {
    const context = sharpContext(this.canvas);
    if (ground && this.width) {
      const { cells, rows, cols, image, under } = (this.seen ??= this.sample());
      if (!under.has(ground)) under.set(ground, ground.paint(cells, cols.reach));
      painter.paint(cells, under.get(ground), new Uint32Array(image.data.buffer), clock);
      this.buffer.getContext("2d").putImageData(image, 0, 0);
      const [[left, right], [top, bottom]] = [
        cols.ends.map((col) => this.x(col)),
        rows.ends.map((row) => this.y(row)),
      ];
      context.save();
      context.imageSmoothingEnabled = false;
      context.transform(right - left, 0, 0, bottom - top, left, top);
      context.drawImage(this.buffer, 0, 0, 1, 1);
      context.restore();
    }
    this.canvas.parentElement.style.setProperty("--aspect", this.width / this.height);
    this.drawScale();
    return context;
  }

  drawScale() {
    if (!this.sheet.column || !this.width) return;
    const [width, unit] = this.sheet.column;
    const length = roundedDown((Math.min(140, this.width / 3) * width) / this.scale);
    Object.assign(byId("scale"), { hidden: false, textContent: amount(length, unit) });
    byId("scale").style.width = `${(100 * (length / width) * this.scale) / this.width}%`;
  }
}
