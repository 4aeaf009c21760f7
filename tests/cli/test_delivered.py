"""Commands on files as they are delivered, and the digits that they print."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
import shapely

import gridfate as gf
from gridfate.cli import summary

RIDGE = np.float32([[9, 2.7, 9]])


def test_levels_are_printed_as_the_data_has_them(run, ask, save):
    save("ridge.tif", RIDGE)
    Path("places.csv").write_text("name,row,col\npass,0,1\n")
    words = "flood", "ridge.tif", "--between", "left", "right", "--places", "places.csv"
    printed = run(*words).stdout
    assert "left and right part at level 2.7.\n" in printed
    assert re.search(r"pass +2\.7 +2\.7\n", printed)
    assert "2.700" not in printed
    assert ask(*words)["critical_time"] == float(RIDGE[0, 1])


@pytest.mark.parametrize(
    "level", [np.float32(1) + np.float32(2**-23), np.float32(16777215), 0.1 + 0.2, 2**53 - 1]
)
def test_a_printed_level_can_be_typed_back(run, ask, level):
    np.save("ridge.npy", np.array([[2**60, level, 2**60]], np.asarray(level).dtype))
    Path("places.csv").write_text("name,row,col\npass,0,1\n")
    printed = run("flood", "ridge.npy", "--between", "left", "right", "--places", "places.csv")
    for pattern in (r"part at level (\S+)\.\n", r"pass +\S+ +(\S+)\n"):
        typed = re.search(pattern, printed.stdout)[1]
        assert ask("flood", "ridge.npy", "--at", typed)["count_at"] == 2


def rooms(half_width):
    """Two rooms, and between them a door whose clearance is `half_width`."""
    mask = np.zeros((21, 43), np.uint8)
    mask[1:-1, 1:20] = mask[1:-1, 23:-1] = mask[11 - half_width : 10 + half_width, 20:23] = 1
    return mask


@pytest.mark.parametrize(
    ("side", "radius", "width"),
    [
        ("1.3um", "3.9 µm", "7.8 µm"),
        ("2.041um", "6.123 µm", "12.25 µm"),
        ("2.0411", "6.124", "12.25"),
    ],
)
def test_a_radius_is_short_and_can_be_typed_back(run, ask, side, radius, width):
    np.save("rooms.npy", rooms(3))
    words = "shrink", "rooms.npy", "--spacing", side
    printed = run(*words, "--between", "10,10", "10,32").stdout
    assert f"part at radius {radius}.\n" in printed
    assert f"The widest way is {width} across" in printed
    typed = float(radius.split()[0])
    counts = [ask(*words, "--at", at)["count_at"] for at in (typed, typed - 0.001)]
    assert counts == [2, 1]


def test_a_radius_stays_short_of_the_next_change():
    assert summary.radius(100.005, np.inf) == "100.1"
    assert summary.radius(100.005, 100.01) == "100.005"
    assert summary.radius(100.0049, 100.02) == "100.01"
    assert summary.radius(349.19723, 349.19724) == "349.198"


@pytest.mark.parametrize(
    "word", ["PAR1", "LASF", "par1", "%PDF", "x" * 128 + "DICM", "x" * 257 + "ustar"]
)
def test_a_table_may_begin_like_another_kind_of_file(ask, save, word):
    Path("places.csv").write_text(f"{word},row,col\n7,0,1\n")
    assert len(ask("flood", save("ridge.tif", RIDGE), "--places", "places.csv")["places"]) == 1


def test_heights_keep_their_unit_through_a_command(ask, save):
    save("ridge.tif", RIDGE)
    words = "--at", 3.7, "--sea", "top"
    in_feet = ask("flood", "ridge.tif", "--at", 3.7, "--height-unit", "FT")
    assert in_feet["flooded"]["volume"] == pytest.approx(3048)
    assert (in_feet["height_unit"], "heights are in ft" in in_feet["assumed"]) == ("ft", True)
    assert "volumes take heights for metres" not in in_feet["assumed"]
    for command, options, unit in (
        ("flood", (*words, "--layer", "depth"), "ft"),
        ("flood", (*words, "--layer", "level"), "ft"),
        ("flood", (*words, "--layer", "labels"), None),
        ("route", ("--layer", "filled"), "ft"),
        ("route", ("--layer", "hand", "--stream-cells", 1), "ft"),
        ("route", ("--layer", "accumulation"), None),
    ):
        ask(command, "ridge.tif", "--height-unit", "ft", *options, "--out", "o.tif", "--overwrite")
        assert gf.io.read("o.tif").height_unit == unit


@pytest.mark.parametrize("command", ["flood --layer level", "route --layer filled"])
def test_depths_are_turned_over_only_once(run, save, command):
    save("depths.tif", np.float32([[5, 5], [5, 5]]), crs="EPSG:32632+5715")
    assert "declares depths" in run(*command.split(), "depths.tif", "--out", "once.tif").stderr
    assert "warning" not in run(*command.split(), "once.tif", "--out", "twice.tif").stderr
    assert gf.io.read("twice.tif").values.tolist() == [[-5, -5], [-5, -5]]


@pytest.mark.parametrize("command", ["erode", "grow", "flood", "shrink", "connect", "route"])
def test_every_command_that_prints_sizes_warns_once_of_web_mercator(run, save, command):
    north = rasterio.Affine(100, 0, 1e6, 0, -100, 8.4e6)
    save("far.tif", np.uint8([[1, 0, 1]]), crs="EPSG:3857", transform=north)
    assert run(command, "far.tif").stderr.count("100 m² are 25 m²") == 1


def test_nodata_takes_several_values_and_a_mask_that_loses_its_zeros_warns(run, ask, save):
    save("mask.tif", np.int16([[1, 0, -1, -2, 1]]), nodata=0)
    assert ask("grow", "mask.tif", "--nodata", "-1,-2")["nodata_cells"] == 2
    assert "pass --nodata none." in run("grow", "mask.tif").stderr
    assert "warning" not in run("grow", "mask.tif", "--nodata", "none").stderr


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("flood ridge.tif --places", "name,row,col\nKöln,0,1\n"),
        ("connect ridge.tif --cost-columns Fläche,2 --cost", "Fläche,cost\n9,1\n2,5\n"),
        ("grow --columns Höhe,y --points", "Höhe,y,z\n1,2,3\n4,5,6\n"),
    ],
)
def test_text_is_read_in_the_named_encoding(run, refused, save, words, text):
    save("ridge.tif", np.uint8([[9, 2, 9]]))
    Path("table.csv").write_bytes(text.encode())
    plain = run(*words.split(), "table.csv")
    Path("table.csv").write_bytes(text.encode("cp1252"))
    assert "--text-encoding" in refused(*words.split(), "table.csv")
    named = run(*words.split(), "table.csv", "--text-encoding", "cp1252")
    assert (named.exit_code, named.stdout) == (0, plain.stdout)


@pytest.mark.parametrize("file", ["wall.gpkg", "wall.csv"])
@pytest.mark.parametrize("rising", [False, True])
def test_nothing_slips_through_a_wall_of_shapes(ask, save, file, rising):
    cover = np.zeros((4, 4), np.uint8)
    cover[0, 3] = cover[3, 0] = 1
    raster = gf.io.read(save("cover.tif", cover[::-1] if rising else cover))
    ends = [4.0, 0.0] if rising else [0.0, 4.0]
    wall = shapely.linestrings(*raster.georef.xy(np.array(ends) - 0.5, [-0.5, 3.5]))
    gf.io.write_table(file, np.zeros(1, [("id", int)]), raster.georef, shapes=np.array([wall]))
    assert ask("connect", "cover.tif", "--walls", file)["final_count"] == 2
    assert ask("grow", "cover.tif", "--walls", file, "--connectivity", 8)["final_count"] == 2
    assert "7 wall cells" in ask("erode", "cover.tif", "--walls", file)["assumed"]
    walls = gf.io.read_places(file, raster)
    assert gf.connect(raster, walls=walls).merge_distance is None
    assert gf.grow(raster, walls=walls, connectivity=8).merge_year is None
    with pytest.raises(gf.InputError, match="walls does not line up"):
        gf.erode(gf.io.read(save("other.tif", cover, crs="EPSG:32633")), walls=walls)


def test_a_shape_of_three_numbers_is_a_volume(ask, refused):
    Path("scan.raw").write_bytes(bytes(range(24)))
    raw = "scan.raw", "--dtype", "uint8", "--shape"
    assert ask("flood", *raw, "2,3,4", "--out", "level.npy", "--at", 3)["shape"] == [2, 3, 4]
    assert ask("route", *raw, "2,3,4", "--band", 2)["shape"] == [3, 4]
    assert ask("route", *raw, "1,6,4")["shape"] == [6, 4]
    assert "only flood, grow and shrink take a volume" in refused("route", *raw, "2,3,4")


@pytest.mark.slow
def test_a_scheduler_with_no_workers_says_that_it_waits(run, save, monkeypatch):
    from distributed import LocalCluster

    from gridfate.cli.options import tiles

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "processes": False}
    with LocalCluster(n_workers=0, protocol="tcp", **local) as cluster:
        said = []
        monkeypatch.setattr(tiles, "say", lambda line: (said.append(line), cluster.scale(1)))
        words = "flood", save("ridge.tif", RIDGE), "--scheduler", cluster.scheduler_address
        for _ in range(2):
            assert json.loads(run(*words, "--at", 3, "--json").stdout)["count_at"] == 2
    assert said == [f"the scheduler at {words[-1]} has no workers: waiting for one"]


@pytest.mark.parametrize(
    ("command", "path", "right"),
    [
        ("flood feet.tif --sea left --at 3", ("flooded", "volume"), 50_971),
        ("flood warped.tif --at 1", ("flooded", "area"), 0),
        ("shrink signed.tif --volume --below 0 --between front back", ("critical_time",), 3),
        ("flood coast.tif --sea sea.geojson --at 2", ("flooded", "area"), 500_000),
        ("flood dateline.tif --places reserve.gpkg --at 2", ("places", 0, "ground"), 10),
        ("flood ramp.tif --sea left --places farm.gpkg", ("places", 0, "flood_level"), 2),
        ("shrink ball.nrrd --volume --between front back", ("critical_time",), 3),
    ],
)
def test_the_delivered_cases(ask, shared, monkeypatch, command, path, right):
    monkeypatch.chdir(shared / "cases/delivered")
    found = ask(*command.split())
    for key in path:
        found = found[key]
    assert found == pytest.approx(right, rel=1e-4)
