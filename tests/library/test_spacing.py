"""The size of cells: as given, from a projection, and on the ellipsoid."""

import numpy as np
import pyproj
import pytest

import gridfate as gf
from gridfate._geo.spacing import Spacing

FEET = gf.io.Georef((10, 0, 0, 0, -20, 0), "EPSG:2263")


def test_a_given_spacing_wins_and_is_in_array_order():
    spacing = Spacing((2, 3), FEET, (2, 5))
    assert np.array(spacing.sides).tolist() == [[2, 2], [3, 3]]
    assert (spacing.areas, spacing.in_metres) == (6, False)
    assert Spacing(None, None, (2, 5)).areas == 1


def test_a_projection_gives_metres():
    spacing = Spacing(None, FEET, (1, 5))
    assert np.ravel(spacing.sides) == pytest.approx([6.096012, 3.048006])
    assert spacing.in_metres


def test_degrees_are_measured_row_by_row():
    georef = gf.io.Georef((0.02, 0, 5, 0, -0.01, 70), "EPSG:4326")
    heights, widths = georef.cell_sides(9000)
    lon, lat = georef.xy(np.arange(9000), np.zeros(9000))
    measure = pyproj.Geod(ellps="WGS84").inv
    assert heights == pytest.approx(measure(lon, lat - 0.005, lon, lat + 0.005)[2], 1e-7)
    assert widths == pytest.approx(measure(lon, lat, lon + 0.02, lat)[2], 1e-7)
    assert gf.io.Georef((1, 0, 0, 0, -1, 90.5), "EPSG:4326").cell_sides(1)[1] > 100


@pytest.mark.parametrize("given", [0, -1, np.inf, np.nan, (1, 2, 3), "30", [[1], [1, 2]], True])
def test_bad_spacings(given):
    with pytest.raises(gf.InputError, match="positive number"):
        Spacing(given, None, (2, 2))


def test_sheared_cells_have_an_area_but_no_sides():
    spacing = Spacing(None, gf.io.Georef((2, 1, 0, 0, -2, 0)), (2, 2))
    assert spacing.areas == 4
    with pytest.raises(gf.InputError, match="not rectangles"):
        _ = spacing.sides
