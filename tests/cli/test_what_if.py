"""``--edit``, ``--compare``, culverts, several levels, and reports on places."""

import csv
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio

import gridfate as gf

from support.shapes import MAP, frame

# The sea's bed, a dyke, a polder below the sea, a road, low ground and a hill.
DEM = np.float32([[-4, -2, 2, -1, -1, 3, 0.5, 0.5, 9]] * 4)
SEA = "--sea", "left", "--sea-level", "0"
DYKE = "--edit", "dyke.gpkg", "at-least=crest"


@pytest.fixture(autouse=True)
def files(run):
    gf.io.write_raster("dem.tif", DEM, MAP)
    frame("LINESTRING (2.5 -1, 2.5 9)", "POINT (99 99)", crest=[4, 4]).to_file("dyke.gpkg")
    frame("LINESTRING (1.5 1.5, 3.5 1.5)").to_file("breach.gpkg")
    frame("LINESTRING (4.5 2.5, 6.5 2.5)").to_file("culvert.gpkg")
    frame("LINESTRING (3 0.5, 9 0.5)", name=["Lane"]).to_file("roads.gpkg")
    columns = {
        "built": ["2020-01-02"] * 2,
        "label": ["a", "b"],
        "owner": ["Ann", "Bo"],
        "sill": [0, 2.8],
    }
    frame("POINT (3.5 1.5)", "POINT (6.5 1.5)", **columns).to_file("houses.gpkg")


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_a_higher_dyke(run, ask):
    words = "flood", "dem.tif", *SEA, "--places", "houses.gpkg", "--at", "2.5"
    before, stored = ask(*words), Path("dem.tif").read_bytes()
    facts = ask(*words, *DYKE, "--compare", "--report", "r.csv", "--plot", "map.png")
    assert facts.pop("before") == before
    assert facts == ask(*words, *DYKE)
    assert (before["flooded"]["area"], facts["flooded"]["area"]) == (12, 0)
    first = rows_of("r.csv")[0]
    assert (first["before_flood_level"], first["flood_level"]) == ("2.0", "4.0")
    assert (first["before_state"], first["state"]) == ("flooded", "dry")
    printed = run(*words, *DYKE, "--compare")
    assert printed.stdout.startswith("Before the changes:\n  At level 2.5, water covers 12.0 m²")
    assert "After:\n  At level 2.5, water covers 0 m²" in printed.stdout
    assert "2 places flood at a higher level than before, and 0 at a lower." in printed.stdout
    assert "dyke.gpkg is edited at-least=crest (1 of 2 are on the map)" in printed.stdout
    assert "warning" not in printed.stderr
    assert Path("dem.tif").read_bytes() == stored


@pytest.mark.parametrize("tiles", [(), ("--chunks", "3")])
def test_a_polder_behind_a_breach_is_no_sea(run, ask, tiles):
    breach = "flood", "dem.tif", "--edit", "breach.gpkg", "at-most=-1.5", "--at", "0", *tiles
    assert ask(*breach, *SEA)["flooded"]["area"] == 9
    assert "--sea-level 0" in run(*breach, "--sea", "left").stderr
    gf.io.write_raster("dem.tif", np.ma.masked_less(DEM, -1.5), MAP, overwrite=True)
    assert "warning" not in run(*breach, "--sea", "nodata").stderr


def test_edits_apply_in_order(ask):
    def dyke(*edits):
        words = (word for rule in edits for word in ("--edit", "dyke.gpkg", rule))
        return ask("flood", "dem.tif", *words, "--between", "left", "0,3", "--track", "water")[
            "critical_time"
        ]

    assert (dyke("to=5", "by=1"), dyke("by=1", "to=5"), dyke("AT_MOST=1")) == (6, 5, 1)


@pytest.mark.parametrize("tiles", [(), ("--chunks", "3")])
def test_a_bay_behind_a_dam_is_no_flooded_ground(ask, tiles):
    frame("LINESTRING (0.5 1.5, 1.5 1.5)").to_file("dam.gpkg")
    words = "--sea", "0,0", "--sea-level", "0", "--edit", "dam.gpkg", "to=1", "--at", "0.5,1.5"
    facts = ask("flood", "dem.tif", *words, "--out", "depth.tif", *tiles)
    assert [at["flooded"]["area"] for at in facts["at"]] == [0, 0]
    with rasterio.open("depth.tif") as source:
        assert source.read()[:, 3, 0].tolist() == [0, 5.5]


def test_culverts_a_floor_and_several_files(run, ask):
    words = "flood", "dem.tif", *SEA, "--places", "houses.gpkg", "--places", "roads.gpkg"
    words += "--culverts", "culvert.gpkg", "--compare", "--floor", "sill", "--at", "2.5,3"
    words += "--name-column", "owner"
    printed = run(*words, "--report", "r.gpkg").stdout
    assert (
        "2 places of houses.gpkg at level 2.5: 2 flooded. 1 has water above the floor." in printed
    )
    assert "1 place of roads.gpkg at level 2.5: 1 partly" in printed
    assert "Wet length: 4 m." in printed
    report = geopandas.read_file("r.gpkg")
    assert report["place"].tolist() == ["Ann", "Bo", "Lane"]
    assert report["floor_level"].tolist()[:2] == pytest.approx([2, 2.8])
    assert report["before_floor_level"].tolist()[:2] == [2, 3]
    assert report[["before_wet_length_2.5", "wet_length_2.5", "wet_length_3"]].iloc[2].tolist() == [
        2,
        4,
        5,
    ]
    assert report.geom_type.tolist() == ["Point", "Point", "LineString"]
    assert [at["flooded"]["area"] for at in ask(*words)["at"]] == [20, 24]


@pytest.mark.parametrize(
    "words",
    [
        "flood dem.tif --sea left --sea-level 0 --mainland right --from right",
        "flood dem.tif --sea left --sea-level 0 --chunks 3",
        "flood dem.tif --layer labels",
        "grow dem.tif --select 9,2 --layer labels",
    ],
)
def test_several_times_are_as_each_alone(ask, words):
    outlines = () if "chunks" in words else ("--polygons", "all.csv")
    several = ask(*words.split(), "--at", "3,1,2", "--out", "all.tif", *outlines)
    with rasterio.open("all.tif") as source:
        bands, names = source.read(masked=True), source.descriptions
    for band, name, entry in zip(bands, names, several["at"], strict=True):
        time = entry.pop("at")
        one = ask(*words.split(), "--at", time, "--out", "one.tif", "--overwrite")
        assert entry == {
            key: one[key] for key in ("flooded", "cut_off", "count_at", "from") if key in one
        }
        assert name.endswith(f" {time}")
        with rasterio.open("one.tif") as source:
            assert band.tolist() == source.read(1, masked=True).tolist()
    if outlines:
        assert list(dict.fromkeys(next(iter(row.values())) for row in rows_of("all.csv"))) == [
            "3",
            "1",
            "2",
        ]


@pytest.mark.parametrize("tiles", [(), ("--chunks", "3")])
def test_a_tide_a_least_depth_and_the_cells_around(ask, tiles):
    gf.io.write_raster("tide.tif", np.indices(DEM.shape)[0] / 4, MAP)
    words = "flood", "dem.tif", *SEA, "--places", "houses.gpkg", *tiles

    def levels(*options):
        return [place["flood_level"] for place in ask(*words, *options)["places"]]

    assert levels() == [2, 3]
    assert levels("--tide", "tide.tif") == [1.25, 2.25]
    assert levels("--min-depth", "3.25") == [2.25, 3.75]
    assert levels("--around", "2m") == [-2, 2]


def test_the_summary_leads_with_what_floods(run, ask):
    words = "flood", "dem.tif", *SEA
    brief = run(*words, "--at", "2").stdout
    assert brief.startswith("At level 2, water covers")
    assert "split" not in brief
    assert "split" in run(*words, "--at", "2", "--track", "land").stdout
    assert {"event_count", "main_events", "count_at", "initial_count"} <= ask(
        *words, "--at", "2"
    ).keys()
    assert run(*words).stdout.startswith("The ground floods from level 2.0 to 9.0.")


def test_a_dam_turns_a_river(run, ask):
    rows, cols = np.indices((9, 12))
    gf.io.write_raster(
        "valley.tif", (cols + 2 * np.minimum(abs(rows - 2), abs(rows - 6))).astype("i2"), MAP
    )
    frame("LINESTRING (3.5 -1, 3.5 4.5)").to_file("dam.gpkg")
    Path("g.csv").write_text("code,row,col\nA1,6,1\n")
    words = (
        "route",
        "valley.tif",
        "--gauges",
        "g.csv",
        "--stream-cells",
        "9",
        "--name-column",
        "code",
    )
    facts = ask(
        *words,
        "--edit",
        "dam.gpkg",
        "by=50",
        "--compare",
        "--report",
        "r.csv",
        "--plot",
        "map.png",
        "--zoom",
        "6,1",
    )
    assert facts["before"] == ask(*words)
    [row] = rows_of("r.csv")
    assert int(row["before_size"]) == facts["before"]["gauges"][0]["size"] < int(row["size"])


def test_a_new_wood_joins_two(ask):
    gf.io.write_raster("cover.tif", np.uint8([[3, 1, 1, 1, 1, 1, 3]] * 3), MAP)
    frame("POLYGON ((3 0, 4 0, 4 3, 3 3, 3 0))").to_file("wood.kml")
    words = "connect", "cover.tif", "--select", "3", "--within", "2", "--edit", "wood.kml", "to=3"
    facts = ask(*words, "--compare", "--plot", "map.png", "--zoom", "wood.kml")
    assert (facts["before"]["group_count"], facts["group_count"]) == (2, 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("flood --edit dyke.gpkg raise=3", "expected one of to=, by="),
        ("flood --edit dyke.gpkg to=", "expected one of"),
        ("flood --edit dyke.gpkg to=height", "dyke.gpkg: it has no column 'height'"),
        (
            "flood --edit houses.gpkg to=owner",
            "houses.gpkg: for place 1 ('a'), column 'owner' has 'Ann'",
        ),
        (
            "flood --edit dyke.gpkg to=1 --places houses.gpkg --report dyke.gpkg --overwrite",
            "dyke.gpkg",
        ),
        ("flood --compare", "--compare needs --edit or --culverts"),
        ("route --compare", "--compare needs --edit"),
        ("flood --culverts culvert.gpkg", "--culverts needs --sea"),
        ("flood --sea left --culverts houses.gpkg", "must be lines"),
        (
            "flood --sea left --culverts culvert.gpkg --chunks 2",
            "--culverts needs the grid in memory",
        ),
        ("flood --floor sill", "--floor needs --places"),
        ("flood --places houses.gpkg --floor level", "houses.gpkg: it has no column 'level'"),
        ("flood --places houses.gpkg --name-column title", "no column 'title'"),
        ("flood --min-depth -1", "--min-depth must be 0 or more"),
        ("flood --at 1,x", "several with commas between"),
        ("erode --at 1,-1", "--at -1 is not a year"),
        ("erode --zoom 1,1", "--zoom is for --plot"),
        ("connect --edit dyke.gpkg to=0 --compare --corridor 1 2", "give --corridor two places"),
    ],
)
def test_refusals(refused, words, cause):
    command, *options = words.split()
    assert cause in refused(command, "dem.tif", *options)


def test_the_delivered_cases(run, ask, shared):
    def flood(name, words):
        return "flood", shared / f"cases/delivered/{name}.tif", *words.split()

    house = shared / "cases/delivered/house.csv"
    state = ask(*flood("state", "--sea nodata --at 3 --mainland right"), "--places", house)
    assert state["places"][0]["state"] == "partly flooded"
    for name, words, warning in (
        ("bathy", "--sea left --at 0", "--sea-level 0"),
        ("mainland", "--sea nodata --mainland 1,1 --at 2", "mainland is itself under water"),
        ("margin", "--sea 2,0 --at 1", "runs round behind a dyke"),
    ):
        [line] = [
            line for line in run(*flood(name, words)).stderr.splitlines() if "warning" in line
        ]
        assert warning in line


BAY = np.ma.masked_invalid(np.float32([[np.nan] * 4 + [1, 9]] * 3))


@pytest.mark.parametrize("tiles", [(), ("--chunks", "3")])
@pytest.mark.parametrize("sea", [("--sea", "nodata"), ("--sea", "0,0"), ("--sea-level", "0")])
def test_a_dam_across_a_bay_of_nodata_is_topped(ask, sea, tiles):
    walled = np.ma.concatenate([BAY[:1], BAY, BAY[:1]])
    walled[[0, -1], 1:] = 9
    gf.io.write_raster("bay.tif", walled, MAP)
    frame("LINESTRING (1.5 1.5, 1.5 3.5)").to_file("dam.gpkg")
    words = "flood", "bay.tif", *sea, "--edit", "dam.gpkg", "to=3", "--at", "2,3", *tiles
    assert [level["flooded"]["area"] for level in ask(*words)["at"]] == [0, 3]


def test_a_dam_that_holds_nothing_back_warns(run):
    gf.io.write_raster("bay.tif", BAY, MAP)
    frame("LINESTRING (1.5 -1, 1.5 9)").to_file("dam.gpkg")
    frame("POLYGON ((0 0, 4 0, 4 3, 0 3, 0 0))").to_file("sea.gpkg")
    words = "flood", "bay.tif", "--edit", "dam.gpkg"
    assert "100% of the edit lies on nodata" in run(*words, "at-least=3", "--sea", "left").stderr
    assert "raise 3 cells within --sea" in run(*words, "to=3", "--sea", "sea.gpkg").stderr


@pytest.mark.parametrize("tiles", [(), ("--chunks", "3")])
def test_a_raised_house_is_measured_round_its_walls(run, ask, tiles):
    words = "flood", "dem.tif", *SEA, "--edit", "houses.gpkg", "by=10", "--places", "houses.gpkg"
    assert "For 2 places of 2, the water is measured on top" in run(*words, *tiles).stdout
    places = ask(*words, "--around", "1", "--at", "5", *tiles)["places"]
    assert [place["state"] for place in places] == ["flooded"] * 2


def test_a_tide_in_another_unit(ask):
    gf.io.write_raster("cm.tif", np.full(DEM.shape, 50, np.int16), MAP, height_unit="cm")
    flooded = ask("flood", "dem.tif", *SEA, "--tide", "cm.tif", "--at", "2")["flooded"]
    assert flooded == ask("flood", "dem.tif", *SEA, "--at", "2.5")["flooded"]


def test_floors_in_another_letter_case_and_without_one(run):
    points = "POINT (3.5 2.5)", "POINT (3.5 3.5)", "POINT (4.5 3.5)", "POINT (0.5 0.5)"
    dates = ["12 March 2020"] * 4
    frame(*points, built=dates, use=list("wxyz"), SILL=[1, 2.5, None, 9]).to_file("more.gpkg")
    lists = "--places", "houses.gpkg", "--places", "more.gpkg"
    printed = run("flood", "dem.tif", *SEA, *lists, "--floor", "sill", "--at", "2.5").stdout
    assert "1 of them is in the sea. 1 has water above the floor. 1 has no floor." in printed
    assert "March" not in printed
