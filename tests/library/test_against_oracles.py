"""Every tiny grid, and seeded larger ones over all options, in each way the kernels run."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import gridfate as gf
from gridfate._compile import jit

from support.compare import COMPASS, check_drainage, check_erosion, check_flood, check_growth


def every_grid(values, *shapes):
    for shape in shapes:
        for choice in itertools.product(values, repeat=shape[0] * shape[1]):
            yield np.array(choice).reshape(shape)


@pytest.fixture
def half(mode):
    """Every other grid: the two modes share them out."""
    return lambda *grids: itertools.islice(itertools.chain(*grids), jit.mode == "always", None, 2)


@st.composite
def scenes(draw):
    """A random generator, a shape, and places on it. NumPy fills grids more evenly."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.integers(1, 9)), draw(st.integers(1, 9)))
    cell = tuple(int(random.integers(size)) for size in shape)
    return random, shape, [cell, random.random(shape) < 0.15, (cell[0], 0)]


connectivities = st.sampled_from([4, 8])
min_sizes = st.sampled_from([1, 1, 2, 3, 6])


@pytest.mark.parametrize("lakes", [True, False])
def test_every_tiny_iceberg(half, lakes):
    for heights in half(every_grid([0, 2, 5], (2, 3), (1, 4)), every_grid([0, 3], (3, 3))):
        check_erosion(heights, lakes=lakes)


@pytest.mark.parametrize("connectivity", [4, 8])
def test_every_tiny_growth(half, connectivity):
    for sources in half(every_grid([0, 1], (3, 3), (6, 1)), every_grid([0, 1, 9], (2, 3))):
        check_growth(sources, nodata=9, connectivity=connectivity)


@pytest.mark.parametrize(("track", "connectivity"), [("land", 4), ("water", 8)])
def test_every_tiny_flood(half, track, connectivity):
    for surface in half(every_grid([0, 1, 2], (2, 3)), every_grid([0, 1], (3, 3))):
        check_flood(surface, track, connectivity=connectivity)


def test_every_tiny_drainage(half):
    steps = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
    for letters in half(every_grid("UDLR", (2, 3), (1, 3), (3, 1))):
        check_drainage(gf.drain(letters), {c: steps[v] for c, v in np.ndenumerate(letters)})


@given(scenes(), st.booleans(), st.booleans(), st.integers(0, 3), connectivities, min_sizes)
def test_erosion(engine, scene, lakes, walled, rate_kind, connectivity, min_size):
    random, shape, places = scene
    heights = random.integers(1, 10, shape) * (random.random(shape) < 0.8)
    rate = [1, 2, 0.3, random.integers(1, 9, shape) / 10][rate_kind]
    check_erosion(
        heights if rate_kind < 2 else heights * 3 / 10,
        rate=rate,
        lakes=lakes,
        walls=random.random(shape) < 0.3 if walled else None,
        nodata=3,
        places=places,
        connectivity=connectivity,
        min_size=min_size,
    )


def test_erosion_of_a_long_lake_that_opens_a_year_sooner_at_its_far_end(engine):
    heights, walls = np.zeros((8, 4), int), np.ones((8, 4), bool)
    heights[0, 1], heights[1, 2], heights[7, 1] = 3, 5, 2
    walls[:, 1] = walls[1, 2] = False
    check_erosion(heights, lakes=False, walls=walls)


@given(scenes(), st.booleans(), st.booleans(), connectivities)
def test_growth(engine, scene, walled, gaps, connectivity):
    random, shape, places = scene
    sources = random.choice([0, 1, 5, 9 * gaps], shape, p=[0.8, 0.06, 0.06, 0.08])
    walls = random.random(shape) < 0.25 if walled else None
    check_growth(sources, walls, 9, places, connectivity)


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


@given(scenes(), st.sampled_from(sorted(gf.ENCODINGS)), st.booleans(), st.booleans())
def test_drainage(engine, scene, name, south_up, real):
    random, shape, _ = scene
    encoding = gf.ENCODINGS[name]
    steps = [(-rows if south_up else rows, cols) for rows, cols in COMPASS]
    meaning = dict(zip(encoding.directions, steps, strict=True)) | dict.fromkeys(encoding.pits)
    codes = random.choice([*encoding.directions * 3, *encoding.pits, *encoding.nodata, 999], shape)
    arrows = {cell: meaning[code] for cell, code in np.ndenumerate(codes) if code in meaning}
    weights = random.integers(-9, 99, shape)
    result = gf.drain(codes, encoding=name, nodata=999, south_up=south_up)
    check_drainage(result, arrows, weights / 4 if real else weights)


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


@given(st.integers(0, 2**32), st.sampled_from([300, 10**5, 10**8]))
def test_tall_ice_obeys_the_melting_equation(engine, seed, tallest):
    """Too many years to walk through, but only the true melt years satisfy this."""
    heights = np.random.default_rng(seed).integers(1, tallest, (7, 8))
    year = gf.erode(heights).melt_year.astype(np.int64)
    framed = np.pad(year, 1)
    sides = [framed[:-2, 1:-1], framed[2:, 1:-1], framed[1:-1, :-2], framed[1:-1, 2:]]
    assert (sum(np.maximum(year - side, 0) for side in sides) >= heights).all()
    assert (sum(np.maximum(year - 1 - side, 0) for side in sides) < heights).all()
