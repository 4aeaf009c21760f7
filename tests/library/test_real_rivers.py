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


def test_voids_in_an_srtm_tile(shared):
    tile = gf.io.read(shared / "data/N50E011.hgt.zip")
    with pytest.warns(gf.InputWarning, match="8 void cells swallow the water of 12% of the map"):
        [cut] = gf.route(tile).gauges((1034, 30)).table
    [whole] = gf.route(gf.fill_voids(tile)).gauges((1034, 30)).table
    assert (round(cut["area"] / 1e6), cut["complete"]) == (1168, False)
    assert round(whole["area"] / 1e6) == 2118


def test_a_sea_of_zeros_in_an_srtm_tile(shared):
    def kilometres(rivers):
        return rivers.streams(min_area=5e6).links["length"].sum() / 1000

    tile = gf.io.read(shared / "data/N43E007.hgt.zip")
    with pytest.warns(gf.InputWarning, match="sea_level=0"):
        gf.route(gf.fill_voids(tile))
    assert kilometres(gf.route(gf.fill_voids(tile), sea_level=0)) == pytest.approx(716, rel=0.01)


def test_carving_lidar(shared):
    rivers = gf.route(gf.io.read(shared / "data/prairie_lidar.tif"), carve=True)
    cuts = rivers.heights.astype(float) - rivers.carved
    assert (cuts > 0).sum() == pytest.approx(1220, abs=10)
    assert cuts.sum() == pytest.approx(2812, rel=0.001)


def test_the_sea_bed_at_charleston(shared):
    dem = gf.io.read(shared / "data/charleston_dem.tif")
    coast = gf.flood(dem, sea=(367, 265), sea_level=0)
    assert coast.area_at([0, 2.5]).tolist() == pytest.approx([0, 1054.72e6])
    assert coast.volume_at(2.5) == pytest.approx(1.680582e9, rel=1e-6)
