"""`flood` with no sea, held against labelling at every level."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

import gridfate as gf

from support.compare import check_flood
from support.grids import connectivities, every_grid, min_sizes, scenes
from support.marks import slow_if_compiled


@pytest.mark.slow
@pytest.mark.parametrize(("track", "connectivity"), [("land", 4), ("water", 8)])
def test_every_tiny_flood(half, track, connectivity):
    for surface in half(every_grid([0, 1, 2], (2, 3)), every_grid([0, 1], (3, 3))):
        check_flood(surface, track, connectivity=connectivity)


@given(
    scenes(),
    st.sampled_from(["land", "water"]),
    st.sampled_from([2, 3, 5, 40]),
    st.sampled_from(["i1", ">i4", "f4", "f8"]),
    connectivities,
    min_sizes,
)
def test_flood(engine, scene, track, levels, dtype, connectivity, min_size):
    random, shape, places = scene
    surface = (random.integers(0, levels, shape) - levels // 2).astype(dtype)
    if surface.dtype.kind == "f":
        surface = np.where(random.random(shape) < 0.1, np.nan, surface / 7).astype(dtype)
    check_flood(surface, track, 2, places, connectivity=connectivity, min_size=min_size)


@pytest.mark.parametrize("connectivity", [4, 8])
@pytest.mark.parametrize("dtype", ["f4", "f8", "u1"])
def test_labels_match_scipy(dtype, connectivity):
    surface = (np.random.default_rng(1).random((900, 1100)) * 200).astype(dtype)
    result = gf.flood(surface, connectivity=connectivity)
    structure = ndimage.generate_binary_structure(2, connectivity // 4)
    for level in (20, 81, 118, 190):
        labels, count = ndimage.label(surface > level, structure)
        assert result.count_at(level) == count
        assert np.array_equal(result.labels_at(level), labels)


@slow_if_compiled
@pytest.mark.parametrize("track", ["land", "water"])
@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "?"])
@pytest.mark.filterwarnings("ignore:.*If it marks missing")
def test_levels_are_exact_at_the_ends_of_each_type(mode, dtype, track):
    if dtype == "?":
        levels = [False, True]
    elif dtype[0] == "f":
        info = np.finfo(dtype)
        levels = [info.min, -info.smallest_subnormal, -0.0, 0.0, 1, 1 + info.eps, info.max, np.inf]
    else:
        info = np.iinfo(dtype)
        levels = [info.min, info.min + 1, 5, info.max - 2, info.max - 1, info.max]
    surface = np.random.default_rng(3).choice(np.array(levels, dtype), (6, 7))
    check_flood(surface, track, places=[(0, 0), (5, 6), (2, 3)])


def test_a_level_or_nodata_is_cast_to_a_float_grid():
    surface = np.float32([[0.1, 0.3, 0.1]])
    assert gf.flood(surface, track="water").count_at(np.float64(0.1)) == 2
    assert gf.flood(surface, nodata=np.float64(0.3)).initial_count == 2
    assert gf.flood(surface).count_at(1e300) == 0
    assert gf.flood([[1, 3, 1]], track="water").count_at(2.9) == 2
    assert gf.flood(np.uint8([[1, 241, 1]]), nodata=-9999).initial_count == 1


@pytest.mark.parametrize(
    ("connectivity", "level"), [(4, 0.5933145443656), (8, 0.40783333139712263)]
)
def test_percolation(connectivity, level):
    surface = np.random.RandomState(0).random_sample((256, 256))
    rows = np.indices(surface.shape)[0]
    water = gf.flood(surface, track="water", connectivity=connectivity)
    assert water.critical_time(rows == 0, rows == 255) == level
