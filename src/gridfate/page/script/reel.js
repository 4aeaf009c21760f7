// The page of a result. It ties the time, the map, the figures and the lists together.
import { Curve } from "./curve.js";
import { Clock } from "./dial.js";
import { address, byId, element, launch, remember } from "./dom.js";
import { FlowPainter, WALK } from "./flow.js";
import { Ground } from "./ground.js";
import { drawFigures, drawLegend, placeWords } from "./legend.js";
import { Lists, linesOf } from "./lists.js";
import { MapView } from "./map.js";
import {
  drawCross,
  drawLine,
  drawLinks,
  drawOverlays,
  drawPlaces,
  drawPoints,
  drawRing,
} from "./marks.js";
import { PAINTERS } from "./painters.js";
import { unpackReel } from "./unpack.js";
import { amount, capitalized, inFigures, whenWords } from "./words.js";

const TAKE_NAMES = ["after", "before"];
const RIVER_REACH = 6; // Pixels, within which a click goes to the river.

class Page {
  constructor(reel) {
    Object.assign(this, { reel, shown: 0, artists: [], axes: reel.sheet.shape.length });
    this.describe();
    const redraw = () => this.redraw();
    if (reel.dial) {
      this.clock = new Clock(
        reel.dial,
        () => this.timeChanged(),
        (way) => this.step(way),
      );
      const main = ({ figures }) => figures[{ sea: 1, ponds: 2 }[reel.look] ?? 0];
      this.curve = new Curve(this.clock, reel.takes.map(main), redraw);
    }
    this.lists = new Lists(reel, this.clock, (...chosen) => this.visit(...chosen));
    const heard = {
      moved: redraw,
      pointed: (...place) => this.point(...place),
      clicked: (...place) => this.click(...place),
    };
    this.map = new MapView(reel.sheet, heard);
    byId("takes").addEventListener("change", ({ target }) =>
      this.showTake(TAKE_NAMES.indexOf(target.value)),
    );
    byId("slice").addEventListener("input", ({ target }) => this.slice(target.valueAsNumber));
    window.addEventListener("hashchange", () => this.follow());
    window.addEventListener("beforeprint", () => this.draw());
    this.open();
  }

  get take() {
    return this.reel.takes[this.shown];
  }

  /** A take's ground and painter, which are made when it is first shown. */
  artist(shown = this.shown) {
    const [{ reel }, take] = [this, this.reel.takes[shown]];
    if (!this.artists[shown]) {
      const ground = take.backdrop && new Ground(reel, take);
      this.artists[shown] = {
        ground,
        painter: new (PAINTERS[reel.look] ?? FlowPainter)(reel, take, ground, () => this.redraw()),
      };
    }
    return this.artists[shown];
  }

  describe() {
    const { about, notes, takes, sheet, dial } = this.reel;
    byId("about").textContent = about;
    const noted = (note) => element("p", note.startsWith("Warning:") ? "notice" : "", note);
    byId("notes").append(...[...notes, "Made with gridfate."].map(noted));
    byId("takes").hidden = takes.length < 2;
    byId("slices").hidden = this.axes < 3;
    byId("slice").max = Math.ceil(sheet.shape[0] / sheet.step) - 1;
    byId("thinned").hidden = sheet.step === 1;
    byId("thinned").textContent =
      `This map is thinned: it shows one cell in ${sheet.step} along each side, of ${sheet.shape.map(inFigures).join(" × ")}. ` +
      "The figures are those of the whole grid.";
    this.hint = dial ? "Drag the slider, and point at the map." : "Click or tap the map.";
    byId("readout").textContent = this.hint;
    byId("main").hidden = false;
  }

  open() {
    const { dial, sheet } = this.reel;
    this.clock?.set(dial.at);
    if (this.take.flow?.start) this.spot = this.take.flow.start;
    if (this.axes === 3)
      this.slice(
        Math.floor(((this.reel.neck ?? this.eventNow())?.[0] ?? sheet.shape[0] / 2) / sheet.step),
      );
    this.follow();
    this.draw();
    this.isOpen = true;
  }

  /** Take on what the address says. */
  follow() {
    const said = address();
    this.showTake(Number(said.get("run") === "before" && this.reel.takes.length > 1));
    if (said.has("at")) this.clock?.type(said.get("at"));
  }

  showTake(shown) {
    this.shown = shown;
    byId("takes").querySelector(`[value=${TAKE_NAMES[shown]}]`).checked = true;
    if (this.take.flow && this.spot) this.artist().painter.choose(this.map.cellAt(...this.spot));
    this.lists.show(this.take);
    this.timeChanged();
  }

  timeChanged() {
    if (this.isOpen)
      remember({
        ...(this.clock && { at: this.clock.time }),
        ...(this.shown && { run: "before" }),
      });
    this.showFigures();
    this.isListStale = true;
    this.redraw();
  }

  showFigures() {
    const valuesOf = (shown) => {
      const { figures, flow } = this.reel.takes[shown];
      const own = figures.map((figure) => ({
        ...figure,
        value: this.clock?.valueOf(figure) ?? figure.values[0],
      }));
      return flow ? [...own, ...this.artist(shown).painter.figures()] : own;
    };
    const others = this.clock && this.reel.takes.length > 1 ? valuesOf(1 - this.shown) : [];
    const name = TAKE_NAMES[1 - this.shown];
    const figures = valuesOf(this.shown).map((figure, at) => ({
      ...figure,
      aside: others[at] ? `${name}: ${amount(others[at].value, figure.unit)}` : figure.aside,
    }));
    drawFigures([...figures.slice(1), figures[0]]);
  }

  slice(plane) {
    byId("slice").value = plane;
    byId("plane").value = plane * this.reel.sheet.step;
    this.map.slice(plane);
  }

  cellOf(listing, at) {
    return Array.from(listing.cells.subarray(at * this.axes, (at + 1) * this.axes));
  }

  /** The cell of the main event that has just happened, if any has. */
  eventNow() {
    const [{ events }, { dial }] = [this.take, this.reel];
    if (!events?.times) return null;
    const [{ moment, time }, since] = [
      this.clock,
      dial.moments[this.clock.moment - 1] ?? -Infinity,
    ];
    const at =
      time === dial.moments[moment]
        ? events.times.findIndex((own) => own > since && own <= time)
        : -1;
    return at < 0 ? null : this.cellOf(events, at);
  }

  /** Go to the next or the last moment at which something happens. */
  step(way) {
    const [{ clock }, { events, places }] = [this, this.take];
    const passed =
      way > 0
        ? clock.time
        : this.reel.dial.moments[
            clock.moment - (clock.time === this.reel.dial.moments[clock.moment])
          ];
    let best = way * Infinity;
    for (const time of [events, places].flatMap((listing) => Array.from(listing?.times ?? []))) {
      if (way > 0 ? time > passed && time < best : time <= passed && time > best) best = time;
    }
    this.spot = null;
    if (Number.isFinite(best)) clock.go(clock.after(best));
    const cell = this.axes === 3 && this.eventNow();
    if (cell) this.slice(Math.floor(cell[0] / this.reel.sheet.step));
  }

  /** Go to an event or a place: its moment, and its spot. */
  visit(listing, at, isBrowsing) {
    const [cell, time] = [this.cellOf(listing, at), listing.times?.[at]];
    if (Number.isFinite(time)) this.clock.go(this.clock.after(time));
    const state = listing.states.at(-1)?.label ?? "";
    let when = time === Infinity ? `never ${state}` : "";
    if (time < Infinity) when = `${state} ${whenWords(this.reel.dial, time)}`;
    byId("readout").textContent = [linesOf(listing, at).join(": "), when.trim()]
      .filter(Boolean)
      .join(" · ");
    this.pointed = null;
    if (cell[0] < 0) return;
    if (this.axes === 3) this.slice(Math.floor(cell[0] / this.reel.sheet.step));
    this.mark(cell.slice(-2));
    if (this.take.flow) this.map.fit(this.reel.sheet.focus);
    else this.map.visit(...this.spot);
    if (!isBrowsing) this.map.canvas.scrollIntoView({ block: "nearest" });
  }

  mark(spot) {
    this.spot = spot;
    if (this.take.flow) this.artist().painter.choose(this.map.cellAt(...spot));
    this.showFigures();
    this.redraw();
  }

  click(row, col) {
    const [{ map }, { step }, { painter }] = [this, this.reel.sheet, this.artist()];
    const cell = map.cellAt(row, col);
    if (cell < 0) return;
    if (this.take.flow) {
      const river = painter.nearestRiver(cell, Math.floor(RIVER_REACH / map.scale / step));
      [row, col] = [Math.floor(river / painter.cols) * step, (river % painter.cols) * step];
    }
    this.mark([Math.round(row), Math.round(col)]);
    this.point(row, col);
  }

  point(row, col) {
    const [{ map }, { sheet }, { ground, painter }] = [this, this.reel, this.artist()];
    const cell = map.cellAt(row, col);
    this.pointed = cell < 0 ? null : [row, col];
    if (cell < 0) return;
    const [y, x] = [row, col].map((at) => Math.floor(Math.round(at) / sheet.step) * sheet.step);
    const said = ground ? [...ground.describe(cell), ...painter.describe(cell, this.clock)] : [];
    byId("readout").textContent = capitalized(
      [...said, placeWords(sheet, map.plane, y, x)].join(" · "),
    );
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    const [{ map, take, clock }, { ground, painter }] = [this, this.artist()];
    const context = map.draw(ground, painter, clock);
    drawOverlays(context, map, take.overlays);
    if (take.flow) drawLine(context, map, painter.line(), WALK, 2.5);
    if (take.links) drawLinks(context, map, take.links, clock.time);
    if (take.points) drawPoints(context, map, take.points, painter.forest, clock.time);
    if (take.places?.marked) drawPlaces(context, map, take.places, clock?.time);
    const isOfPieces = this.reel.look === "pieces" || this.reel.look === "links";
    const neck = this.reel.neck ?? (isOfPieces ? this.eventNow() : null);
    const isSeen =
      neck && (this.axes === 2 || Math.floor(neck[0] / this.reel.sheet.step) === map.plane);
    for (const cell of [this.spot, isSeen && neck])
      if (cell) drawRing(context, map.x(cell.at(-1)), map.y(cell.at(-2)));
    if (map.canvas.matches(":focus-visible")) drawCross(context, map.width / 2, map.height / 2);
    const ringed = (isOfPieces || neck) && (take.links ? "newest link" : "neck");
    drawLegend(take, [...painter.legend(clock), ...(ground?.legend() ?? [])], ringed);
    this.curve?.draw(this.shown);
    if (this.isListStale) this.lists.draw();
    if (this.isListStale && this.pointed) this.point(...this.pointed);
    this.isListStale = false;
  }
}

launch(async (packed) => new Page(await unpackReel(packed)));
