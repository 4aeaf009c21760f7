// The time of a page: the slider, the box and the buttons.
import { byId, playButton } from "./dom.js";
import { timeWords, typedTime } from "./words.js";

const PLAY_SECONDS = 12;

/** How many of some ascending values are at most a value. */
export function countUpTo(values, value) {
  let [low, high] = [0, values.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (values[middle] <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

export class Clock {
  /** `changed` is called with each new time, and `stepped` with -1 or 1 for a step to an event. */
  constructor(dial, changed, stepped) {
    Object.assign(this, { dial, changed, slider: byId("slider"), box: byId("typed") });
    const last = dial.stops.length - 1;
    const toStop = (stop) => this.set(dial.moments[dial.stops[stop]]);
    const stride = Math.ceil(last / (PLAY_SECONDS * 30));
    const pause = Math.min(700, (1000 * PLAY_SECONDS * stride) / (last || 1));
    this.stop = playButton(
      byId("play"),
      { play: "Play", pause: "Pause" },
      pause,
      () => (this.slider.valueAsNumber === last || !this.hasMoved) && toStop(0),
      () => {
        toStop(Math.min(this.slider.valueAsNumber + stride, last));
        return this.slider.valueAsNumber < last;
      },
    );
    this.slider.max = last;
    this.slider.addEventListener("input", () =>
      this.go(dial.moments[dial.stops[this.slider.valueAsNumber]]),
    );
    this.box.addEventListener("change", () => this.type(this.box.value));
    if (dial.moments[0] < 0) this.box.inputMode = "text"; // A phone's decimal keys have no minus.
    byId("previous").addEventListener("click", () => stepped(-1));
    byId("next").addEventListener("click", () => stepped(1));
    byId("time-name").textContent = dial.name;
    byId("time-unit").textContent = dial.unit;
    byId("time").hidden = false;
  }

  /** Take a time as people type it. Text that is none changes nothing, and is marked. */
  type(text) {
    const plain = text
      .replace("−", "-")
      .replace(this.dial.unit, "")
      .replace(/\s|,(?=\d{3}\b)/g, "");
    const time = plain ? Number(plain.replace(",", ".")) : NaN;
    if (Number.isFinite(time)) this.go(time);
    else this.box.ariaInvalid = "true";
  }

  go(time) {
    this.stop();
    this.set(time);
  }

  /** The first moment by which something at a time has happened. */
  after(time) {
    const { moments } = this.dial;
    const count = countUpTo(moments, time);
    return moments[count - 1] === time ? time : moments[Math.min(count, moments.length - 1)];
  }

  set(time) {
    const { dial } = this;
    time =
      dial.digits === "whole"
        ? Math.floor(time)
        : dial.digits === "single"
          ? Math.fround(time)
          : time;
    this.moment = Math.max(countUpTo(dial.moments, time) - 1, 0);
    this.hasMoved = this.time !== undefined;
    this.time = dial.exact && time > dial.moments[0] ? time : dial.moments[this.moment];
    this.slider.value = Math.max(countUpTo(dial.stops, this.moment) - 1, 0);
    this.slider.ariaValueText = timeWords(dial, this.time);
    this.box.value = typedTime(dial, this.time);
    this.box.ariaInvalid = "false";
    this.changed();
  }

  /** A figure now. One with rates rises in a straight line from each moment. */
  valueOf(figure) {
    const since = this.time - this.dial.moments[this.moment];
    return (
      figure.values[this.moment] + (figure.rates && since ? figure.rates[this.moment] * since : 0)
    );
  }
}
