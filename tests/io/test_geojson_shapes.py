"""GeoJSON holds the same shapes as the map, across the date line and round the poles."""

import json

import numpy as np
import pytest
import shapely

import gridfate as gf


def written(path, shapes, georef):
    rows = np.zeros(len(shapes), [("n", int)])
    gf.io.write_table(path, rows, georef, shapes=np.array(shapes), overwrite=True)
    geometries = [feature["geometry"] for feature in json.loads(path.read_text())["features"]]
    return [geometry and shapely.geometry.shape(geometry) for geometry in geometries]


@pytest.mark.parametrize(
    ("crs", "west", "north", "side"),
    [
        ("EPSG:32760", 813_450, 8_118_000, 1000),
        ("EPSG:3031", -6e5, 6e5, 1e5),  # The pole is at a corner of cells,
        ("EPSG:3413", -6.5e5, 6.5e5, 1e5),  # at a centre,
        ("EPSG:3031", -650, 600, 100),  # and on a side.
        ("EPSG:6931", -6e5, 6e5, 1e5),  # The other pole has no place.
        ("EPSG:3832", 3e6, 0, 1e5),
        ("EPSG:4326", 179.4, 10, 0.1),
        ("EPSG:4326", 179.45, 90.05, 0.1),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_polygons_hold_their_cells_and_no_others(tmp_path, crs, west, north, side, seed):
    georef = gf.io.Georef((side, 0, west, 0, -side, north), crs)
    labels = np.random.default_rng(seed).choice([0, 1, 2], (12, 12), p=[0.15, 0.75, 0.1])
    shapes = written(tmp_path / "p.geojson", gf.io.polygons(labels, georef), georef)
    rows, cols = np.indices(labels.shape)
    lon, lat = georef.lonlat(*georef.xy(rows + 0.31, cols + 0.23))
    for label, shape in enumerate(shapes, 1):
        assert shape.is_valid
        assert shapely.box(-180, -90, 180, 90).covers(shape)
        assert all(part.area > 0 and part.exterior.is_ccw for part in shapely.get_parts(shape))
        assert (shapely.intersects_xy(shape, lon, lat) == (labels == label)).all()


def test_parts_that_meet_round_the_globe_are_joined(tmp_path):
    globe = gf.io.Georef((90, 0, 0, 0, -10, 10), "EPSG:4326")
    ends, band = written(tmp_path / "p.json", gf.io.polygons([[1, 0, 0, 1], [2] * 4], globe), globe)
    assert ends.is_valid
    assert ends.equals(shapely.box(-90, 0, 90, 10))
    assert band.equals(shapely.box(-180, -10, 180, 0))


def test_a_line_is_cut_and_keeps_its_direction(tmp_path):
    georef = gf.io.Georef((1, 0, 170, 0, -1, 10), "EPSG:4326")
    line = shapely.LineString([(185, 5), (175, 0)])
    cut, absent, empty = written(tmp_path / "l.json", [line, None, shapely.LineString()], georef)
    halves = sorted(shapely.get_coordinates(part).tolist() for part in cut.geoms)
    assert halves == [[[-175, 5], [-180, 2.5]], [[180, 2.5], [175, 0]]]
    assert absent is empty is None


def test_if_one_shape_is_multipart_all_are(tmp_path):
    georef = gf.io.Georef((1, 0, 0, 0, -1, 0), "EPSG:4326")
    shapes = written(tmp_path / "p.json", gf.io.polygons([[1, 2, 1]], georef), georef)
    assert [shape.geom_type for shape in shapes] == ["MultiPolygon"] * 2


@pytest.mark.parametrize("crs", ["EPSG:4326", "ESRI:54009", 'LOCAL_CS["site",UNIT["metre",1]]'])
def test_a_shape_that_is_not_on_earth_is_refused(tmp_path, crs):
    georef = gf.io.Georef((1, 0, 3e7, 0, -1, 3e7), crs)
    with pytest.raises(gf.InputError, match="no longitude and latitude"):
        written(tmp_path / "p.json", gf.io.polygons([[1]], georef), georef)
    assert not list(tmp_path.iterdir())
