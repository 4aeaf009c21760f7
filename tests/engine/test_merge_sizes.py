"""Sizes and necks of merges, on grids large enough for long paths and crowded buckets."""

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf
from gridfate import runtime
from gridfate._engine.sweep import placing

SHAPE = (26, 30)


def surfaces(seed):
    noise = np.random.default_rng(seed).standard_normal(SHAPE)
    return {
        "float32": noise.astype(np.float32),
        "float64": noise + np.arange(SHAPE[1]) / 4,
        "plateaus": (2 * noise).astype(np.int16),
        "crowded": np.where(noise > 0.5, 10**6 * noise, 20 * noise).astype(np.int32),
        "widest": (np.tanh(noise) * 9e18).astype(np.int64),
    }


@pytest.fixture(params=surfaces(0))
def surface(request, mode, monkeypatch):
    """Its first rows have no data, which leaves whole blocks of absent cells."""
    monkeypatch.setattr(runtime, "SLICE", 64)
    monkeypatch.setattr(placing, "BLOCK", 7)
    return np.ma.masked_array(surfaces(1)[request.param], np.indices(SHAPE)[0] < 2)


def merges_by_labelling(surface):
    """Each level's pieces that hold several older ones, with the masks of those, largest first."""
    for level in np.unique(surface.compressed()):
        old, _ = ndimage.label((surface < level).filled(False))
        new, _ = ndimage.label((surface <= level).filled(False))
        for whole in np.unique(new[(surface == level).filled(False)]):
            parts = [old == part for part in np.unique(old[new == whole]) if part]
            if len(parts) > 1:
                yield level, new == whole, sorted(parts, key=np.sum, reverse=True)


def test_sizes_and_necks(surface):
    result = gf.flood(surface, track="water")
    assert len(result.counts)  # The sweep that has given those serves events too.
    events, expected = result.events, list(merges_by_labelling(surface))
    assert len(events) == len(expected)
    assert events.tolist() == sorted(events.tolist())
    for level, whole, parts in expected:
        [event] = events[(events["time"] == level) & whole[events["row"], events["col"]]]
        sizes = [part.sum() for part in parts]
        assert event.tolist()[3:] == (whole.sum(), len(parts), *sizes[:2])
        one, other = map(ndimage.binary_dilation, parts[:2])
        touching = one & other & (surface == level).filled(False)
        if touching.any() and sizes[1] not in sizes[2:]:
            assert touching[event["row"], event["col"]]


def test_the_first_cell_that_touches_both_parts_replaces_a_neck_that_does_not(engine):
    """The parts first meet through the top row, in which no cell touches both."""
    heights = [[1, 1, 1], [0, 9, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0], [0, 1, 0]]
    assert gf.flood(heights, track="water").events.tolist() == [(1, 2, 1, 17, 2, 5, 5)]


@pytest.mark.parametrize("least", [2, 9])
def test_counts_of_large_pieces(surface, least):
    result = gf.flood(surface, track="water", min_size=least)
    for level in np.unique(surface.compressed()):
        labels, _ = ndimage.label((surface <= level).filled(False))
        assert result.count_at(level.item()) == (np.bincount(labels.ravel())[1:] >= least).sum()


def test_weights_are_added_in_order_of_level(engine):
    """In order of position, the large weight would swallow the others."""
    result = gf.flood([[2, 1, 0, 3, 0]], track="water")
    [event] = result.weighted_events([[2.0**53, 1, 1, 4, 8]])
    assert event.tolist()[3:] == (2**53 + 14, 2, 2**53 + 2, 8)
