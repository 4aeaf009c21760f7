"""A flood on Dask equals the flood in memory, however the raster is cut and wherever it runs."""

import pickle
import warnings

import dask.array as da
import numpy as np
import pytest
import xarray as xr
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import grid
from gridfate._compile import jit

from support.compare import fewer
from support.marks import slow_if_compiled
from support.tiles import COAST, NOISE, assert_rasters, counting, dying_once, lazily, ragged


def assert_counts(tiled, whole, levels):
    assert tiled.count_at(levels[0]) == whole.count_at(levels[0])
    assert tiled.initial_count == whole.initial_count
    counts = [whole.count_at(level) for level in levels]
    assert tiled.count_at(levels).tolist() == counts
    for name in ("times", "counts"):
        assert getattr(tiled, name).dtype == getattr(whole, name).dtype
        assert np.array_equal(getattr(tiled, name), getattr(whole, name))
    assert tiled.count_at(levels).tolist() == counts  # This time from the curve.


def assert_water(tiled, whole, levels):
    assert np.allclose(tiled.area_at(levels), whole.area_at(levels), 1e-12, 0)
    assert np.allclose(tiled.volume_at(levels), whole.volume_at(levels), 1e-9, 0)
    assert_rasters(
        [
            (tiled.level, whole.level),
            (tiled.labels_at(levels[0]), whole.labels_at(levels[0])),
            (tiled.depth_at(levels[0]), whole.depth_at(levels[0])),
        ]
    )


def assert_places(tiled, whole, a, b, level):
    """`a` and `b` are each a pair: the place for the tiled result, and for the other."""
    (a, whole_a), (b, whole_b) = a, b
    assert tiled.critical_time(a, b) == whole.critical_time(whole_a, whole_b)
    assert tiled.neck(a, b) == whole.neck(whole_a, whole_b)
    assert tiled.spill(b) == whole.spill(whole_b)
    assert_rasters(
        [
            (tiled.critical_times(a), whole.critical_times(whole_a)),
            (tiled.cut_off_at(level, a), whole.cut_off_at(level, whole_a)),
        ]
    )


def assert_tables(found, expected):
    assert found.dtype == expected.dtype
    assert repr(found.tolist()) == repr(expected.tolist())  # NaN is then equal to NaN.


def outcome(call):
    """The result or the refusal, and the warnings."""
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always", gf.InputWarning)
        try:
            result, refusal = call(), None
        except gf.InputError as error:
            result, refusal = None, str(error)
    return result, (refusal, [str(warning.message) for warning in warned])


def some_surface(random):
    shape = tuple(random.integers(1, 9, 2))
    dtype = np.dtype(random.choice(["?", "u1", "i2", "i4", "u8", "f2", "f4", "f8"]))
    values = random.integers(0, random.choice([2, 5, 100]), shape).astype(dtype)
    if dtype.kind in "if":
        values -= 2
    if dtype.kind == "f":
        values[random.random(shape) < 0.04] = random.choice([np.inf, -np.inf, np.nan])
    return np.ma.MaskedArray(values, random.random(shape) < random.choice([0, 0.15, 0.4]))


def some_place(random, shape):
    mask = random.random(shape) < random.choice([0.05, 0.3])
    cell = tuple(random.integers(shape).tolist())
    name = str(random.choice(["left", "bottom", "edges"]))
    choices = [
        (cell, cell),
        (name, name),
        (mask, mask),
        (lazily(mask, ragged(random, shape)), mask),
    ]
    return choices[random.integers(len(choices))]


def some_floods(random):
    surface = some_surface(random)
    seas = [(None, None), ("nodata", "nodata"), *(some_place(random, surface.shape),) * 2]
    sea, whole_sea = seas[random.integers(len(seas))]
    options = {"track": random.choice(["land", "water"]), "connectivity": random.choice([4, 8])}
    lazy = lazily(surface, ragged(random, surface.shape))
    tiled, said = outcome(lambda: gf.flood(lazy, sea=sea, spacing=(2, 3), **options))
    whole, expected = outcome(lambda: gf.flood(surface, sea=whole_sea, spacing=(2, 3), **options))
    assert said == expected
    return (
        tiled,
        whole,
        [float(random.choice(np.nan_to_num(surface.data).ravel())), -np.inf, 0.5, 60],
    )


@fewer(4)
@given(st.integers(0, 2**32))
def test_counts_and_water_under_any_chunking(mode, one_thread, seed):
    tiled, whole, levels = some_floods(np.random.default_rng([seed, jit.mode == "never"]))
    if whole is not None:
        assert_counts(tiled, whole, levels)
        assert_water(tiled, whole, levels)


@slow_if_compiled
@fewer(4)
@given(st.integers(0, 2**32))
def test_places_under_any_chunking(mode, one_thread, seed):
    random = np.random.default_rng([seed, jit.mode == "never"])
    tiled, whole, (level, *_) = some_floods(random)
    if whole is None:
        return
    a, b = (some_place(random, whole.shape) for _ in "ab")
    assert_places(tiled, whole, a, b, level)
    zones = gf.io.read_places(random.integers(0, 12, whole.shape), np.empty(whole.shape))
    places, whole_places = [(zones, zones), (zones, zones), b, ("nodata",) * 2][random.integers(4)]
    found, said = outcome(lambda: tiled.report(places, mainland=a[0], at=level))
    expected, meant = outcome(lambda: whole.report(whole_places, mainland=a[1], at=level))
    assert said == meant
    if expected is not None:
        assert_tables(found, expected)


def test_a_channel_that_winds_across_every_seam_takes_no_more_passes(one_thread):
    maze = np.full((31, 32), 9, np.uint8)
    maze[::2], maze[1::4, -1], maze[3::4, 0], maze[0, 5] = 1, 1, 1, 3
    lazy, reads = counting(maze, 8)

    def passes(call):
        reads.clear()
        found = call()
        return found, sum(reads.values()) / 16

    assert passes(lambda: repr(gf.flood(lazy))) == (
        "Flooding(shape=(31, 32), track='land', tiled=True)",
        0,
    )
    water, read = passes(lambda: gf.flood(lazy, sea=(0, 0), track="water"))
    assert 1 <= read <= 1.5  # The rest is a look for any ground that floods.
    assert passes(lambda: water.level.compute()[30, 0]) == (3, 1)
    assert passes(lambda: water.spill((30, 0))) == ((0, 5), 1 / 16)
    assert passes(lambda: (water.count_at(3), water.initial_count)) == ((1, 0), 1)
    assert passes(lambda: water.critical_time((0, 0), (30, 0))) == (3, 2 / 16)
    assert passes(lambda: (water.area_at(2), water.volume_at(2))) == ((4, 4), 1)
    assert passes(lambda: water.labels_at(3).max().compute()) == (1, 2)
    assert passes(lambda: (water.times.tolist(), water.count_at(3))) == (([1], 1), 1)


def test_the_client_keeps_rims_and_not_cells(one_thread, monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")
    side = 1024
    noise = da.random.default_rng(0).random((side, side), np.float32, chunks=side // 2)
    land = gf.flood(da.where(noise < 0.2, np.nan, noise), sea=noise < 0.3)
    land.count_at(0.5), land.report(noise > 0.9, mainland=noise > 0.5, at=0.5)
    assert len(pickle.dumps((land, land.labels_at(0.6)))) < 100 * 8 * side
    assert len(land.times) > side**2 / 20


def test_wide_indices_empty_chunks_xarray_and_pickles(one_thread, monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    monkeypatch.setattr(grid, "INT32_CELLS", 1000)  # Tiles stay narrow; the whole does not.
    tiled = gf.flood(lazily(COAST, ((20, 0, 16), (25, 15))), sea="nodata")
    tiled, whole = pickle.loads(pickle.dumps(tiled)), gf.flood(COAST, sea="nodata")
    assert_counts(tiled, whole, [30, 50])
    assert_water(tiled, whole, [30, 50])
    assert tiled.labels_at(30).dtype == np.int64

    dem = xr.DataArray(COAST.astype(float), {"y": np.arange(36) * 5, "x": np.arange(40) * 5})
    tiled = gf.flood(dem.chunk(20), sea=dem.chunk(15) > 88)
    whole = gf.flood(dem, sea=dem > 88)
    assert tiled.area_at(89) == whole.area_at(89)
    found = tiled.to_xarray(tiled.level)
    assert isinstance(found.data, da.Array)
    xr.testing.assert_equal(found.compute(), whole.to_xarray(whole.level))
    assert gf.flood(da.zeros((0, 4))).times.tolist() == []


def test_cells_past_32_bits_keep_their_places(one_thread):
    """Only the tiles of a place are read, so the rest can be vast."""
    ground = da.map_blocks(
        lambda block_id=None: np.full((1, 1) if block_id != (1, 1) else (2, 2), 7, np.uint8),
        chunks=((70_000, 2), (70_000, 2)),
        meta=np.zeros((0, 0), np.uint8),
    )
    assert gf.flood(ground).spill((70_001, 70_000)) == (70_001, 70_000)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda lazy: gf.flood(lazy).events, "^events needs the whole grid in memory"),
        (lambda lazy: gf.flood(lazy).largest_at(1), "^largest_at needs"),
        (lambda lazy: gf.flood(lazy).weighted_events(1), "^weighted_events needs"),
        (lambda lazy: gf.flood(lazy).plot(origin=(0, 0)), "^a picture needs"),
        (lambda lazy: gf.flood(lazy, min_size=2), "^`min_size` needs"),
        (lambda lazy: gf.flood(lazy, wrap=1), "^`wrap` needs"),
        (lambda lazy: gf.flood(lazy[None]), "A volume must be in memory"),
        (lambda lazy: gf.flood(lazy[0]), "must have 2 dimensions"),
        (lambda lazy: gf.flood(lazy * 1j), "must hold real numbers"),
        (lambda lazy: gf.flood(lazy, connectivity=6), "must be 4 or 8"),
        (lambda lazy: gf.flood(lazy[lazy[0] > 0]), "chunks of unknown size"),
        (lambda lazy: gf.flood(lazy, sea=lazy), "must be boolean, not float64"),
        (lambda lazy: gf.flood(lazy, sea=lazy[1:] > 0), r"mask has shape \(999999, 1000000\)"),
        (lambda lazy: gf.flood(lazy, sea=(0, 10**6)), "is outside the grid"),
    ],
)
def test_refusals_come_before_any_work(call, words):
    with pytest.raises(gf.InputError, match=words):
        call(da.ones((10**6, 10**6), chunks=500_000))


def test_the_ends_of_64_bits_are_nodata_or_refused():
    values = NOISE.astype(np.int64)
    values[30, 22] = -(2**63)
    tiled = gf.flood(lazily(values, 20), nodata=-(2**63))
    assert tiled.count_at(0) == gf.flood(values, nodata=-(2**63)).count_at(0)
    with pytest.raises(gf.InputError, match="at row 30, column 22 is too far from 0"):
        gf.flood(lazily(values, 20)).count_at(0)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sea", "levels"),
    [
        ("dem_Columbia.tif", None, [500, 1000, 2000]),
        ("dem_Columbia.tif", "bottom", [10, 2, 500]),
        ("prairie_lidar.tif", "edges", [395, 390, 400]),
        ("rhine_elv0.tif", "nodata", [200, 0, 1000]),
    ],
)
def test_real_dems(shared, name, sea, levels):
    rasters = [gf.io.read(shared / "data" / name, chunks=side) for side in (257, None)]
    tiled, whole = (gf.flood(raster, sea=sea) for raster in rasters)
    assert_counts(tiled, whole, levels)
    assert_water(tiled, whole, levels)
    heights = rasters[1].values
    peak = np.unravel_index(heights.argmax(), heights.shape)
    low = tuple(raster.values < np.ma.median(heights) for raster in rasters)
    assert_places(tiled, whole, (peak, peak), low, levels[0])
    zones = np.zeros(heights.shape, int)
    zones[::37, ::41].flat = np.arange(zones.size)
    towns = gf.io.read_places(zones, rasters[1])
    assert_tables(*(one.report(towns, mainland=peak, at=levels[0]) for one in (tiled, whole)))


@pytest.mark.slow
def test_a_worker_killed_in_each_pass_changes_nothing(cluster, tmp_path):
    fuse = tmp_path / "fuse"
    die_once = dying_once(fuse, (1, 1))
    values = NOISE.astype(np.int8)
    whole = gf.flood(values, sea="left")
    with Client(cluster):
        fuse.touch()
        tiled = gf.flood(lazily(values, 12).map_blocks(die_once, dtype=values.dtype), sea="left")
        assert not fuse.exists()
        fuse.touch()
        assert_water(tiled, whole, [30, 50])
        assert not fuse.exists()
        assert_counts(tiled, whole, [30, 50])
