"""The coastal analyst's job, on a dyke with a polder and a mound behind it."""

import csv
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from PIL import Image

import gridfate as gf

N = -9999
COAST = np.array(
    [
        [N, 0, 6, 1, 1, 1, 9],
        [N, 0, 4, 1, 7, 1, 9],
        [N, 0, 6, 1, 1, 1, 9],
        [N, 0, 6, 6, N, 6, 9],
        [N, 0, 6, 6, 6, 6, 9],
    ],
    np.int16,
)
TOWNS = "name,people,row,col\nMound,40,1,4\n=1+1,7,2,3\n$x$,3,3,4\n\x1b[2JFar,1,90,90\n"


@pytest.fixture
def dem(save, tmp_path):
    (tmp_path / "towns.csv").write_text(TOWNS)
    return save("dem.tif", COAST, nodata=N)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def band(path):
    with rasterio.open(path) as source:
        return source.read(1, masked=True)


def test_the_whole_job(dem, ask):
    options = "--sea nodata --places towns.csv --mainland right --at 5 --report report.csv"
    facts = ask("flood", dem, *options.split(), "--out", "depth.tif", "--polygons", "wet.gpkg")
    assert facts["flooded"] == {"area": 14e4, "volume": (5 * 5 + 1 + 8 * 4) * 1e4}
    assert facts["cut_off"] == {"cells": 2, "area": 2e4}
    mound, polder, void, far = rows("report.csv")
    assert (mound["people"], mound["flood_level"], mound["cut_off_level"]) == ("40", "7.0", "4.0")
    assert (polder["name"], polder["ground"], polder["flood_level"]) == ("'=1+1", "1.0", "4.0")
    assert (polder["spill_x"], polder["spill_y"]) == ("500250.0", "4999850.0")
    assert (void["note"], far["note"], far["flood_level"]) == ("on nodata", "off the map", "")
    assert [place["state"] for place in facts["places"][:2]] == ["cut off", "flooded"]
    assert band("depth.tif")[1].tolist() == [None, 5, 1, 4, 0, 4, 0]
    assert geopandas.read_file("wet.gpkg").area.tolist() == [14e4]


@pytest.mark.parametrize(
    "sea", ["nodata", "left", "2,0", "0,1", "mask.tif", "sea.gpkg", "buoy.csv"]
)
def test_every_kind_of_sea(dem, save, run, sea):
    save("mask.tif", (np.indices(COAST.shape)[1] == 0).astype(np.uint8))
    box = geopandas.GeoSeries([shapely.box(499_000, 4_999_000, 500_090, 5_001_000)])
    box.set_crs(32632).to_crs(4326).to_file("sea.gpkg")
    Path("buoy.csv").write_text("x,y\n500050,4999950\n")
    result = run("flood", dem, "--sea", sea, "--out", "level.tif")
    assert (result.exit_code, "warning" in result.stderr) == (0, False)
    assert band("level.tif")[2].tolist() == [None, 0, 6, 4, 4, 4, 9]


@pytest.mark.parametrize("option", ["--min-size 99", "--track water"])
def test_what_is_cut_off_and_wet_depends_on_no_view_of_the_pieces(dem, ask, option):
    question = f"--sea nodata --mainland right --at 5 --polygons wet.gpkg {option}"
    assert ask("flood", dem, *question.split())["cut_off"]["cells"] == 2
    assert geopandas.read_file("wet.gpkg")["size"].tolist() == [14]


@pytest.mark.parametrize("sea", [[], ["--sea", "right"]])
def test_an_undeclared_marker_is_doubted(save, run, sea):
    assert run("flood", save("bare.tif", COAST), *sea).stderr.count("pass --nodata -9999") == 1


def test_a_report_as_shapes_keeps_the_places(dem, ask):
    ask("flood", dem, "--places", "towns.csv", "--report", "report.gpkg")
    mound = geopandas.read_file("report.gpkg").iloc[0]
    assert (mound["name"], mound.geometry.x, mound["flood_level"]) == ("Mound", 500450, 7)


def test_names_stay_text_in_the_terminal(dem, run):
    Path("towns.csv").write_text("name,row,col\n\x1b[2J[bold]x,1,4\n")
    printed = run("flood", dem, "--places", "towns.csv").stdout
    assert "[bold]x" in printed
    assert "\x1b" not in printed


def test_the_curve(dem, ask):
    ask("flood", dem, "--sea", "nodata", "--curve", "all.csv")
    assert list(rows("all.csv")[0]) == ["time", "count", "area", "volume", "largest"]
    ask("flood", dem, "--sea", "nodata", "--curve", "even.csv", "--curve-step", 4.5)
    even = [[float(value) for value in row.values()] for row in rows("even.csv")]
    assert even[:2] == [[0, 1, 5e4, 0, 24], [4.5, 3, 14e4, 51e4, 13]]
    assert [row[0] for row in even] == [0, 4.5, 9]


def test_polygons_follow_an_explicit_track(dem, ask):
    ask("flood", dem, "--sea", "nodata", "--at", 5, "--track", "land", "--polygons", "land.gpkg")
    assert geopandas.read_file("land.gpkg")["size"].tolist() == [1, 13, 1]


def test_a_repeated_place_is_united_and_any_other_repeat_is_warned_of(run, ask):
    Path("pools.txt").write_text("0 9 0 9 0\n")
    origins = ["--from", "0,0", "--from", "0,4"]
    assert ask("flood", "pools.txt", "--track", "water", *origins, "--at", 1)["from"]["cells"] == 2
    seas = ask("flood", "pools.txt", "--sea", "left", "--sea", "right", "--at", 1)
    assert seas["flooded"]["area"] == 0 < ask("flood", "pools.txt", "--at", 1)["flooded"]["area"]
    assert "--at is given 2 times" in run("flood", "pools.txt", "--at", 1, "--at", 2).stderr


def test_between_names_its_own_neck(save, run, ask):
    lakes = save("lakes.tif", [[0, 5, 0, 9, 0, 0, 5, 0, 0]], dtype="int16")
    question = "flood", lakes, "--track", "water", "--between", "0,0", "0,2"
    assert ask(*question)["neck"] == {"row": 0, "col": 1, "x": 500150, "y": 4999950}
    assert "The neck is at row,col 0,1 (x,y 500150,4999950)." in run(*question).stdout


def test_places_in_degrees(dem, ask):
    lon, lat = gf.io.read(dem).georef.lonlat(500450, 4999850)
    facts = ask("flood", dem, "--sea", "nodata", "--lonlat", "--between", f"{lon},{lat}", "right")
    assert facts["critical_time"] == 4
    Path("odd.csv").write_text(f"name,a,b\nMound,{lon},{lat}\n")
    facts = ask("flood", dem, "--places", "odd.csv", "--columns", "a,b", "--place-crs", "EPSG:4326")
    assert facts["places"][0]["ground"] == 7


def test_the_animation_ends_at_the_level(dem, run):
    printed = run("flood", dem, "--sea", "nodata", "--at", 4, "--animate", "sea.gif").stdout
    assert "(3 frames)" in printed
    assert Image.open("sea.gif").n_frames == 3


def test_grow_says_what_its_areas_are(save, run):
    printed = run("grow", save("woods.tif", [[1, 1, 0, 0, 0, 1]], dtype="uint8")).stdout
    assert "the two largest parts as grown, and their sources" in printed
    assert "20,000 m² and 10,000 m²" in printed


def test_grow_counts_a_source_once_whatever_its_value(save, run):
    woods = save("woods.tif", [[9, 7, 3, 0, 0, 0, 2, 5], [0, 4, 0, 0, 0, 0, 0, 9]], nodata=9)
    assert "30,000 m² and 20,000 m²" in run("grow", woods).stdout
    assert "30,000 m² and 10,000 m²" in run("grow", woods, "--wall-values", 5).stdout


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--report r.csv", "--report needs --places"),
        ("--mainland right", "--mainland needs --places or --at"),
        ("--curve c.csv --curve-step 0", "must be a positive number"),
        ("--curve c.csv --curve-step 1e-9", "over 1,000,000 rows"),
        ("--sea nodata --nodata none", "no nodata touches the map's border"),
        ("--sea far.csv", "far.csv selects no cell of the map"),
        ("--sea none.gpkg", "none.gpkg"),
        ("--at 1 --mainland left", "the left edge is all nodata"),
        ("--places towns.csv --report towns.csv --overwrite", "towns.csv"),
        ("--xy --lonlat --sea 1,1", "either --xy or --lonlat"),
    ],
)
def test_bad_input(dem, refused, options, cause):
    Path("far.csv").write_text("x,y\n1,1\n")
    assert cause in refused("flood", dem, *options.split())
    assert Path("towns.csv").read_text() == TOWNS


def test_the_shared_cases(shared, ask):
    files = shared / "cases/files"
    dyke = ["--no-header", "--sea", "left", "--between", "0,2", "right"]
    assert ask("flood", files / "dyke.txt", *dyke)["critical_time"] == 4
    neck = ask("flood", files / "two_lakes.txt", "--track", "water", "--between", "0,0", "0,2")[
        "neck"
    ]
    assert neck == {"row": 0, "col": 1}
