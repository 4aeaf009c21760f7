"""Culverts, tides, a least depth, floors, and the doubts of a flood from the sea."""

import heapq
import math
import warnings

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support.compare import fewer
from support.shapes import MAP, frame
from support.tiles import assert_rasters, lazily, ragged

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")
N = np.nan
EMBANKMENT = np.array([[9, 9, 9, 9, 9], [N, N, 3, -1, -1], [N, N, 3, -1, -1], [N, N, 9, N, N]])
MARGIN = np.pad([[5.0, 5, 5], [5, 0, 0], [5, 5, 5]], 1, constant_values=N)


def arrival(heights, sea, culverts):
    """Dijkstra's method, with the highest cell of a way for its length."""
    found, queue = {}, sorted((heights[cell], cell) for cell in sea)
    while queue:
        level, cell = heapq.heappop(queue)
        if found.setdefault(cell, level) == level:
            beyond = {other for pair in culverts if cell in pair for other in pair}
            for other in (oracles.neighbours(cell) | beyond) & heights.keys() - found.keys():
                heapq.heappush(queue, (max(level, heights[other]), other))
    return found


def random_coast(seed):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(2, 9, 2))
    grid = np.ma.masked_equal(random.integers(0, 12, shape), 0).astype(random.choice(["i2", "f4"]))
    grid[:, 0] = 1
    tide = random.integers(-2, 3, shape) / 2 if random.random() < 0.6 else None
    return random, grid, {"tide": tide, "min_depth": random.choice([0, 0.5, 2])}


@given(st.integers(0, 2**32), st.sampled_from(["land", "water"]))
def test_the_rules_together(engine, seed, track):
    random, grid, rules = random_coast(seed)
    tide = np.zeros(grid.shape) if rules["tide"] is None else rules["tide"]
    heights = {cell: float(value - tide[cell]) for cell, value in np.ma.ndenumerate(grid)}
    cells = sorted(heights)
    culverts = [(cells[a], cells[b]) for a, b in random.integers(0, len(cells), (seed % 4, 2))]
    sea = {cell for cell in heights if cell[1] == 0} if seed % 5 else set()
    reached = arrival(heights, sea, culverts) if sea else heights
    levels = {cell: max(at, heights[cell] + rules["min_depth"]) for cell, at in reached.items()}
    where = {"sea": "left", "culverts": culverts, "sea_level": -math.inf} if sea else {}
    coast = gf.flood(grid, track=track, **where, **rules)
    assert dict(np.ma.ndenumerate(coast.level)) == levels

    zones, floors = random.integers(1, 4, grid.shape), np.array([2, 6.5, 9])
    places = gf.io.read_places(zones, grid)
    report = coast.report(places, at=[7, 4.5], floor=floors[places.columns["id"] - 1])
    for at in (7, 4.5):
        wet = {cell: at - heights[cell] for cell, level in levels.items() if level <= at}
        assert coast.volume_at(at) == sum(depth for cell, depth in wet.items() if cell not in sea)
        for row in report[~np.isnan(report["ground"])]:
            own = [cell for cell in heights if zones[cell] == row["id"]]
            first = min(levels.get(cell, math.inf) for cell in own)
            floor = floors[row["id"] - 1] - max(tide[cell] for cell in own)
            assert (row["ground"], row["flood_level"]) == (min(grid[cell] for cell in own), first)
            assert row["floor_level"] == max(first, floor)
            assert row[f"depth_{at}"] == max(wet.get(cell, 0) for cell in own)
            assert row[f"wet_share_{at}"] == len(wet.keys() & own) / len(own)
            assert row[f"floor_depth_{at}"] == (at - floor if max(first, floor) <= at else 0)


@fewer(4)
@given(st.integers(0, 2**32))
def test_a_tide_and_a_least_depth_on_tiles(one_thread, seed):
    random, grid, rules = random_coast(seed)
    road = frame("LINESTRING (0.2 0.3, 1.7 1.9)")
    tiled, whole = (
        gf.flood(gf.io.Raster(values, MAP), sea=["left", None][seed % 2], **rules)
        for values in (lazily(grid, ragged(random, grid.shape)), grid)
    )
    assert_rasters([(tiled.level, whole.level), (tiled.depth_at(6), whole.depth_at(6))])
    assert_rasters([(tiled.sea, whole.sea)])
    reports = (coast.report(road, at=[3, 8], floor=5) for coast in (tiled, whole))
    assert str(next(reports).tolist()) == str(next(reports).tolist())


@pytest.mark.parametrize(
    "culverts",
    [
        [((2, 1), (2, 3))],
        frame("LINESTRING (1.5 2.5, 3.5 2.5)"),
        frame("MULTILINESTRING ((1.5 2.5, 2.5 2), (2.5 2, 3.5 2.5))"),
    ],
    ids=["cells", "a line", "parts"],
)
def test_a_culvert_leaves_the_road_dry(culverts):
    dem = gf.io.Raster(np.ma.masked_invalid(EMBANKMENT), MAP)
    coast = gf.flood(dem, sea=np.isnan(EMBANKMENT) & (np.arange(5) < 2), culverts=culverts)
    assert coast.level[2].tolist() == [None, None, 3, -1, -1]
    assert coast.spill((1, 4)) in [(2, 3), (1, 3), (2, 4), (1, 4)]
    assert coast.area_at(0) == 4  # A polder is no sea bed.


def test_culverts_that_cannot_work():
    grid = gf.io.Raster(np.ma.masked_invalid([[1, 5, 2, 8, N], [1, 5, 9, 9, 9]]), MAP)
    lines = frame(
        *(f"LINESTRING ({ends})" for ends in ("0.5 0.5, 4.5 0.5", "2.5 0.5, 2.5 9", "20 0, 30 0"))
    )
    with pytest.warns(
        gf.InputWarning, match="culverts: 2 of 2 left out, for an end off the map or on"
    ):
        assert gf.flood(grid, sea="left", culverts=lines).level[0, 2] == 5
    with pytest.warns(gf.InputWarning, match="1 culvert of 1 can change nothing"):
        gf.flood(grid, sea="left", culverts=frame("LINESTRING (0.5 0.5, 3.5 0.5)"))
    for culverts, cause in (
        (lines[2:], "none lies on the map"),
        (frame("POINT (1 1)"), "must be lines, but '1' is not one"),
        ([(0, 1, 2)], "pairs of cells"),
        ([((0, 0), (7, 0))], "row 7, column 0 is outside"),
    ):
        with pytest.raises(gf.InputError, match=f"culverts: .*{cause}"):
            gf.flood(grid, sea="left", culverts=culverts)
    with pytest.raises(gf.InputError, match="`culverts` needs a `sea`"):
        gf.flood(grid, culverts=[])
    with pytest.raises(gf.InputError, match="`culverts` needs the whole grid in memory"):
        gf.flood(da.ones((2, 2)), sea="left", culverts=[])


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"min_depth": -1}, "must be 0 or more"),
        ({"min_depth": math.inf}, "and finite"),
        ({"tide": np.ones((3, 3))}, "tide has shape"),
        ({"tide": [[0, N]]}, "no height for the ground: nan at row 0, column 1"),
    ],
)
def test_faulty_rules(rules, cause):
    with pytest.raises(gf.InputError, match=cause):
        gf.flood([[1, 2]], **rules)


def test_the_wet_length_of_a_road():
    slope = gf.io.Raster(np.ma.array(np.indices((4, 6))[1] + 1.0), MAP)
    places = frame("LINESTRING (0.5 0.25, 4.5 3.25, 4.5 9)", "POINT (1 1)")
    report = gf.flood(slope, sea="left", spacing=10).report(places, at=[2, 5])
    assert report["wet_length_2"][0] == pytest.approx(15 * 5 / 4)
    assert report["wet_length_5"][0] == pytest.approx(50 + 7.5)
    assert np.isnan(report["wet_length_2"][1])
    assert gf.flood(slope).report(places, at=2)["wet_length"][0] == pytest.approx(1.5 * 5 / 4)


@given(st.integers(0, 2**32), st.sampled_from([0, 2, 3, 5, 7.5, math.inf]))
def test_places_with_the_cells_around_them(seed, distance):
    random = np.random.default_rng(seed)
    zones = random.integers(1, 3, (7, 9)) * (random.random((7, 9)) < 0.1)
    raster = gf.io.Raster(np.ma.array(zones), gf.io.Georef((2, 0, 0, 0, -3, 0)))
    places = gf.io.read_places(zones, raster)
    for zone, place in zip(places.columns["id"], places.around(distance), strict=True):
        own = np.argwhere(zones == zone) * (3, 2)
        away = np.hypot(*(np.argwhere(zones >= 0)[:, None] * (3, 2) - own).T).min(axis=0)
        assert np.array_equal(place.mask().ravel(), away <= distance)


def test_a_house_on_a_void_is_measured_round_its_walls():
    dem = gf.io.Raster(np.ma.masked_equal([[1, 2, 3], [1, 0, 3], [1, 2, 3]], 0), MAP)
    house, coast = gf.io.read_places(frame("POINT (1.5 1.5)"), dem), gf.flood(dem, sea="top")
    assert coast.report(house)["note"] == "on nodata"
    assert coast.report(house.around(1))["flood_level"] == 1
    with pytest.warns(gf.InputWarning, match="no other cell lies within 0.5"):
        house.around(0.5)


def test_a_wet_place_is_never_only_cut_off():
    house = np.array([[0, 1, 1, 0, 0], [0, 1, 1, 0, 0]], bool)
    coast = gf.flood([[N, 1, 5, 1, 9], [N, 1, 1, 1, 9]], sea="nodata")
    [row] = coast.report(house, mainland="right", at=3)
    assert (row["state"], row["wet_share"], row["cut_off_level"]) == ("partly flooded", 0.75, 1)


@pytest.mark.parametrize("kind", [np.array, lambda grid: da.from_array(np.array(grid), 2)])
class TestDoubts:
    def test_a_mainland_under_water(self, kind):
        coast = gf.flood(kind([[N, 9, 9], [N, 1, 9]]), sea="nodata")
        coast.cut_off_at(0.5, (1, 1))
        for ask in (
            lambda: coast.cut_off_at(2, (1, 1)),
            lambda: coast.report((0, 2), mainland=(1, 1), at=[0, 2]),
        ):
            with pytest.warns(gf.InputWarning, match="mainland is itself under water at level 2"):
                ask()

    def test_a_sea_bed(self, kind):
        bed = kind([[-20, -10, -5, 1, 9]] * 2)
        for level in (0, 2):
            with pytest.warns(gf.InputWarning, match="counted as flooded.* sea_level=0"):
                assert gf.flood(bed, sea="left").area_at(level) == 4 + level
        assert gf.flood(bed, sea="left", sea_level=0).area_at([0, 2]).tolist() == [0, 2]
        assert gf.flood(bed, sea="left").area_at(-7) == 2
        assert gf.flood(kind([[-3, 0, 4, -1]]), sea="left").volume_at(5) == 12

    def test_a_sea_of_zeros(self, kind):
        with pytest.warns(gf.InputWarning, match="counted as flooded"):
            gf.flood(kind([[0] * 7 + [1]] * 20), sea="left").area_at(1)

    def test_a_margin_behind_a_dyke(self, kind):
        with pytest.warns(gf.InputWarning, match="runs round behind a dyke .* at row 2, column 3"):
            assert gf.flood(kind(MARGIN), sea="nodata").area_at(1) == 2
        assert gf.flood(kind(MARGIN), sea=np.indices((5, 5))[1] == 0).area_at(1) == 0


def polder(north=0, gap=0):
    """The sea in the west, a dyke, rough low ground, and hills."""
    cols = np.indices((120, 150))[1]
    ground = np.random.default_rng(0).random(cols.shape) * 0.4 + np.maximum(cols - 100, 0.0)
    ground[:, 20:24] = 4
    ground[60 : 60 + gap, 20:24] = 0.2
    ground[:, :20] = ground[:north] = N
    return ground


@pytest.mark.parametrize("turns", range(4))
def test_which_coasts_are_taken_for_margins(turns):
    def is_doubted(ground):
        with warnings.catch_warnings(record=True, action="always") as caught:
            gf.flood(np.rot90(ground, turns), sea="nodata")
        return any("runs round" in str(warning.message) for warning in caught)

    radius = np.hypot(*(np.indices((120, 120)) - 60))
    cone, volcano = 55 - radius, np.maximum(20 - radius, (55 - radius) / 50)
    islands = [np.where(radius < 55, heights, N) for heights in (cone, volcano)]
    assert is_doubted(polder(north=5))
    assert not any(map(is_doubted, [polder(), polder(gap=10), *islands]))


def test_names():
    dem = gf.io.Raster(np.ma.zeros((3, 3)), MAP)
    for date in ("2021-03-04", "4/3/2021", "2021-03-04T12:00:00", "04.03.21"):
        places = frame("POINT (1 1)", built=[date], id=[7], kind=["shed"])
        assert gf.io.read_places(places, dem).names == ["shed"]
        assert gf.io.read_places(places.drop(columns="kind"), dem).names == ["7"]
    assert gf.io.read_places(places, dem, name_column="Built").names == [date]
    with pytest.raises(gf.InputError, match="no column 'title'"):
        gf.io.read_places(places, dem, name_column="title")


def test_lists_of_places_are_joined():
    dem = gf.io.Raster(np.ma.zeros((3, 3)), MAP)
    houses = gf.io.read_places(
        frame("POINT (1 1)", name=["Mill"], key=[2**60 + 1], floor=[1.5]), dem
    )
    zones = gf.io.read_places(np.diag([0, 0, 4]), dem)
    both = gf.io.join_places({"houses": houses, "zones": zones})
    assert (both.names, both.cells.tolist()) == (["Mill", "4"], [[1, 1], [2, 2]])
    assert both.columns["key"].tolist() == [2**60 + 1, None]
    report = gf.flood(dem).report(both, floor="floor")
    assert report["source"].tolist() == ["houses", "zones"]
    assert str(report["floor_level"].tolist()) == "[1.5, nan]"
