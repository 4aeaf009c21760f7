// The page of a contest's input, a step at a time.
import { address, byId, element, launch, playButton, remember } from "./dom.js";

// Paul Tol's light set, on which dark text stays readable.
const TINTS = ["#77AADD", "#EEDD88", "#44BB99", "#FFAABB", "#99DDFF", "#EE8866", "#BBCC33"];
const PAUSE = 1100;

const paragraphs = (texts) => texts.map((text) => element("p", "", text));

function gridOf({ rows, cols }, step, earlier) {
  const heading = (number, scope) => Object.assign(element("th", "", number), { scope });
  const lines = step.cells.map((line, row) => {
    const cells = line.map(([text, piece], col) => {
      const cell = element("td", "", text);
      if (piece !== null) cell.style.background = TINTS[piece % TINTS.length];
      cell.classList.toggle("faded", step.chosen !== null && piece !== step.chosen);
      cell.classList.toggle(
        "changed",
        Boolean(earlier) && (piece === null) !== (earlier.cells[row][col][1] === null),
      );
      return cell;
    });
    return element("tr", "", heading(rows[row], "row"), ...cells);
  });
  return [element("tr", "", element("th"), ...cols.map((col) => heading(col, "col"))), ...lines];
}

function teach(lesson) {
  const { steps, words, beside, advice } = lesson;
  const [slider, last] = [byId("slider"), steps.length - 1];
  byId("about").textContent = lesson.opening.join(" ");
  byId("closing").append(...paragraphs(lesson.closing));
  byId("beside").append(
    ...beside.flatMap(([name, text]) => [element("h2", "", name), element("pre", "", text)]),
    ...paragraphs(advice),
  );
  byId("beside").hidden = !beside.length;
  byId("steps").hidden = !steps.length;
  byId("main").hidden = false;
  if (!steps.length) return;

  const show = (wanted) => {
    const at = Math.min(Math.max(Math.floor(wanted) || 0, 0), last);
    const count = document.querySelector("output[name=count]");
    slider.value = at;
    slider.ariaValueText = byId("said").textContent = steps[at].sentences.join(" ");
    count.value = count.dataset.value = steps[at].pieces;
    byId("counted").textContent =
      steps[at].pieces === 1 ? words.count.replace(/^(\w+)s\b/, "$1") : words.count;
    byId("step").textContent = `${words.step} ${at + 1} / ${steps.length}`;
    byId("grid").replaceChildren(...gridOf(lesson, steps[at], steps[at - 1]));
    remember({ at });
    return at < last;
  };
  const stop = playButton(
    byId("play"),
    words,
    PAUSE,
    () => slider.valueAsNumber === last && show(0),
    () => show(slider.valueAsNumber + 1),
  );
  const go = (at) => {
    stop();
    show(at);
  };
  Object.assign(slider, { max: last, ariaLabel: words.step });
  slider.addEventListener("input", () => go(slider.valueAsNumber));
  for (const [name, way] of [
    ["previous", -1],
    ["next", 1],
  ]) {
    byId(name).title = byId(name).ariaLabel = words[name];
    byId(name).addEventListener("click", () => go(slider.valueAsNumber + way));
  }
  window.addEventListener("hashchange", () => go(Number(address().get("at"))));
  show(Number(address().get("at")));
}

launch(teach);
