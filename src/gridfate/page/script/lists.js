// Events and places. Only the rows in sight exist, so that a list of any length is quick.
import { byId, element, swatch } from "./dom.js";
import { stateOf } from "./marks.js";
import { amount, inFigures, timeWords, whenWords } from "./words.js";

const ROW = 46; // Its height, as in page.css.
const MOVES = {
  ArrowDown: 1,
  ArrowUp: -1,
  PageDown: 8,
  PageUp: -8,
  Home: -Infinity,
  End: Infinity,
};

const searchable = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** The lines of a row's text. */
export function linesOf({ text, fields, units }, at) {
  const filled = (_, name) =>
    typeof fields[name][at] === "string" ? fields[name][at] : amount(fields[name][at], units[name]);
  return text.split("\n").map((line) => line.replace(/\{(\w+)\}/g, filled));
}

export class Lists {
  /** `chosen` gets a listing, a row of it, and whether the keys only passed it. */
  constructor(reel, clock, chosen) {
    Object.assign(this, { reel, clock, chosen, box: byId("list"), axes: reel.sheet.shape.length });
    const kinds = ["places", "events"].filter((kind) =>
      reel.takes.some((take) => take[kind]?.cells.length),
    );
    for (const kind of kinds) {
      const input = Object.assign(element("input"), {
        type: "radio",
        name: "list",
        value: kind,
        checked: kind === kinds[0],
      });
      input.addEventListener("change", () => this.show(this.take, kind));
      byId("tabs").append(
        element("label", "", input, element("span", "", reel.takes[0][kind].title)),
      );
    }
    this.kind = kinds[0];
    byId("lists").hidden = !kinds.length;
    for (const id of ["search", "order"])
      byId(id).addEventListener("input", () => this.show(this.take, this.kind));
    byId("search").addEventListener("keydown", (event) => event.key === "Enter" && this.choose(0));
    this.box.addEventListener("scroll", () => this.draw());
    this.box.addEventListener(
      "click",
      ({ target }) =>
        target.closest(".row") && this.choose(Number(target.closest(".row").dataset.at)),
    );
    this.box.addEventListener("keydown", (event) => {
      if (!(event.key in MOVES || event.key === "Enter")) return;
      event.preventDefault();
      const wanted = this.order.indexOf(this.selected) + (MOVES[event.key] ?? 0);
      this.choose(Math.min(Math.max(wanted, 0), this.order.length - 1), event.key in MOVES);
    });
    new ResizeObserver(() => this.draw()).observe(this.box);
  }

  /** A switch of take alone keeps the place that was found. */
  show(take, kind = this.kind) {
    const isSame = take !== this.take && kind === "places";
    Object.assign(this, { take, kind, listing: take[kind] });
    if (!this.listing) return;
    const { fields, times, cells, total, title } = this.listing;
    const sought = fields.name ? searchable(byId("search").value.trim()) : "";
    if (sought) this.listing.keys ??= fields.name.map(searchable);
    const all = Int32Array.from({ length: cells.length / this.axes }, (_, at) => at);
    this.order = sought ? all.filter((at) => this.listing.keys[at].includes(sought)) : all;
    if (times && (kind === "places" || byId("order").value === "time")) {
      const sortable = times.map((time) =>
        Number.isNaN(time) ? Infinity : Math.min(time, Number.MAX_VALUE),
      );
      this.order.sort((a, b) => sortable[a] - sortable[b] || a - b);
    }
    if (sought) {
      const beyond = (at) => this.listing.keys[at].length > sought.length;
      this.order.sort((a, b) => beyond(a) - beyond(b));
    }
    byId("search").hidden = !fields.name;
    byId("order").hidden = kind === "places" || !times;
    byId("rows").style.height = `${ROW * this.order.length}px`;
    this.box.ariaLabel = title;
    const listed =
      total > all.length
        ? `The main ${inFigures(all.length)} of ${inFigures(total)}`
        : `${inFigures(all.length)} in all`;
    this.tally = sought ? `${inFigures(this.order.length)} found` : listed;
    if (!isSame) [this.selected, this.box.scrollTop] = [-1, 0];
    this.draw();
  }

  choose(position, isBrowsing = false) {
    if (!(position in this.order)) return;
    this.selected = this.order[position];
    const { scrollTop, clientHeight } = this.box;
    this.box.scrollTop = Math.min(
      Math.max(scrollTop, (position + 1) * ROW - clientHeight),
      position * ROW,
    );
    this.chosen(this.listing, this.selected, isBrowsing);
    this.draw();
  }

  row(position) {
    const [{ listing, clock }, { dial }, at] = [this, this.reel, this.order[position]];
    const [first, ...rest] = linesOf(listing, at);
    const row = element("div", "row");
    if (listing.states.length) {
      const state = listing.states[stateOf(listing, at, clock.time)];
      const earlier = listing.states
        .slice(1, -1)
        .filter(({ times }) => times[at] < listing.times[at] && listing.times[at] > clock.time);
      const other = this.reel.takes.find((take) => take !== this.take)?.places.times[at];
      rest.push(...earlier.map(({ label, times }) => `${label} ${whenWords(dial, times[at])}`));
      if (!Number.isNaN(listing.times[at]) && !earlier.includes(state))
        rest.unshift(`now ${state.label}`);
      if (other !== undefined && !Object.is(other, listing.times[at])) {
        rest.push(
          `${this.take === this.reel.takes[0] ? "before" : "after"}: ${timeWords(dial, other)}`,
        );
      }
      row.append(swatch("dot", state.colour));
    } else if (listing.times) row.classList.toggle("ahead", listing.times[at] > clock.time);
    const details = [...rest, listing.fields.note?.[at]].filter(Boolean).join(" · ");
    row.append(element("div", "", element("span", "", first), element("small", "", details)));
    if (listing.times) row.append(element("b", "", timeWords(dial, listing.times[at])));
    Object.assign(row, { id: `row-${at}`, role: "option", title: `${first}\n${details}`.trim() });
    Object.assign(row, {
      ariaSelected: at === this.selected,
      ariaPosInSet: position + 1,
      ariaSetSize: this.order.length,
    });
    row.dataset.at = position;
    row.style.top = `${position * ROW}px`;
    return row;
  }

  draw() {
    if (!this.listing) return;
    const first = Math.floor(this.box.scrollTop / ROW);
    const count = Math.min(Math.ceil(this.box.clientHeight / ROW) + 2, this.order.length - first);
    byId("rows").replaceChildren(...Array.from({ length: count }, (_, at) => this.row(first + at)));
    this.box.setAttribute("aria-activedescendant", byId(`row-${this.selected}`)?.id ?? "");
    const [{ states, times }, { dial }] = [this.listing, this.reel];
    const last = states.at(-1);
    const reached = last && times.reduce((sum, time) => sum + (time <= this.clock.time), 0);
    const now = last
      ? `; ${inFigures(reached)} ${last.label} now. Each is ${last.label} from the ${dial.name} at its right.`
      : ".";
    byId("tally").textContent = this.tally + now;
  }
}
