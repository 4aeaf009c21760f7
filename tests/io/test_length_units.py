"""Maps and voxels share a table of lengths, but each reads only its own units."""

import numpy as np
import pytest
import xarray as xr

import gridfate as gf


def spaced(dims, units, step=2.0, **attrs):
    coords = {
        dim: (dim, 5000 + step * np.arange(3), {"units": unit})
        for dim, unit in zip(dims, units, strict=True)
    }
    return xr.DataArray(np.ones([3] * len(dims)), coords, list(dims), attrs=attrs)


@pytest.mark.parametrize(
    ("unit", "metres"),
    [("Kilometres", 1000), ("ft", 0.3048), ("100 m", 100), ("US survey foot", 1200 / 3937)],
)
def test_map_coordinates_are_converted(unit, metres):
    georef = gf.flood(spaced("yx", [unit] * 2, crs="EPSG:32632")).georef
    assert georef.transform[0] == pytest.approx(2 * metres)


def test_nm_on_a_map_are_not_nanometres():
    with pytest.warns(gf.InputWarning, match="taken in the projection's units"):
        assert gf.flood(spaced("yx", ["nm"] * 2, crs="EPSG:32632")).georef.transform[0] == 2


@pytest.mark.parametrize(
    ("units", "spacing"),
    [
        (["microns", "Å", "nm"], (300, 0.03, 0.3)),
        (["km", "cm", "mm"], (300_000, 3, 0.3)),
        (["feet", "ft", "ft"], (0.3, 0.3, 0.3)),
        (["ft", "m", "m"], (0.09144, 0.3, 0.3)),
        (["0.3048 metre"] * 3, (0.09144,) * 3),
        (["hPa", "m", "m"], None),
    ],
)
def test_voxels_are_in_the_unit_of_their_last_side(tmp_path, units, spacing):
    gf.io.write_raster(tmp_path / "scan.zarr", spaced("zyx", units, 0.3))
    assert gf.io.read(tmp_path / "scan.zarr", volume=True).spacing == spacing
