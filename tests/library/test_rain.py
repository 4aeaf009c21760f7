"""Rain: against a slow simulation on distinct heights, and on ties against what always holds."""

import math
import pickle
from fractions import Fraction

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support.rain_oracles import Simulation
from support.shapes import MAP, frame

pytestmark = pytest.mark.filterwarnings("ignore:.*void cell")
SEEDS = st.integers(0, 2**32)
SIDES = 2, 3
# Two pits behind a sill of 1 m, which spill at 2 m. Each cell is 1 m², so 1,000 mm gives it 1 m³.
YARD = np.array([[9, 9, 9, 9, 9, 9], [9, 0, 1, 0.5, 2, -1], [9, 9, 9, 9, 9, 9]])
ON_THE_WEST_PIT = np.indices(YARD.shape).prod(axis=0) == 1


def random_case(seed, levels=None):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(3, 12, 2))
    count = math.prod(shape)
    grid = random.permutation(count) if levels is None else random.integers(0, levels, count)
    grid = grid.reshape(shape) - random.choice([0, 20])
    if random.random() < 0.5:  # In a bowl, ponds merge before they leave.
        grid += count * np.pad(np.zeros(np.subtract(shape, 2), int), 1, constant_values=1)
    gaps = random.random(shape) < random.choice([0, 0, 0.03])
    cells = list(map(tuple, np.argwhere(np.ones(shape)).tolist()))
    ends = random.integers(0, count, (random.choice([0, 0, 3]), 2))
    return np.ma.masked_array(grid, gaps).astype(random.choice(["i2", "f4", "f8"])), {
        "runoff": random.choice(random.choice([[0, 0.5, 1], [0, 0, 2], [1, 1, 1]]), shape),
        "outlets": (random.random(shape) < random.choice([0, 0.03])) & ~gaps,
        "culverts": [(cells[one], cells[other]) for one, other in ends],
        "min_depth": random.choice([0, 2.25]),
        "spacing": SIDES,
    }


def simulated(grid, given, rain):
    heights = {cell: Fraction(int(height)) for cell, height in np.ma.ndenumerate(grid)}
    share = Fraction(rain) / 1000 * math.prod(SIDES)
    shed = {cell: share * Fraction(float(given["runoff"][cell])) for cell in heights}
    outlets = set(map(tuple, np.argwhere(given["outlets"]).tolist()))
    return Simulation(heights, shed, lambda _: SIDES, outlets, given["culverts"])


def as_raster(values, shape):
    raster = np.zeros(shape)
    for cell, value in values.items():
        raster[cell] = value
    return raster


def check_ponds(ponding, rain, slow, wet):
    deepest = {min(pond, key=slow.heights.get): pond for pond in slow.water}
    listed = [deepest[cell] for cell in sorted(deepest) if wet[cell]]
    number = {pond: at for at, pond in enumerate(listed, 1)} | {None: 0}
    for row, pond in zip(ponding.ponds_at(rain), listed, strict=True):
        way, size = slow.way_out(pond), sum(wet[cell] for cell in slow.cells(pond))
        reached = slow.first_reached(way[1], listed) if slow.overflow[pond] else None
        assert deepest[row["row"], row["col"]] == pond
        assert slow.heights[row["spill_row"], row["spill_col"]] == slow.order(way)[0]
        assert row[["pond", "size", "downstream"]].item() == (number[pond], size, number[reached])
        expected = {
            "level": slow.level(pond),
            "depth": slow.level(pond) - min(map(slow.heights.get, pond)),
            "area": size * slow.area,
            "volume": slow.water[pond],
            "capacity": slow.capacity(pond),
            "inflow": slow.water[pond] + slow.overflow[pond],
            "overflow": slow.overflow[pond],
        }
        assert row[list(expected)].item() == pytest.approx([*map(float, expected.values())])
    drains = {cell: number[slow.first_reached(cell, listed)] for cell in slow.heights}
    assert np.array_equal(ponding.catchments_at(rain), as_raster(drains, ponding.shape))
    assert np.array_equal(ponding.pond_labels_at(rain), as_raster(drains, ponding.shape) * wet)


@given(SEEDS)
def test_against_a_simulation(engine, seed):
    grid, given = random_case(seed)
    ponding, rain = gf.rain(grid, **given), 10 ** np.random.default_rng(seed).uniform(2.5, 5)
    slow = simulated(grid, given, rain)
    depth = as_raster(slow.depths(), grid.shape)
    wet = depth > given["min_depth"]
    assert ponding.depth_at(rain) == pytest.approx(depth, rel=1e-6)
    assert np.array_equal((ponding.onset <= rain).filled(False), wet)
    assert ponding.area_at(rain) == wet.sum() * slow.area
    assert ponding.volume_at(rain) == pytest.approx(float(sum(slow.water.values())))
    assert ponding.outflow_at(rain) == pytest.approx(float(slow.gone), abs=1e-9)
    assert ponding.count_at(rain) == len(oracles.pieces(set(zip(*wet.nonzero(), strict=True)), 8))
    check_ponds(ponding, rain, slow, wet)


def check_water(ponding, grid, rains, shed):
    last = np.zeros(grid.shape)
    for rain in rains:
        depth, held = ponding.depth_at(rain), ponding.volume_at(rain)
        assert (depth >= last).all()
        assert (depth * ponding.cell_areas).sum() == pytest.approx(held, rel=1e-5)
        assert held + ponding.outflow_at(rain) == pytest.approx(shed * rain / 1000)
        level = np.pad(np.where(depth > 0, depth + grid, np.nan), 1, constant_values=np.nan)
        for step in ((0, 1), (1, -1), (1, 0), (1, 1)):
            assert not (np.abs(level - np.roll(level, step, (0, 1))) > 1e-4).any()
        last = depth


@given(SEEDS, st.sampled_from([2, 3, 6]))
def test_on_ties_and_flats(mode, seed, levels):
    grid, given = random_case(seed, levels)
    ponding, shed = gf.rain(grid, **given), given["runoff"][~grid.mask].sum() * math.prod(SIDES)
    check_water(ponding, grid.data, [0, 10, 125, 500, 1000, 3000, 1e5], shed)
    for rain in (123.4, 987.6, np.inf):
        wet = ponding.depth_at(rain) > given["min_depth"]
        assert np.array_equal((ponding.onset <= rain).filled(False), wet)
        assert ponding.ponds_at(rain)["size"].sum() == wet.sum()
    filled = gf.route(grid, outlets=given["outlets"]).filled
    endless = gf.rain(grid, outlets=given["outlets"]).depth_at(np.inf)
    assert np.array_equal(endless, (filled - grid).filled(0))


@given(SEEDS)
def test_a_report_agrees_with_the_rasters(mode, seed):
    grid, given = random_case(seed, 30)
    ponding, random = gf.rain(grid, **given), np.random.default_rng(seed)
    place, floor = (random.random(grid.shape) < 0.2) & ~grid.mask, random.uniform(-20, 30)
    place[np.unravel_index(grid.argmax(), grid.shape)] = True

    def above_floor(rain):
        levels = (ponding.depth_at(rain) + grid.data)[place & (ponding.onset <= rain).filled(False)]
        return levels.max(initial=floor) - floor

    [row] = ponding.report(place, at=[777.7, np.inf], floor=floor)
    assert row["ground"] == grid[place].min()
    assert row["onset"] == ponding.onset.filled(np.inf)[place].min()
    for rain in (777.7, np.inf):
        wet = place & (ponding.onset <= rain).filled(False)
        assert row[f"wet_share_{rain}"] == wet.sum() / place.sum()
        assert row[f"depth_{rain}"] == pytest.approx(ponding.depth_at(rain)[wet].max(initial=0))
        assert row[f"floor_depth_{rain}"] == pytest.approx(above_floor(rain), abs=1e-4)
    if row["floor_onset"] == np.inf:
        assert above_floor(np.inf) == 0
    else:
        assert above_floor(row["floor_onset"] * 1.01 + 1) > 0
        assert row["floor_onset"] == 0 or above_floor(row["floor_onset"] * 0.99) == 0


def test_a_pond_spills_into_its_neighbour_before_they_merge():
    ponding = gf.rain(YARD, runoff=ON_THE_WEST_PIT)
    assert ponding.onset[1].tolist() == [None, 0, 1500, 1000, None, None]
    assert ponding.events[["time", "row", "col"]].tolist() == [(1500, 1, 2)]
    assert ponding.critical_time((1, 1), (1, 3)) == 1500
    columns = ["pond", "volume", "overflow", "downstream"]
    assert ponding.ponds_at(1250)[columns].tolist() == [(1, 1, 0.25, 2), (2, 0.25, 0, 0)]
    assert ponding.ponds_at(np.inf)[columns].tolist() == [(1, 4.5, np.inf, 0)]
    assert ponding.volume_at([0, 2000, 9000, 10**400]).tolist() == [0, 2, 4.5, 4.5]
    assert ponding.outflow_at([4500, 9000, np.inf]).tolist() == [0, 4.5, np.inf]
    assert pickle.loads(pickle.dumps(ponding)).area_at(1250) == 2


def test_a_culvert_to_the_sea():
    heights = np.array([[9] * 6, [9, 1, 2, 7, 3, -1], [9] * 6])
    for ends in ([(1, 2), (1, 5)], [(1, 5), (1, 2)]):
        ponding = gf.rain(heights, culverts=[ends], sea_level=0)
        assert ponding.depth_at(np.inf)[1].tolist() == [0, 1, 0, 0, 0, 0]


def test_a_dry_pit_with_a_culvert_belongs_to_the_pond_beyond():
    ponding = gf.rain(YARD, runoff=ON_THE_WEST_PIT, culverts=[((1, 3), (1, 1))])
    assert ponding.catchments_at(100)[1].tolist() == [1, 1, 1, 1, 0, 0]


def test_small_ponds_are_left_out():
    heights = np.array([[9] * 7, [9, 4, 5, 1, 1, 3, 0], [9] * 7])
    every, large = gf.rain(heights), gf.rain(heights, min_size=2)
    assert every.pond_labels_at(1e4)[1].tolist() == [0, 1, 0, 2, 2, 0, 0]
    assert large.pond_labels_at(1e4)[1].tolist() == [0, 0, 0, 1, 1, 0, 0]
    assert large.catchments_at(1e4)[1].tolist() == [1, 1, 1, 1, 1, 0, 0]
    assert (large.count_at(1e4), large.volume_at(1e4)) == (1, every.volume_at(1e4))


def test_heights_in_feet():
    metres = gf.rain(YARD, min_depth=0.1)
    feet = gf.rain(YARD / 0.3048, min_depth="10 cm", height_unit="ft")
    assert feet.min_depth == pytest.approx(0.1 / 0.3048)
    assert feet.onset.filled(-1) == pytest.approx(metres.onset.filled(-1))
    assert feet.depth_at(200) * 0.3048 == pytest.approx(metres.depth_at(200))
    assert feet.volume_at(200) == pytest.approx(metres.volume_at(200))
    assert feet.ponds_at(200)["capacity"] == pytest.approx(metres.ponds_at(200)["capacity"])


def test_a_typed_depth_is_exact():
    assert gf.rain(YARD, height_unit="cm", min_depth="29cm").min_depth == 29


def test_cells_in_degrees_shrink_toward_the_pole(mode):
    grid = np.random.default_rng(0).random((12, 9))
    georef = gf.io.Georef((5, 0, 0, 0, -5, 80), "EPSG:4326")
    ponding = gf.rain(gf.io.Raster(np.ma.asarray(grid), georef))
    areas = np.broadcast_to(ponding.cell_areas, grid.shape)
    check_water(ponding, grid, [5, 50, 500], areas.sum())
    wet = pytest.approx(areas[ponding.depth_at(50) > 0].sum())
    assert ponding.area_at(50) == wet
    assert ponding.ponds_at(50)["area"].sum() == wet


def test_the_sea_takes_no_rain_and_holds_no_pond():
    coast = np.array([[0, 0, 0, 5, 5], [0, -3, 0, 1, 5], [0, 0, 0, 5, 5]])
    assert gf.rain(coast).volume_at(np.inf) == 3
    ponding = gf.rain(coast, sea_level=0)
    assert (ponding.volume_at(np.inf), ponding.outflow_at(1000)) == (0, 6)
    assert ponding.report((1, 1))["note"].tolist() == ["on nodata; in the sea"]


@pytest.mark.filterwarnings("error")
def test_a_void_is_a_drain_and_says_so():
    bowl = np.pad(np.pad([[np.nan]], 1), 1, constant_values=1)
    with pytest.warns(gf.InputWarning, match="1 void cell swallows the water of 100%"):
        assert gf.rain(bowl).volume_at(np.inf) == 0
    assert gf.rain(gf.fill_voids(bowl)).volume_at(np.inf) == 9


def test_roads_and_buildings_on_a_map():
    ponding = gf.rain(gf.io.Raster(np.ma.asarray(YARD), MAP), runoff=ON_THE_WEST_PIT)
    places = frame("LINESTRING (0 1.5, 6 1.5)", "POINT (3.5 1.5)", "POINT (99 99)")
    rows = ponding.report(places, at=1250, floor=[np.nan, 1.5, 0])
    assert rows["state"].tolist() == ["partly flooded", "flooded", None]
    assert rows["wet_length"][0] == pytest.approx(2)
    assert np.array_equal(rows["floor_onset"], [np.nan, 3000, np.nan], equal_nan=True)
    assert np.array_equal(rows["floor_depth"], [np.nan, 0, np.nan], equal_nan=True)


def test_places_without_some_cells():
    block = gf.io.Places.of_block([range(1, 3), range(1, 4)], (4, 5))
    assert np.array_equal(
        block.around(1).without(block.mask()).mask(), block.around(1).mask() & ~block.mask()
    )
    assert block.without(block.mask()).sizes.tolist() == [0]


def test_later_changes_to_the_arguments_do_not_count():
    heights, runoff = YARD.copy(), np.ones(YARD.shape)
    ponding = gf.rain(heights, runoff=runoff)
    heights[:] = runoff[:] = 0
    assert ponding.volume_at(100) == gf.rain(YARD).volume_at(100) > 0


@pytest.mark.parametrize("grid", [np.zeros((0, 3)), [[4]], [[3, 1, 3]], np.full((3, 3), np.nan)])
def test_grids_with_no_hollow(mode, grid):
    ponding = gf.rain(grid)
    assert ponding.onset.mask.all()
    assert not ponding.depth_at(np.inf).any()
    assert (len(ponding.ponds_at(9)), ponding.area_at(9), len(ponding.times)) == (0, 0, 0)
    assert ponding.outflow_at(1000) == np.isfinite(grid).sum()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"runoff": -1}, "`runoff` must be 0 or more"),
        ({"runoff": np.nan}, "`runoff` must be 0 or more"),
        ({"runoff": YARD}, "runoff -1 at row 1, column 5 must be 0 or more"),
        ({"runoff": np.ma.masked_less(YARD, 0)}, "at row 1, column 5 is missing"),
        ({"runoff": np.ones((2, 2))}, "runoff has shape"),
        ({"runoff": da.ones(YARD.shape)}, "`runoff` needs the whole grid in memory"),
        ({"min_depth": -1}, "`min_depth` must be 0 or more"),
        ({"min_depth": "5 kg"}, "a length such as '5 cm'"),
        ({"heights": np.zeros((3, 3, 3))}, "must have 2 dimensions"),
        ({"heights": da.zeros((3, 3))}, "rain needs the whole grid in memory"),
        ({"heights": [[0, np.inf]]}, "a height of inf"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(gf.InputError, match=message):
        gf.rain(**{"heights": YARD} | arguments)


@pytest.mark.parametrize("member", ["depth_at", "volume_at", "area_at", "ponds_at", "count_at"])
def test_negative_rain(member):
    with pytest.raises(gf.InputError, match="a rainfall must be 0 or more, not -1"):
        getattr(gf.rain(YARD), member)(-1)


def test_runoff_in_percent():
    with pytest.warns(gf.InputWarning, match="as much as 90 times the rain.*divide it by 100"):
        gf.rain(YARD, runoff=90)


def walled(heights):
    return np.pad(heights, 1, constant_values=heights.max() + 1)


def test_one_giant_flat():
    ponding = gf.rain(walled(np.zeros((998, 998), np.int16)), min_depth=0.5)
    assert np.unique(ponding.onset[1:-1, 1:-1]).tolist() == [pytest.approx(500 * 0.998**2)]
    assert ponding.ponds_at(600)["size"].tolist() == [998**2]
    assert gf.rain(np.ones((1000, 1000)), sea_level=0).outflow_at(1) == pytest.approx(1000)


@pytest.mark.parametrize("pits", [3000, pytest.param(10**6, marks=pytest.mark.slow)])
@pytest.mark.parametrize("is_nested", [True, False])
def test_a_staircase_of_pits(pits, is_nested):
    """Each is 1 deep, and spills into the next. Behind a wall, each is then part of another."""
    steps = np.arange(pits)
    line = np.column_stack([steps + 1, steps]).reshape(1, -1)[:, 1:]
    heights = walled(line.astype(np.int32))
    heights[1, 0] = heights[0, 0] if is_nested else -1
    top = np.zeros(heights.shape, bool)
    top[1, -2] = True
    ponding = gf.rain(heights, runoff=top)
    assert ponding.onset[1, 3] == pytest.approx(1000 * (pits - 2))
    assert ponding.depth_at(np.inf).sum() == (gf.route(heights).filled - heights).sum()
    assert ponding.ponds_at(1000.0 * pits / 2 + 500)["overflow"].max() == pytest.approx(
        pits / 2 - 0.5
    )


def test_a_spiral():
    side = 201
    inward = np.minimum(np.arange(side), np.arange(side)[::-1])
    corridor, corners = np.minimum.outer(inward, inward) % 2 == 1, np.arange(1, side // 2 - 2, 2)
    corridor[corners + 1, corners], corridor[corners + 2, corners + 1] = False, True
    heights = np.where(corridor, np.random.default_rng(0).random(corridor.shape), 9)
    ponding = gf.rain(heights)
    check_water(ponding, heights, [1, 30, 200, 900], side**2)
    assert ponding.count_at(900) == 1
    assert ponding.depth_at(np.inf) == pytest.approx(9 - heights)


@pytest.mark.parametrize(
    ("name", "raised", "volumes"),
    [
        ("goteborg_dem.tif", False, [217.8, 386.4, 581.5]),
        ("goteborg_dem.tif", True, [289.5, 654.8, 1247.7]),
        ("prairie_lidar.tif", False, [2805, 6985, 13951]),
    ],
)
def test_real_ground(shared, name, raised, volumes):
    dem = gf.io.read(shared / "data" / name)
    if raised:
        dem = gf.edit(dem, gf.io.read_places(shared / "data/goteborg_buildings.gpkg", dem), by=10)
    ponding = gf.rain(dem, min_depth=0.1)
    assert ponding.volume_at([20, 50, 100]) == pytest.approx(volumes, rel=2e-4)
    if name.startswith("goteborg") and not raised:
        assert ponding.area_at([20, 50, 100]).tolist() == [470, 747, 997]
