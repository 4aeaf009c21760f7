"""CF's long form of `grid_mapping`, which names a system for each set of coordinates."""

import numpy as np
import pyproj
import pytest
import xarray as xr

import gridfate as gf

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")


def dataset(mapping):
    lon, lat = np.meshgrid([-2.0, -1.9], [53.1, 53.0])
    return xr.Dataset(
        {
            "wgs": ((), 0, pyproj.CRS(4326).to_cf()),
            "osgb": ((), 0, pyproj.CRS(27700).to_cf()),
            "z": (("y", "x"), np.ones((2, 2)), {"grid_mapping": mapping}),
        },
        {"x": [4e5, 4.1e5], "y": [3.1e5, 3e5], "lon": (("y", "x"), lon), "lat": (("y", "x"), lat)},
    )


@pytest.mark.parametrize("mapping", ["wgs: lat lon osgb: x y", "osgb: x y  wgs: lat lon"])
@pytest.mark.parametrize(("dropped", "code"), [((), 27700), (("x", "y"), 4326)])
def test_the_system_is_that_of_the_coordinates_in_use(tmp_path, mapping, dropped, code):
    dataset(mapping).drop_vars(dropped).to_netcdf(tmp_path / "a.nc")
    with xr.open_dataset(tmp_path / "a.nc", decode_coords="all") as opened:
        for grid in (gf.io.read(tmp_path / "a.nc"), opened["z"]):
            result = gf.flood(grid)
            again = gf.flood(result.to_xarray(result.level))
            assert {pyproj.CRS(one.georef.crs).to_epsg() for one in (result, again)} == {code}


def test_a_system_for_other_coordinates_is_not_taken(tmp_path):
    dataset("wgs: lat lon").to_netcdf(tmp_path / "a.nc")
    georef = gf.io.read(tmp_path / "a.nc").georef
    assert (georef.crs, georef.transform[0]) == (None, 1e4)
