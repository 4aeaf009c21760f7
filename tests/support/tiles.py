"""Rasters in tiles, and ways to watch or upset the work on them."""

import os
import signal
from collections import Counter

import dask
import dask.array as da
import numpy as np

CODES = np.random.default_rng(5).choice([*range(1, 10)] * 3 + [255], (60, 70)).astype(np.uint8)
NOISE = np.random.default_rng(3).integers(-40, 90, (36, 40)).astype(np.int16)
COAST = np.ma.masked_where((NOISE < -25) | (np.arange(40) < NOISE[:, :1] % 9), NOISE)


def ragged(random, shape):
    cuts = (
        np.flatnonzero(random.random(size - 1) < random.choice([0.15, 0.4, 1])) for size in shape
    )
    return tuple(
        tuple(np.diff([0, *(c + 1), n]).tolist()) for c, n in zip(cuts, shape, strict=True)
    )


def lazily(values, chunks):
    return da.from_array(values, chunks, asarray=False, name=False)


def counting(values, chunks):
    """A Dask array, and how often each of its tiles has been read."""
    reads = Counter()

    def read(block, block_id=None):
        reads[block_id] += 1
        return block

    return lazily(values, chunks).map_blocks(read, meta=values[:0, :0]), reads


def dying_once(fuse, tile):
    """A function for `map_blocks` that kills its worker at a tile, if the file `fuse` exists."""

    def die_once(block, block_id=None):
        if block_id == tile and fuse.exists():
            fuse.unlink()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    return die_once


def assert_same_drainage(tiled, whole, weights=None):
    assert (tiled.count, tiled.longest_path) == (whole.count, whole.longest_path)
    assert tiled.sinks.dtype == whole.sinks.dtype
    assert tiled.sinks.tolist() == whole.sinks.tolist()
    lazy = [tiled.labels, tiled.steps, tiled.accumulation()]
    expected = [whole.labels, whole.steps, whole.accumulation()]
    for array, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert isinstance(array, da.Array)
        assert array.dtype == found.dtype == wanted.dtype
        assert np.array_equal(found, wanted)
    if weights is not None:
        assert np.allclose(tiled.accumulation(weights), whole.accumulation(np.asarray(weights)))
        assert np.allclose(tiled.totals(weights), whole.totals(np.asarray(weights)))


def assert_rasters(pairs):
    """In each pair, a Dask array has the type, the mask and the cells of an array in memory."""
    lazy, expected = zip(*pairs, strict=True)
    for array, found, wanted in zip(lazy, dask.compute(*lazy), expected, strict=True):
        assert isinstance(array, da.Array)
        assert array.dtype == found.dtype == wanted.dtype
        assert np.array_equal(np.ma.getmaskarray(found), np.ma.getmaskarray(wanted))
        np.testing.assert_array_equal(np.ma.getdata(found), np.ma.getdata(wanted))
