"""Tables with places and areas, and their CSV and GeoJSON."""

import json
import math
from pathlib import Path

import dask.array as da
import numpy as np
import pytest

import gridfate as gf

UTM = gf.io.Georef((10, 0, 499_985, 0, -20, 10), "EPSG:32632")

# Three rows from the pole to the equator of a unit sphere, one radian wide. The area of a zone is
# the difference of the sines of its latitudes.
SPHERE = gf.io.Georef((math.degrees(1), 0, 0, 0, -30, 90), "+proj=longlat +R=1")
ZONES = [1 - math.sqrt(3) / 2, math.sqrt(3) / 2 - 0.5, 0.5]


def columns(table, names):
    return table[names.split()].tolist()


def test_without_a_place_the_tables_are_those_of_the_results():
    land, walks = gf.flood([[9, 2, 9]]), gf.drain(["RL"])
    assert gf.io.event_table(land, None).tolist() == land.events.tolist()
    assert gf.io.sink_table(walks, None).tolist() == walks.sinks.tolist()


def test_events_have_a_place_and_areas():
    table = gf.io.event_table(gf.flood([[0, 0, 0, 0], [9, 2, 9, 9]], nodata=0), UTM)
    assert columns(table, "x y area largest_area second_area") == [(500_000, -20, 800, 400, 200)]


@pytest.mark.parametrize("wrap", [np.array, lambda rows: da.from_array(np.array(rows), 2)])
def test_the_areas_of_basins_follow_the_latitude(wrap):
    table = gf.io.sink_table(gf.drain(wrap([["U"], ["D"], ["D"]])), SPHERE)
    assert table["y"].tolist() == [75, 15]
    assert table["area"] == pytest.approx([ZONES[0], ZONES[1] + ZONES[2]])


def test_a_catchment_is_measured_row_by_row(save, ask):
    place = {"crs": SPHERE.crs, "transform": SPHERE.transform}
    path = save("d8.tif", np.uint8([[4, 16], [4, 0], [0, 0]]), **place)
    facts = ask("drain", path, "--encoding", "esri", "--catchment", "1,0")
    assert facts["catchment"] == {"cells": 3, "area": pytest.approx(2 * ZONES[0] + ZONES[1])}


def test_links_have_their_middles():
    growth = gf.grow_points([(0, 10), (3, 10), (3, 30)])
    links = columns(gf.io.link_table(growth), "a b distance year x y")
    assert links == [(0, 1, 3, 1, 1.5, 10), (1, 2, 20, 10, 3, 20)]
    assert columns(gf.io.link_table(growth, cell_size=10), "x y") == [(20, 105), (35, 205)]


@pytest.mark.parametrize(
    ("result", "rows"),
    [
        (lambda: gf.erode([[9, 2, 9]]), "0,1 1,2 3,0"),
        (lambda: gf.grow_points([(0, 0), (0, 5)]), "0,2 2,1"),
        (
            lambda: gf.flood([[2.5, 0.25, 2.5]]),
            "-inf,1,0.0,0.0,3 0.25,2,1.0,0.0,1 2.5,0,3.0,2.25,0",
        ),
        (
            lambda: gf.flood([[2**60 + 1]], track="water"),
            f"-inf,0,0.0,0.0,0 {2**60 + 1},1,1.0,0.0,1",
        ),
    ],
)
def test_a_curve_begins_with_the_first_count(tmp_path, result, rows):
    gf.io.write_table(tmp_path / "curve.csv", gf.io.curve_table(result()))
    header = "time,count" + ",area,volume,largest" * ("inf" in rows)
    assert (tmp_path / "curve.csv").read_text().split() == [header, *rows.split()]


@pytest.mark.parametrize("length", [0, 1, 20_001])
def test_every_row_is_written_once(tmp_path, length):
    rows = np.zeros(length, [("n", int), ("x", float), ("y", float)])
    rows["n"] = range(length)
    gf.io.write_table(tmp_path / "rows.CSV", rows)
    expected = "n,x,y\n" + "".join(f"{n},0.0,0.0\n" for n in range(length))
    assert (tmp_path / "rows.CSV").read_bytes() == expected.encode()
    gf.io.write_table(tmp_path / "rows.geojson", rows, UTM)
    features = json.loads((tmp_path / "rows.geojson").read_text())["features"]
    assert [feature["properties"]["n"] for feature in features] == list(range(length))


def test_geojson_is_strict_and_in_longitude_and_latitude(tmp_path):
    rows = np.array([(np.inf, 500_000, 0)], [(name, float) for name in ("time", "x", "y")])
    gf.io.write_table(tmp_path / "rows.json", rows, UTM)
    feature = {
        "type": "Feature",
        "geometry": {"type": "Point", "coordinates": [9, 0]},  # The zone's central meridian.
        "properties": {"time": None, "x": 500_000, "y": 0},
    }
    written = json.loads((tmp_path / "rows.json").read_text())
    assert written == {"type": "FeatureCollection", "features": [feature]}


@pytest.mark.parametrize(
    ("name", "georef"),
    [
        ("rows.geojson", None),
        ("rows.geojson", gf.io.Georef(UTM.transform)),
        ("rows.geojson", gf.io.Georef(UTM.transform, "EPSG:4326")),
        ("rows.xlsx", UTM),
        ("old.csv", UTM),
    ],
)
def test_a_refused_table_changes_nothing(tmp_path, name, georef):
    (tmp_path / "old.csv").write_text("old")
    rows = np.array([(500_000, 5000)], [("x", float), ("y", float)])
    with pytest.raises(gf.InputError):
        gf.io.write_table(tmp_path / name, rows, georef)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.usefixtures("in_empty_folder")
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"columns": ["a", "z"]}, "no column 'z'"),
        ({"columns": ["a", "b"]}, "several columns"),
        ({"columns": ["a", 1]}, "different columns"),
        ({"columns": "ab"}, "two names"),
        ({"columns": [1, 2], "cell_size": 0}, "positive"),
    ],
)
def test_a_faulty_choice_of_coordinates(options, message):
    Path("points.csv").write_text("a,b,b\n1,2,3\n")
    with pytest.raises(gf.InputError, match=message):
        gf.io.read_points("points.csv", **options)
