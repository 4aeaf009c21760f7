"""How large a page is, how soon it opens, and how fast it redraws, in Chromium with no GPU."""

import shutil
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import gridfate as gf

from measuring import BUILD, duration, heading, insist, load, row
from workloads import hills, ice, noise, patches, terrain

SIDE, FRAMES = 2048, 90
# Each frame moves the slider, from end to end.
DRAG = """async (frames) => {
  const slider = document.getElementById("slider");
  const start = performance.now();
  for (let frame = 1; frame <= frames; frame++) {
    slider.value = Math.round((slider.max * frame) / frames);
    slider.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
  }
  return (1000 * frames) / (performance.now() - start);
}"""


def with_houses(side):
    raster = gf.io.Raster(np.ma.array(load(terrain, side)))
    cells = np.random.default_rng(0).integers(0, side, (100_000, 2)).tolist()
    lines = [f"House {at},{row},{col}" for at, (row, col) in enumerate(cells)]
    Path(BUILD, "houses.csv").write_text("\n".join(["name,row,col", *lines]))
    return gf.flood(raster, sea="left"), gf.io.read_places(BUILD / "houses.csv", raster)


JOBS = {
    "`flood` of terrain, from the sea": lambda: (gf.flood(load(terrain, SIDE), sea="left"), None),
    "The same, with 100,000 places": lambda: with_houses(SIDE),
    "The same at 4,096², thinned": lambda: with_houses(2 * SIDE),
    "`flood` of noise": lambda: (gf.flood(load(noise, SIDE), track="water"), None),
    "`rain` on terrain": lambda: (gf.rain(load(terrain, SIDE)), None),
    "`erode`": lambda: (gf.erode(load(ice, SIDE)), None),
    "`grow`, a third in patches": lambda: (gf.grow(load(patches, SIDE)), None),
    "`shrink` of hills": lambda: (gf.shrink(load(hills, SIDE) > 0.5), None),
}


def run():
    heading(
        "Pages",
        "Job",
        "Writing",
        "File",
        "Thinned by",
        "Opens in",
        "Coloured in",
        "Frames a second",
    )
    path = BUILD / "page.html"
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for name, job in JOBS.items():
            result, places = job()
            result.counts  # noqa: B018 - the job itself is not timed
            start = time.perf_counter()
            result.save_page(path, places=places, overwrite=True)
            writing, opening = time.perf_counter() - start, []
            for _ in range(3):
                tab = browser.new_page(viewport={"width": 1440, "height": 900})
                start = time.perf_counter()
                tab.goto(path.as_uri())
                tab.wait_for_selector("body[data-ready]")
                opens = time.perf_counter() - start
                tab.wait_for_selector("text=finding the pieces", state="detached")
                opening.append((opens, time.perf_counter() - start, tab.evaluate(DRAG, FRAMES)))
                count = tab.get_attribute("output[name=count]", "data-value")
                insist(int(count) == result.count_at(float(tab.input_value("#typed"))), name)
                step = tab.text_content("#thinned").split("one cell in ")[1].split()[0]
                tab.close()
            *waits, rate = np.median(opening, axis=0)
            size = f"{path.stat().st_size / 1e6:.1f} MB"
            row(name, duration(writing), size, step, *map(duration, waits), f"{rate:.0f}")
