"""Each option of erode, grow, flood and drain, on grids small enough to work out by hand."""

import json
from pathlib import Path

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from PIL import Image

RASTER_COMMANDS = ["erode", "grow", "flood", "drain"]
NEEDED = {"flood": ["--at", 0], "drain": ["--encoding", "esri"]}
SOUTH_UP = rasterio.Affine(100, 0, 5e5, 0, 100, 5e6)

# Each has one event, at row 0, column 2, between parts of two cells and one.
NECKED = {"erode": [[9, 8, 2, 12]], "grow": [[1, 1, 0, 1]], "flood": [[9, 8, 2, 12]]}
EVENT_TIME = {"erode": 1, "grow": 1, "flood": 2}
# One basin of four cells that ends in a loop, and one of two that leaves by the east edge.
ARROWS = [[1, 16, 1], [64, 16, 64]]


def band(name):
    with rasterio.open(name) as source:
        return source.read(1, masked=True).tolist()


@pytest.fixture
def count(ask):
    """The pieces of non-zero cells or, where 1 points east and 0 is a pit, the basins."""

    def invoke(command, *arguments, stdin=None):
        facts = ask(command, *arguments, *NEEDED.get(command, []), stdin=stdin)
        return facts[{"flood": "count_at", "drain": "count"}.get(command, "initial_count")]

    return invoke


@pytest.fixture
def given(save):
    """The start of a command line that reads the command's own small grid."""

    def start(command):
        path = save("grid.tif", np.uint8(NECKED.get(command, ARROWS)))
        return [command, path, *(NEEDED["drain"] if command == "drain" else [])]

    return start


@pytest.mark.parametrize("command", RASTER_COMMANDS)
class TestEveryCommand:
    def test_band(self, command, save, count):
        path = save("two.tif", np.uint8([[[1, 1, 1, 1, 1]], [[1, 0, 1, 0, 1]]]))
        assert [count(command, path, "--band", number) for number in (1, 2)] == [1, 3]

    def test_nodata_replaces_or_drops_the_declared_value(self, command, save, ask, count):
        path = save("grid.tif", np.uint8([[1, 2, 1, 2, 1]]), nodata=1)
        for options, cells in [([], 3), (["--nodata", 2], 2), (["--nodata", "none"], 0)]:
            assert ask(command, path, *NEEDED.get(command, []), *options)["nodata_cells"] == cells
        assert count(command, "-", "--nodata", -9, stdin="1 -9 1 -9 1") == 3

    @pytest.mark.parametrize(("flag", "rows"), [("--header", 2), ("--no-header", 3)])
    def test_header(self, command, ask, flag, rows):
        facts = ask(command, "-", flag, *NEEDED.get(command, []), stdin="2 2\n1 4\n4 1")
        assert facts["shape"] == [rows, 2]

    def test_crs_sets_the_unit_of_areas_and_the_system_of_outputs(self, command, given, ask):
        at = ["--at", 0] if command == "flood" else []
        facts = ask(*given(command), "--crs", "EPSG:2263", "--out", "feet.tif", *at)
        main = facts["main_basins" if command == "drain" else "main_events"][0]
        assert main["area"] == pytest.approx(4 * 30.48006**2)
        with rasterio.open("feet.tif") as made:
            assert made.crs.to_epsg() == 2263

    def test_the_summary_names_what_was_written(self, command, given, run):
        table = "--sinks" if command == "drain" else "--events"
        lines = run(*given(command), table, "rows.csv").stdout.splitlines()
        assert lines[-1] == f"Wrote rows.csv ({'2 rows' if command == 'drain' else '1 row'})."
        assert lines[-2].startswith("Assumed: ")

    def test_layer_needs_out(self, command, given, refused):
        assert "--out" in refused(*given(command), "--layer", "labels")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        *((command, "--out old.npy") for command in RASTER_COMMANDS),
        *((command, "--curve old.csv") for command in NECKED),
        ("erode", "--events old.csv"),
        ("erode", "--plot old.svg"),
        ("grow", "--animate old.gif"),
        ("drain", "--sinks old.csv"),
        ("drain", "--repair old.tif"),
    ],
)
def test_only_overwrite_replaces_a_file(given, ask, refused, command, output):
    flag, name = output.split()
    arguments = [*given(command), flag, name, *(["--at", 0] if command == "flood" else [])]
    Path(name).write_bytes(b"old")
    assert "--overwrite" in refused(*arguments)
    assert Path(name).read_bytes() == b"old"
    ask(*arguments, "--overwrite")
    assert Path(name).read_bytes() not in (b"old", b"")


@pytest.mark.parametrize("command", NECKED)
class TestHistories:
    def test_connectivity(self, command, count):
        for options, pieces in [([], 3), (["--connectivity", 4], 3), (["--connectivity", 8], 1)]:
            assert count(command, "-", *options, stdin="1 0 1\n0 1 0") == pieces

    def test_at(self, command, given, ask):
        times = EVENT_TIME[command] - 1, EVENT_TIME[command]
        counts = [ask(*given(command), "--at", time)["count_at"] for time in times]
        assert counts == ([2, 1] if command == "grow" else [1, 2])

    @pytest.mark.parametrize("places", ["0,1 0,3", "LEFT right", "500150,4999950 right --xy"])
    def test_between(self, command, given, ask, places):
        facts = ask(*given(command), "--between", *places.split())
        assert facts["critical_time"] == EVENT_TIME[command]

    def test_from_writes_critical_times(self, command, given, ask):
        facts = ask(*given(command), "--from", "0,0", "--out", "out.tif")
        expected = {"erode": [3, 3, 1, 1], "grow": [0, 0, 1, 1], "flood": [9, 8, 2, 2]}
        assert band("out.tif") == [expected[command]]
        assert facts["from"] == {"cells": 4, "area": 40_000, "at": None}

    def test_from_with_at_measures_an_area(self, command, given, ask):
        at = {"erode": 1, "grow": 0, "flood": 2}[command]
        facts = ask(*given(command), "--from", "500050,4999950", "--xy", "--at", at)
        assert facts["from"] == {"cells": 2, "area": 20_000, "at": at}

    def test_events(self, command, given, ask):
        facts = ask(*given(command), "--events", "events.csv")
        event = {"time": EVENT_TIME[command], "row": 0, "col": 2, "x": 500_250, "y": 4_999_950}
        event |= {"size": 4, "parts": 2, "largest": 2, "second": 1}
        event |= {"area": 40_000, "largest_area": 20_000, "second_area": 10_000}
        row = np.genfromtxt("events.csv", delimiter=",", names=True)
        [main] = facts["main_events"]
        assert {name: row[name] for name in event} == {name: main[name] for name in event} == event

    def test_curve(self, command, given, ask):
        ask(*given(command), "--curve", "curve.csv")
        rows = {"erode": "0,1 1,2 3,1 4,0", "grow": "0,2 1,1", "flood": "-inf,1 2,2 9,1 12,0"}
        written = [",".join(row.split(",")[:2]) for row in Path("curve.csv").read_text().split()]
        assert written == ["time,count", *rows[command].split()]

    @pytest.mark.slow
    def test_animate_has_a_frame_for_each_change(self, command, given, ask):
        ask(*given(command), "--animate", "run.gif")
        with Image.open("run.gif") as gif:
            assert gif.n_frames == {"erode": 5, "grow": 2, "flood": 5}[command]


@pytest.mark.parametrize(
    ("command", "options", "expected"),
    [
        ("erode", "", [3, 3, 1, 4]),
        ("erode", "--layer melt-year --from left", [3, 3, 1, 4]),
        ("erode", "--layer labels --at 1", [1, 1, None, 2]),
        ("erode", "--layer heights --at 2", [3, 3, 0, 5]),
        ("erode", "--from right --at 1", [1, 1, 1, 4]),
        ("grow", "", [0, 0, 1, 0]),
        ("grow", "--layer arrival-year --from left", [0, 0, 1, 0]),
        ("grow", "--layer owner", [1, 1, 1, 2]),
        ("grow", "--layer labels --at 1", [1, 1, 1, 1]),
        ("flood", "--at 8", [1, None, None, 2]),
        ("flood", "--at 8 --from right", [1, None, None, 2]),
        ("flood", "--at 8 --from right --layer critical", [2, 2, 2, 12]),
        ("flood", "--at 8 --track water", [None, 1, 1, None]),
        ("flood", "--at 2 --min-size 2", [1, 1, None, None]),
        ("erode", "--at 1 --min-size 2 --layer labels", [1, 1, None, None]),
    ],
)
def test_layers(given, ask, command, options, expected):
    ask(*given(command), "--out", "out.tif", *options.split())
    assert band("out.tif") == [expected]


@pytest.mark.parametrize(
    ("edge", "north_up", "south_up"),
    [("top", 8, 2), ("bottom", 2, 8), ("left", 4, 4), ("right", 6, 6)],
)
def test_the_top_is_the_north_edge(save, ask, edge, north_up, south_up):
    cross = np.uint8([[0, 8, 0], [4, 9, 6], [0, 2, 0]])
    paths = save("north.tif", cross), save("south.tif", cross, transform=SOUTH_UP)
    levels = [ask("flood", path, "--between", edge, "1,1")["critical_time"] for path in paths]
    assert levels == [north_up, south_up]


@pytest.mark.parametrize("command", ["erode", "grow"])
def test_select(command, count):
    assert count(command, "-", "--select", "3,4", stdin="3 5 4 5 3") == 3


def test_selected_ice_is_one_unit_high(ask):
    assert ask("erode", "-", "--select", 90, stdin="90 90 90")["gone_year"] == 1


@pytest.mark.parametrize(
    "options", ["--wall-values 5,7", "--walls both.npy", "--wall-values 5 --walls east.npy"]
)
def test_walls_shield_ice_and_stop_growth(ask, options):
    np.save("both.npy", [[0, 3, 0, -1, 0]])
    np.save("east.npy", [[np.nan, 0, 0, 1, 0]])
    assert ask("erode", "-", *options.split(), stdin="0 5 24 7 0")["gone_year"] == 24 / 2
    assert ask("grow", "-", *options.split(), stdin="1 5 1 7 1")["final_count"] == 3


@pytest.mark.parametrize(
    ("options", "year"), [("", 6), ("--rate 2", 3), ("--rate 0.5", 12), ("--rate rate.npy", 2)]
)
def test_rate(ask, options, year):
    np.save("rate.npy", [[1, 3, 1]])
    assert ask("erode", "-", *options.split(), stdin="0 24 0")["gone_year"] == year


@pytest.mark.parametrize(("options", "year"), [([], 4), (["--lakes"], 4), (["--no-lakes"], 6)])
def test_lakes(ask, options, year):
    """Without the lake, the sides lose 1 a year until the corners go in year 4, and then 3."""
    assert ask("erode", "-", *options, stdin="8 8 8\n8 0 8\n8 8 8")["gone_year"] == year


def test_growth_spreads_through_corners_with_connectivity_8(ask):
    corners = "1 0 0\n0 0 0\n0 0 1"
    years = [ask("grow", "-", "--connectivity", n, stdin=corners)["merge_year"] for n in (4, 8)]
    assert years == [2, 1]


def test_the_main_events_are_the_most_even_and_the_first_split(ask):
    ice = "99 2 99 0 " + "99 99 8 99 99 0 " * 6
    assert [event["time"] for event in ask("erode", "-", stdin=ice)["main_events"]] == [1, *[4] * 4]
    land = "9 1 9 9 2 9 9 3 9 9 4 9 9 5 9 9 6 9 9"
    levels = [event["time"] for event in ask("flood", "-", stdin=land)["main_events"]]
    assert levels == [2, 3, 4, 5, 6]


class TestPoints:
    TREES = "x,y,east,north\n0,0,0,0\n1,0,0,40\n7,2,0,50\n"

    @pytest.mark.parametrize(
        ("options", "pieces", "year"),
        [
            ("", 2, 4),
            ("--columns east,north", 3, 20),
            ("--columns 3,4", 3, 20),
            ("--columns 3,4 --cell-size 10", 2, 2),
        ],
    )
    def test_columns_and_cell_size(self, ask, options, pieces, year):
        facts = ask("grow", "-", "--points", *options.split(), stdin=self.TREES)
        assert (facts["initial_count"], facts["merge_year"]) == (pieces, year)
        assert (facts["point_count"], facts["link_count"], facts["final_count"]) == (3, 2, 1)

    @pytest.mark.parametrize(("flag", "points"), [("--header", 2), ("--no-header", 3)])
    def test_header(self, ask, flag, points):
        assert ask("grow", "-", "--points", flag, stdin="9 2\n1 1\n5 5")["point_count"] == points

    def test_at_and_curve(self, ask):
        facts = ask("grow", "-", "--points", "--at", 3, "--curve", "curve.csv", stdin=self.TREES)
        assert facts["count_at"] == 2
        assert Path("curve.csv").read_text() == "time,count\n0,2\n4,1\n"

    def test_links_lie_in_the_given_system(self, ask):
        options = ["--cell-size", 10, "--crs", "EPSG:32632", "--events", "links.geojson"]
        facts = ask("grow", "-", "--points", *options, stdin="x,y\n499971,-12\n500022,18")
        [link] = json.loads(Path("links.geojson").read_text())["features"]
        assert link["geometry"]["coordinates"] == pytest.approx([9, 0], abs=1e-7)
        expected = {"a": 0, "b": 1, "distance": 8, "year": 4, "x": 500_000, "y": 0}
        assert link["properties"] == facts["main_links"][0]
        assert expected.items() <= link["properties"].items()

    @pytest.mark.parametrize(
        "option",
        [
            "--band 1",
            "--nodata 0",
            "--select 1",
            "--wall-values 1",
            "--walls walls.tif",
            "--connectivity 8",
            "--between top left",
            "--from top",
            "--xy",
            "--animate run.gif",
        ],
    )
    def test_options_for_rasters_are_refused(self, refused, option):
        line = refused("grow", "-", "--points", *option.split(), stdin=self.TREES)
        assert option.split()[0] in line


class TestDrain:
    @pytest.mark.parametrize(
        ("encoding", "codes", "pits", "missing"),
        [
            ("esri", [1, 2, 4, 8, 16, 32, 64, 128], [0], []),
            ("MERIT", [1, 2, 4, 8, 16, 32, 64, 128], [0, -1, 255], [-9, 247]),
            ("pysheds", [1, 2, 4, 8, 16, 32, 64, 128], [-2, -1], [0]),
            ("whitebox", [2, 4, 8, 16, 32, 64, 128, 1], [0], [-32768]),
            ("ldd", [6, 3, 2, 1, 4, 7, 8, 9], [5], [255]),
            ("taudem", [1, 8, 7, 6, 5, 4, 3, 2], [], [-32768]),
            ("grass", [8, 7, 6, 5, 4, 3, 2, 1], [0], []),
            ("saga", [2, 3, 4, 5, 6, 7, 0, 1], [], [-1]),
            ("richdem", [5, 6, 7, 8, 1, 2, 3, 4], [0], [255]),
        ],
    )
    def test_encoding(self, ask, encoding, codes, pits, missing):
        e, se, s, sw, w, nw, n, ne = codes
        np.save("inward.npy", [[se, s, sw], [e, e, w], [ne, n, nw]])
        ask("drain", "inward.npy", "--encoding", encoding, "--layer", "steps", "--out", "steps.npy")
        assert np.load("steps.npy").tolist() == [[1, 1, 1], [1, 0, 0], [1, 1, 1]]
        np.save("special.npy", [[n, *pits, *missing]])
        facts = ask("drain", "special.npy", "--encoding", encoding)
        assert (facts["sinks"]["pit"], facts["nodata_cells"]) == (len(pits), len(missing))

    def test_a_declared_encoding_is_the_default(self, save, ask):
        with rasterio.open(save("ldd.tif", np.uint8([[6, 4]])), "r+") as source:
            source.update_tags(PCRASTER_VALUESCALE="VS_LDD")
        rasterio.shutil.copy("ldd.tif", "ldd.map", driver="PCRaster")
        for options, expected in [([], ("ldd", 1)), (["--encoding", "grass"], ("grass", 0))]:
            facts = ask("drain", "ldd.map", *options)
            assert (facts["encoding"], facts["sinks"]["loop"]) == expected

    def test_many_cells_that_face_each_other_cast_doubt_on_the_encoding(self, run):
        def warnings(pairs):
            return run("drain", "-", "--encoding", "esri", stdin="1 16 " * pairs + "1").stderr

        assert "esri looks wrong: 6 cells" in warnings(3)
        assert "whitebox" in warnings(3)
        assert "looks wrong" not in warnings(2)

    @pytest.mark.parametrize("tiles", [[], ["--chunks", 1]])
    def test_south_up_and_north_up_override_the_transform(self, save, ask, tiles):
        facing = np.uint8([[4], [64]])  # South above north.
        north, south = save("north.tif", facing), save("south.tif", facing, transform=SOUTH_UP)
        assert ask("drain", north, *NEEDED["drain"], *tiles, "--south-up")["sinks"]["edge"] == 2
        assert ask("drain", south, *NEEDED["drain"], *tiles, "--north-up")["sinks"]["loop"] == 1

    def test_letters_with_a_letter_for_nodata(self, ask):
        facts = ask("drain", "-", "--nodata", ".", stdin="RR.L\nUURR")
        assert facts["sinks"] == {"pit": 0, "edge": 1, "nodata": 2, "loop": 0}
        assert [facts[key] for key in ("count", "largest", "longest_path")] == [3, 4, 2]
        assert [basin["size"] for basin in facts["main_basins"]] == [4, 2, 1]

    @pytest.mark.parametrize("place", ["1,0", "500050,4999850 --xy"])
    def test_catchment(self, given, ask, place):
        facts = ask(*given("drain"), "--catchment", *place.split(), "--out", "out.tif")
        assert facts["catchment"] == {"cells": 2, "area": 20_000}
        assert band("out.tif") == [[0, 0, 0], [1, 1, 0]]

    @pytest.mark.parametrize("tiles", [[], ["--chunks", 1]])
    @pytest.mark.parametrize(
        ("options", "expected"),
        [
            ("--layer labels --catchment 1,0 --out", [[1, 1, 2], [1, 1, 2]]),
            ("--layer steps --out", [[0, 0, 0], [1, 2, 1]]),
            ("--layer accumulation --out", [[4, 4, 2], [2, 1, 1]]),
            ("--layer catchment --catchment 0,2 --out", [[0, 0, 1], [0, 0, 1]]),
            ("--repair", [[0, 16, 1], [64, 16, 64]]),
        ],
    )
    def test_rasters(self, given, ask, options, expected, tiles):
        ask(*given("drain"), *tiles, *options.split(), "out.tif")
        assert band("out.tif") == expected
        assert Path("out.tif").read_bytes().startswith(b"II+" if tiles else b"II*")  # BigTIFF.

    def test_sinks(self, given, ask):
        ask(*given("drain"), "--sinks", "sinks.geojson")
        sinks = [f["properties"] for f in json.loads(Path("sinks.geojson").read_text())["features"]]
        names = "basin", "row", "col", "kind", "loop_length", "size", "x", "y", "area"
        assert [[sink[name] for name in names] for sink in sinks] == [
            [1, 0, 0, "loop", 2, 4, 500_050, 4_999_950, 40_000],
            [2, 0, 2, "edge", 0, 2, 500_250, 4_999_950, 20_000],
        ]


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("erode - --select 1,2 --wall-values 2", "1 2 4", "both --select and --wall-values"),
        ("erode - --min-size 0", "1 2 4", "--min-size"),
        ("erode - --nodata many", "1 2 4", "--nodata"),
        ("erode -", "RL\nUD", "direction letters"),
        ("grow - --columns 1,2", "1 2 4", "--points"),
        ("grow - --cell-size 2", "1 2 4", "--points"),
        ("grow - --points --events links.geojson", "x,y\n1,2", "--crs"),
        ("grow - --points", "x,y\n1.5,2", "--cell-size"),
        ("grow - --points", "a,b,c\n1,2,3", "--columns"),
        ("flood - --at nan", "1 2 4", "--at"),
        ("flood - --nodata 1 --from left", "1 2 4", "left edge is all nodata"),
        ("flood - --crs EPSG:4326", "1 2 4", "no place on a map"),
        ("flood -", "2 2\n1 2\n3 4", "--header or --no-header"),
        ("flood two.npy", None, "--band"),
        ("drain - --encoding esri", "1 247 4", "--nodata"),
        ("drain - --layer catchment --out out.npy", "RL", "--catchment"),
        ("drain - --chunks 2 --out out.npy", "RL", "must end in"),
        ("drain - --threads 0", "RL", "--threads"),
    ],
)
def test_a_refusal_names_the_flag_or_the_cause(refused, arguments, stdin, message):
    np.save("two.npy", np.ones((2, 3, 3)))
    assert message in refused(*arguments.split(), stdin=stdin)
