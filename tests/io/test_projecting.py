"""Grids in metres: warped from degrees, or laid out round shapes."""

import geopandas
import numpy as np
import pyproj
import pytest
import shapely

import gridfate as gf


def in_degrees(values, west, north, side=0.01):
    return gf.io.Raster(
        np.ma.asarray(values), gf.io.Georef((side, 0, west, 0, -side, north), "EPSG:4326")
    )


@pytest.mark.parametrize(("west", "north"), [(8, 0.2), (-70, -60), (179.8, 45), (250, 30)])
def test_cells_keep_their_places_and_areas(west, north):
    values = np.ma.masked_equal(np.arange(1600).reshape(40, 40) // 8 % 5, 3)
    source = in_degrees(values, west, north)
    warped = gf.io.project(source)
    rows, cols = np.nonzero(~warped.values.mask)
    at = source.georef.cell(*warped.georef.lonlat(*warped.georef.xy(rows, cols)))
    same = values[tuple(np.clip(at, 0, 39))].filled(-1) == warped.values[rows, cols]
    assert same.mean() > 0.98  # GDAL places cells to an eighth of their size.
    true = (source.georef.cell_areas((40, 40)) * ~values.mask).sum()
    assert len(rows) * warped.georef.cell_areas((1, 1)) == pytest.approx(true, 0.03)


@pytest.mark.parametrize(
    "values", [[True, False], [2**60 + 1, -1], [0.1, np.inf], np.int8([-5, 7])]
)
def test_every_type_keeps_its_bits(values):
    grid = np.tile(values, (8, 4))
    warped = gf.io.project(in_degrees(grid, 8, 1)).values
    assert (warped.dtype, set(warped.compressed())) == (grid.dtype, set(values))


def test_what_cannot_be_projected():
    with pytest.raises(gf.InputError, match="too wide"):
        gf.io.project(in_degrees(np.ones((18, 36)), -180, 90, 10))
    with pytest.raises(gf.InputError, match="pass `crs`"):
        gf.io.project(gf.io.Raster(np.ma.ones((2, 2))))


@pytest.mark.parametrize("ends", [(10, 10.1), (179.95, -179.95)])
def test_a_grid_round_shapes_in_degrees(ends):
    frame = geopandas.GeoDataFrame(geometry=shapely.points(ends, 60), crs=4326)
    grid = gf.io.grid_around([frame], 10)
    apart = gf.connect(gf.io.read_places(frame, grid)).merge_distance
    assert apart == pytest.approx(pyproj.Geod(ellps="WGS84").inv(10, 60, 10.1, 60)[2], abs=20)


def test_a_grid_round_shapes_in_feet_has_cells_in_metres():
    frame = geopandas.GeoDataFrame(geometry=[shapely.box(1e6, 2e5, 1.01e6, 2.1e5)], crs=2263)
    grid = gf.io.grid_around([frame], 30.48)
    assert grid.georef.transform[0] == pytest.approx(100, 1e-5)
    assert gf.io.read_places(frame, grid).sizes == [10_000]
    with pytest.raises(gf.io.TooLargeError):
        gf.io.grid_around([frame], 1e-4)
