"""Voids, and a sea that is stored as ground: their cures, and the warnings without them."""

import warnings

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support import oracles
from support import river_oracles as plain
from support.compare import fewer
from support.grids import DEGREES
from support.tiles import assert_rasters, lazily, ragged

pytestmark = pytest.mark.filterwarnings("error::gridfate.InputWarning")
GAP = -99


def with_gaps(random, levels=6):
    shape = tuple(random.integers(1, 15, 2))
    grid = random.integers(0, levels, shape)
    grid[random.random(shape) < random.choice([0.05, 0.3])] = GAP
    grid[2:-1, 1:-3][random.random(shape)[2:-1, 1:-3] < random.choice([0, 0.9])] = GAP
    return grid, {cell: int(value) for cell, value in np.ndenumerate(grid) if value != GAP}


def valley(void=(10, 20)):
    """A river runs west along row 10, and one void cell may lie in it."""
    rows, cols = np.indices((21, 30))
    grid = (10 + cols + 3 * abs(rows - 10)).astype(np.int16)
    grid[[0, -1]] = grid[:, -1] = 1  # The border drains by itself.
    grid[0, 0] = 0
    grid[void] = GAP
    return grid


def coast(sea=0):
    """Land in the west, with a dry hollow below the sea, which takes the eastern third."""
    cols = np.indices((30, 60))[1]
    grid = np.where(cols < 40, sea + 41 - cols, sea).astype(np.float32)
    grid[15, 10] = sea - (sea == 0)
    return grid


@given(st.integers(0, 2**32), st.sampled_from([(1, 1), (2, 1), (1, 4)]))
def test_a_void_takes_the_nearest_height(engine, seed, spacing):
    grid, heights = with_gaps(np.random.default_rng(seed))
    expected, before = grid.copy(), grid.copy()
    for cell in plain.voids(oracles.cells_of(grid.shape) - heights.keys(), grid.shape):
        expected[cell] = plain.nearest_height(cell, heights, lambda _: spacing)
    assert np.array_equal(gf.fill_voids(grid, nodata=GAP, spacing=spacing), expected)
    assert np.array_equal(grid, before)


def test_far_north_the_nearest_cell_is_along_the_row():
    grid = np.ma.masked_equal([[1, 1, 1, 1, 1], [7, 0, 0, 0, 7], [1, 1, 1, 1, 1]], 0)
    far_north = gf.io.Georef((0.01, 0, 0, 0, -0.01, 75), "EPSG:4326")
    assert gf.fill_voids(gf.io.Raster(grid, far_north)).values[1].tolist() == [7] * 5
    assert gf.fill_voids(grid)[1].tolist() == [7, 1, 1, 1, 7]


def test_the_copy_is_of_the_same_kind():
    grid = np.int16([[GAP, 5, 5, 5], [5, 5, 5, 5], [5, 4, GAP, 5], [5, 5, 5, 5]])
    filled = np.where(np.arange(16).reshape(4, 4) == 10, 4, grid)
    with_nan = np.where(grid == GAP, np.nan, grid)
    assert type(gf.fill_voids(with_nan)) is np.ndarray
    assert np.array_equal(np.nan_to_num(gf.fill_voids(with_nan), nan=GAP), filled)

    hidden = np.ma.masked_equal(grid, GAP)
    assert gf.fill_voids(hidden).tolist() == np.ma.masked_equal(filled, GAP).tolist()
    assert hidden.count() == 14

    raster = gf.fill_voids(gf.io.Raster(hidden, DEGREES, GAP, height_unit="ft"))
    assert (raster.georef, raster.nodata, raster.height_unit) == (DEGREES, GAP, "ft")
    assert (raster.values.dtype, raster.values.count()) == (np.int16, 15)

    packed = xr.DataArray(grid[None], attrs={"_FillValue": GAP, "scale_factor": 0.5})
    assert gf.fill_voids(packed).identical(packed.copy(data=filled[None]))
    assert gf.route(gf.fill_voids(packed)).heights[2, 2] == 2


def test_a_result_s_own_raster_can_be_filled():
    grid = np.ma.masked_equal([[5, 5, 5], [4, 0, 5], [5, 5, 5]], 0)
    assert gf.fill_voids(gf.flood(grid).level)[1, 1] == 4


@pytest.mark.slow
@fewer(3)
@given(st.integers(0, 2**32))
def test_voids_and_the_sea_on_tiles(one_thread, seed):
    warnings.simplefilter("ignore", gf.InputWarning)  # Random shores may look like margins.
    random = np.random.default_rng(seed)
    grid, _ = with_gaps(random)
    whole, tiled = (
        gf.fill_voids(gf.io.Raster(values, DEGREES, GAP))
        for values in (grid, lazily(grid, ragged(random, grid.shape)))
    )
    assert_rasters([(tiled.values, whole.values)])
    rivers = [gf.route(raster, sea_level=1) for raster in (tiled, whole)]
    assert_rasters([[each.directions() for each in rivers]])
    assert np.array_equal(rivers[0].heights.compute().filled(GAP), rivers[1].heights.filled(GAP))
    coasts = [gf.flood(raster, sea="left", sea_level=1) for raster in (tiled, whole)]
    assert coasts[0].volume_at(3) == pytest.approx(coasts[1].volume_at(3))


@pytest.mark.parametrize("kind", [np.asarray, lambda grid: da.from_array(grid, 8)])
def test_a_void_that_swallows_a_river(kind):
    # It takes 7 columns of 17 cells, out of 629.
    words = "1 void cell swallows the water of 19% of the map. If it is a gap.* `fill_voids`"
    with pytest.warns(gf.InputWarning, match=words):
        rivers = gf.route(kind(valley()), nodata=GAP)
    assert rivers.sinks_of(rivers.void_basins)[["row", "col"]].tolist() == [(10, 21)]
    # The first borders the void's basin and not the void. The second is far from both.
    assert rivers.gauges([(7, 20), (7, 5)], radius=0).table["complete"].tolist() == [False, True]
    mended = gf.route(gf.fill_voids(kind(valley()), nodata=GAP))
    assert not len(mended.void_basins)
    assert mended.gauges([(7, 20)], radius=0).table["complete"].all()


def test_a_void_that_water_passes_by_is_no_fault():
    assert not len(gf.route(valley((5, 20)), nodata=GAP).void_basins)


def test_nodata_that_touches_the_border_s_by_a_corner_is_no_void():
    grid = valley((10, 2))
    grid[9, 1] = grid[8, 0] = GAP
    assert not len(gf.route(grid, nodata=GAP).void_basins)
    assert np.array_equal(gf.fill_voids(grid, nodata=GAP), grid)


@given(st.integers(0, 2**32), st.sampled_from([0, 1, 2.5]))
def test_the_sea_is_as_nodata(mode, seed, level):
    grid, heights = with_gaps(np.random.default_rng(seed))
    land = np.full(grid.shape, GAP)
    for cell in heights.keys() - plain.sea(heights, grid.shape, level):
        land[cell] = grid[cell]
    with warnings.catch_warnings(action="ignore"):
        found, expected = gf.route(grid, nodata=GAP, sea_level=level), gf.route(land, nodata=GAP)
    assert found.heights.filled(GAP).tolist() == land.tolist()
    assert found.directions().tolist() == expected.directions().tolist()


@given(st.integers(0, 2**32), st.sampled_from([None, "left"]), st.sampled_from([4, 8]))
def test_a_flood_s_sea_by_its_level(mode, seed, named, connectivity):
    warnings.simplefilter("ignore", gf.InputWarning)
    grid, heights = with_gaps(np.random.default_rng(seed))
    grid[0, 0] = heights[0, 0] = 0
    place = named and {(row, 0) for row in range(len(grid))}
    mask = np.zeros(grid.shape, bool)
    mask[tuple(zip(*plain.sea(heights, grid.shape, 1, place, connectivity), strict=True))] = True
    options = {"nodata": GAP, "connectivity": connectivity}
    found, expected = (
        gf.flood(grid, sea=named, sea_level=1, **options),
        gf.flood(grid, sea=mask, **options),
    )
    assert found.level.tolist() == expected.level.tolist()
    assert found.area_at([1, 3]).tolist() == expected.area_at([1, 3]).tolist()


def test_a_sea_level_is_rounded_as_the_heights_are():
    grid = np.float32([[0.1, 5], [0.1, 5]])
    assert gf.route(grid, sea_level=0.1).cell_count == 2


@pytest.mark.parametrize("level", [np.nan, "0", [0]])
def test_a_sea_level_is_a_number(level):
    for job in (gf.route, gf.flood):
        with pytest.raises(gf.InputError, match=r"sea_level`? must be a number"):
            job([[1, 2]], sea_level=level)


def test_a_flood_needs_some_sea():
    with pytest.raises(gf.InputError, match=r"no cell at the border .* `sea_level`"):
        gf.flood([[1, 2]], sea_level=0)


@pytest.mark.parametrize("kind", [np.asarray, lambda grid: da.from_array(grid, 25)])
@pytest.mark.parametrize("sea", [0, 174.5])
def test_a_sea_that_is_stored_as_ground(kind, sea):
    words = f"flat at height {sea} reaches the border and covers 33% .* sea_level={sea}, "
    with pytest.warns(gf.InputWarning, match=words):
        gf.route(kind(coast(sea)))
    assert gf.route(kind(coast(sea)), sea_level=sea).cell_count == 30 * 40


def test_a_sea_behind_a_margin_of_nodata():
    with pytest.warns(gf.InputWarning, match="flat at height 0"):
        gf.route(np.pad(coast(), 2, constant_values=np.nan))


@pytest.mark.parametrize("kind", [np.asarray, lambda grid: da.from_array(grid, 4)])
def test_the_sea_cuts_no_catchment_off(kind):
    island = np.maximum(4 - np.abs(np.indices((11, 11)) - 5).max(axis=0), 0)
    rivers = gf.route(kind(island), sea_level=0)
    assert rivers.gauges(rivers.sinks).table["complete"].all()
    assert not gf.route(kind(island), nodata=0).gauges(rivers.sinks).table["complete"].any()
    with pytest.raises(gf.InputError, match="outlets: all of it is nodata or sea"):
        gf.route(kind(island), sea_level=0, outlets=(0, 0))
    with pytest.warns(gf.InputWarning, match="the sea covers the whole map"):
        gf.route(kind(island), sea_level=9)


@pytest.mark.parametrize("kind", [np.asarray, lambda grid: da.from_array(grid, 2)])
def test_of_equally_near_depths_a_void_takes_the_deepest(kind):
    depths = xr.DataArray(kind(np.array([[5, 9, 5], [7, np.nan, 1], [5, 8, 5]])))
    assert gf.fill_voids(depths.assign_attrs(positive="down"))[1, 1] == 9
    assert gf.fill_voids(depths)[1, 1] == 1


def test_a_hard_mask_is_filled_too():
    grid = np.ma.masked_equal([[1, 1, 1], [1, 0, 1], [1, 1, 1]], 0).harden_mask()
    assert gf.fill_voids(grid).count() == 9


def test_flats_that_are_no_sea():
    gf.route(np.pad(np.zeros((40, 40)), 1, constant_values=5))  # A lake.
    gf.route(np.indices((500, 20))[1])  # The foot of a slope.
    plateau = coast(50)
    plateau[15, 10] = 3
    gf.route(plateau)


def test_a_marker_gets_only_its_own_warning():
    with pytest.warns(gf.InputWarning, match="nodata=-9999") as caught:
        gf.route(coast(-9999))
    assert len(caught) == 1
