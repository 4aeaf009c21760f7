"""The raster commands, on files made here."""

import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rasterio

import gridfate as gf

ICE = np.uint8([[9, 9, 2, 9], [9, 9, 0, 9]])
LOOPED = np.uint8([[1, 16, 16], [64, 255, 64]])


def band(name):
    with rasterio.open(name) as source:
        return source.read(1, masked=True).tolist()


def test_outputs_lie_in_the_right_place(save, run):
    source = save("ice.tif", ICE)
    outputs = ["--out", "melt.tif", "--events", "splits.geojson", "--curve", "count.csv"]
    result = run("erode", source, *outputs)
    assert result.stdout.startswith("First split in year 1.\n")
    assert "500250,4999950" in result.stdout

    with rasterio.open(source) as given, rasterio.open("melt.tif") as made:
        assert (made.crs, made.transform) == (given.crs, given.transform)
        assert (made.dtypes, made.compression.name) == (("int32",), "deflate")
        assert made.read(1).tolist() == gf.erode(ICE).melt_year.tolist()
    [split] = json.loads(Path("splits.geojson").read_text())["features"]
    assert split["geometry"]["coordinates"] == pytest.approx([9.00318, 45.15303], abs=1e-5)
    assert [split["properties"][name] for name in ("area", "second_area")] == [70_000, 20_000]
    assert Path("count.csv").read_text() == "time,count\n0,1\n1,2\n4,1\n5,0\n"


def test_areas_shrink_toward_the_pole(save, ask):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(30, 0, 190, 0, -30, 90)}
    ask("flood", save("ridge.tif", np.uint8([[9], [1], [9]]), **place), "--events", "e.json")
    [split] = json.loads(Path("e.json").read_text())["features"]
    assert split["geometry"]["coordinates"] == [-155, 45]
    assert split["properties"]["area"] == pytest.approx(510.0656e12 / 24, rel=1e-6)
    parts = sorted(split["properties"][f"{name}_area"] for name in ("largest", "second"))
    assert parts == pytest.approx([2.868e12, 10.591e12], rel=1e-3)


def test_layers(save, ask):
    save("seeds.tif", np.uint8([[1, 0, 0, 1, 9, 0]]), nodata=9)
    for options, expected in [
        ([], [0, 1, 1, 0, None, None]),
        (["--layer", "owner"], [1, 1, 2, 2, None, None]),
        (["--layer", "labels", "--at", 0], [1, None, None, 2, None, None]),
        (["--layer", "critical", "--from", "left"], [0, 1, 1, 1, None, None]),
    ]:
        ask("grow", "seeds.tif", "--out", "out.tif", "--overwrite", *options)
        assert band("out.tif") == [expected]


def test_places(save, ask, refused):
    save("ice.tif", ICE, nodata=0)
    assert ask("erode", "ice.tif", "--between", "left", "right")["critical_time"] == 1
    places = ["--xy", "--between", "500010,4999990", "500399,4999801"]
    assert ask("flood", "ice.tif", *places)["critical_time"] == 2
    assert "is nodata" in refused("flood", "ice.tif", "--from", "1,2")
    assert "outside the grid" in refused("flood", "ice.tif", "--from", "-1,2")
    assert "outside the grid" in refused("flood", "ice.tif", "--xy", "--from", "0,0")
    assert "ROW,COL" in refused("flood", "ice.tif", "--from", "1.5,2")
    assert "map coordinates" in refused("flood", "-", "--xy", "--from", "1,2", stdin="1 2 3")


def test_never_is_an_answer_with_a_reason(run, ask):
    walled = ["-", "--nodata", 9, "--between", "left", "right"]
    assert ask("grow", *walled, stdin="1 9 1")["merge_year"] is None
    assert "kept apart by nodata" in run("grow", *walled, stdin="1 9 1").stdout
    assert ask("flood", *walled, stdin="1 9 1")["critical_time"] is None
    assert "never joined" in run("flood", *walled, stdin="1 9 1").stdout
    assert "no source" in run("grow", "-", stdin="0 0 0").stdout
    assert (
        "walls shield" in run("erode", "-", "--wall-values", 9, stdin="9 9 9\n9 1 9\n9 9 9").stdout
    )


def test_rates_and_walls_must_line_up(save, ask, refused):
    save("ice.tif", ICE)
    save("rate.tif", np.full(ICE.shape, 0.1))
    save("walls.tif", np.uint8(ICE == 0))
    assert ask("erode", "ice.tif", "--rate", "rate.tif")["split_year"] == 10
    assert ask("erode", "ice.tif", "--rate", 0.1, "--walls", "walls.tif")["split_year"] == 20
    save("shifted.tif", ICE, transform=rasterio.Affine(100, 0, 500_050, 0, -100, 5e6))
    save("other.tif", ICE, crs="EPSG:32633")
    save("small.tif", ICE[:1])
    for name in ("shifted.tif", "other.tif", "small.tif"):
        for option in ("--walls", "--rate"):
            assert f"{name}: does not line up" in refused("erode", "ice.tif", option, name)


def test_drainage_layers_and_repair(save, ask):
    given = [save("d8.tif", LOOPED, nodata=255), "--encoding", "esri", "--overwrite"]
    facts = ask("drain", *given, "--repair", "mended.tif", "--sinks", "sinks.csv")
    assert facts["sinks"] == {"pit": 0, "edge": 0, "nodata": 0, "loop": 1}
    assert band("mended.tif") == [[0, 16, 16], [64, None, 64]]
    assert ask("drain", "mended.tif", "--encoding", "esri")["sinks"]["pit"] == 1
    assert pd.read_csv("sinks.csv")[["kind", "x", "area"]].values.tolist() == [
        ["loop", 500_050, 5e4]
    ]
    for options, expected in [
        ([], [[1, 1, 1], [1, None, 1]]),
        (["--layer", "steps"], [[0, 0, 1], [1, None, 2]]),
        (["--layer", "accumulation"], [[5, 5, 2], [1, None, 1]]),
        (["--catchment", "0,2"], [[0, 0, 1], [0, 0, 1]]),
    ]:
        ask("drain", *given, "--out", "out.tif", *options)
        assert band("out.tif") == expected


@pytest.mark.parametrize(
    ("step", "kinds"), [(-100, {"loop": 1}), (100, {"edge": 2}), (None, {"loop": 1})]
)
def test_north_follows_a_real_transform_only(save, ask, step, kinds):
    place = (
        {"transform": rasterio.Affine(100, 0, 0, 0, step, 0)}
        if step
        else {"transform": None, "crs": None}
    )
    facts = ask("drain", save("d8.tif", np.uint8([[4], [64]]), **place), "--encoding", "esri")
    assert {kind: count for kind, count in facts["sinks"].items() if count} == kinds


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("erode ice.tif --out old.tif", "old.tif exists: pass --overwrite"),
        ("erode absent.tif --out no/new.tif", "the folder no does not exist"),
        ("erode ice.tif --out ice.tif --overwrite", "is an input too"),
        ("erode ice.tif --events a.csv --curve a.csv", "is --events too"),
        ("erode ice.tif --out new.jpg", "must end in one of"),
        ("erode ice.tif --layer labels --out new.tif", "needs --at"),
        ("erode ice.tif --layer critical --out new.tif", "needs --from"),
        ("erode ice.tif --at -1", "is not a year"),
        ("erode ice.tif --select a", "--select"),
        ("erode ice.tif --rate -2", "rate must be a positive"),
        ("erode old.tif", "old.tif: cannot be read as a raster"),
        ("flood ice.tif --out new.tif", "needs --at"),
        ("flood ice.tif --crs nowhere", "not a known coordinate system"),
        ("grow - --events new.geojson", "no coordinate system"),
        ("grow - --points --out new.tif", "--out is for rasters"),
        ("drain -", "need --encoding. These fit"),
        ("drain ice.tif", "none fits its values: 0, 2, 9"),
        ("drain - --encoding taudem --out new.tif --repair b.tif", "no code for a pit"),
    ],
)
def test_refusals_change_nothing(save, refused, tmp_path, arguments, message):
    save("ice.tif", ICE)
    Path("old.tif").write_text("old")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert message in refused(*arguments.split(), stdin="1 2 4")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_missing_extra_names_its_command(save, refused, ask, monkeypatch):
    save("ice.tif", ICE)
    np.save("ice.npy", ICE)
    monkeypatch.setitem(sys.modules, "rasterio", None)
    assert 'pip install ".[geo]"' in refused("erode", "ice.tif")
    assert ask("erode", "ice.npy", "--out", "melt.npy", "--events", "e.csv")["split_year"] == 1


def test_a_file_name_cannot_drive_the_terminal(refused):
    assert "\\x1b[2J" in refused("erode", "\x1b[2J.txt")


def test_a_text_grid_in_degrees_needs_no_extra(ask, monkeypatch):
    for name in ("rasterio", "pyproj"):
        monkeypatch.setitem(sys.modules, name, None)
    grass = "north: 90N\nsouth: 90S\neast: 180E\nwest: 180W\nrows: 1\ncols: 3\n9 1 9"
    [split] = ask("flood", "-", stdin=grass)["main_events"]
    assert split["area"] == pytest.approx(510_065_621.7e6)
