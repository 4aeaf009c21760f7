"""Commands on heights with voids, a sea of zeros and an embankment, and ``--write``."""

from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio

import gridfate as gf

CURES = "--fill-voids", "--sea-level", "0"
STREAMS = "--stream-cells", "25"


def heights():
    """A river runs west along row 10, past a void and under a road, into a sea of zeros."""
    rows, cols = np.indices((21, 40))
    grid = np.where(cols < 10, 0, cols + 3 * abs(rows - 10)).astype(np.int16)
    grid[:, 15] = np.maximum(grid[:, 15], 28)
    grid[10, 32] = -32768
    return grid


@pytest.fixture(autouse=True)
def dem(save, run):
    Path("gauges.csv").write_text("name,row,col\nMouth,9,12\n")
    return save("dem.tif", heights(), nodata=-32768)


@pytest.fixture
def rivers(dem):
    return gf.route(gf.fill_voids(gf.io.read(dem)), sea_level=0, carve=True)


def read(path):
    with rasterio.open(path) as source:
        return source.read(1, masked=True)


def test_each_flaw_names_its_flag(run):
    raw = run("route", "dem.tif", "--catchment", "10,12")
    assert "1 void cell swallows" in raw.stderr
    assert "use --fill-voids." in raw.stderr
    assert "pass --sea-level 0, or if it is padding, --nodata 0." in raw.stderr
    assert "reaches the border, nodata or a void's basin" in raw.stdout
    filled = run("route", "dem.tif", *CURES, *STREAMS)
    assert "warning" not in filled.stderr
    assert (
        "lie on fill, where they run straight. To follow the valleys, pass --carve."
        in filled.stdout
    )
    carved = run("route", "dem.tif", *CURES, *STREAMS, "--carve").stdout
    assert "Carved 1 cell to drain 1 depression, by at most 12 at 10,15." in carved
    assert "--carve" not in carved


def test_a_stage_that_stays_within_the_trench(run, save):
    deep = heights()
    deep[10, 25] = 1
    save("dem.tif", deep, nodata=-32768)
    words = "route", "dem.tif", *CURES, *STREAMS, "--carve", "--stage"
    assert "of the streams are carved deeper than that" in run(*words, "4").stdout
    assert "carved deeper" not in run(*words, "40").stdout


def test_the_facts_of_the_cures(ask):
    facts = ask("route", "dem.tif", *CURES, *STREAMS, "--carve")
    assert (facts["void_cells"], facts["sea_cells"], facts["carved_cells"]) == (1, 210, 1)
    assert 0.2 < ask("route", "dem.tif", *CURES, *STREAMS)["streams"]["on_fill"] < 1


def test_several_layers_from_one_run(run, ask, rivers):
    streams = rivers.streams(25)
    hand = streams.height_above(rivers.carved)
    land = ~rivers.heights.mask
    expected = {
        "carved": rivers.carved,
        "filled": rivers.filled,
        "hand": hand,
        "depth": np.ma.maximum(4 - hand, 0),
        "reaches": np.ma.array(streams.labels, mask=~land),
        "upstream-length": np.ma.array(rivers.upstream_length, mask=~land),
    }
    writes = [word for name in expected for word in ("--write", name, f"{name}.tif")]
    words = *CURES, *STREAMS, "--carve", "--stage", "4", "--out", "out.tif", "--plot", "map.png"
    facts = ask("route", "dem.tif", *words, *writes)
    for name, values in expected.items():
        assert read(f"{name}.tif").tolist() == values.tolist(), name
    assert read("out.tif").tolist() == expected["depth"].tolist()
    wet = int((hand < 4).sum())
    assert facts["flooded"] == {"cells": wet, "area": wet * 1e4}


@pytest.mark.parametrize("nodata", [-32768, None])
def test_tiles_give_the_same_files(ask, save, nodata):
    save("dem.tif", np.maximum(heights(), nodata or 0), nodata=nodata)
    save("rain.tif", np.indices((21, 40))[0].astype("f4"))
    layers = "hand", "distance", "depth", "filled", "accumulation"
    words = *CURES, *STREAMS, "--stage", "4", "--weights", "rain.tif", "--gauges", "gauges.csv"
    words += "--snap", "300", "--snap-to-streams"
    whole, tiled = (
        ask(
            "route",
            "dem.tif",
            *words,
            *chunks,
            *(w for n in layers for w in ("--write", n, f"{n}{len(chunks)}.tif")),
        )
        for chunks in ((), ("--chunks", "16"))
    )
    for name in layers:
        assert read(f"{name}2.tif").tolist() == read(f"{name}0.tif").tolist(), name
    for key in ("sea_cells", "flooded", "gauges"):
        assert tiled[key] == whole[key]
    assert tiled["streams"]["cells"] == whole["streams"]["cells"]


def test_own_streams_and_snapping_onto_them(ask):
    words = "--streams-through", "10,38", "--gauges", "gauges.csv", "--snap", "500"
    words += "--catchment", "8,20", "--streams", "rivers.gpkg", "--carve"
    facts = ask("route", "dem.tif", *CURES, *words, "--snap-to-streams")
    assert facts["streams"]["cells"] == 29
    assert [(each["row"], each["col"]) for each in (*facts["gauges"], facts["catchment"])] == [
        (10, 12),
        (10, 20),
    ]
    [area] = geopandas.read_file("rivers.gpkg")["area"]
    assert area == facts["main_basins"][0]["area"]


@pytest.mark.parametrize("dtype", ["f4", "i2"])
def test_weights(ask, save, rivers, dtype):
    rain = (np.indices((21, 40))[0] - 5).astype(dtype)
    save("rain.tif", rain)
    words = "--weights", "rain.tif", "--gauges", "gauges.csv", "--out", "flow.tif"
    [gauge] = ask("route", "dem.tif", *CURES, "--carve", *words)["gauges"]
    expected = np.ma.array(rivers.accumulation(rain), mask=rivers.heights.mask)
    assert read("flow.tif").tolist() == expected.tolist()
    assert gauge["weight"] == expected[9, 12]


def test_a_flood_with_both_cures(ask):
    raw = ask("flood", "dem.tif", "--sea", "left", "--at", "40")["flooded"]["area"]
    assert (
        ask("flood", "dem.tif", *CURES, "--at", "40")["flooded"]["area"]
        == raw - (210 - 21 - 1) * 1e4
    )
    assert ask("flood", "dem.tif", "--sea", "left", *CURES, "--at", "0")["flooded"]["area"] == 0


@pytest.mark.parametrize(
    ("command", "layers"),
    [
        ("erode dem.tif --at 2", ("melt-year", "heights")),
        ("grow dem.tif --select 28 --at 2", ("owner", "labels")),
        ("flood dem.tif --sea left --at 20", ("level", "depth")),
        ("shrink dem.tif --above 20 --from 0,39", ("clearance", "critical")),
        ("connect dem.tif --select 40 --within 300", ("reach", "groups")),
        ("drain d8.tif --encoding ldd", ("steps", "upstream-length")),
    ],
)
def test_write_is_as_layer_and_out(ask, save, command, layers):
    save("d8.tif", np.full((4, 5), 6, "u1"))
    ask(*command.split(), *(word for name in layers for word in ("--write", name, f"{name}.tif")))
    for name in layers:
        ask(*command.split(), "--layer", name, "--out", "one.tif", "--overwrite")
        assert read(f"{name}.tif").tolist() == read("one.tif").tolist()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("route --write nonsense a.tif", "'nonsense' is not one of"),
        ("route --write filled a.tif --write labels a.tif", "a.tif is --write too"),
        ("route --write filled dem.tif --overwrite", "dem.tif"),
        ("route --write filled a.csv", "a.csv"),
        ("route --write hand a.tif", "--write hand needs --stream-area"),
        ("route --write carved a.tif", "--write carved needs --carve"),
        ("route --stream-cells 9 --layer depth --out a.tif", "--layer depth needs --stage"),
        ("route --stage 2", "--stage needs --stream-area"),
        ("route --stream-cells 9 --stage 0", "--stage must be a height above 0"),
        ("route --stream-cells 9 --streams-through 1,20", "streams begin either"),
        ("route --gauges gauges.csv --snap 9 --snap-to-streams", "needs --stream-area"),
        ("route --gauges gauges.csv --stream-cells 9 --snap-to-streams", "needs --snap"),
        ("route --weights dem.tif", "--weights needs"),
        ("route --sea-level nan", "--sea-level must be a number"),
        ("route --chunks 9 --carve", "--carve needs the grid in memory"),
        (
            "route --chunks 9 --stream-cells 9 --write reaches a.tif",
            "--write reaches needs the grid",
        ),
        ("route --chunks 9 --stream-cells 9 --streams a.gpkg", "--streams needs the grid"),
        ("route --chunks 9 --stream-cells 9 --plot a.png", "--plot with streams needs the grid"),
        ("flood --write depth a.tif", "--write depth needs --at"),
        ("flood --volume --fill-voids", "not for a --volume"),
        ("connect --write groups a.tif", "--write groups needs --within"),
    ],
)
def test_refusals(refused, words, cause):
    command, *options = words.split()
    assert cause in refused(command, "dem.tif", *options)
    assert not list(Path().glob("a.*"))


def test_the_delivered_cases(run, ask, shared):
    cases = shared / "cases/delivered"
    dam = "route", cases / "dam_void.tif", "--gauges", cases / "dam_gauge.csv"
    assert "--fill-voids" in run(*dam).stderr
    assert not ask(*dam)["gauges"][0]["complete"]
    assert ask(*dam, "--fill-voids")["gauges"][0]["size"] == 1873
    bathymetry = "flood", cases / "bathy.tif", "--sea", "left", "--at", "0"
    assert ask(*bathymetry, "--sea-level", "0")["flooded"]["area"] == 0
