"""A datum shift that PROJ does not know is warned of, where it can matter."""

import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely

import gridfate as gf

pytestmark = pytest.mark.filterwarnings("error")

HAYFORD = "+proj=utm +zone=32 +ellps=intl"


def place(crs, other, lon, lat, side):
    """Put a point of another system on a map round it."""
    x, y = pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform(lon, lat)
    raster = gf.io.Raster(
        np.ones((2, 2)), gf.io.Georef((side, 0, x - side, 0, -side, y + side), crs)
    )
    point = gpd.GeoSeries([shapely.Point(x, y)], crs=crs).to_crs(other)
    assert gf.io.read_places(point, raster).sizes.tolist() == [1]


@pytest.mark.parametrize(
    ("crs", "other", "lon", "lat", "side"),
    [
        (HAYFORD, 4326, 9, 50, 30),
        ("EPSG:32632", HAYFORD, 9, 50, 30),
        ("EPSG:4610", 4326, 110, 30, 0.001),  # Xian 1980.
        ("EPSG:27700", 4326, 20, 53, 30),  # Its shifts are known only in Britain.
        ("EPSG:4214", 4284, 110, 30, 0.001),  # Two datums on one ellipsoid.
    ],
)
def test_an_unknown_shift_is_warned_of(crs, other, lon, lat, side):
    with pytest.warns(gf.InputWarning, match="ballpark.*`crs`") as caught:
        place(crs, other, lon, lat, side)
    assert len(caught) == 1


@pytest.mark.parametrize(
    ("crs", "other", "lon", "lat", "side"),
    [
        ("EPSG:27700", 4326, -2, 53, 30),
        ("EPSG:7405", 4979, -2, 53, 30),  # Only the heights have no known shift.
        ("EPSG:27700", "+proj=longlat +ellps=airy", -2, 53, 30),
        (f"{HAYFORD} +towgs84=-87,-98,-121", 4326, 9, 50, 30),
        ("+proj=laea +lat_0=50 +lon_0=9 +ellps=WGS84", 4326, 9, 50, 30),
        ("+proj=utm +zone=32 +ellps=GRS80", 25832, 9, 50, 30),
        ("EPSG:4490", 4326, 110, 30, 0.001),  # China 2000.
        ("+proj=sinu +R=6371007.181", 4326, 9, 50, 463),  # MODIS.
        ("EPSG:3411", 4326, 0, 80, 25_000),  # Sea ice, in cells far larger than any shift.
    ],
)
def test_clean_input_is_not(crs, other, lon, lat, side):
    place(crs, other, lon, lat, side)


def test_every_way_to_degrees_warns_once(tmp_path):
    georef = gf.io.Georef((30, 0, 5e5, 0, -30, 5e6), HAYFORD)
    rows, square = (
        np.array([(5e5, 5e6)], [("x", float), ("y", float)]),
        gf.io.polygons([[1]], georef),
    )
    xian, wgs84 = (gf.io.Georef((0.001, 0, 110, 0, -0.001, 30), f"EPSG:{n}") for n in (4610, 4326))
    for call in (
        lambda: georef.from_lonlat(9, 45),
        lambda: georef.lonlat(5e5, 5e6),
        lambda: gf.io.write_table(tmp_path / "points.geojson", rows, georef),
        lambda: gf.io.write_table(tmp_path / "shapes.geojson", rows, georef, shapes=square),
        lambda: xian.mismatch(wgs84, (2, 2)),
    ):
        with pytest.warns(gf.InputWarning, match="ballpark") as caught:
            call()
        assert len(caught) == 1
    gf.io.write_table(tmp_path / "shapes.gpkg", rows, georef, shapes=square)
