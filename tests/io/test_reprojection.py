"""Coordinates go from one system to another alike, whichever call moves them."""

import json
import subprocess
import sys

import geopandas as gpd
import numpy as np
import pytest
import shapely

import gridfate as gf

LOCAL = 'LOCAL_CS["site",UNIT["metre",1]]'


def on_map(crs):
    return gf.io.Georef((1000, 0, 0, 0, -1000, 0), crs)


def written(path, georef, shape):
    gf.io.write_table(path, np.zeros(1, [("id", int)]), georef, shapes=np.array([shape]))
    [feature] = json.loads(path.read_text())["features"]
    return shapely.geometry.shape(feature["geometry"])


@pytest.mark.parametrize(
    ("crs", "lon", "lat"),
    [
        ("EPSG:32632", 9.5, 45.2),
        ("EPSG:3035", 12.0, 50.0),  # Its northing comes first.
        ("EPSG:2263", -73.9, 40.7),  # In feet.
        ("EPSG:4807", 3.0, 47.0),  # In grads from Paris, on another datum.
    ],
)
def test_there_and_back_by_every_way(tmp_path, crs, lon, lat):
    georef = on_map(crs)
    x, y = map(float, georef.from_lonlat(lon, lat))
    assert georef.lonlat(x, y) == pytest.approx((lon, lat), abs=1e-7)
    point = written(tmp_path / "point.geojson", georef, shapely.Point(x, y))
    assert (point.x, point.y) == pytest.approx((lon, lat), abs=1e-7)
    raster = gf.io.Raster(np.ones((2, 2)), gf.io.Georef((0.01, 0, x, 0, -0.01, y), crs))
    [back] = gf.io.read_places(tmp_path / "point.geojson", raster).shapes
    assert (back.x, back.y) == pytest.approx((x, y), rel=1e-7)


def test_a_shape_with_an_island_far_away_is_partly_off_the_map():
    """The island is cut away before the rest, which is all on the map, is reprojected."""
    georef = gf.io.Georef((1e4, 0, 4.5e5, 0, -1e4, 5.05e6), "EPSG:32632")
    home, island = shapely.box(8.9, 45, 9.1, 45.2), shapely.box(55, -21, 56, -20)
    shapes = gpd.GeoSeries([home, home | island], crs="EPSG:4326")
    places = gf.io.read_places(shapes, gf.io.Raster(np.ones((10, 10)), georef))
    assert places.notes.tolist() == ["", "partly off the map"]


def test_a_local_system_leads_nowhere(tmp_path):
    local = on_map(LOCAL)
    with pytest.raises(gf.InputError, match=r"no longitude and latitude$"):
        local.from_lonlat(9, 45)
    with pytest.raises(gf.InputError, match="no longitude and latitude here"):
        local.lonlat(0, 0)
    assert local.mismatch(on_map("EPSG:32632"), (2, 2)) == "its coordinate system differs"
    (tmp_path / "towns.csv").write_text("lon,lat\n9,45\n")
    with pytest.raises(gf.InputError, match="no way from WGS 84 to site"):
        gf.io.read_places(tmp_path / "towns.csv", gf.io.Raster(np.ones((2, 2)), local))


@pytest.mark.parametrize("method", ["lonlat", "from_lonlat"])
def test_degrees_need_a_system(method):
    with pytest.raises(gf.InputError, match="need a coordinate system: pass `crs`"):
        getattr(on_map(None), method)(9, 45)


def test_geojson_keeps_the_pole_inside_a_shape(tmp_path):
    square = shapely.box(-5e5, -5e5, 5e5, 5e5)
    assert written(tmp_path / "cap.geojson", on_map("EPSG:3031"), square).contains(
        shapely.Point(0, -89.9)
    )


def test_connect_starts_without_pyproj():
    code = """
import sys, gridfate as gf
gf.connect(gf.io.Raster([[1, 0, 1]], gf.io.Georef((30, 0, 5e5, 0, -30, 5e6), "EPSG:32632")))
sys.exit("pyproj" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
