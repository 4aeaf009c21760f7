"""Each step of the sweep does what a plain statement of it would."""

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf
from gridfate import runtime
from gridfate._engine.frame import Frame
from gridfate._engine.sweep import sweep
from gridfate._engine.sweep.critical import NeighbourScan
from gridfate._engine.sweep.forest import spanning_parts
from gridfate._kernels.sweep.merges import Saddles

pytestmark = pytest.mark.usefixtures("mode")


@pytest.mark.parametrize("connectivity", [4, 8])
def test_a_saddle_has_several_groups_of_earlier_neighbours(connectivity):
    frame, touching = Frame((3, 3)), ndimage.generate_binary_structure(2, connectivity // 4)
    for ring in range(256):
        earlier = np.insert(ring >> np.arange(8) & 1, 4, 0).reshape(3, 3)
        key = frame.new(np.int32, gf.NEVER)
        frame.inside(key)[:] = 2 - 2 * earlier
        key[12] = 1
        [found] = NeighbourScan(key, frame, connectivity).of_strip(slice(0, 3))
        groups = set(ndimage.label(earlier, touching)[0][touching]) - {0}
        assert (12 in found.saddles) == (len(groups) > 1)


def kruskal(key, first, second):
    piece, needed = {node: node for node in (*first, *second)}, []
    for link in np.argsort(key, kind="stable"):
        one, other = piece[first[link]], piece[second[link]]
        if one != other:
            piece = {node: one if own == other else own for node, own in piece.items()}
            needed.append(link)
    return sorted(needed)


@pytest.mark.parametrize(("dtype", "step"), [(np.int32, 2**29), (np.int64, 2**61)])
@pytest.mark.parametrize("seed", range(6))
def test_the_forest_is_kruskals_with_ties_in_order(dtype, step, seed):
    random, firsts = np.random.default_rng(seed), [1, 30, 30, 70, 100]
    shared, strips = random.random(100) < seed / 6, []
    for strip in range(4):
        nodes = np.union1d(np.arange(*firsts[strip : strip + 2]), np.flatnonzero(shared))
        ends = random.choice(nodes, (2, 2 * len(nodes))).astype(np.int32)
        ends = ends[:, ends[0] != ends[1]]
        cell = 1000 * strip + np.arange(ends.shape[1], dtype=np.int32)
        strips.append(Saddles(step * random.integers(-3, 4, len(cell), dtype), cell, *ends.copy()))
    links = sweep.joined(strips)
    forest = sweep.joined(spanning_parts(strips.__getitem__, firsts, shared, np.int32))
    needed = kruskal(links.key, links.first, links.second)
    assert np.array_equal(forest, np.array(links)[:, needed])


def test_weights_across_a_seam_are_added_from_a_saddles_first_side():
    """A saddle of the last row joins the cells above it, across the seam, and then to its left."""
    surface, weights = np.full((5, 2), np.nan), np.zeros((5, 2))
    for cell, weight in {(3, 1): 1e16, (0, 1): -1e16, (4, 0): 1}.items():
        surface[cell], weights[cell] = 0, weight
    surface[4, 1] = 1
    [event] = gf.flood(surface, track="water", wrap=0).weighted_events(weights)
    assert (event["parts"], event["size"]) == (3, 1)


@pytest.mark.parametrize("shape", [(23, 19), (40, 1), (9, 5, 4)])
@pytest.mark.parametrize("first", [0.5, np.nan])
def test_strips_that_share_basins_give_the_pieces_of_each_level(monkeypatch, shape, first):
    monkeypatch.setattr(runtime, "SLICE", 24)
    monkeypatch.setattr(sweep, "STRIP_ROWS", 4)
    random = np.random.default_rng(0)
    surface = np.round(3 * random.standard_normal(shape) + np.indices(shape)[0] / 2)
    surface[random.random(shape) < 0.1], surface.flat[0] = np.nan, first
    flood = gf.flood(surface, track="water")
    swept = flood._solver.sweep
    one_by_one = swept.basins_of(np.arange(swept.frame.size))
    assert np.array_equal(one_by_one, swept.basin)
    for level in range(-9, 25):
        labels, count = ndimage.label(surface <= level)
        assert flood.count_at(level) == count
        assert np.array_equal(flood.labels_at(level), labels)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8"])
@pytest.mark.parametrize("track", ["land", "water"])
def test_floats_of_both_signs_become_keys_in_their_places(dtype, track):
    surface = np.random.default_rng(0).standard_normal((3, 4, 5)).astype(dtype)
    surface[1, 2, :4] = -np.inf, -0.0, 0, np.inf
    assert np.array_equal(gf.flood(surface, track=track).level, surface)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_may_start_at_any_byte(mode, dtype):
    levels = np.array([[-3, 4, 1, 9]], dtype)
    shifted = np.frombuffer(b"\0" + levels.tobytes(), dtype, offset=1).reshape(levels.shape)
    assert not shifted.flags.aligned
    assert gf.flood(shifted, sea="left").level.tolist() == [[-3, 4, 4, 9]]
