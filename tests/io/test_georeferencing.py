"""Where a raster lies: its transform, its coordinate system and the areas of its cells."""

import json
import math
from pathlib import Path

import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
from rasterio.control import GroundControlPoint

import gridfate as gf

pytestmark = pytest.mark.usefixtures("in_empty_folder")


OUTPUTS = ["out.tif", "out.nc", "out.zarr"]
ASCII = "ncols 3\nnrows 1\nxllcorner 4000000\nyllcorner 2999990\ncellsize 10\n0 1 0\n"


def test_our_zarr_tells_gdal_its_nodata_and_its_corner():
    place = gf.io.Georef((30, 0, 4e5, 0, -30, 5e6), "EPSG:32633")
    gf.io.write_raster("out.zarr", np.int32([[0, gf.NEVER]]), place)
    metadata = json.loads(Path("out.zarr/zarr.json").read_text())
    attributes = metadata["attributes"]
    assert (metadata["node_type"], metadata["fill_value"], attributes["nodata"]) == (
        "array",
        -1,
        -1,
    )
    assert attributes["spatial:transform"] == attributes["transform"] == list(place.transform)
    assert attributes["zarr_conventions"][0]["uuid"] == "689b58e2-cf7b-45e0-9fff-9cfc0883d6b4"


def test_ground_control_points_get_a_warning(save):
    points = [GroundControlPoint(*corner, *corner) for corner in [(0, 0), (0, 1), (1, 0)]]
    save("a.tif", np.uint8([[1]]), transform=None, gcps=points)
    with pytest.warns(gf.InputWarning, match="ground control points"):
        assert gf.io.read("a.tif").georef is None


@pytest.mark.filterwarnings("error::gridfate.InputWarning")
def test_degrees_that_cannot_be_degrees_become_map_units(save):
    save("a.tif", np.uint8([[1]]), crs="EPSG:4326")
    with pytest.warns(gf.InputWarning, match="claim to be degrees.*4,999,950"):
        georef = gf.io.read("a.tif").georef
    assert (georef.unit, georef.cell_areas((1, 1))) == (None, 10_000)
    assert gf.io.read("a.tif", crs="EPSG:32632").georef.unit == "metre"
    poles = rasterio.Affine(90, 0, -45, 0, -90, 135)
    assert gf.io.read(
        save("b.tif", np.ones((3, 4)), crs="EPSG:4326", transform=poles)
    ).georef.geographic


@pytest.mark.parametrize("code", [3035, 4326, 2180, 27700, 2263])
def test_one_system_spelled_several_ways_lines_up(code):
    system = pyproj.CRS(code)
    transform = (0.5, 0, 10, 0, -0.5, 50) if code == 4326 else (10, 0, 4e5, 0, -10, 3e5)
    place = gf.io.Georef(transform, f"EPSG:{code}")
    for spelling in (system.to_wkt("WKT1_ESRI"), system.to_wkt(), system.to_wkt("WKT1_GDAL")):
        assert place.mismatch(gf.io.Georef(transform, spelling), (9, 9)) is None
    assert "system differs" in place.mismatch(gf.io.Georef(transform, "EPSG:32633"), (9, 9))


@pytest.mark.parametrize("name", OUTPUTS)
@pytest.mark.parametrize(
    "crs",
    [
        "+proj=ob_tran +o_proj=longlat +o_lat_p=39.25 +lon_0=18 +R=6371229",
        'LOCAL_CS["site",UNIT["metre",1]]',
        "OGC:CRS84",
        "ESRI:54009",
        None,
    ],
)
def test_our_output_lines_up_with_its_input(name, crs):
    place = gf.io.Georef((0.5, 0, 10, 0, -0.5, 50), crs)
    gf.io.write_raster(name, np.ones((2, 3)), place)
    made = gf.io.read(name).georef
    assert (place.mismatch(made, (2, 3)), made.crs is None) == (None, crs is None)


@pytest.mark.parametrize(
    ("west", "width", "longitude", "col"),
    [
        (0, 360, -70.5, 289),
        (-180, 360, 289.5, 109),
        (170, 20, -175.5, 14),
        (20, 360, 10.5, 350),
        (5, 10, -0.5, -6),
    ],
)
def test_a_longitude_is_found_however_the_grid_counts(save, west, width, longitude, col):
    transform = rasterio.Affine(1, 0, west, 0, -1, 10)
    georef = gf.io.read(
        save("a.tif", np.ones((1, width)), crs="EPSG:4326", transform=transform)
    ).georef
    assert georef.cell(longitude, 9.5) == (0, col)
    assert west in (5, 20) or gf.io.Georef(transform, "EPSG:4326").cell(longitude, 9.5) == (0, col)


@pytest.mark.parametrize(
    ("prj", "code"),
    [
        (
            "Projection UTM\r\nZone 33\r\nDatum WGS84\r\nUnits METERS\r\nParameters\r\n",
            32633,
        ),
        ("\ufeff" + pyproj.CRS(3035).to_wkt("WKT1_ESRI"), 3035),
        (pyproj.CRS(3035).to_wkt(), 3035),
        ("EPSG:3035\n", 3035),
    ],
)
def test_a_prj_in_any_style(prj, code):
    Path("a.asc").write_text(ASCII)
    Path("a.prj").write_text(prj, "utf-8")
    expected = gf.io.Georef((10, 0, 4e6, 0, -10, 3e6), f"EPSG:{code}")
    georef = gf.io.read("a.asc").georef
    assert (georef.unit[:3], georef.mismatch(expected, (1, 3))) == ("met", None)


@pytest.mark.parametrize(
    "prj", [b"", b"Projection UNKNOWN\n", b'PROJCS["cut', b"[1,2]", b"\xff\0\1"]
)
def test_a_prj_that_cannot_be_read_costs_only_a_warning(prj):
    Path("a.asc").write_text(ASCII)
    Path("a.prj").write_bytes(prj)
    with pytest.warns(gf.InputWarning, match=r"\.prj file is left out"):
        raster = gf.io.read("a.asc")
    assert (raster.values.tolist(), raster.georef.crs) == ([[0, 1, 0]], None)


def test_an_old_prj_in_seconds_of_arc():
    Path("a.asc").write_text(ASCII.replace("4000000", "36000").replace("2999990", "179990"))
    Path("a.prj").write_text("Projection GEOGRAPHIC\nDatum WGS84\nUnits DS\nParameters\n")
    assert gf.io.read("a.asc").georef.transform == pytest.approx((1 / 360, 0, 10, 0, -1 / 360, 50))


def test_a_grid_lines_up_with_itself_a_full_turn_away():
    west, east = (gf.io.Georef((1, 0, left, 0, -1, 10), "EPSG:4326") for left in (-80, 280))
    assert west.mismatch(east, (5, 5)) is None
    assert "the other way" in west.mismatch(gf.io.Georef((1, 0, -80, 0, 1, 5)), (5, 5))


def test_areas():
    world = gf.io.Georef((1, 0, -180, 0, -1, 90), "EPSG:4326").cell_areas((180, 360))
    assert world.sum() * 360 == pytest.approx(510_065_621.7e6, rel=1e-9)
    assert world[29, 0] == pytest.approx(6123e6, rel=1e-3)  # From 60 to 61 degrees north.
    sphere = gf.io.Georef((1, 0, 0, 0, -1, 90), "+proj=longlat +R=1000").cell_areas((180, 360))
    assert sphere.sum() * 360 == pytest.approx(4e6 * math.pi)
    feet = gf.io.Georef((10, 0, 0, 0, -10, 0), "EPSG:2263").cell_areas((1, 1))
    assert feet == pytest.approx(100 * 0.3048006**2)


def test_places_on_a_rotated_grid():
    transform = rasterio.Affine(3, 1, 100, 2, -4, 200)
    georef = gf.io.Georef(transform)
    assert georef.xy(5, 7) == rasterio.transform.xy(transform, 5, 7)
    assert georef.cell(*georef.xy(5, 7)) == (5, 7)


def test_a_warning_names_its_file_and_points_at_the_caller(save):
    path = save("metres.tif", np.arange(101, 113).reshape(3, 4), crs="EPSG:4326")
    with pytest.warns(gf.InputWarning, match=r"metres\.tif: its coordinates") as caught:
        gf.io.read(path)
    assert [each.filename for each in caught if each.category is gf.InputWarning] == [__file__]
