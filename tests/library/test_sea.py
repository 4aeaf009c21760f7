"""A flood from the sea, held against labelling at every level."""

import math
import pickle

import dask.array as da
import geopandas as gpd
import numpy as np
import pyproj
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support.compare import cells, check_history, raster

DYKE = [[-5, 4, 6, 1, 9], [-5, 4, 0, 0, 9]]


@st.composite
def coasts(draw):
    """A masked surface with many ties, a sea, and some places."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.integers(1, 8)), draw(st.integers(1, 8)))
    levels = draw(st.sampled_from([2, 4, 30]))
    dtype = draw(st.sampled_from(["i1", "i8", "f4", "f8"]))
    heights = (random.integers(0, levels, shape) - levels // 2) / (4 if "f" in dtype else 1)
    surface = np.ma.array(
        heights.astype(dtype), mask=random.random(shape) < random.choice([0, 0.3])
    )
    sea = random.random(shape) < 0.1
    sea[0, 0] = True
    cell = tuple(int(random.integers(size)) for size in shape)
    return surface, sea, [cell, random.random(shape) < 0.15, (cell[0], 0)]


def as_set(place):
    return {place} if isinstance(place, tuple) else cells(place)


@pytest.mark.filterwarnings("ignore:the sea reaches no ground")
@given(coasts(), st.booleans(), st.booleans(), st.sampled_from([4, 8]), st.sampled_from([1, 1, 3]))
@pytest.mark.filterwarnings("ignore:.*no place lies")
def test_every_member(engine, coast, with_sea, shrinking, connectivity, min_size):
    surface, sea, places = coast
    options = {"connectivity": connectivity, "min_size": min_size}
    track, sea = "land" if shrinking else "water", sea if with_sea else None
    result = gf.flood(surface, sea=sea, track=track, spacing=(2, 3), **options)
    ground = {cell: surface[cell].item() for cell in cells(~surface.mask)}
    open_water = cells(sea) - set(ground)
    wet = oracles.flood(ground, cells(sea) if with_sea else set(ground), connectivity)
    land = {t: set(ground) - cells for t, cells in wet.items()}
    check_history(result, land if shrinking else wet, shrinking, places=places, **options)

    level = {cell: t for t in reversed(wet) for cell in wet[t]}
    assert result.level.tolist() == raster(level, surface.shape, None)
    assert result.level.dtype == surface.dtype
    times = [(t + 0.125, t) for t in list(wet)[1:]] + [(t, t) for t in wet]
    depths = [{cell: t - ground[cell] for cell in wet[last]} for t, last in times]
    inland = [[depth[cell] for cell in set(depth) - cells(sea)] for depth in depths]
    levels = [t for t, _ in times]
    assert result.area_at(levels).tolist() == [6 * len(some) for some in inland]
    assert result.volume_at(levels).tolist() == [6 * sum(some) for some in inland]
    assert result.volume_at(levels[0]) == 6 * sum(inland[0])
    assert result.depth_at(levels[0]).tolist() == raster(depths[0], surface.shape)

    mainland = as_set(places[0]) & set(ground)
    for place in places:
        own, spill = as_set(place) & set(ground), result.spill(place)
        first = min((level[cell] for cell in own if cell in level), default=math.inf)
        assert (spill is None) == (first == math.inf)
        if spill:
            assert ground[spill] == first
            below = {cell for cell in ground if ground[cell] <= first} | open_water
            ends = cells(sea) if with_sea else own, own
            assert oracles.lies_between(spill, *ends, below, connectivity)
        [row] = result.report(place, mainland=places[0] if mainland else None, at=levels[0])
        if not own:
            assert np.isnan(row["flood_level"])
            continue
        assert (row["ground"], row["flood_level"]) == (min(map(ground.get, own)), first)
        assert row["depth"] == max(depths[0].get(cell, 0) for cell in own)
        assert row["wet_share"] == len(own & set(depths[0])) / len(own)
        if with_sea:
            assert (row["spill_row"], row["spill_col"]) == (spill or (None, None))
        if mainland:
            parted = (t for t in land if not oracles.joined(land[t], own, mainland, connectivity))
            assert row["cut_off_level"] == next(parted, math.inf)
            if shrinking:
                neck = result.neck(places[0], place)
                assert (row["neck_row"], row["neck_col"]) == (neck or (None, None))


@pytest.mark.parametrize("marker", [np.nan, -9999, 32767])
def test_the_sea_is_the_nodata_at_the_border(marker):
    surface = np.full((3, 7), 9.0)
    surface[1] = marker, marker, 3, 1, marker, 0, 9
    result = gf.flood(surface, sea="nodata", nodata=marker)
    assert result.level[1].tolist() == [None, None, 3, 3, None, 9, 9]


@pytest.mark.parametrize("dtype", ["u1", "f2", "u8", "i8", "g", "?"])
def test_levels_of_any_type_stay_exact(dtype):
    top = np.iinfo(dtype).max if dtype[0] in "ui" else 1
    surface = np.ma.array(np.array([[0, 0, top, 0, 0, 0]], dtype), mask=[[1, 0, 0, 0, 1, 0]])
    result = gf.flood(surface, sea=(0, 0))
    assert result.level.tolist() == [[None, 0, top, top, None, None]]
    assert result.area_at([top - 1, top, 10**400]).tolist() == [1, 3, 3]
    assert result.largest_at([-math.inf, top - 1, top]).tolist() == [3, 2, 1]
    assert (result.count_at(math.inf), result.times.tolist()) == (1, [top])


def test_a_level_is_rounded_as_the_surface_is():
    result = gf.flood(np.float32([[0, 0.1, -np.inf, np.inf]]), sea="left")
    assert (result.area_at(0.1), result.depth_at(0.1)[0, 1]) == (2, 0)
    assert result.volume_at([[0], [1], [math.inf]]).tolist() == [[0], [math.inf], [math.inf]]


def test_areas_and_volumes_on_the_ellipsoid():
    globe = gf.io.Georef((90, 0, -180, 0, -30, 90), "EPSG:4326")
    heights = np.zeros((6, 4))
    heights[0] = -10
    result = gf.flood(gf.io.Raster(np.ma.array(heights), globe))
    (east, _), (north, pole) = pyproj.Proj("+proj=cea +ellps=WGS84")([180, 0], [60, 90])
    cap, earth = 2 * east * (pole - north), 4 * east * pole
    assert result.area_at([-1, 0]) == pytest.approx([cap, earth], 1e-9)
    assert result.volume_at(2) == pytest.approx(2 * earth + 10 * cap, 1e-9)


def test_the_report_has_a_row_for_every_place():
    surface = np.ma.masked_equal([[99, 4, 0, 7, 1, 9, 99, 2], [99, 4, 0, 3, 1, 9, 8, 99]], 99)
    georef = gf.io.Georef((10, 0, 0, 0, -10, 20), "EPSG:32632")
    points = {"farm": (25, 5), "hill": (35, 15), "boat": (5, 5), "void": (65, 15), "far": (-9, 0)}
    points |= {"isle": (75, 15), "keep": (55, 15)}
    shapes = [*shapely.points([*points.values()]), shapely.LineString([(45, 5), (95, 5)])]
    places = gpd.GeoDataFrame({"Name": [*points, "road"]}, geometry=shapes, crs=georef.crs)
    result = gf.flood(gf.io.Raster(surface, georef), sea="left")
    report = result.report(places, mainland=(0, 5), at=5)
    assert report[["Name", "state", "note"]].tolist() == [
        ("farm", "flooded", ""),
        ("hill", "cut off", ""),
        ("boat", None, "on nodata; in the sea"),
        ("void", None, "on nodata"),
        ("far", None, "off the map"),
        ("isle", "cut off", "never reached by the sea; never joined to the mainland"),
        ("keep", "dry", "joined until the mainland floods"),
        ("road", "partly flooded", "partly off the map; partly on nodata"),
    ]
    farm, hill = report[:2]
    assert (farm["ground"], farm["flood_level"], farm["spill_x"], farm["depth"]) == (0, 4, 15, 5)
    assert (hill["flood_level"], hill["cut_off_level"], hill["neck_x"]) == (7, 4, 45)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize("dtype", ["i4", "f4"])
def test_a_town_is_cut_off_from_the_very_level_of_its_road_until_it_floods(dtype, tiled):
    surface = np.array([[0, 0, 0], [9, 3, 7]], dtype)
    mainland, town = (1, 0), (1, 2)
    result = gf.flood(da.from_array(surface, 2) if tiled else surface, sea="top")

    def just_below(level):
        return level - 1 if dtype == "i4" else np.nextafter(np.float32(level), np.float32(0))

    for level, state in [
        (just_below(3), "dry"),
        (3, "cut off"),
        (just_below(7), "cut off"),
        (7, "flooded"),
    ]:
        [row] = result.report(town, mainland=mainland, at=level)
        assert (row["cut_off_level"], row["state"]) == (3, state)
        cut_off = cells(np.asarray(result.cut_off_at(level, mainland)))
        assert cut_off == ({town} if state == "cut off" else set())


def test_results_are_frozen_and_pickle():
    surface = np.array(DYKE)
    result = gf.flood(surface, sea="left")
    surface[:] = 0
    assert (result.volume_at(5), result.level[1, 2]) == (16, 4)
    for copy in (result, pickle.loads(pickle.dumps(result))):
        assert copy.critical_time((0, 2), "right") == 4
        for value in (0, np.ma.masked):
            with pytest.raises(ValueError, match="read-only"):
                copy.level[0, 0] = value


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: gf.flood(DYKE, sea=np.zeros((2, 5), bool)), "selects no cell"),
        (lambda: gf.flood(DYKE, sea="coast.shp"), "use read_places"),
        (lambda: gf.flood(DYKE, spacing=0), "positive"),
        (lambda: gf.flood(DYKE).area_at([1, np.nan]), "NaN"),
        (lambda: gf.flood(DYKE).volume_at(["1"]), "must be a number"),
        (lambda: gf.erode([[1]]).largest_at([1, -1]), "0 or more"),
        (lambda: gf.flood(DYKE, nodata=9).report((0, 0), mainland="right"), "no cell with data"),
    ],
)
def test_bad_input(call, cause):
    with pytest.raises(gf.InputError, match=cause):
        call()


def test_a_sea_that_meets_no_ground_is_warned_of():
    with pytest.warns(gf.InputWarning, match="reaches no ground"):
        assert gf.flood([[9, 9, 1]], nodata=9, sea="left").area_at(5) == 0


def test_columbia(shared):
    dem = gf.io.read(shared / "data/dem_Columbia.tif")
    sea = np.zeros(dem.values.shape, bool)
    sea[-1] = dem.values[-1] <= 1
    result = gf.flood(dem, sea=sea)
    cell = dem.georef.cell_areas(sea.shape)
    assert (result.area_at([2, 10, 50]) / cell).round().tolist() == [32_523, 33_521, 39_550]
    volumes = [1.0516658e9, 3.7035602e9, 1.8761518e10]
    assert result.volume_at([2, 10, 50]) == pytest.approx(volumes, 1e-7)
