"""The known answers for real rasters, through the command line."""

import numpy as np
import pandas as pd
import pytest
import rasterio

import gridfate as gf


@pytest.fixture
def data(shared):
    return shared / "data"


def total(name):
    with rasterio.open(name) as source:
        return source.read(1).sum()


def test_the_glacier(data, ask):
    glacier = ["erode", data / "hintereisferner_thickness.tif"]
    facts = ask(*glacier, "--out", "melt.tif")
    assert (facts["split_year"], facts["event_count"], facts["gone_year"]) == (6, 86, 1614)
    assert total("melt.tif") == 4_866_401
    ask(*glacier, "--min-size", 100, "--events", "splits.csv")
    splits = pd.read_csv("splits.csv")
    assert splits["time"].tolist() == [113, 1124, 1226]
    assert splits.loc[0, ["row", "col", "largest", "second"]].tolist() == [60, 70, 7673, 1224]
    facts = ask(*glacier, "--min-size", 100, "--no-lakes")
    assert (facts["split_year"], facts["gone_year"]) == (119, 1676)


def test_the_coast(data, ask):
    for level, pieces in [(500, 10), (1000, 40), (2000, 120)]:
        facts = ask(
            "flood", data / "dem_Columbia.tif", "--at", level, "--between", "88,241", "343,112"
        )
        assert (facts["count_at"], facts["critical_time"]) == (pieces, 2013.0316162109375)


def test_the_forest_and_the_trees(data, ask):
    forest = ["grow", data / "ls100_06.tif", "--select", "23,24,25"]
    facts = ask(*forest, "--curve", "count.csv")
    assert (facts["merge_year"], facts["final_count"]) == (None, 2)
    curve = pd.read_csv("count.csv")
    assert (curve["count"][:4].tolist(), curve["time"].max()) == ([297, 99, 61, 44], 18)
    facts = ask(*forest, "--connectivity", 8)
    assert (facts["initial_count"], facts["merge_year"]) == (131, 12)
    assert ask(*forest, "--wall-values", "1,2,3,4")["final_count"] == 6
    facts = ask("grow", "--points", data / "bei_trees.csv", "--cell-size", 1)
    assert (facts["initial_count"], facts["merge_year"], facts["link_count"]) == (3126, 50, 3603)


@pytest.mark.parametrize(
    ("arguments", "expected", "accumulated"),
    [
        ("rhine_d8.tif --encoding merit", [1, 349_847, 1674], 343_117_268),
        ("pysheds_dir.asc --encoding esri", [451, 77_260, 638], 33_992_038),
        ("lisflood_ldd_eu.map", [21_029, 31_851, 550], 33_174_866),
        ("lisflood_ldd_sa.nc --encoding ldd", [5639, 48_405, 423], 17_496_456),
    ],
)
def test_rivers(data, ask, arguments, expected, accumulated):
    name, *options = arguments.split()
    facts = ask("drain", data / name, *options, "--layer", "accumulation", "--out", "up.tif")
    assert [facts[key] for key in ("count", "largest", "longest_path")] == expected
    assert total("up.tif") == accumulated
    with rasterio.open(data / name) as given, rasterio.open("up.tif") as made:
        assert made.crs == given.crs
        assert made.transform.almost_equals(given.transform, 1e-9)


@pytest.mark.parametrize(
    ("encoding", "codes", "pit", "nodata"),
    [
        ("esri", [1, 2, 4, 8, 16, 32, 64, 128], 0, 999),
        ("merit", [1, 2, 4, 8, 16, 32, 64, 128], -1, -9),
        ("pysheds", [1, 2, 4, 8, 16, 32, 64, 128], -2, 0),
        ("whitebox", [2, 4, 8, 16, 32, 64, 128, 1], 0, -32768),
        ("ldd", [6, 3, 2, 1, 4, 7, 8, 9], 5, 255),
        ("taudem", [1, 8, 7, 6, 5, 4, 3, 2], 5, -32768),  # With no pit, the mouth points to sea.
        ("grass", [8, 7, 6, 5, 4, 3, 2, 1], 0, 999),
        ("saga", [2, 3, 4, 5, 6, 7, 0, 1], 6, -1),
        ("richdem", [5, 6, 7, 8, 1, 2, 3, 4], 0, 255),
    ],
)
def test_the_rhine_in_each_encoding(data, save, ask, encoding, codes, pit, nodata):
    table = np.zeros(256, np.int16)
    table[[*2 ** np.arange(8), 0, 247]] = [*codes, pit, nodata]
    recoded = save("rhine.tif", table[gf.io.read(data / "rhine_d8.tif").values], nodata=999)
    facts = ask("drain", recoded, "--encoding", encoding)
    assert [facts[key] for key in ("count", "largest", "longest_path")] == [1, 349_847, 1674]
    assert gf.fitting_encodings(gf.io.read(recoded).values)[encoding] == 0


def test_a_wrong_encoding_is_doubted_but_one_loop_is_not(data, run, save, ask, refused):
    texas = data / "pysheds_dir.asc"
    assert "loops: esri (0), merit (0), pysheds (0), whitebox (1,202)" in refused("drain", texas)
    assert "whitebox looks wrong" in run("drain", texas, "--encoding", "whitebox").stderr

    codes = gf.io.read(data / "rhine_d8.tif").values.data
    codes[197, 485] = 8
    broken = ["drain", save("broken.tif", codes), "--encoding", "merit"]
    assert "warning" not in run(*broken, "--repair", "mended.tif").stderr
    facts = ask(*broken)
    assert (facts["sinks"]["loop"], facts["largest"], facts["longest_path"]) == (1, 243_487, 1152)
    assert np.argwhere(gf.io.read("mended.tif").values != codes).tolist() == [[197, 485]]


@pytest.mark.parametrize(
    ("connectivity", "level"), [(4, 0.5933145443656), (8, 0.40783333139712263)]
)
def test_percolation(ask, connectivity, level):
    np.save("noise.npy", np.random.RandomState(0).random_sample((256, 256)))
    options = ["--track", "water", "--connectivity", connectivity, "--between", "top", "bottom"]
    assert ask("flood", "noise.npy", *options)["critical_time"] == level
