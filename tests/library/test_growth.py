"""`grow` and `grow_points`, held against spreading a year at a time, and against SciPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import gridfate as gf

from support.compare import check_growth
from support.grids import connectivities, every_grid, scenes


@pytest.mark.slow
@pytest.mark.parametrize("connectivity", [4, 8])
def test_every_tiny_growth(half, connectivity):
    for sources in half(every_grid([0, 1], (3, 3), (6, 1)), every_grid([0, 1, 9], (2, 3))):
        check_growth(sources, nodata=9, connectivity=connectivity)


@given(scenes(), st.booleans(), st.booleans(), connectivities)
def test_growth(engine, scene, walled, gaps, connectivity):
    random, shape, places = scene
    sources = random.choice([0, 1, 5, 9 * gaps], shape, p=[0.8, 0.06, 0.06, 0.08])
    walls = random.random(shape) < 0.25 if walled else None
    check_growth(sources, walls, 9, places, connectivity)


@given(st.integers(0, 2**32), st.integers(2, 60), st.sampled_from([3, 6, 12, 40, 10**9]))
def test_points_match_single_linkage(mode, seed, count, width):
    points = np.random.default_rng(seed).integers(-width // 2, width // 2, (count, 2))
    result = gf.grow_points(points)
    distances = pdist(points, "cityblock")
    expected = hierarchy.linkage(distances // 2, "single")

    links = result.links
    assert links["distance"].tolist() == hierarchy.linkage(distances, "single")[:, 2].tolist()
    assert (np.abs(points[links["a"]] - points[links["b"]]).sum(1) == links["distance"]).all()
    hierarchy.is_valid_linkage(result.linkage(), throw=True)
    assert (hierarchy.cophenet(result.linkage()) == hierarchy.cophenet(expected)).all()
    sizes = [node.count for node in hierarchy.to_tree(result.linkage(), rd=True)[1][count:]]
    assert result.linkage()[:, 3].tolist() == sizes


@given(st.integers(0, 2**32), st.integers(1, 25))
def test_points_match_the_grid(seed, count):
    points = np.random.default_rng(seed).integers(0, 30, (count, 2))
    sources = np.zeros((30, 30), bool)
    sources[tuple(points.T)] = True
    on_plane, on_grid = gf.grow_points(points), gf.grow(sources)
    for name in ("initial_count", "merge_year", "times", "counts"):
        assert np.array_equal(getattr(on_plane, name), getattr(on_grid, name))
    assert on_plane.count_at(3) == on_grid.count_at(3)


def test_few_points():
    assert (gf.grow_points([]).merge_year, gf.grow_points([]).initial_count) == (None, 0)
    assert gf.grow_points([]).linkage().shape == gf.grow_points([(5, 5)]).linkage().shape == (0, 4)
    assert gf.grow_points([(5, 5)]).merge_year == gf.grow_points([(5.0, 5.0)] * 3).merge_year == 0
