"""Jobs that measure warn of a projection that is far from true scale."""

import dask.array as da
import numpy as np
import pytest

import gridfate as gf

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")

ONES = np.ones((4, 4), int)


def placed(crs, x, y, side=100, values=ONES):
    return gf.io.Raster(values, gf.io.Georef((side, 0, x, 0, -side, y), crs))


def drain(grid, **options):
    return gf.drain(grid, encoding="esri", **options)


MERCATOR = ("EPSG:3857", 1e6, 8.4e6)


@pytest.mark.parametrize("job", [gf.flood, gf.route, drain, gf.shrink, gf.connect])
def test_every_job_that_measures_warns_once(job):
    with pytest.warns(gf.InputWarning, match="100 m² are 25 m² of ground.*EPSG:32632") as caught:
        job(placed(*MERCATOR))
    assert len(caught) == 1
    job(placed(*MERCATOR), spacing=50)
    job(placed("EPSG:32632", 5e5, 5e6))


@pytest.mark.parametrize("job", [gf.flood, gf.route, drain])
def test_tile_by_tile_too(job, one_thread):
    with pytest.warns(gf.InputWarning, match="of ground"):
        job(placed(*MERCATOR, values=da.from_array(ONES, 2)))


@pytest.mark.parametrize("job", [gf.erode, gf.grow])
def test_the_others_warn_only_when_asked_for_areas(job):
    result = job(placed(*MERCATOR))
    with pytest.warns(gf.InputWarning, match="of ground"):
        assert result.cell_areas == 1e4


def test_a_projection_that_keeps_areas_suits_a_flood():
    sheared = placed("+proj=sinu +R=6371007", 8e6, 5e6)
    gf.flood(sheared)
    with pytest.warns(gf.InputWarning, match=r"100 m are \d+ m of ground, in"):
        gf.route(sheared)


@pytest.mark.parametrize("place", [("EPSG:32632", 3e6, 0), ("+proj=tmerc +k=0.9", 0, 0)])
def test_transverse_mercator_is_true_only_within_its_zone(place):
    with pytest.warns(gf.InputWarning, match="of ground"):
        gf.flood(placed(*place))


def test_a_map_that_is_true_only_in_its_middle():
    with pytest.warns(gf.InputWarning, match="EPSG:4326"):
        gf.flood(placed("EPSG:3857", -1e7, 1e7, 5e6))


@pytest.mark.parametrize(
    "place",
    [
        ("EPSG:2263", 1e6, 2e5),  # In feet.
        ("EPSG:27572", 6e5, 2.2e6),  # In grads from Paris.
        ("EPSG:27700+5701", 4e5, 3e5),
        ("EPSG:3031", -1e6, 1e6),
        ("+proj=eqc +R=3396190", 0, 0),  # Mars.
        ("EPSG:32632", 1e12, 1e12),  # Nowhere.
        ('LOCAL_CS["site",UNIT["metre",1]]', 0, 0),
    ],
)
def test_true_maps_and_unknown_ones_are_quiet(place):
    gf.shrink(placed(*place))


def test_a_map_with_corners_off_the_earth_is_judged_by_its_middle():
    with pytest.warns(gf.InputWarning, match="of ground"):
        gf.flood(placed("+proj=ortho +R=6371000", -4e6, 8e6, 4e6))


@pytest.mark.parametrize(("crs", "better"), [("EPSG:3413", 5041), ("EPSG:3031", 5042)])
def test_no_zone_of_utm_is_advised_at_a_pole(crs, better):
    cap = gf.io.Raster(np.ma.ones((3, 3)), gf.io.Georef((100, 0, 0, 0, -100, 0), crs))
    with pytest.warns(gf.InputWarning, match=f"EPSG:{better}"):
        gf.route(cap)
