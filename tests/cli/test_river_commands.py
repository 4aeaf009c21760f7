"""``route``, and what ``drain`` shares with it, with outputs read back by other libraries."""

import csv
from pathlib import Path

import geopandas
import numpy as np
import pytest
import rasterio
import rasterio.features
import shapely

import gridfate as gf

# A river runs east along row 3 through a hollow, and a spring's stream joins it from the north.
DEM = np.array(
    [
        [10, 10, 10, 10, 10, 10, 10, -1],
        [10, 40, 40, 40, 40, 40, 40, 10],
        [10, 40, 30, 40, 28, 40, 40, 10],
        [10, 40, 29, 21, 24, 22, 20, 10],
        [10, 40, 30, 40, 40, 40, 40, 10],
        [10, 40, 40, 40, 40, 40, 40, 10],
        [10, 10, 10, 10, 10, 10, 10, 10],
    ],
    np.int16,
)
GAUGES = """name,x,y,area_km2,id
Upper,500350,4999650,0.06,007
=Far,1,1,3,008
Lower,500650,4999550,,009
Corner,500750,4999950,1,010
"""


@pytest.fixture
def dem(save, run):
    Path("gauges.csv").write_text(GAUGES)
    return save("dem.tif", DEM, nodata=-1)


@pytest.fixture
def rivers(dem):
    return gf.route(gf.io.read(dem))


@pytest.fixture(params=["route", "drain"])
def command(request, dem, run):
    """The same drainage from the heights, and from the directions that `route` writes."""
    if request.param == "route":
        return "route", dem
    assert run("route", dem, "--encoding", "whitebox", "--out", "d8.tif").exit_code == 0
    return "drain", "d8.tif"


@pytest.fixture
def valley(save):
    """A river of 40 cells a row, down column 20."""
    return save("valley.tif", 5 * np.abs(np.arange(41.0) - 20) - np.arange(30)[:, None] / 10)


def band(path):
    with rasterio.open(path) as source:
        return source.read(1, masked=True)


def cells_of(shape, georef, grid_shape):
    transform = rasterio.Affine(*georef.transform)
    return rasterio.features.rasterize([shape], grid_shape, transform=transform) == 1


def test_the_summary_and_its_json(dem, run, ask):
    assert run("route", dem).stdout.startswith(
        "Filled 1 cell in 1 depression, by at most 3 at 3,3.\n"
    )
    facts = ask("route", dem, "--out", "d8.tif", "--layer", "directions")
    assert (facts.pop("depression_count"), facts.pop("filled_cells")) == (1, 1)
    assert facts.pop("height_unit") == "m"
    drained = ask("drain", "d8.tif")
    assert facts | {"assumed": None} == drained | {"assumed": None}
    assert (facts["encoding"], facts["nodata_cells"]) == ("esri", 1)


@pytest.mark.parametrize("layer", ["area", "length", "order", "distance", "gauges"])
def test_layers(command, rivers, run, layer):
    options = "--stream-area", 0.03, "--gauges", "gauges.csv", "--layer", layer
    assert run(*command, *options, "--out", "out.tif").exit_code == 0
    expected = {
        "area": rivers.accumulation() / 100,
        "length": rivers.length,
        "order": rivers.streams(3).order,
        "distance": rivers.streams(3).distance,
        "gauges": np.array([0, 1, 3])[rivers.gauges([(3, 3), (4, 6)]).labels],
    }[layer]
    found = band("out.tif")
    assert (found.mask == np.ma.getmaskarray(expected) | (DEM == -1)).all()
    assert np.ma.allclose(found, expected)
    assert len(np.unique(found.compressed())) > 1


def test_filled_and_hand(dem, run):
    run("route", dem, "--layer", "filled", "--out", "filled.tif")
    filled = band("filled.tif")
    assert (filled.dtype, filled.fill_value) == (DEM.dtype, -1)
    assert (filled.data == np.where(DEM == 21, 24, DEM)).all()
    run("route", dem, "--stream-cells", 5, "--layer", "hand", "--out", "hand.tif")
    assert band("hand.tif")[3].tolist() == [None, None, 5, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("encoding", gf.ENCODINGS)
def test_drain_needs_no_flag_for_our_directions(dem, rivers, run, ask, encoding):
    run("route", dem, "--encoding", encoding, "--out", "d8.tif")
    assert band("d8.tif").tolist() == rivers.directions(encoding).tolist()
    assert ask("drain", "d8.tif", "--out", "basins.tif")["encoding"] == encoding
    assert (band("basins.tif").data == rivers.labels).all()


def test_a_recorded_encoding_is_not_overruled_in_silence(dem, run, refused):
    run("route", dem, "--encoding", "esri", "--out", "d8.tif")
    overruled = run("drain", "d8.tif", "--encoding", "whitebox")
    assert "declares esri directions, but is read as whitebox" in overruled.stderr
    assert "warning" not in run("drain", "d8.tif", "--encoding", "merit").stderr
    assert "not heights but esri directions" in refused("route", "d8.tif")
    assert "for route" in refused("drain", dem)


def test_outlets(dem, run, ask):
    facts = ask("route", dem, "--outlets", "3,3", "--outlets", "2,4")
    assert (facts["depression_count"], facts["sinks"]["pit"]) == (0, 2)
    written = run("route", dem, "--outlets", "3,3", "--encoding", "taudem", "--out", "d8.tif")
    assert "taudem has no code for a pit" in written.stderr


def test_spacing_and_south_up(command, ask):
    facts = ask(*command, "--spacing", "10,20", "--catchment", "3,3")
    assert facts["catchment"]["area"] == 200 * facts["catchment"]["cells"]
    assert facts["main_basins"][0]["area"] == 200 * facts["largest"]
    assert "cells 10 m high and 20 m wide" in facts["assumed"]


def test_south_up_turns_the_compass(dem, run):
    run("route", dem, "--south-up", "--encoding", "esri", "--out", "d8.tif")
    assert band("d8.tif")[1, 3] == 4


def test_depressions(dem, run):
    run("route", dem, "--depressions", "hollows.gpkg")
    [row] = geopandas.read_file("hollows.gpkg").itertuples()
    assert (row.level, row.depth, row.volume, row.spill_x) == (24, 3, 30_000, 500_450)
    assert row.geometry == shapely.Point(500_350, 4_999_650)


def test_basins(command, rivers, run):
    run(*command, "--basins", "basins.gpkg")
    basins = geopandas.read_file("basins.gpkg")
    assert basins["basin"].tolist() == rivers.sinks["basin"].tolist()
    assert basins.area.tolist() == basins["area"].tolist() == (rivers.sinks["size"] * 1e4).tolist()


@pytest.mark.parametrize("suffix", [".gpkg", ".geojson"])
def test_catchments_keep_the_files_own_rows_and_columns(command, rivers, run, suffix):
    result = run(*command, "--gauges", "gauges.csv", "--catchments", f"out{suffix}")
    assert "1 gauge left out (off the map): '=Far'" in result.stderr
    assert "1 gauge left out (on nodata): 'Corner'" in result.stderr
    found = geopandas.read_file(f"out{suffix}").to_crs(32632)
    assert found["id"].tolist() == ["007", "008", "009", "010"]
    assert found[["name", "x", "area_km2"]].values[0].tolist() == ["Upper", 500_350, 0.06]
    assert found["note"].fillna("").tolist() == ["", "off the map", "", "on nodata"]
    assert found.geometry.isna().tolist() == [False, True, False, True]
    assert (cells_of(found.geometry[0], rivers.georef, DEM.shape) == rivers.catchment((3, 3))).all()
    assert found["drained_km2"][0] == pytest.approx(found.area[0] / 1e6, 1e-4)


def test_snapping(command, rivers, run, ask):
    facts = ask(*command, "--gauges", "gauges.csv", "--snap", 100, "--report", "report.csv")
    upper, far, lower, corner = facts["gauges"]
    assert [upper[key] for key in ("name", "row", "col", "moved")] == ["Upper", 3, 4, 100]
    assert (upper["downstream"], upper["complete"], corner["complete"]) == (3, True, False)
    assert (lower["gauge"], lower["size"]) == (3, rivers.accumulation()[3, 6])
    assert (far["row"], far["area"], far["note"]) == (None, None, "off the map")
    with Path("report.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [(row["name"], row["col"]) for row in rows[:2]] == [("Upper", "4"), ("'=Far", "")]
    printed = run(*command, "--gauges", "gauges.csv", "--snap", 100).stdout
    assert "1 catchment reaches the border or nodata" in printed
    assert "      1   Upper      3,4  100 m" in printed


def test_snapping_to_expected_areas(command, run, ask):
    options = "--gauges", "gauges.csv", "--snap", 100, "--area-column", "AREA_KM2"
    upper, _, lower, corner = ask(*command, *options)["gauges"]
    assert (upper["col"], lower["row"], corner["note"]) == (3, 3, "area differs")
    assert "for 'Corner', no river in reach is within a factor" in run(*command, *options).stderr


def test_a_place_beside_a_far_larger_river(valley, run, ask):
    beside = run("route", valley, "--catchment", "25,18")
    assert "25,18 drains 19 cells, but a river within 3 cells of it drains 1,189" in beside.stderr
    assert "runs within 3 cells of '25,18'" in run("route", valley, "--gauges", "25,18").stderr
    for quiet in ("25,20", "25,16", "25,18 --snap 0", "25,18 --snap 200"):
        for flag in ("--catchment", "--gauges"):
            assert "warning" not in run("route", valley, flag, *quiet.split()).stderr
    snapped = ask("route", valley, "--catchment", "25,18", "--snap", 200)["catchment"]
    assert snapped == {"cells": 26 * 41, "area": 26 * 41e4, "row": 25, "col": 20, "moved": 200}
    run("route", valley, "--encoding", "esri", "--out", "d8.tif")
    assert "drains 1,189" in run("drain", "d8.tif", "--chunks", 8, "--catchment", "25,18").stderr


@pytest.mark.parametrize("flag", ["--catchment", "--gauges"])
def test_a_radius_that_falls_short_of_the_river(valley, run, flag):
    assert "a larger --snap than 100." in run("route", valley, flag, "25,18", "--snap", 100).stderr


def test_an_expected_area_keeps_a_gauge_beside_a_river_in_peace(valley, run):
    Path("creek.csv").write_text("row,col,km2\n25,18,0.19\n")
    result = run("route", valley, "--gauges", "creek.csv", "--snap", 300, "--area-column", "km2")
    assert "25,18    0 m" in result.stdout
    assert "warning" not in result.stderr


def test_gauges_that_snap_to_one_cell_are_told(valley, run, ask):
    Path("pair.csv").write_text("row,col\n25,19\n9,20\n25,21\n")
    options = "route", valley, "--gauges", "pair.csv", "--snap", 100
    notes = [gauge["note"] for gauge in ask(*options)["gauges"]]
    assert notes == ["shares its cell", "", "shares its cell"]
    assert "2 gauges on the same cell as another." in run(*options).stdout


def test_a_catchment_that_the_map_cuts_off(command, valley, run):
    assert "That catchment reaches the border" in run("route", valley, "--catchment", "9,20").stdout
    assert "reaches the border" not in run(*command, "--catchment", "3,4").stdout


def test_lengths_and_areas_may_have_units(valley, ask):
    options = "route", valley, "--catchment", "25,18"
    typed = ask(*options, "--snap", "0.2km", "--stream-area", "20ha")
    assert typed == ask(*options, "--snap", 200, "--stream-area", 0.2)
    assert typed["streams"] == ask(*options, "--stream-cells", 20)["streams"]
    assert typed["catchment"]["moved"] == 200


def test_the_catchment_of_several_places(valley, ask):
    assert (
        ask("route", valley, "--catchment", "5,3", "--catchment", "6,4")["catchment"]["cells"] == 9
    )
    assert ask("route", valley, "--catchment", "bottom")["catchment"]["cells"] == 30 * 41


def test_degrees_find_a_place_on_a_projection(dem, rivers, ask):
    lon, lat = (degrees.item() for degrees in rivers.georef.lonlat([500_350], [4_999_650]))
    Path("degrees.csv").write_text(f"x,y\n{lon},{lat}\n")
    [gauge] = ask("route", dem, "--gauges", "degrees.csv", "--lonlat")["gauges"]
    assert (gauge["row"], gauge["col"]) == (3, 3)


def test_streams(command, rivers, ask):
    facts = ask(*command, "--stream-cells", 1, "--streams", "streams.gpkg")["streams"]
    found, links = geopandas.read_file("streams.gpkg"), rivers.streams(1).links
    assert found["link"].tolist() == links["link"][links["length"] > 0].tolist()
    assert found["order"].max() == facts["order"] == 2
    assert found.length.sum() == pytest.approx(facts["length"])


@pytest.mark.parametrize(("side", "doubted"), [(1 / 1200, True), (1, False)])
def test_degrees_with_no_coordinate_system_are_doubted(run, side, doubted):
    gf.io.write_raster("bare.tif", DEM, gf.io.Georef((side, 0, 5, 0, -side, 60)))
    assert ("look like degrees" in run("route", "bare.tif").stderr) == doubted
    for told in (("--crs", "EPSG:4326"), ("--spacing", 90)):
        assert "warning" not in run("route", "bare.tif", *told).stderr


def test_sizes_that_are_not_known_to_be_metres(run, ask):
    np.save("dem.npy", DEM)
    guessed = run("route", "dem.npy", "--stream-area", 1).stderr
    assert "for --stream-area, the side of a cell is taken as 1 m" in guessed
    assert "there is no stream: no cell drains 1 km²" in guessed
    assert "warning" not in run("route", "dem.npy", "--stream-area", 1, "--spacing", 900).stderr
    assert ask("route", "dem.npy", "--gauges", "3,2", "--snap", 1)["gauges"][0]["col"] == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--snap 5", "--snap needs --gauges or --catchment"),
        ("--snap nan --gauges gauges.csv", "expected a number from 0"),
        ("--snap 5 --catchment 1,1 --catchment 2,2", "for more, use --gauges"),
        ("--catchments c.csv", "--catchments needs --gauges"),
        ("--report c.csv", "--report needs --gauges"),
        ("--layer gauges --out o.tif", "--layer gauges needs --gauges"),
        ("--layer order --out o.tif", "--layer order needs --stream-area or --stream-cells"),
        ("--streams s.csv", "--streams needs --stream-area"),
        ("--stream-area 0", "must be more than 0"),
        ("--stream-area 5km", "one of m2, ha, km2"),
        ("--stream-area 1 --stream-cells 1", "either at --stream-area or at --stream-cells"),
        ("--spacing 1,2,3", "HEIGHT,WIDTH"),
        ("--gauges gauges.csv --area-column area_km2", "--area-column needs --snap"),
        ("--gauges gauges.csv --snap 1 --area-column size", "no column 'size'; it has 'name', "),
        ("--gauges gauges.csv --snap 1 --area-column name", "'Upper' has the area 'Upper'"),
        ("--gauges far.csv", "no gauge lies on the map"),
        ("--gauges gauges.csv --report gauges.csv --overwrite", "gauges.csv"),
        ("--gauges left", "gauges are points, but 'left' is not one"),
        ("--gauges lost.csv", "every gauge on the map lies on nodata"),
    ],
)
def test_refusals(command, refused, options, words):
    Path("far.csv").write_text("x,y\n900000,5000000\n")
    Path("lost.csv").write_text("row,col\n0,7\n")
    assert words in refused(*command, *options.split())
    assert Path("gauges.csv").read_text() == GAUGES


@pytest.mark.parametrize(
    "options",
    [
        "--catchment 1,1 --catchment 2,2",
        "--stream-cells 2 --streams s.csv",
        "--stream-area 2 --layer order --out o.tif",
        "--basins b.csv",
        "--layer length --out o.tif",
    ],
)
def test_tiles_refuse_what_needs_memory(dem, save, refused, options):
    directions = save("d8.tif", np.ones((3, 3), np.uint8)), "--encoding", "esri", "--chunks", 2
    assert "tile by tile" in refused("drain", *directions, *options.split())


def test_tiles_give_areas_and_draw_a_catchment(dem, rivers, run):
    run("route", dem, "--encoding", "esri", "--out", "d8.tif")
    outputs = "--layer", "area", "--out", "area.tif", "--plot", "map.svg"
    assert run("drain", "d8.tif", "--chunks", 3, "--catchment", "3,4", *outputs).exit_code == 0
    assert np.allclose(band("area.tif").data, rivers.upstream_area / 1e6)
    assert 'id="catchment"' in Path("map.svg").read_text()


def test_the_picture_has_what_was_asked_for(command, run):
    run(*command, "--gauges", "gauges.csv", "--stream-cells", 1, "--plot", "map.svg")
    picture = Path("map.svg").read_text()
    assert all(f'id="{part}"' in picture for part in ("order-2", "divides", "gauge"))
    assert "<!-- Lower -->" in picture
