"""The parts that tiled floods are built of."""

import dask.array as da
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate.tiled.joining import joining_keys
from gridfate.tiled.tiling import Each, Step, Tiling

from support.compare import fewer
from support.tiles import ragged

pytestmark = pytest.mark.usefixtures("one_thread")


ABSENT = np.iinfo(np.int32).max


@fewer(3)
@given(st.integers(0, 2**32), st.sampled_from([4, 8]))
def test_joining_keys_under_any_chunking(mode, seed, connectivity):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 12, 2))
    keys = random.choice([*range(-3, 9), ABSENT, ABSENT], shape).astype(np.int32)
    sources, chunks = random.random(shape) < 0.05, ragged(random, shape)
    lazy = da.from_array(keys, chunks)
    tiling = Tiling(lazy, "keys")
    step = joining_keys(tiling, lazy, da.from_array(sources, chunks), np.int32, connectivity)
    whole = gf.flood(keys, track="water", nodata=ABSENT, connectivity=connectivity)
    expected = whole.critical_times(sources).filled(ABSENT)
    assert np.array_equal(tiling.raster(step, np.int32).compute(), expected)


@fewer(3)
@given(st.integers(0, 2**32))
def test_a_halo_has_the_cells_around_each_tile(seed):
    random = np.random.default_rng(seed)
    values = random.integers(0, 99, random.integers(1, 8, 2))
    lazy = da.from_array(values, ragged(random, values.shape))
    tiling, padded = Tiling(lazy, "values"), np.pad(values, 1, constant_values=-1)
    found = tiling.ask(tiling.with_halo(lazy, -1))
    for (rows, cols, _), block in zip(tiling.windows.values, found, strict=True):
        assert np.array_equal(block, padded[rows.start : rows.stop + 2, cols.start : cols.stop + 2])


def test_a_step_that_two_others_share_runs_once_a_tile():
    calls = []

    def scaled(block, by):
        calls.append(by)
        return block * by

    ones = da.ones((10, 2), int, chunks=1)
    tiling, shared = Tiling(ones, "ones"), Step(scaled, ones, Each(range(20)))
    assert tiling.total(Step(np.add, Step(np.sum, shared), Step(np.max, shared))) == 380
    assert sorted(calls) == list(range(20))
