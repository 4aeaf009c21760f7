"""Other people's elevations and rivers, with answers from SciPy, scikit-image and pyflwdir."""

from pathlib import Path

import geopandas
import numpy as np
import pytest

import gridfate as gf


@pytest.fixture(scope="module")
def rhine(shared):
    return gf.drain(gf.io.read(shared / "data/rhine_d8.tif"), encoding="merit")


@pytest.mark.parametrize(
    ("name", "raised", "count"),
    [("prairie_lidar", 72_980, 102), ("dem_Columbia", 16_626, 1_929), ("rhine_elv0", 87, 39)],
)
def test_filling(shared, name, raised, count):
    raster = gf.io.read(shared / f"data/{name}.tif")
    rivers = gf.route(raster)
    hollows, depths = rivers.depressions, rivers.filled.astype(float) - raster.values
    assert ((depths > 0).sum(), hollows["size"].sum(), len(hollows)) == (raised, raised, count)
    assert rivers.sink_counts["loop"] == rivers.sink_counts["pit"] == 0
    if name == "dem_Columbia":
        assert depths.sum() == pytest.approx(358_476.24, abs=0.01)
    if name == "prairie_lidar":
        largest = hollows[hollows["size"].argmax()][["size", "volume", "level"]]
        assert largest.tolist() == pytest.approx((71_886, 450_068.57, 395.1202), rel=1e-7)


def test_the_orders_of_the_rhine(rhine):
    orders = np.bincount(rhine.streams(100).order.ravel())
    assert orders[1:].tolist() == [14_747, 7_582, 4_045, 2_260, 1_258, 643]
    assert rhine.upstream_area.max() / 1e6 == pytest.approx(196_085.6, abs=0.05)


def test_the_gauge_at_lobith(rhine):
    cell = rhine.georef.cell(6.11, 51.84)
    assert rhine.gauges(cell).table["size"].tolist() == [2]
    [snapped] = rhine.gauges(cell, radius=2000).table
    assert snapped["area"] / 1e6 == pytest.approx(159_467, abs=0.5)
    assert 0 < snapped["moved"] <= 2000


@pytest.mark.slow
def test_from_heights_to_rivers(shared, ask):
    Path("gauges.csv").write_text("name,lon,lat\nCologne,6.963,50.937\nCochem,7.168,50.143\n")
    options = "--gauges gauges.csv --lonlat --snap 1500 --catchments c.gpkg --stream-area 5"
    options += " --streams r.gpkg --layer hand --out hand.tif --plot rivers.png"
    facts = ask("route", shared / "data/rhine_elv0.tif", *options.split())
    catchments, streams = geopandas.read_file("c.gpkg"), geopandas.read_file("r.gpkg")
    assert catchments.is_valid.all()
    assert streams.is_valid.all()
    assert catchments.geometry[0].covers(catchments.geometry[1])
    areas = [gauge["area"] for gauge in facts["gauges"]]
    assert catchments.to_crs(3035).area.tolist() == pytest.approx(areas, rel=1e-4)
    assert min(areas) > 2e10
    assert streams.to_crs(3035).length.sum() == pytest.approx(facts["streams"]["length"], rel=1e-3)
    assert gf.io.read("hand.tif").values.min() == 0
