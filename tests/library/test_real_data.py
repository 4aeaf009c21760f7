"""The known answers for real rasters, through the library."""

import numpy as np
import pytest
import rasterio

import gridfate as gf


@pytest.fixture
def load(shared):
    def read(name):
        with rasterio.open(shared / "data" / name) as source:
            return source.read(1, masked=True)

    return read


def test_the_glacier(load):
    thickness = load("hintereisferner_thickness.tif")
    ice = gf.erode(thickness)
    assert ice.events[0].tolist() == (6, 76, 108, 12_800, 2, 12_752, 4)
    assert (len(ice.events), ice.gone_year, ice.melt_year.sum()) == (86, 1614, 4_866_401)

    large = gf.erode(thickness, min_size=100)
    assert large.events["time"].tolist() == [113, 1124, 1226]
    assert large.events[0].tolist() == (113, 60, 70, 8931, 2, 7673, 1224)

    sealed = gf.erode(thickness, min_size=100, lakes=False)
    assert sealed.events[["time", "largest", "second"]][0].tolist() == (119, 7808, 1199)
    assert sealed.gone_year == 1676


def test_the_coast(load):
    land = gf.flood(load("dem_Columbia.tif"))
    assert [land.count_at(level) for level in (500, 1000, 2000)] == [10, 40, 120]
    assert land.critical_time((88, 241), (343, 112)) == 2013.0316162109375


def test_the_forest(load):
    cover = load("ls100_06.tif")
    forest = np.ma.masked_array(np.isin(cover.data, [23, 24, 25]), cover.mask)
    sides = gf.grow(forest)
    assert [sides.count_at(year) for year in range(4)] == [297, 99, 61, 44]
    assert (sides.merge_year, sides.times[-1], sides.counts[-1]) == (None, 18, 2)
    corners = gf.grow(forest, connectivity=8)
    assert (corners.initial_count, corners.merge_year) == (131, 12)
    assert gf.grow(forest, walls=np.isin(cover.data, [1, 2, 3, 4])).counts[-1] == 6


def test_the_trees(shared):
    trees = np.loadtxt(shared / "data/bei_trees.csv", delimiter=",", skiprows=1)
    result = gf.grow_points(np.floor(trees))
    assert (result.initial_count, result.merge_year) == (3126, 50)


@pytest.mark.parametrize(
    ("name", "encoding", "kinds", "largest", "longest", "total"),
    [
        ("rhine_d8.tif", "merit", {"pit": 1}, 349_847, 1674, 343_117_268),
        ("pysheds_dir.asc", "esri", {"edge": 451}, 77_260, 638, 33_992_038),
        ("lisflood_ldd_eu.map", "ldd", {"pit": 21_029}, 31_851, 550, 33_174_866),
        ("lisflood_ldd_sa.nc", "ldd", {"pit": 5638, "edge": 1}, 48_405, 423, 17_496_456),
    ],
)
def test_rivers(load, name, encoding, kinds, largest, longest, total):
    result = gf.drain(load(name), encoding=encoding)
    assert dict(zip(*np.unique(result.sinks["kind"], return_counts=True), strict=True)) == kinds
    assert result.count == sum(kinds.values())
    assert (result.sinks["size"].max(), result.steps.max()) == (largest, longest)
    assert result.accumulation().sum() == total


def test_the_rhine_with_one_wrong_cell(load):
    codes = load("rhine_d8.tif")
    assert gf.drain(codes, encoding="merit").sinks[["row", "col"]].tolist() == [(21, 57)]
    codes[197, 485] = 8
    result = gf.drain(codes, encoding="merit")
    assert result.sinks[["kind", "loop_length"]].tolist() == [("pit", 0), ("loop", 2)]
    assert (result.sinks["size"].max(), result.steps.max()) == (243_487, 1152)
