"""``gridfate connect``: its report, its files and its pictures, on a map that is checked by eye."""

import csv
import math
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from numpy.testing import assert_allclose, assert_array_equal

import gridfate as gf
from gridfate._engine.patches import indices
from gridfate._scenes import album as scenes

# Forest is 3, in cells of 100 m. Patches 1, 2 and 3 lie along the top, and 4 below.
COVER = np.uint8(
    [
        [3, 3, 2, 3, 2, 2, 3, 3],
        [3, 3, 2, 2, 2, 2, 3, 3],
        [1, 1, 2, 2, 2, 2, 3, 3],
        [1, 1, 2, 2, 2, 2, 2, 2],
        [1, 1, 2, 2, 2, 2, 2, 2],
        [3, 2, 2, 2, 2, 2, 2, 0],
    ]
)
FOREST = ("connect", "cover.tif", "--select", 3)
BY_COST = (*FOREST, "--cost", "costs.csv")
DIAGONAL = 100 * math.sqrt(2)
ROUND_THE_TOWN = 2 * 5.5 * DIAGONAL / 2 + 2 * 1000 + 10 * DIAGONAL + 550


@pytest.fixture(autouse=True)
def files(save, tmp_path):
    save("cover.tif", COVER, nodata=0)
    (tmp_path / "costs.csv").write_text("class,cost,flat\n1,1000,1\n2,10,1\n3,1,1\n")


def rows_of(path):
    with Path(path).open() as stream:
        return list(csv.DictReader(stream))


def raster_of(path):
    with rasterio.open(path) as source:
        return source.read(1, masked=True)


def test_the_summary_answers_first(run):
    assert run(*FOREST, "--within", "0.2km").stdout.splitlines()[:10] == [
        "2 groups within 200 m.",
        "All one group at 300 m.",
        "The last gap is between patches 1 and 4, at row,col 3,0 or x,y 500050,4999650.",
        "4 patches of 0.120 km² in all, with 2 links.",
        "PC 0.0374, ECA 90,900 m², IIC 0.03622, in a landscape of 0.470 km².",
        "Longer links count for nothing, which lowers PC and ECA. For a median dispersal of D, "
        "pass --at D and a --within of several times D.",
        "",
        "The patches that matter most, by the share of PC that is lost without each:",
        "  patch  row,col             x,y       area  group    dpc  intra   flux  connector",
        "      3      1,6  500650,4999850  60,000 m²      1  71.4%  43.6%  27.8%       0.0%",
    ]


def test_the_facts(ask):
    facts = ask(*FOREST, "--within", 200, "--probability", 0.25, "--at", 100)
    # Areas 4, 1, 6 and 1 ha, with links of 100 m and 200 m in a row.
    total = 54 + 2 * (4 / 4 + 6 / 16 + 24 / 64)
    expected = {"patch_count": 4, "group_count": 2, "link_count": 2, "merge_distance": 300}
    expected |= {"pc": total / 47**2, "eca": 1e4 * total**0.5, "iic": (54 + 10 + 16) / 47**2}
    expected |= {"habitat_area": 12e4, "landscape_area": 47e4, "final_count": 1, "at": 100}
    assert {name: facts[name] for name in expected} == pytest.approx(expected)
    gap = {"a": 1, "b": 4, "distance": 300, "row": 3, "col": 0, "x": 500050, "y": 4999650}
    assert facts["last_gap"] == gap
    assert [patch["patch"] for patch in facts["main_patches"]] == [3, 1, 2, 4]
    assert not {"pc", "group_count", "link_count"} & set(ask(*FOREST))


def test_a_cost_is_metres_times_cost(ask, save):
    save("costs.tif", np.float32([0, 1000, 10, 1])[COVER], nodata=0)
    np.savetxt("grid.csv", np.array([1, 1000, 10, 1])[COVER], "%d", ",")
    for name in ("costs.csv", "costs.tif", "grid.csv"):
        facts = ask(*FOREST, "--cost", name)
        assert facts["merge_distance"] == pytest.approx(ROUND_THE_TOWN)
    flat = ask(*BY_COST, "--cost-columns", "class,flat")
    assert flat["merge_distance"] == 400


def test_walls_make_ways_go_round(ask, run, save):
    Path("costs.csv").write_text("2,1\n3,1\n")
    round_it = pytest.approx(2 * DIAGONAL + 300)
    assert ask(*FOREST, "--wall-values", 1)["merge_distance"] == round_it
    assert ask(*BY_COST, "--wall-values", 1)["merge_distance"] == round_it
    save("fence.tif", np.uint8(np.indices(COVER.shape)[0] == 4))
    lines = run(*FOREST, "--walls", "fence.tif").stdout.splitlines()
    assert lines[0] == "Never one group: 2 remain from 300 m on, kept apart by walls or nodata."


@pytest.mark.parametrize(
    ("options", "patches"),
    [
        (("--min-area", "4ha"), 2),
        (("--min-area", "4.01 HA"), 1),
        (("--min-area", "0.04km²"), 2),
        (("--min-area", "10000"), 4),
        (("--min-area", "3acres"), 2),
        (("--min-area", "inf"), 0),
        (("--min-size", 5), 1),
        (("--min-area", "4ha", "--spacing", 200), 4),
    ],
)
def test_small_patches_are_left_out(ask, options, patches):
    assert ask(*FOREST, *options, "--within", 100)["patch_count"] == patches


def test_an_area_below_one_cell_may_have_lost_its_unit(run):
    assert "--min-area 5 is less than one cell" in run(*FOREST, "--min-area", 5).stderr


def test_spacing_and_connectivity_on_a_bare_grid(ask, run):
    Path("grid.txt").write_text("1 0 0 0\n0 1 0 1\n")
    assert run("connect", "grid.txt").stdout.startswith("All one group at 1 cell.\n")
    assert ask("connect", "grid.txt", "--spacing", "2,30")["merge_distance"] == 30
    assert ask("connect", "grid.txt")["patch_count"] == 3
    assert ask("connect", "grid.txt", "--connectivity", 8)["patch_count"] == 2


def test_the_distance_that_is_printed_joins_all(run):
    printed = run(*BY_COST).stdout.split()[7].rstrip(".").replace(",", "")
    assert run(*BY_COST, "--within", printed).stdout.startswith("1 group within")


def test_patches_are_polygons_with_their_importance(ask):
    facts = ask(*FOREST, "--within", 200, "--patches", "patches.gpkg")
    patches = geopandas.read_file("patches.gpkg")
    assert patches.crs == "EPSG:32632"
    assert patches.geometry[2].equals(shapely.box(500600, 4999700, 500800, 5e6))
    assert_allclose(patches.geometry.area, patches["area"])
    assert patches[["patch", "group", "links"]].to_numpy().T.tolist() == [
        [1, 2, 3, 4],
        [1, 1, 1, 2],
        [1, 2, 1, 0],
    ]
    assert patches["dpc"].max() == facts["main_patches"][0]["dpc"]


def test_links_follow_their_real_ways(ask):
    facts = ask(*BY_COST, "--within", 6000, "--links", "links.gpkg")
    links = geopandas.read_file("links.gpkg").set_index(["a", "b"])
    assert len(links) == facts["link_count"] > links["tree"].sum() == 3
    assert links["tree"][1, 4]
    assert_allclose(links.geometry.length, links["length"])
    assert_allclose(links["probability"], 0.5 ** (links["distance"] / 6000))
    cols, rows = (shapely.get_coordinates(links.geometry[1, 4]) - (500050, 4999950)).T / [
        [100],
        [-100],
    ]
    assert list(zip(rows, cols, strict=True)) == [(1, 1), (2, 2), (3, 2), (4, 2), (5, 1), (5, 0)]


def test_the_length_of_a_way_over_oblong_cells(save, ask):
    """Cells are 40 m wide and 30 m high. One way is three cells across, and one is two down."""
    corners = np.uint8([[1, 0, 0, 1], [0, 0, 0, 0], [1, 0, 0, 0]])
    save("oblong.tif", corners, transform=rasterio.Affine(40, 0, 5e5, 0, -30, 5e6))
    save("cost.tif", np.full((3, 4), 2.0), transform=rasterio.Affine(40, 0, 5e5, 0, -30, 5e6))
    ask("connect", "oblong.tif", "--cost", "cost.tif", "--links", "links.csv")
    lengths = {(row["a"], row["b"]): float(row["length"]) for row in rows_of("links.csv")}
    assert lengths == {("1", "2"): 120, ("1", "3"): 60}


def test_with_no_distance_the_links_are_the_tree(ask):
    ask(*FOREST, "--links", "links.geojson", "--patches", "patches.csv", "--curve", "curve.csv")
    links = geopandas.read_file("links.geojson").to_crs("EPSG:32632")
    assert_allclose(links.geometry.length, [100, 200, 300], atol=0.1)
    assert list(rows_of("patches.csv")[0]) == ["patch", "row", "col", "size", "area", "x", "y"]
    curve = [(float(row["distance"]), int(row["count"])) for row in rows_of("curve.csv")]
    assert curve == [(0, 4), (100, 3), (200, 2), (300, 1)]


def test_the_curve_starts_with_corner_touches_joined():
    assert gf.io.group_table(gf.connect([[1, 0, 0, 0], [0, 1, 0, 1]])).tolist() == [(0, 2), (1, 1)]


@pytest.mark.parametrize("command", [FOREST, BY_COST])
@pytest.mark.parametrize("size", [5, 7])
def test_one_patch_or_none_still_writes_everything(run, command, size):
    outputs = ["--patches", "p.gpkg", "--links", "l.gpkg", "--curve", "c.csv", "--plot", "p.svg"]
    result = run(*command, "--min-size", size, "--within", 9, *outputs, "--out", "o.tif")
    assert f"There is {'only one' if size == 5 else 'no'} patch." in result.stdout
    assert (len(geopandas.read_file("p.gpkg")), len(geopandas.read_file("l.gpkg"))) == (
        size == 5,
        0,
    )


def test_layers(ask):
    cost = np.where(COVER, np.array([1, 1000, 10, 1])[COVER], np.inf)
    patches = gf.connect(COVER == 3, cost=cost, spacing=100)
    cases = [
        ((), patches.labels),
        (("--within", 1500), patches.labels_at(1500)),
        (("--within", 1500, "--layer", "labels"), patches.labels),
        (("--layer", "reach"), patches.reach),
        (("--layer", "owner"), patches.owner),
        (("--corridor", 4, 3), patches.corridor(3, 4)),
    ]
    for options, expected in cases:
        ask(*BY_COST, *options, "--out", "out.tif", "--overwrite")
        written = raster_of("out.tif")
        assert_array_equal(written.filled(np.inf if expected.dtype.kind == "f" else 0), expected)
        assert written.mask[5, 7]


def test_a_corridor_between_places(ask, run):
    Path("reserve.csv").write_text("x,y\n500650,4999950\n500750,4999850\n500350,4999950\n")
    facts = ask(*FOREST, "--corridor", "5,0", "reserve.csv")
    assert facts["corridor"] == {"a": 4, "b": 3, "distance": pytest.approx(100 * math.hypot(2, 5))}
    assert "reserve.csv is patch 3, the main one of 2" in facts["assumed"]
    assert ask(*FOREST, "--xy", "--corridor", "500350,4999950", 1)["corridor"]["distance"] == 100
    apart = run(*FOREST, "--wall-values", "1,2", "--corridor", 1, 2, "--plot", "apart.png")
    assert apart.stdout.startswith("No way joins patches 1 and 2.")


def test_importance_is_skipped_unless_it_is_quick_or_wanted(ask, monkeypatch):
    def ranked(*options):
        return "dpc" in ask(*FOREST, "--within", 200, "--overwrite", *options)["main_patches"][0]

    assert ranked()
    assert not ranked("--no-importance", "--patches", "p.csv")
    monkeypatch.setattr("gridfate.cli.reports.patches.QUICK", 5)
    assert not ranked()
    assert ranked("--importance")
    assert ranked("--patches", "p.csv")


def test_a_graph_that_is_too_large_keeps_its_groups(run, ask, refused, monkeypatch):
    monkeypatch.setattr(indices, "MOST_STEPS", 5)
    result = run(*FOREST, "--within", 200, "--patches", "p.csv")
    assert result.stdout.startswith("2 groups within 200 m.")
    assert "warning: PC, ECA and IIC are left out" in result.stderr
    assert "Shorten --within, or leave out small patches with --min-size" in result.stderr
    assert "dpc" not in rows_of("p.csv")[0]
    assert ask(*FOREST, "--within", 200)["pc"] is None
    assert run(*FOREST, "--within", 200, "--importance").exit_code == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--within", "2,000"), "with no commas"),
        (("--within", "-5"), "a number from 0"),
        (("--within", "5ha"), "one of m, km"),
        (("--within", "1.2.3"), "a number from 0"),
        (("--within", "inf"), "needs --at"),
        (("--within", 5, "--at", 0), "--at must be finite, and above 0"),
        (("--within", 5, "--probability", 5), "--probability"),
        (("--within", 5, "--probability", "nan"), "--probability"),
        (("--probability", 0.1), "--probability needs --within"),
        (("--importance",), "--importance needs --within"),
        (("--layer", "groups", "--out", "o.tif"), "--layer groups needs --within"),
        (("--layer", "corridor", "--out", "o.tif"), "needs --corridor"),
        (("--within", 5, "--colour", "group"), "--colour is for --plot"),
        (("--cost-columns", "1,2"), "goes with --cost"),
        (("--min-area", "1ha", "--min-size", 2), "not both"),
        (("--spacing", "0"), "expected a positive size"),
        (("--spacing", "1,2,3"), "expected a positive size"),
        (("--corridor", 1, 9), "no patch 9 among the 4"),
        (("--corridor", 1, "0,0"), "both ends are patch 1"),
        (("--corridor", 1, "1,5"), "1,5 is on no patch. The nearest is 3"),
        (("--cost", "absent.csv"), "absent.csv: No such file"),
        (("--cost", "costs.csv", "--curve", "costs.csv", "--overwrite"), "costs.csv"),
        (("--links", "links.shp"), "links.shp"),
    ],
)
def test_refusals(refused, options, message):
    assert message in refused(*FOREST, *options)


def test_faulty_costs_and_maps_are_refused(refused, save):
    Path("costs.csv").write_text("class,cost\n3,1\n")
    assert "costs.csv: no cost is given for classes 1, 2." in refused(*BY_COST)
    save("zero.tif", COVER - 1)
    assert "zero.tif: cost 0 at row 2, column 0 is not" in refused(*FOREST, "--cost", "zero.tif")
    save("short.tif", COVER[1:])
    assert "short.tif: does not line up" in refused(*FOREST, "--cost", "short.tif")
    save("degrees.tif", COVER, crs="EPSG:4326", transform=rasterio.Affine(0.1, 0, 8, 0, -0.1, 47))
    assert "gdalwarp -t_srs EPSG:32632" in refused("connect", "degrees.tif")
    np.save("bare.npy", COVER)
    assert "--min-area 5ha needs the cells' size" in refused(
        "connect", "bare.npy", "--min-area", "5ha"
    )


def drawn(figure):
    return {line.get_gid(): line for axes in figure.axes for line in axes.lines}


def legend_of(figure):
    return [text.get_text() for text in figure.axes[0].get_legend().texts]


@pytest.fixture
def woods(tmp_path):
    cover = gf.io.read(tmp_path / "cover.tif")
    cost = gf.io.read_costs(tmp_path / "costs.csv", cover)
    return gf.connect(gf.io.Raster(cover.select([3]), cover.georef), cost=cost)


def test_the_picture_of_groups(woods):
    figure = woods.graph(4000).plot()
    assert figure.axes[0].get_title("left") == "2 groups within a cost of 4,000"
    pixels, lines = figure.axes[0].images[0].get_array()[..., :3], drawn(figure)
    assert (
        pixels[0, 0].tolist()
        == pixels[0, 3].tolist()
        == pixels[0, 6].tolist()
        != pixels[5, 0].tolist()
    )
    assert pixels[2, 0].sum() < pixels[2, 2].sum()  # The town is darker than the fields.
    assert np.isnan(lines["tree"].get_xdata()).sum() == 2
    assert "links" not in lines  # The third crosses the patch in the middle.
    assert lines["last-gap"].get_xydata()[[0, -1]].tolist() == [
        [500150, 4999850],
        [500050, 4999450],
    ]
    assert lines["curve"].get_ydata().tolist() == [4, 3, 2, 1, 1]
    assert lines["moment"].get_xdata()[0] == 4000
    assert {"cost 10", "cost 1,000", "nodata", "spanning tree"} < set(legend_of(figure))


def test_the_picture_of_importance(woods):
    figure = woods.graph(4000).plot(by="importance", title="Woods")
    brightness = figure.axes[0].images[0].get_array()[..., :3].sum(axis=2)
    assert brightness[0, 6] < brightness[0, 0] < brightness[5, 0]
    assert [text.get_text() for text in figure.axes[0].texts] == ["3", "1", "2", "4"]
    assert figure.axes[0].get_title("left") == "Woods"
    with pytest.raises(gf.InputError, match="by must be"):
        woods.graph(1).plot(by="area")


def test_the_pictures_of_the_tree_and_of_a_corridor(woods, monkeypatch):
    assert np.isnan(drawn(woods.plot())["tree"].get_xdata()).sum() == 3
    way = drawn(woods.plot(corridor=(4, 3)))["way"].get_xydata()
    assert_array_equal(way.T, woods.georef.xy(*woods.path(3, 4).T))
    pixels = woods.plot(corridor=(1, 2)).axes[0].images[0].get_array()[..., :3].tolist()
    assert pixels[0][1] == pixels[0][3] == pixels[5][0] != pixels[0][2]  # The ends stay patches.
    assert "links" in drawn(woods.graph(math.inf).plot())
    monkeypatch.setattr(scenes, "OTHERS_EACH", 0)
    assert "links" not in drawn(woods.graph(math.inf).plot())


def test_one_far_patch_does_not_squeeze_the_curve():
    row = np.zeros((1, 300))
    row[0, [0, 2, 4, 6, 299]] = 1
    assert [gf.connect(grid).plot().axes[1].get_xscale() for grid in (row, row[:, :9])] == [
        "symlog",
        "linear",
    ]
    assert gf.connect(row[:, :9]).graph(300).plot().axes[1].get_xscale() == "symlog"


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (("--within", 200), False),
        (("--within", 300), True),
        (("--within", 300, "--colour", "group"), False),
        (("--within", 200, "--colour", "importance"), True),
    ],
)
def test_what_the_command_colours_by(ask, options, shown):
    ask(*FOREST, *options, "--plot", "picture.svg")
    assert ("colour-bar" in Path("picture.svg").read_text()) == shown


def test_the_whole_job_on_real_land_cover(ask, shared):
    costs = (
        f"{code};{1 if code in (23, 24, 25) else 500 if code < 12 else 10}" for code in range(45)
    )
    Path("costs.csv").write_text("\n".join(costs))
    options = "--select 23,24,25 --cost costs.csv --within 2000 --min-area 5ha --plot network.png"
    options += " --patches patches.gpkg --links links.gpkg --curve groups.csv"
    facts = ask("connect", shared / "data/ls100_06.tif", *options.split())
    patches, links = map(geopandas.read_file, ("patches.gpkg", "links.gpkg"))
    assert patches.is_valid.all()
    assert patches.geometry.area.min() >= 5e4
    assert links["tree"].sum() == len(patches) - facts["group_count"]
    for end, at in ("a", 0), ("b", -1):
        points = shapely.get_point(links.geometry.to_numpy(), at)
        assert shapely.contains(patches.geometry.to_numpy()[links[end] - 1], points).all()
