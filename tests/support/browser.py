"""A page in a real browser, used as its reader would."""

import numpy as np

SETTLED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
PIXELS = """(points) => {
  const map = document.getElementById("map");
  const { data } = map.getContext("2d").getImageData(0, 0, map.width, map.height);
  return points.map(([x, y]) => [0, 1, 2].map((at) => data[4 * (y * map.width + x) + at]));
}"""
# Chromium remarks on the reading of pixels, which only these tests do.
OUR_OWN = "willReadFrequently"


class Reader:
    def __init__(self, tab, path, address=""):
        self.tab, self.faults = tab, []
        tab.on("console", lambda said: OUR_OWN in said.text or self.faults.append(said.text))
        tab.on("pageerror", lambda error: self.faults.append(error.stack))
        tab.on("request", lambda asked: self._asked(asked.url, path))
        tab.set_default_timeout(30_000)
        tab.goto(path.as_uri() + address)

    def _asked(self, url, path):
        if not url.startswith((path.as_uri(), "data:")):
            self.faults.append(f"a request for {url}")

    def ready(self):
        self.tab.wait_for_selector("body[data-ready], #fault:not([hidden])")
        assert not self.faults
        return self.settled()

    def settled(self):
        self.tab.evaluate(SETTLED)
        return self

    def text(self, selector):
        return self.settled().tab.inner_text(selector)

    def figure(self, name):
        return float(self.tab.get_attribute(f"output[name={name}]", "data-value"))

    @property
    def time(self):
        return float(self.tab.input_value("#typed"))

    def type(self, time):
        self.tab.fill("#typed", str(time))
        self.tab.press("#typed", "Enter")

    def view(self):
        """Where the first cell lies on the map, and the pixels to a column and to a row."""
        return [*map(float, self.settled().tab.get_attribute("#map", "data-view").split(","))]

    def spots(self, cells):
        x, y, across, down = self.view()
        return [[int(x + col * across), int(y + row * down)] for row, col in cells]

    def click(self, row, col):
        [[x, y]] = self.spots([(row, col)])
        self.tab.click("#map", position={"x": x, "y": y})

    def colours(self, shape):
        """The colour in the middle of each cell, as one number."""
        pixels = self.tab.evaluate(PIXELS, self.spots(np.ndindex(shape)))
        return (np.array(pixels) @ [65536, 256, 1]).reshape(shape)

    def blue(self, shape):
        colours = self.colours(shape)
        return (colours & 255) > (colours >> 16) + 20

    def rows(self):
        return [row.split("\n") for row in self.settled().tab.locator(".row").all_inner_texts()]
