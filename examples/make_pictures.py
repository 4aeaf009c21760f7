"""Draw the pictures of the README and the guides: ``make pictures``."""

import io
import shutil
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from playwright.sync_api import sync_playwright

import gridfate as gf

from make_data import GAUGES, land_cover, raw_tile, rivers, write_all

HERE = Path(__file__).parent


def save(figure, name, method=Image.Quantize.MAXCOVERAGE):
    """With few colours, which keeps the repository small."""
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=96)
    image = Image.open(stream).convert("RGB")
    reduced = image.quantize(255, method, dither=Image.Dither.NONE)
    reduced.save(HERE.parent / "docs" / "images" / f"{name}.png", optimize=True)


def four_jobs(draw):
    """`draw` has a function for each title, which draws a map on some axes."""
    figure = Figure((12, 2.9))
    layout = {"left": 0.005, "right": 0.995, "bottom": 0.01, "top": 0.84, "wspace": 0.04}
    for axes, (title, plot) in zip(
        figure.subplots(1, 4, gridspec_kw=layout), draw.items(), strict=True
    ):
        plot(axes)
        for key in [axes.get_legend(), *axes.child_axes, *axes.texts]:
            key.remove()
        axes.set(xticks=[], yticks=[], xlabel="", ylabel="", anchor="N")
        axes.set_title(title, loc="left", fontsize=11)
    return figure


def gauged_rivers(axes=None):
    tile = gf.fill_voids(raw_tile())
    routing = gf.route(tile, sea_level=0, carve=True)
    streams = routing.streams(min_area=1e6)
    listed = np.genfromtxt(GAUGES.splitlines(), None, delimiter=",", names=True)
    cells = np.column_stack(tile.georef.cell(listed["lon"], listed["lat"]))
    gauges = routing.gauges(cells, radius=400, onto=streams)
    return routing.plot(axes, streams=streams, gauges=gauges, names=listed["name"])


def cloudburst(folder):
    town, cover = (gf.io.read(Path(folder, name)) for name in ("town.tif", "town_cover.tif"))
    houses = gf.io.read_places(Path(folder, "houses.csv"), town)
    runoff = gf.io.read_runoff(Path(folder, "runoff.csv"), cover)
    ponding = gf.rain(gf.edit(gf.fill_voids(town), houses, by=10), runoff=runoff, min_depth=0.15)
    return ponding.plot(at=100, places=houses.around(2).without(houses.mask()))


def screenshot(result, **options):
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        result.save_page(Path(folder, "page.html"), **options)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(viewport={"width": 1320, "height": 760})
        tab.goto(Path(folder, "page.html").as_uri())
        tab.wait_for_selector("body[data-ready]")
        image = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    image.quantize(255, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(
        HERE.parent / "docs/images/page.png", optimize=True
    )


def main():
    cover, place = land_cover()
    save(gf.erode(cover == 3, min_size=500).plot(georef=place), "habitat")
    with tempfile.TemporaryDirectory() as folder:
        write_all(folder)
        dem = gf.io.read(Path(folder, "polder.tif"))
        towns = gf.io.read_places(Path(folder, "towns.csv"), dem)
        dyke = gf.io.read_places(Path(folder, "dyke.csv"), dem)
        scan = gf.io.read(Path(folder, "core.tif"), volume=True, nodata=0)
        save(cloudburst(folder), "cloudburst")
        farms = gf.io.read(Path(folder, "farmland.tif"))
        reserves = gf.io.read_places(Path(folder, "reserves.csv"), farms)
    pores = gf.shrink(replace(scan, values=scan.values < 90), sealed=(1, 2, "nodata"))
    save(pores.plot(between=("front", "back")), "throat")
    save(pores.plot_sizes(inlet="front", tension=0.485, contact_angle=140), "pore-sizes")
    today = gf.flood(dem, sea="nodata")
    coast = partial(today.plot, at=3, places=towns, mainland="right")
    save(coast(), "sea-level")
    screenshot(today, at=3, places=towns, mainland="right")
    raised = gf.flood(gf.edit(dem, dyke, at_least="crest"), sea="nodata")
    save(raised.plot(at=3, places=towns, before=today), "higher-dyke")
    costs = gf.io.read_costs(HERE / "resistance.csv", farms)
    woods = gf.connect(gf.io.Raster(farms.select([3]), farms.georef), cost=costs, min_size=20)
    keeping_greys = Image.Quantize.MEDIANCUT
    network = partial(woods.graph(24_000, at=6000, direct=True).plot, by="importance")
    save(network(), "habitat-network", keeping_greys)
    register = gf.connect(reserves.take(np.arange(6)), cost=costs)
    corridors = register.graph(np.inf, at=20_000, direct=True).plot(by="corridors")
    save(corridors, "habitat-corridor", keeping_greys)
    forest = gf.shrink(gf.io.Raster(np.ma.array(cover == 3), place))
    jobs = {
        "flood\nWhen is each town cut off?": coast,
        "shrink\nWhere is the narrowest way?": partial(forest.plot, between=((45, 95), (140, 110))),
        "connect\nWhich patches matter?": network,
        "route\nWhat drains to each gauge?": gauged_rivers,
    }
    save(four_jobs(jobs), "four-jobs", keeping_greys)
    codes, place = rivers()
    save(gf.drain(codes, encoding="esri").plot(georef=place), "rivers-loop")
    save(gauged_rivers(), "rivers")
    water = gf.flood(np.random.RandomState(0).random_sample((256, 256)), track="water")
    title = f"Top and bottom join at level {water.critical_time('top', 'bottom'):.4f}"
    save(water.plot(between=("top", "bottom"), title=title), "percolation")
    save(gf.erode(np.loadtxt(HERE / "iceberg.txt", int, skiprows=1)).plot(), "iceberg")


if __name__ == "__main__":
    main()
