"""Tables show the digits that the data has, and lose none."""

import csv
import json
import sqlite3
from contextlib import closing

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import gridfate as gf
from gridfate._base.result import table

UTM = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")


def written(path, rows, **options):
    """A table's columns, read back by the standard library."""
    gf.io.write_table(path, rows, UTM, overwrite=True, **options)
    if path.suffix == ".csv":
        found = list(csv.DictReader(path.read_text().splitlines()))
    elif path.suffix == ".geojson":
        found = [feature["properties"] for feature in json.loads(path.read_text())["features"]]
    else:
        with closing(sqlite3.connect(path)) as database:
            database.row_factory = sqlite3.Row
            found = database.execute(f"SELECT * FROM {path.stem}").fetchall()
    return {name: [row[name] for row in found] for name in rows.dtype.names}


def test_a_csv_has_the_digits_of_each_type(tmp_path):
    values = [2.7, 0.1, np.nan, -np.inf, 1200]
    single = np.float32(values)
    rows = table(single=single, half=np.float16(values), double=single.astype(float))
    found = written(tmp_path / "t.csv", rows)
    assert found["single"] == found["half"] == ["2.7", "0.1", "", "-inf", "1200.0"]
    assert found["double"][0] == "2.700000047683716"
    assert gf.io.records(rows)[0]["single"] == 2.700000047683716


def test_a_level_works_when_it_is_typed_back(tmp_path):
    heights = np.random.default_rng(0).normal(size=(1, 200)).astype(np.float32)
    heights.view(np.uint32)[0, 0] = (
        0x15AE43FD  # Its shortest decimal is rounded twice, and wrongly.
    )
    land = gf.flood(heights)
    levels = written(tmp_path / "t.csv", table(level=np.sort(heights[0])))["level"]
    assert np.float32(list(map(float, levels))).tolist() == sorted(heights[0].tolist())
    assert land.area_at(list(map(float, levels))).tolist() == list(range(1, 201))


def test_the_tables_of_jobs_keep_the_type_of_the_heights(tmp_path):
    heights = gf.io.Raster(np.float32([[9, 9, 9], [2.7, 0.1, 9], [9, 9, 9]]), UTM)
    path, land = tmp_path / "t.csv", gf.flood(np.float32([[9, 2.7, 9]]))
    assert written(path, gf.io.event_table(land, UTM))["time"] == ["2.7"]
    assert written(path, gf.io.curve_table(land))["time"] == ["-inf", "2.7", "9.0"]
    pits = written(path, gf.io.depression_table(gf.route(heights)))
    assert (pits["level"], pits["depth"]) == (["2.7"], ["2.6000001"])


@pytest.mark.parametrize("name", ["t.csv", "t.geojson", "t.gpkg"])
@pytest.mark.parametrize("shapes", [None, shapely.points([[5e5, 5e6]] * 2)])
def test_whole_numbers_stay_exact(tmp_path, name, shapes):
    keys = {
        "id": np.array([2**59 + 1, None], object),
        "fid": np.array([-(2**59) - 1] * 2),
        "small": np.uint64([2**59 + 1, 0]),
        "unsigned": np.uint64([2**64 - 1, 1]),
        "gap": np.array([None, 2**63 + 1], object),
        "signs": np.array([-1, 2**63 + 1], object),
        "long": np.array([10**400 + 1, 1], object),
        "mixed": np.array([0.5, 2**59 + 1], object),
        "list": np.array(["[1, 2]", None], object),
    }
    rows = table(**keys, x=np.full(2, 5e5), y=np.full(2, 5e6))
    found = written(tmp_path / name, rows, shapes=shapes)
    for title, column in keys.items():
        texts = ["None" if value == "" else str(value) for value in found[title]]
        assert texts == list(map(str, column.tolist()))
    if name != "t.csv":
        assert {type(found[title][0]) for title in ("id", "fid", "small")} == {int}


def test_the_columns_of_a_frame_keep_their_digits(tmp_path):
    columns = {
        "fid": pd.array([2**59 + 1, None], "Int64"),
        "key": pd.array([2**64 - 1, None], "UInt64"),
        "kind": pd.Categorical(pd.array([2**59 + 1, None], "Int64")),
        "class": pd.Categorical([2**59 + 1, None]),
        "floor": pd.array([2.7, None], "Float32"),
    }
    frame = gpd.GeoDataFrame(columns, geometry=[shapely.Point(500_050, 4_999_950)] * 2, crs=UTM.crs)
    raster = gf.io.Raster(np.ones((1, 1)), UTM)
    assert gf.io.read_places(frame, raster).names == [str(2**59 + 1), "2"]
    found = written(tmp_path / "t.csv", gf.flood(raster).report(frame.assign(tags=[[1, 2], None])))
    firsts = [2**59 + 1, 2**64 - 1, 2**59 + 1, 2**59 + 1, 2.7, [1, 2]]
    assert [found[title] for title in (*columns, "tags")] == [[str(v), ""] for v in firsts]


def test_a_zone_is_named_by_its_digits():
    assert gf.io.read_places(np.float32([[2.7]]), np.ones((1, 1))).names == ["2.7"]


def test_a_report_keeps_the_type_of_the_heights(tmp_path):
    land = gf.flood(np.float32([[0, 2.7, 0.1, 1.3, 9]]), sea="left")
    found = written(tmp_path / "t.csv", land.report((0, 2), mainland="right", at=3))
    heights = [found[name] for name in ("ground", "flood_level", "cut_off_level", "depth")]
    assert heights == [["0.1"], ["2.7"], ["2.7"], ["2.9"]]


def test_gdal_can_read_the_largest_numbers_in_our_geojson(tmp_path):
    rows = table(key=np.uint64([2**64 - 1]), fits=np.int64([2**63 - 2]))
    gf.io.write_table(tmp_path / "t.geojson", rows, UTM, shapes=shapely.points([[5e5, 5e6]]))
    found = gpd.read_file(tmp_path / "t.geojson")
    assert (found["key"][0], found["fits"][0]) == (str(2**64 - 1), 2**63 - 2)


def test_every_named_level_of_an_index_is_kept():
    keys = {"county": ["Kent"], "parish": [7]}
    frame = gpd.GeoDataFrame(keys, geometry=[shapely.Point(500_050, 4_999_950)], crs=UTM.crs)
    places = gf.io.read_places(frame.dissolve(list(keys)), gf.io.Raster(np.ones((1, 1)), UTM))
    assert {title: column.tolist() for title, column in places.columns.items()} == keys
