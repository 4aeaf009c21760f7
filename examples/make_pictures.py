"""Draw the pictures of the README and the guides: ``make pictures``."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import gridfate as gf

from make_data import GAUGES, farmland, hills, jacksboro, land_cover, rivers, write_all

HERE = Path(__file__).parent


def save(figure, name, method=Image.Quantize.MAXCOVERAGE):
    """With few colours, which keeps the repository small."""
    stream = io.BytesIO()
    figure.savefig(stream, format="png", dpi=96)
    image = Image.open(stream).convert("RGB")
    reduced = image.quantize(255, method, dither=Image.Dither.NONE)
    reduced.save(HERE.parent / "docs" / "images" / f"{name}.png", optimize=True)


def three_systems():
    figure = Figure((11, 3.2))
    layout = {"left": 0.01, "right": 0.99, "bottom": 0.12, "top": 0.9, "wspace": 0.05}
    split, merge, drain = figure.subplots(1, 3, gridspec_kw=layout)
    rows, cols = np.ogrid[-1:1:150j, -1:1:210j]
    lobes = np.maximum(1 - np.hypot(rows + 0.3 * cols, 1.9 * (np.abs(cols) - 0.45)), 0)
    relief = 30 * lobes + 40 * hills(lobes.shape, 8, 1.9) - 25
    ice = gf.erode(np.maximum(relief, 0) * (lobes > 0), min_size=800)
    ice.plot(split, title=f"When does it split? In year {ice.split_year}")
    regions = gf.grow(hills((150, 210), 2, 1.6) > 0.76)
    regions.plot(merge, title=f"When does it merge? In year {regions.merge_year}")
    walks = gf.drain(rivers()[0], encoding="esri")
    walks.plot(drain, title=f"Where does it drain? To {walks.count} sinks")
    for axes in figure.axes:
        axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
        keys = axes.get_legend().legend_handles
        keys = [key for key in keys if not key.get_label().startswith(("pieces", "edge", "melted"))]
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0)}
        axes.legend(handles=keys, ncols=3, frameon=False, fontsize=9, **place)
    return figure


def gauged_rivers():
    heights, place = jacksboro()
    routing = gf.route(gf.io.Raster(heights, place))
    listed = np.genfromtxt(GAUGES.splitlines(), None, delimiter=",", names=True)
    cells = np.column_stack(place.cell(listed["lon"], listed["lat"]))
    gauges = routing.gauges(cells, radius=400, areas=1e6 * listed["km2"])
    return routing.plot(streams=routing.streams(min_area=1e6), gauges=gauges, names=listed["name"])


def main():
    save(three_systems(), "three-systems")
    cover, place = land_cover()
    save(gf.erode(cover == 3, min_size=500).plot(georef=place), "habitat")
    with tempfile.TemporaryDirectory() as folder:
        write_all(folder)
        dem = gf.io.read(Path(folder, "polder.tif"))
        towns = gf.io.read_places(Path(folder, "towns.csv"), dem)
        scan = gf.io.read(Path(folder, "scan.tif"), volume=True)
    pores = gf.shrink(replace(scan, values=scan.values < 90))
    save(pores.plot(between=("front", "back")), "throat")
    save(gf.flood(dem, sea="nodata").plot(at=3, places=towns, mainland="right"), "sea-level")
    farms = gf.io.Raster(np.ma.asarray(farmland()[0]), farmland()[1])
    costs = gf.io.read_costs(HERE / "resistance.csv", farms)
    woods = gf.connect(gf.io.Raster(farms.select([3]), farms.georef), cost=costs, min_size=20)
    keeping_greys = Image.Quantize.MEDIANCUT
    save(woods.graph(6000).plot(by="importance"), "habitat-network", keeping_greys)
    save(woods.plot(corridor=(6, 22)), "habitat-corridor", keeping_greys)
    codes, place = rivers()
    save(gf.drain(codes, encoding="esri").plot(georef=place), "rivers-loop")
    save(gauged_rivers(), "rivers")
    water = gf.flood(np.random.RandomState(0).random_sample((256, 256)), track="water")
    title = f"Top and bottom join at level {water.critical_time('top', 'bottom'):.4f}"
    save(water.plot(between=("top", "bottom"), title=title), "percolation")
    save(gf.erode(np.loadtxt(HERE / "iceberg.txt", int, skiprows=1)).plot(), "iceberg")


if __name__ == "__main__":
    main()
