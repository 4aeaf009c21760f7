"""`find_place`, and the other calls with which a program does what the command line does."""

import json

import geopandas
import numpy as np
import pytest
from rasterio import Affine

import gridfate as gf

# A sea in the west, and a lake.
COAST = gf.io.Raster(
    np.ma.masked_equal([[0, 0, 1, 1, 1], [0, 1, 1, 0, 1], [0, 1, 1, 1, 1]], 0),
    gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632"),
)


def cells(place):
    return np.argwhere(place.mask()).tolist()


def test_names_cells_and_files_are_united(tmp_path):
    (tmp_path / "well.csv").write_text("a,b\n500250,4999750\n")
    parts = {"east": "Right", "mill": (0, 2), "well": tmp_path / "well.csv"}
    place = gf.io.find_place(parts, COAST, columns=["a", "b"])
    assert place.names == ["east and mill and well"]
    assert cells(place) == [[0, 2], [0, 4], [1, 4], [2, 2], [2, 4]]


def test_a_point_in_the_sea_is_all_of_it():
    assert cells(gf.io.find_place({"sea": (2, 0)}, COAST, sea=True)) == [
        [0, 0],
        [0, 1],
        [1, 0],
        [2, 0],
    ]
    with pytest.warns(gf.InputWarning, match="goes on for 1 more cell, .* sea='nodata'"):
        gf.io.find_place({"sea": "left"}, COAST, sea=True)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [[0, 0]]),
        ({"connectivity": 8}, [[0, 0], [1, 1]]),
        ({"wrap": 1}, [[0, 0], [0, 3]]),
    ],
)
def test_the_sea_is_joined_as_the_job_joins_cells(options, expected):
    inlets = gf.io.Raster(np.ma.masked_equal([[0, 1, 1, 0], [1, 0, 1, 1]], 0))
    assert cells(gf.io.find_place({"sea": (0, 0)}, inlets, sea=True, **options)) == expected


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"west": "left"}, "the left edge is all nodata"),
        ({"the lake": (1, 3)}, "the lake is all nodata"),
        ({"blank": np.zeros((3, 5), bool)}, "blank selects no cell"),
        ({"far": (3, 0)}, "outside the grid"),
        ({}, "at least one part"),
    ],
)
def test_parts_that_are_refused(parts, message):
    with pytest.raises(gf.InputError, match=message):
        gf.io.find_place(parts, COAST)


def test_an_edge_of_direction_letters(ask):
    assert ask("drain", "-", "--catchment", "right", stdin="RRR\nLLR")["catchment"] == {"cells": 4}


@pytest.mark.parametrize(
    ("holds", "suits", "unsuited"),
    [
        ("raster", "a.npy", "a.csv"),
        ("tiled raster", "a.zarr", "a.npy"),
        ("table", "a.gpkg", "a.tif"),
    ],
)
def test_what_an_output_holds(tmp_path, holds, suits, unsuited):
    assert gf.io.check_output(tmp_path / suits, holds=holds) == tmp_path / suits
    with pytest.raises(gf.InputError, match="the name must end in"):
        gf.io.check_output(tmp_path / unsuited, holds=holds)


def test_an_input_that_is_named_with_its_layer(tmp_path):
    package = tmp_path / "towns.gpkg"
    gf.io.write_table(package, gf.io.sink_table(gf.route(COAST)), COAST.georef)
    with pytest.raises(gf.InputError, match="is an input too"):
        gf.io.check_output(package, overwrite=True, inputs=[f"{package}:towns"])


def test_lazy_tables_and_their_records():
    land, rivers = gf.flood(gf.io.Raster([[5, 1, 5, 2, 5]], COAST.georef)), gf.route(COAST)
    for make, result in ((gf.io.event_table, land), (gf.io.sink_table, rivers)):
        lazy, whole = make(result, lazy=True), make(result)
        assert isinstance(lazy, gf.io.LazyTable)
        assert len(lazy) == len(whole) > 1
        assert gf.io.records(lazy[1:]) == gf.io.records(whole)[1:]
        assert gf.io.records(lazy) == gf.io.records(whole)
    assert json.dumps(gf.io.records(gf.io.curve_table(land))[0]["time"]) == "null"


def test_too_many_polygons_are_refused_at_once(monkeypatch):
    monkeypatch.setattr(gf.io.memory, "_free_bytes", lambda: 1e8)
    with pytest.raises(gf.io.TooLargeError, match="90,000 polygons"):
        gf.io.polygons(np.arange(1, 90_001).reshape(300, 300))
    assert len(gf.io.polygons([[90_000]])) == 90_000


@pytest.mark.parametrize("spacing", [2, [2], "2", ("2", 2, 2.0)])
def test_a_voxel_size_as_metadata_gives_it(tmp_path, spacing):
    gf.io.write_raster(tmp_path / "scan.zarr", np.ones((2, 2, 2)), spacing=spacing)
    assert gf.io.read(tmp_path / "scan.zarr", volume=True).spacing == (2, 2, 2)


def test_pieces_are_measured_from_what_polygons_takes():
    assert gf.io.piece_table([[1, 2, 2]]).tolist() == [(1, 1), (2, 2)]
    assert gf.io.piece_table(np.ma.masked_equal([[1, -1, 2]], -1)).tolist() == [(1, 1), (2, 1)]


@pytest.mark.parametrize("cell", [(0, 0), [0, 0], np.array([0, 0])])
def test_a_cell_in_any_form(cell):
    sea = gf.io.find_place({"sea": cell}, COAST, sea=True)
    assert (len(cells(sea)), sea.georef) == (4, COAST.georef)


@pytest.mark.parametrize("tiles", [[], ["--chunks", 2]])
def test_a_typed_place_is_reported_on_the_map(save, ask, tiles):
    ask("flood", save("dem.tif", np.ones((3, 4))), "--places", "1,2", "--report", "r.gpkg", *tiles)
    [point] = geopandas.read_file("r.gpkg").geometry
    assert (point.x, point.y) == (500_250, 4_999_850)


def test_degrees_are_refused_before_the_costs_are_read(save, refused):
    globe = save("globe.tif", [[1, 0, 1]], crs="EPSG:4326", transform=Affine(1, 0, 0, 0, -1, 50))
    assert "the grid is in degrees" in refused("connect", globe, "--cost", "absent.csv")


def test_an_unknown_kind_of_output(tmp_path):
    with pytest.raises(gf.InputError, match="holds must be"):
        gf.io.check_output(tmp_path / "a.tif", holds="Raster")


def test_too_many_shapes_to_write_are_refused(monkeypatch, tmp_path):
    monkeypatch.setattr(gf.io.memory, "_free_bytes", lambda: 1e8)
    rows = np.zeros(200_000, [("x", float), ("y", float)])
    with pytest.raises(gf.io.TooLargeError, match="200,000 shapes"):
        gf.io.write_table(tmp_path / "many.gpkg", rows, COAST.georef)
    assert not list(tmp_path.iterdir())


def test_a_cell_of_the_sea_that_has_data_stays_one_cell():
    assert cells(gf.io.find_place({"sea": (0, 2)}, COAST, sea=True)) == [[0, 2]]
