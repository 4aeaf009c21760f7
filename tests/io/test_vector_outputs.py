"""Polygons and tables, read back by GDAL."""

import csv
from pathlib import Path

import geopandas as gpd
import numpy as np
import pytest
import rasterio.features
import shapely
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate._base.result import table

UTM = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")


def burnt(shapes, georef, shape):
    pairs = [(outline, label) for label, outline in enumerate(shapes, 1) if outline]
    transform = rasterio.Affine(*georef.transform)
    return rasterio.features.rasterize(pairs, shape, transform=transform, dtype="int32")


@given(st.integers(0, 2**32), st.integers(2, 5))
def test_polygons_are_valid_and_hold_their_cells(seed, kinds):
    labels = np.random.default_rng(seed).choice([*range(kinds), 1], (11, 13))
    shapes = gf.io.polygons(labels, UTM)
    assert shapely.is_valid(shapes).all()
    assert burnt(shapes, UTM, labels.shape).tolist() == labels.tolist()
    assert gf.io.piece_table(labels, UTM)["area"].tolist() == shapely.area(shapes).tolist()


def test_a_corner_makes_a_multipolygon():
    shapes = gf.io.polygons([[1, 0, 3], [0, 1, 3]])
    assert [shape and shape.geom_type for shape in shapes] == ["MultiPolygon", None, "Polygon"]


@pytest.mark.parametrize("name", ["p.gpkg", "p.geojson", "p.csv"])
@pytest.mark.parametrize(("command", "at"), [("erode", 0), ("grow", 0), ("flood", 0.5)])
def test_every_history_writes_its_pieces(save, ask, refused, command, at, name):
    grid = save("grid.tif", np.uint8([[1, 0, 0, 1], [0, 1, 0, 1]]))
    ask(command, grid, "--connectivity", 8, "--at", at, "--polygons", name)
    pieces = gpd.read_file(name)
    pieces = pieces.to_crs(UTM.crs) if pieces.crs else pieces
    assert burnt(pieces.geometry, UTM, (2, 4)).tolist() == [[1, 0, 0, 2], [0, 1, 0, 2]]
    assert pieces.is_valid.all()
    assert pieces[["piece", "size", "area"]].astype(float).values.tolist() == [
        [1, 2, 2e4],
        [2, 2, 2e4],
    ]
    assert "exists" in refused(command, grid, "--at", at, "--polygons", name)
    assert "needs --at" in refused(command, grid, "--polygons", "new.gpkg")


@pytest.mark.parametrize("name", ["p.gpkg", "p.geojson"])
def test_no_pieces_make_an_empty_layer(save, ask, name):
    ask("flood", save("grid.tif", [[1.0]]), "--at", 5, "--polygons", name)
    assert len(gpd.read_file(name)) == 0


def test_geojson_is_cut_at_the_date_line_and_stays_valid(tmp_path):
    globe = gf.io.Georef((10, 0, 160, 0, -10, 50), "EPSG:4326")
    labels = np.array([[1, 1, 1, 0, 2]])
    rows, path = gf.io.piece_table(labels, globe), tmp_path / "p.json"
    gf.io.write_table(path, rows, globe, shapes=gf.io.polygons(labels, globe))
    across, beyond = gpd.read_file(path).geometry
    assert across.equals(shapely.box(160, 40, 180, 50) | shapely.box(-180, 40, -170, 50))
    assert beyond.equals(shapely.box(-160, 40, -150, 50))

    long = np.ones((3, 3000), int)
    long[1, 1500] = 0
    rows, shapes = gf.io.piece_table(long, UTM), gf.io.polygons(long, UTM)
    gf.io.write_table(path, rows, UTM, shapes=shapes, overwrite=True)
    assert gpd.read_file(path).is_valid.all()


@pytest.mark.parametrize("name", ["t.gpkg", "t.geojson", "gpkg_t.gpkg"])
def test_columns_keep_their_types_and_gaps(tmp_path, name):
    rows = table(
        fid=np.array([5, 5]),
        geom=np.array(["=1+1", None], object),
        people=np.array([None, 7], object),
        x=np.array([500_050, np.nan]),
        y=np.array([4_999_950, np.nan]),
    )
    gf.io.write_table(tmp_path / name, rows, UTM)
    raster = gf.io.Raster(np.ma.zeros((1, 1)), UTM)
    places = gf.io.read_places(tmp_path / name, raster)
    assert places.notes.tolist() == ["", "no position"]
    own = [places.columns[column].tolist() for column in ("fid", "geom", "people")]
    assert repr(own) == "[[5, 5], ['=1+1', None], [None, 7]]"


def test_text_is_no_formula_in_a_csv(tmp_path):
    texts = ["=1+1", " @x", "+A1", "-2+3", "\r=1", "-2.5", "a=b", "", "plain"]
    rows = table(**{"=name": np.array(texts, object), "level": np.full(9, np.nan)})
    gf.io.write_table(tmp_path / "t.csv", rows)
    with (tmp_path / "t.csv").open(newline="") as stream:
        names, levels = zip(*csv.reader(stream), strict=True)
    assert names == ("'=name", "'=1+1", "' @x", "'+A1", "'-2+3", "'\n=1", *texts[5:])
    assert set(levels[1:]) == {""}


def test_no_geopackage_is_lost(save, ask, refused):
    flood = ["flood", save("grid.tif", [[9.0, 2, 9]]), "--overwrite", "--events"]
    towns = gpd.GeoSeries([shapely.Point(500_050, 4_999_950)], crs=UTM.crs)
    towns.to_file("project.gpkg", layer="towns")
    assert "is an input too" in refused(*flood, "project.gpkg", "--from", "project.gpkg:towns")
    towns.to_file("project.gpkg", layer="farms")
    before = Path("project.gpkg").read_bytes()
    assert "several layers" in refused(*flood, "project.gpkg")
    assert Path("project.gpkg").read_bytes() == before

    ask(*flood, "events.gpkg")
    ask(*flood, "events.gpkg")
    assert gpd.read_file("events.gpkg").geometry.tolist() == [shapely.Point(500_150, 4_999_950)]
    Path("events.gpkg-wal").touch()
    assert "open in another program" in refused(*flood, "events.gpkg")
