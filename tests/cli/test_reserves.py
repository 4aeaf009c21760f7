"""``gridfate connect`` for a planner: named reserves, a study region, and a new road."""

import csv
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_array_equal

import gridfate as gf

IDS = np.int16([[30, 30, -9, -9, 10, -9, -9, -9, 20, 20]] * 3)
BY_COST = "connect", "reserves.gpkg", "--cost", "cost.tif"


def box(left, right):
    return shapely.box(5e5 + 100 * left, 5e6 - 300, 5e5 + 100 * right, 5e6)


def write(path, shapes, **columns):
    geopandas.GeoDataFrame(columns, geometry=shapes, crs=32632).to_file(path)


def rows_of(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


@pytest.fixture(autouse=True)
def files(save, in_empty_folder):
    save("ids.tif", IDS, nodata=-9)
    save("cost.tif", np.full(IDS.shape, 2, np.float32))
    save("cover.tif", np.uint8(np.where(IDS > 0, 3, 1)))
    Path("costs.csv").write_text("class,cost\n1,2\n3,2\n5,wall\n")
    shapes = [box(0, 2), box(4, 5), box(8, 10)]
    write("reserves.gpkg", shapes, name=["West", "=Stone", "East"], code=[7, 8, 9])
    write("road.gpkg", [shapely.LineString([(500650, 5e6), (500650, 5e6 - 300)])])


def test_reserves_keep_their_names(ask, run):
    options = "--within 2000 --direct --patches p.gpkg --links l.csv --write corridors c.tif"
    facts = ask(*BY_COST, *options.split(), "--corridor", "west", "East")
    assert facts["corridor"] == {"a": 1, "b": 3, "distance": 1400, "id_a": "West", "id_b": "East"}
    assert (facts["last_gap"]["id_a"], facts["link_count"]) == ("=Stone", 2)
    patches, links = geopandas.read_file("p.gpkg"), rows_of("l.csv")
    assert patches[["id", "code", "rank"]].to_numpy().tolist() == [
        ["West", 7, 2],
        ["=Stone", 8, 1],
        ["East", 9, 3],
    ]
    assert patches.geometry[0].equals(box(0, 2))
    assert (patches["x"][0], patches["y"][0]) == (500050, 4999850)
    assert [(row["id_a"], row["id_b"]) for row in links] == [
        ("West", "'=Stone"),
        ("'=Stone", "East"),
    ]
    assert float(links[0]["dpc"]) == facts["main_links"][0]["dpc"] > float(links[1]["dpc"]) > 0
    with rasterio.open("c.tif") as source:
        assert source.read(1)[0].tolist() == [200, 0, 0, 0, 0, 0, 0, 0, 0, 200]
    assert "between patches 8 and 9" in run(*BY_COST, "--name-column", "code").stdout


def test_every_way_to_name_patches_gives_the_same_links(ask):
    table = "--cost", "costs.csv", "--cover", "cover.tif"
    for words in (
        BY_COST,
        ("connect", "reserves.gpkg", *table),
        ("connect", "ids.tif", "--ids", *table),
        ("connect", "ids.tif", "--ids", "--cost", "cost.tif"),
    ):
        facts = ask(*words, "--within", 700)
        assert (facts["group_count"], facts["merge_distance"]) == (2, 800)
        assert facts["landscape_area"] == 30e4
    assert ask("connect", "reserves.gpkg", "--cell-size", 50)["merge_distance"] == 300
    some = ask("connect", "ids.tif", "--ids", "--select", "20,30", "--corridor", 20, 30)
    assert (some["patch_count"], some["corridor"]["distance"]) == (2, 600)


def test_ids_are_not_taken_for_a_mask_in_silence(run):
    assert "pass --ids" in run("connect", "ids.tif").stderr
    assert "pass --ids" in run("connect", "ids.tif", "--cost", "cost.tif").stderr
    assert "warning" not in run("connect", "ids.tif", "--ids", "--within", 500).stderr


def test_weights_and_a_region(ask, save):
    save("quality.tif", np.full(IDS.shape, 0.5))
    write("park.gpkg", [box(-5, 15)])
    plain = ask(*BY_COST, "--within", 900)
    assert ask(*BY_COST, "--within", 900, "--weights", "quality.tif")["eca"] == plain["eca"] / 2
    wide = ask("connect", "reserves.gpkg", "--cell-size", 100, "--region", "park.gpkg")
    assert wide["landscape_area"] == 60e4
    assert ask(*BY_COST, "--region", "ids.tif")["landscape_area"] == 15e4


def test_several_distances_in_one_run(ask, run):
    facts = ask(*BY_COST, "--within", "1km,500, 700", "--patches", "p.csv")
    for row, within in zip(facts["distances"], (500, 700, 1000), strict=True):
        alone = ask(*BY_COST, "--within", within)
        assert row == {name: alone[name] for name in row}
    assert facts["pc"] == alone["pc"]
    assert [row["group_700"] for row in rows_of("p.csv")] == ["1", "1", "2"]
    assert "pass --at D" in run(*BY_COST, "--within", 700).stdout
    for options in (("--within", 700, "--at", 200), ("--within", 9000)):
        assert "--at D" not in run(*BY_COST, *options).stdout


@pytest.mark.parametrize(
    "words",
    [
        (*BY_COST, "--edit", "road.gpkg", "to=inf"),
        (*BY_COST, "--edit-cost", "road.gpkg", "to=inf"),
        (
            "connect",
            "cover.tif",
            "--select",
            3,
            "--cost",
            "costs.csv",
            "--edit",
            "road.gpkg",
            "to=5",
        ),
    ],
)
def test_a_fenced_road(ask, run, words):
    options = *words, "--within", 2000, "--direct", "--compare"
    facts = ask(*options, "--links", "l.gpkg", "--patches", "p.csv")
    assert (facts["before"]["group_count"], facts["group_count"]) == (1, 2)
    assert facts["changes"]["links"] == {"same": 1, "lost": 1}
    assert facts["changes"]["eca"] == facts["eca"] / facts["before"]["eca"] - 1 < 0
    links = geopandas.read_file("l.gpkg")
    assert links[["change", "before_distance"]].to_numpy().tolist() == [
        ["same", 600],
        ["lost", 800],
    ]
    assert links.geometry.length.tolist() == [300, 400]
    assert [row["before_links"] for row in rows_of("p.csv")] == ["1", "2", "1"]
    assert "ECA falls by 22%" in run(*options).stdout


def test_a_reserve_that_is_lost_keeps_its_row(ask):
    words = "connect ids.tif --ids --edit 0,4 to=0 --edit 1,4 to=0 --edit 2,4 to=5 --compare"
    ask(*words.split(), "--patches", "p.gpkg")
    patches = geopandas.read_file("p.gpkg")
    assert dict(patches[["id", "change"]].to_numpy()) == {
        5: "new",
        20: "same",
        30: "same",
        10: "lost",
    }
    assert patches.geometry[3].equals(box(4, 5))


def test_an_edit_that_leaves_the_costs_says_so(run):
    words = "connect cover.tif --select 3 --cost cost.tif --edit road.gpkg to=5"
    assert "add --edit-cost" in run(*words.split()).stderr


def test_walls_that_touch_at_corners(ask, run, save):
    save("diagonal.tif", np.uint8(np.eye(4) * 2 + 3))
    words = "connect", "diagonal.tif", "--select", 3, "--cost", "costs.csv"
    assert "pass --watertight" in run(*words).stderr
    assert ask(*words, "--watertight")["merge_distance"] is None


def test_a_grid_in_degrees_and_all_that_lines_up_are_projected(ask, save, refused):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.001, 0, 10, 0, -0.001, 60)}
    cover = np.kron(np.where(IDS > 0, 3, 1), np.ones((20, 20))).astype(np.uint8)
    save("degrees.tif", cover, **place)
    save("dear.tif", np.full(cover.shape, 5.0), **place)
    Path("east.csv").write_text("x,y\n10.19,59.97\n")
    words = "connect", "degrees.tif", "--select", 3
    assert "--project" in refused(*words)
    options = "--project --cost dear.tif --xy --corridor 10.01,59.97 east.csv"
    facts = ask(*words, *options.split())
    areas = gf.io.read("degrees.tif").georef.cell_areas(cover.shape)
    assert facts["habitat_area"] == pytest.approx((areas * (cover == 3)).sum(), 0.01)
    assert facts["corridor"]["distance"] == pytest.approx(5 * 0.12 * 55_850, 0.02)
    assert facts["main_patches"][0]["lat"] == pytest.approx(59.97, abs=0.001)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("reserves.gpkg", "need one grid"),
        ("reserves.gpkg --cost cost.tif --cell-size 5", "need one grid"),
        ("reserves.gpkg --cost costs.csv", "give its classes' raster as --cover"),
        ("reserves.gpkg --cell-size 50 --select 3", "--select is for a raster"),
        ("reserves.gpkg --cell-size 50 --edit road.gpkg to=1", "--edit is for the grid of"),
        ("reserves.gpkg --cell-size 0", "--cell-size must be a positive"),
        ("reserves.gpkg --cost cost.tif --corridor West North", "no patch 'North'"),
        ("reserves.gpkg --cost cost.tif --patches reserves.gpkg --overwrite", "reserves.gpkg"),
        ("absent.gpkg --cost cost.tif", "absent.gpkg"),
        ("ids.tif --cell-size 50", "is for a file of shapes"),
        ("ids.tif --ids --corridor 1 2", "no patch '1'"),
        ("ids.tif --direct", "--direct needs --within"),
        ("ids.tif --write corridors c.tif", "needs --within"),
        ("ids.tif --edit-cost road.gpkg to=1", "--edit-cost needs --cost"),
        ("ids.tif --within 1,500", "one number or several"),
        ("ids.tif --within 2,5km", "one number or several"),
    ],
)
def test_refusals(refused, words, message):
    assert message in refused("connect", *words.split())


@pytest.mark.slow
def test_a_picture_for_a_report():
    costs = np.ma.masked_equal(np.tile([1, 1, 200, 300, 1, 500, 1000, 200, 1, 1, 0], (3, 1)), 0)
    ids, region = np.pad(IDS.clip(0), ((0, 0), (0, 1))), np.ones(costs.shape, bool)
    region[0, 2] = False
    graph = gf.connect(ids, ids=True, cost=costs, region=region).graph(1e4, direct=True)
    axes = graph.plot(by="importance").axes[0]
    legend = {text.get_text() for text in axes.get_legend().texts}
    assert {"nodata", "study region", "links that matter most", "cost 200", "cost 300"} < legend
    assert "walls" not in legend
    greys = axes.images[0].get_array()[1, [2, 3, 5, 6], 0].astype(int)
    assert (np.diff(greys) < -20).all()
    assert {text.get_text(): text.xy for text in axes.texts} == {
        "10": (4, 1),
        "20": (8, 1),
        "30": (0, 1),
    }
    orange = graph.plot(by="corridors").axes[0].images[0].get_array()[1, 3]
    assert_array_equal(orange[:3], [0xE8, 0x59, 0x0C])


def test_trees_straight_from_a_file_in_degrees(ask, shared):
    facts = ask("connect", shared / "data/sao_tome_cover.tif", "--select", 10, "--project")
    assert facts["habitat_area"] == pytest.approx(222.9e6, abs=0.1e6)


@pytest.mark.parametrize(
    "words",
    [
        "--walls across.gpkg",
        "--edit-cost across.gpkg to=1000",
        "--edit across.gpkg by=1000 --compare",
    ],
)
def test_a_road_through_a_reserve_is_not_free_in_silence(run, words):
    write("wide.gpkg", [box(0, 3), box(8, 10)])
    write("across.gpkg", [shapely.LineString([(500150, 5e6), (500150, 5e6 - 300)])])
    command = "connect", "wide.gpkg", "--cost", "cost.tif"
    assert "give each side a shape" in run(*command, *words.split()).stderr
    assert "warning" not in run(*command, *words.replace("across", "road").split()).stderr


def test_an_edit_is_for_the_cover_if_there_is_one(ask):
    words = "connect ids.tif --ids --cover cover.tif --cost costs.csv --edit road.gpkg to=5"
    facts = ask(*words.split())
    assert (facts["patch_count"], facts["final_count"]) == (3, 2)


def test_weights_that_give_the_grid_do_not_give_its_nodata(ask, save):
    save("quality.tif", np.where(IDS > 0, 1.0, np.nan))
    facts = ask("connect", "reserves.gpkg", "--weights", "quality.tif", "--write", "reach", "r.tif")
    assert (facts["landscape_area"], gf.io.read("r.tif").values.count()) == (30e4, 30)


def test_a_table_of_points_in_degrees_gets_a_grid(ask):
    Path("ponds.csv").write_text("name,lon,lat,change\nA,10,60,x\nB,10.01,60,y\nC,10.03,60,z\n")
    words = "connect ponds.csv --cell-size 10 --xy --corridor 10,60 3 --patches p.csv"
    corridor = ask(*words.split())["corridor"]
    assert (corridor["id_a"], corridor["distance"]) == ("A", pytest.approx(1674, abs=20))
    row = rows_of("p.csv")[1]
    assert (row["own_lon"], float(row["lon"])) == ("10.01", pytest.approx(10.01, abs=2e-4))


def test_only_links_that_are_too_long_are_missed(run):
    for options in (("--direct",), ("--walls", "road.gpkg")):
        assert "--at D" not in run(*BY_COST, "--within", 9000, *options).stdout


def test_a_register_in_another_encoding_lays_out_its_own_grid(ask):
    Path("sites.csv").write_text("name,x,y\nForêt,5,5\nÉtang,505,5\n", "cp1252")
    found = ask("connect", "sites.csv", "--cell-size", 10, "--text-encoding", "cp1252")
    assert found["merge_distance"] == 490
