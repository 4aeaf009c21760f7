"""A shape finds its cells on both sides of the date line, however either counts its longitudes."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely

import gridfate as gf


def place_on(georef, shape, outline):
    frame = gpd.GeoSeries([outline], crs="EPSG:4326")
    return gf.io.read_places(frame, gf.io.Raster(np.ma.zeros(shape), georef))


@pytest.mark.parametrize(
    ("grid_west", "west", "east", "cols"),
    [
        (-180, 160, 200, [0, 1, 34, 35]),
        (-180, -200, -160, [0, 1, 34, 35]),
        (-180, 260, 280, [8, 9]),
        (0, -20, 20, [0, 1, 34, 35]),
        (0, -100, -80, [26, 27]),
    ],
)
def test_a_polygon_on_a_globe(grid_west, west, east, cols):
    globe = gf.io.Georef((10, 0, grid_west, 0, -10, 20), "EPSG:4326")
    places = place_on(globe, (3, 36), shapely.box(west, 0, east, 10))
    assert np.argwhere(places.mask()).tolist() == [[1, col] for col in cols]
    assert places.notes.tolist() == [""]


@pytest.mark.parametrize(
    ("middle", "west", "east", "cols"),
    [
        (180, 178, 179, [1]),
        (180, -179, -178, [4]),
        (180, 179, 181, [2, 3]),
        (180, -181, -179, [2, 3]),
        (-100, 259, 261, [2, 3]),
    ],
)
def test_a_polygon_on_a_projected_map(middle, west, east, cols):
    """The map has six columns of one degree around a meridian."""
    crs = pyproj.CRS(f"+proj=eqc +lon_0={middle} +datum=WGS84").to_wkt()
    degree = 111_319.49
    georef = gf.io.Georef((degree, 0, -3 * degree, 0, -degree, 2 * degree), crs)
    places = place_on(georef, (3, 6), shapely.box(west, 0, east, 1))
    assert np.argwhere(places.mask()).tolist() == [[1, col] for col in cols]
    assert places.notes.tolist() == [""]


def test_a_line_across_the_date_line():
    globe = gf.io.Georef((10, 0, -180, 0, -10, 20), "EPSG:4326")
    places = place_on(globe, (3, 36), shapely.LineString([(175, 5), (195, 5)]))
    assert np.argwhere(places.mask()).tolist() == [[1, 0], [1, 1], [1, 35]]
