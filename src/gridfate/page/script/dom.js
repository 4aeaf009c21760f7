// Small helpers for the document. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, className = "", ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

export function swatch(shape, colour) {
  const made = element("span", `swatch ${shape}`);
  made.style.background = colour;
  return made;
}

/** Size a canvas for the screen, and return its context, which then counts in CSS pixels. */
export function sharpContext(canvas) {
  const ratio = Math.min(window.devicePixelRatio || 1, 2);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) =>
    Math.round(side * ratio),
  );
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.setTransform(ratio, 0, 0, ratio, 0, 0);
  context.clearRect(0, 0, canvas.clientWidth, canvas.clientHeight);
  return context;
}

/** A play button, which calls `advance` every so many milliseconds until that returns false. */
export function playButton(button, words, pause, rewind, advance) {
  let timer = null;
  const show = (name) => {
    button.querySelector("use").setAttribute("href", `#icon-${name}`);
    button.title = button.ariaLabel = words[name];
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    show("play");
  };
  button.addEventListener("click", () => {
    if (timer !== null) return stop();
    rewind();
    timer = setInterval(() => advance() || stop(), pause);
    show("pause");
  });
  stop();
  return stop;
}

/** What the address says after its #. */
export const address = () => new URLSearchParams(location.hash.slice(1));

let pendingAddress = null;

/** Browsers allow only so many changes a second, and a sandbox allows none. */
export function remember(fields) {
  clearTimeout(pendingAddress);
  pendingAddress = setTimeout(() => {
    if (window.origin !== "null" || location.protocol === "file:") {
      history.replaceState(null, "", `#${new URLSearchParams(fields)}`);
    }
  }, 200);
}

/** Run a page's script on its data, and say so if the browser cannot. */
export async function launch(run) {
  try {
    await run(JSON.parse(byId("data").textContent));
    document.body.dataset.ready = "true";
  } catch (error) {
    byId("fault").textContent =
      `This browser could not draw the page. One from 2023 or later can. (${error})`;
    byId("fault").hidden = false;
    throw error;
  }
}
