"""A flood on Dask equals the flood in memory, however the raster is cut and wherever it runs."""

import warnings

import dask
import dask.array as da
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_tiled import cluster, ragged  # noqa: F401

import gridfate as gf
from gridfate._kernels import jit

NOISE = np.random.default_rng(3).integers(-40, 90, (36, 40)).astype(np.int16)
COAST = np.ma.masked_where((NOISE < -25) | (np.arange(40) < NOISE[:, :1] % 9), NOISE)


@pytest.fixture
def one_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def lazily(values, chunks):
    return da.from_array(values, chunks, asarray=False, name=False)


def assert_rasters(pairs):
    lazy, expected = zip(*pairs, strict=True)
    for array, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert isinstance(array, da.Array)
        assert array.dtype == found.dtype == wanted.dtype
        assert np.array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted))
        assert np.array_equal(np.ma.getdata(found), np.ma.getdata(wanted))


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
    shape = tuple(random.integers(1, 11, 2))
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


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_counts_and_water_under_any_chunking(mode, one_thread, seed):
    tiled, whole, levels = some_floods(np.random.default_rng([seed, jit.mode == "never"]))
    if whole is not None:
        assert_counts(tiled, whole, levels)
        assert_water(tiled, whole, levels)


@settings(max_examples=30)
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
