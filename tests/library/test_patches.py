"""`connect` against Shapely and SciPy, in each way the kernels run."""

import math
import pickle
import warnings

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.cluster import hierarchy

import gridfate as gf
from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.patches import indices, least_cost, links, searches

from support import patch_oracles as oracle
from support.compare import fewer

SIDES = [(1, 1), (30, 30), (2, 3), (0.7, 0.1), (13.9989, 14.0003), (1, math.pi)]
UTM = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")


def drawn(*rows):
    return np.array([[int(cell != ".") for cell in row] for row in rows])


# Two rings round a dot, a corner touch, and a diagonal of them.
NESTED = drawn(
    "#########..#..",
    "#.......#.#...",
    "#.#####.#..#..",
    "#.#...#.#...#.",
    "#.#.#.#.#.....",
    "#.#...#.#.....",
    "#.#####.#.....",
    "#.......#.....",
    "#########.....",
    ".........#...#",
)


@st.composite
def landscapes(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = tuple(random.integers(1, 14, 2))
    habitat = random.random(shape) < random.choice([0.05, 0.15, 0.3, 0.55])
    options = {
        "spacing": SIDES[random.integers(len(SIDES))],
        "connectivity": int(random.choice([4, 4, 8])),
        "min_size": int(random.choice([1, 1, 1, 2, 4])),
    }
    return (
        random,
        np.ma.MaskedArray(habitat, random.random(shape) < random.choice([0, 0.1])),
        options,
    )


def some_costs(random, shape):
    kinds = [
        np.ones(shape),
        random.choice([1, 10, 100], shape),
        10 ** random.uniform(0, 6, shape),
        random.choice([1e-3, 1e7], shape).astype(np.float32),
    ]
    return kinds[random.integers(len(kinds))]


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-11, atol=1e-11)


def cuts(distances):
    """Some distances that no two patches are apart, so that rounding decides nothing."""
    known = np.unique(np.append(distances[distances < math.inf], 0))
    return [*(known[[0, len(known) // 4, len(known) // 2]] * 1.000001 + 1e-7), 1e300]


def check_patches(result, labels, sides):
    assert_array_equal(result.labels, labels)
    cells = [np.argwhere(labels == patch) for patch in oracle.numbers(labels)]
    expected = [(at, *some[0], len(some)) for at, some in enumerate(cells, 1)]
    assert result.patches[["patch", "row", "col", "size"]].tolist() == expected
    close(result.patches["area"], result.patches["size"] * math.prod(sides))


def check_links(result, table, distances):
    assert table[["distance", "a", "b"]].tolist() == sorted(table[["distance", "a", "b"]].tolist())
    assert (table["a"] < table["b"]).all()
    close(table["distance"], distances[table["a"] - 1, table["b"] - 1])
    for end in "ab":
        assert_array_equal(result.labels[table[f"row_{end}"], table[f"col_{end}"]], table[end])


def check_groups(result, distances):
    check_links(result, result.tree, distances)
    lengths = oracle.tree_lengths(distances)
    close(result.tree["distance"], lengths)
    if len(lengths) == len(distances) - 1:
        close(result.merge_distance, max(lengths, default=0))
    else:
        assert result.merge_distance is None
    assert [result.count_at(length) for length in result.distances] == result.counts.tolist()
    assert_array_equal(result.counts, np.unique(result.counts)[::-1])
    for within in cuts(distances):
        groups, table = oracle.groups(distances, within), result.graph(within).links
        assert result.count_at(within) == result.graph(within).count == groups.max(initial=0)
        assert_array_equal(result.labels_at(within), np.append(0, groups)[result.labels])
        check_links(result, table, distances)
        assert len(table) == np.triu(distances <= within, 1).sum()
    assert set(result.tree.tolist()) <= set(table.tolist())


def check_rasters(result, reaches):
    reach = np.min(reaches, axis=0) if reaches else np.full(result.shape, np.inf)
    close(result.reach, reach)
    by_owner = np.array([np.full(result.shape, np.inf), *reaches])
    close(np.take_along_axis(by_owner, result.owner[None], 0)[0], reach)
    assert_array_equal(result.owner == 0, reach == np.inf)
    if len(reaches) > 1:
        through = reaches[0] + reaches[-1]
        least = through.min() if through.min() < np.inf else 0
        close(result.corridor(len(reaches), 1) + least, through)


def check_way(way, link):
    assert (*way[0], *way[-1]) == link[["row_a", "col_a", "row_b", "col_b"]].item()
    assert (np.abs(np.diff(way, axis=0)).max(axis=1) == 1).all()


def check_straight(habitat, spacing, **options):
    result = gf.connect(habitat, spacing=spacing, **options)
    labels = oracle.patches_of(np.ma.filled(habitat, 0), **options)
    check_patches(result, labels, spacing)
    check_groups(result, oracle.straight_distances(labels, spacing))
    check_rasters(
        result, [oracle.straight_reach(labels == k, spacing) for k in oracle.numbers(labels)]
    )
    table = result.graph(math.inf).links[:40]
    for link, line in zip(table, result.lines(table), strict=True):
        way = result.path(link["a"], link["b"])
        check_way(way, link)
        ends = [oracle.square(cell, spacing) for cell in way[[0, -1]]]
        close(shapely.distance(*ends), link["distance"])
        points = shapely.points(((line + 0.5) * spacing)[:, ::-1])
        close(shapely.distance(points, ends), 0)
        if link["distance"]:
            close(shapely.distance(*points), link["distance"])


def check_by_cost(habitat, cost, walls, spacing, **options):
    result = gf.connect(habitat, cost=cost, walls=walls, spacing=spacing, **options)
    blocked = walls | np.ma.getmaskarray(habitat)
    labels = oracle.patches_of(np.ma.filled(habitat, 0) & ~blocked, **options)
    cost = np.where(blocked, np.inf, cost.astype(float))
    reaches = [
        oracle.cost_reach(labels == patch, cost, spacing) for patch in oracle.numbers(labels)
    ]
    check_patches(result, labels, spacing)
    check_groups(result, oracle.cost_distances(labels, reaches))
    check_rasters(result, reaches)
    table = result.graph(math.inf).links[::-1]
    for at, (link, way) in enumerate(zip(table, result.lines(table), strict=True)):
        check_way(way, link)
        close(oracle.cost_of(way, cost, spacing), link["distance"])
        if at in (0, len(table) // 2, len(table) - 1):
            assert_array_equal(result.path(link["b"], link["a"]), way[::-1])


@fewer(3)
@given(landscapes())
def test_straight_lines(engine, landscape):
    _, habitat, options = landscape
    check_straight(habitat, **options)


@fewer(3)
@given(landscapes())
def test_cheapest_ways(engine, landscape):
    random, habitat, options = landscape
    walls = random.random(habitat.shape) < random.choice([0, 0.2, 0.5])
    check_by_cost(habitat, some_costs(random, habitat.shape), walls, **options)


@pytest.mark.parametrize("sides", [(1, 1), (2, 3), (1, math.pi)])
def test_patches_in_holes_and_at_corners(engine, sides):
    check_straight(NESTED, sides)
    costs = np.random.default_rng(0).choice([1, 10, 100], NESTED.shape)
    check_by_cost(NESTED == 1, costs, np.zeros(NESTED.shape, bool), sides)


@fewer(3)
@given(landscapes(), st.sampled_from([0.05, 0.5, 1]), st.booleans())
def test_indices_against_removing_each_patch(engine, monkeypatch, landscape, probability, by_cost):
    monkeypatch.setattr(indices, "BATCH_STEPS", 50)
    random, habitat, options = landscape
    result = gf.connect(
        habitat, cost=some_costs(random, habitat.shape) if by_cost else None, **options
    )
    areas, table = result.patches["area"], result.graph(math.inf).links
    distances = np.full((result.count, result.count), np.inf)
    distances[table["a"] - 1, table["b"] - 1] = table["distance"]
    distances = np.minimum(distances, distances.T)
    within = cuts(distances)[random.integers(3)]
    at = within * random.choice([1, 0.3])
    graph = result.graph(within, probability=probability, at=None if at == within else at)

    chances = oracle.likeliest(distances, within, probability, at)
    total, whole = areas @ chances @ areas, habitat.count() * math.prod(options["spacing"])
    close(result.landscape_area, whole)
    close(graph.pc * whole**2, total)
    close(graph.eca**2, total)
    close(graph.iic * whole**2, areas @ (1 / (1 + oracle.fewest_links(distances, within))) @ areas)
    shares = graph.importance
    assert_array_equal(shares["patch"], result.patches["patch"])
    close(
        shares["dpc"],
        1 - oracle.totals_without_each(distances, areas, within, probability, at) / total,
    )
    close(shares["intra"], areas**2 / total)
    close(shares["flux"], 2 * areas * (chances @ areas - areas) / total)
    close(shares["connector"], shares["dpc"] - shares["intra"] - shares["flux"])
    assert (shares["connector"] >= 0).all()


def test_a_stepping_stone_by_hand():
    graph = gf.connect([[1, 1, 0, 1, 0, 1, 1]]).graph(1)
    # Areas 2, 1, 2: 9 within patches, 2 x (1 + 1) to the middle, and 2 x 4 x 0.25 through it.
    assert (graph.pc, graph.eca, graph.iic) == pytest.approx((15 / 49, 15**0.5, (13 + 8 / 3) / 49))
    assert graph.importance[1].item() == pytest.approx((2, 7 / 15, 1 / 15, 4 / 15, 2 / 15))


def test_a_stepping_stone_is_credited_when_groups_are_numbered_in_between():
    """Patches 1, 3 and 4 are a chain down the left, and 2 lies alone."""
    habitat = np.zeros((5, 5), bool)
    habitat[[0, 0, 2, 4], [0, 4, 0, 0]] = True
    shares = gf.connect(habitat).graph(1).importance
    # Of 6.5 in all, 4 is within patches, 4 x 0.5 between neighbours, and 2 x 0.25 through patch 3.
    close(shares["connector"] * 6.5, [0, 0, 0.5, 0])
    close(shares["dpc"] * 6.5, [2.5, 1, 3.5, 2.5])


def blobs(shape, seed=0):
    random = np.random.default_rng(seed)
    field = ndimage.gaussian_filter(random.standard_normal(shape), 1.2)
    return field > np.quantile(field, 0.85), random.choice([1, 1, 3, 50], shape)


def everything(habitat, cost):
    result = gf.connect(habitat, cost=cost, spacing=(2, 3))
    graph = result.graph(result.merge_distance)
    rasters = [result.labels, result.reach, result.owner, result.corridor(1, 5)]
    tables = [result.tree, graph.links, graph.importance, *result.lines(graph.links)]
    return [array.tolist() for array in rasters + tables], graph.pc, graph.iic


@pytest.mark.parametrize("by_cost", [False, True])
def test_every_digit_is_the_same_however_the_work_is_done(engine, monkeypatch, by_cost):
    habitat, cost = blobs((40, 50))
    found = everything(habitat, cost if by_cost else None)
    monkeypatch.undo()
    assert found == everything(habitat, cost if by_cost else None)


@pytest.mark.slow
def test_a_landscape_of_several_strips_and_batches(monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")
    monkeypatch.setattr(runtime, "SLICE", 1 << 12)
    monkeypatch.setattr(least_cost, "STRIP_ROWS", 16)
    habitat, cost = blobs((90, 70))
    check_straight(habitat, (2, 3))
    check_by_cost(habitat, cost, cost == 50, (2, 3))


@pytest.mark.parametrize("seed", range(4))
def test_a_straight_tree_of_far_patches(mode, seed):
    """Their searches widen several times, and each round starts from the last one's bounds."""
    result = gf.connect(np.random.default_rng(seed).random((150, 150)) < 0.003)
    distances = oracle.straight_distances(result.labels, (1, 1))
    close(result.tree["distance"], oracle.tree_lengths(distances))


def test_a_search_that_outgrows_its_queue_starts_again(mode, monkeypatch):
    monkeypatch.setattr(runtime, "SLICE", 16)
    comb = np.zeros((5, 150), bool)
    comb[0, :3] = comb[2] = comb[4, 140] = comb[4, 0] = True
    check_by_cost(comb, np.ones(comb.shape), np.zeros_like(comb), (1, 1))


def test_the_nearest_of_equal_patches_is_the_lowest(engine):
    habitat = np.random.default_rng(1).random((24, 30)) < 0.04
    result = gf.connect(habitat, spacing=(0.2, 0.3))
    reaches = [oracle.straight_reach(result.labels == k, (2, 3)) for k in result.patches["patch"]]
    squares = np.rint(np.square(reaches))
    assert_array_equal(result.owner, squares.argmin(axis=0) + 1)
    assert len(np.unique(result.reach)) == len(np.unique(squares.min(axis=0)))


def test_equal_straight_links_go_to_the_lowest_pair(mode):
    lattice = np.kron(np.ones((4, 4)), [[1, 0], [0, 0]])
    pairs = [(1, 2), (1, 5), (2, 3), (2, 6), (3, 4), (3, 7), (4, 8)]
    pairs += [(patch, patch + 4) for patch in range(5, 13)]
    assert gf.connect(lattice).tree[["a", "b"]].tolist() == pairs


def test_a_distance_that_is_equal_but_for_rounding_counts():
    result = gf.connect([[1, 0, 0, 0, 1]], spacing=0.1)
    assert (result.count_at(0.3), len(result.graph(0.3).links)) == (1, 1)
    assert (result.count_at(0.3 - 1e-12), len(result.graph(0.3 - 1e-12).links)) == (2, 0)


def test_links_make_the_groups_of_the_tree_at_each_of_its_lengths():
    habitat, cost = blobs((30, 40))
    result = gf.connect(habitat, cost=cost / 7)
    for length, count in zip(result.distances, result.counts, strict=True):
        distances, table = np.full((result.count,) * 2, np.inf), result.graph(length).links
        distances[table["a"] - 1, table["b"] - 1] = 1
        assert oracle.groups(distances, 1).max() == count


def test_linkage_gives_scipy_the_groups():
    habitat, cost = blobs((30, 40))
    result = gf.connect(habitat, cost=cost, walls=np.indices(habitat.shape)[1] % 15 == 14)
    matrix = result.linkage()
    assert hierarchy.is_valid_linkage(matrix)
    assert np.isinf(matrix[:, 2]).sum() == 2
    for length in result.distances:
        theirs, ours = hierarchy.fcluster(matrix, length, "distance"), result.groups_at(length)
        assert len(set(zip(theirs, ours, strict=True))) == theirs.max() == ours.max()


@pytest.mark.parametrize("cost", [None, 1])
@pytest.mark.parametrize("habitat", [np.zeros((0, 0)), np.zeros((3, 0)), [[0, 0]], [[np.nan]]])
def test_no_habitat(engine, habitat, cost):
    result = gf.connect(habitat, cost=cost)
    graph = result.graph(5)
    assert (result.count, result.merge_distance, graph.count) == (0, None, 0)
    assert (graph.pc, graph.eca, graph.iic) == (0, 0, 0)
    tables = result.patches, result.tree, graph.links, graph.importance, result.linkage()
    assert [len(rows) for rows in (*tables, result.lines(result.tree))] == [0] * 6
    assert np.isinf(result.reach).all()
    assert result.labels.shape == result.owner.shape == np.shape(habitat)


def test_one_patch_is_one_group_from_the_start():
    result = gf.connect([[1, 1, 0, 0]])
    assert (result.merge_distance, result.graph(0).pc, result.graph(0).iic) == (0, 0.25, 0.25)


def test_walls_and_nodata_block_ways_but_not_straight_lines():
    habitat = [[1, 9, 1], [0, 9, 0]]
    assert gf.connect(habitat, nodata=9).merge_distance == 1
    apart = gf.connect(habitat, nodata=9, cost=1)
    assert (apart.merge_distance, apart.path(1, 2), apart.count_at(math.inf)) == (None, None, 2)
    assert np.isinf(apart.corridor(1, 2)).all()
    for barrier in (np.nan, np.inf):
        assert gf.connect([[1, 0, 1]], cost=[[1, barrier, 1]]).merge_distance is None


def test_habitat_with_no_cost_is_left_out_with_a_warning():
    with pytest.warns(gf.InputWarning, match="1 habitat cell, first at row 0, column 1"):
        assert gf.connect([[1, 1, 1]], cost=[[1, np.nan, 1]]).count == 2


def test_a_raster_brings_its_cell_size_and_its_place():
    result = gf.connect(gf.io.Raster(np.ma.masked_equal([[1, 0, 0, 1, 9]], 9), UTM))
    assert (result.merge_distance, result.landscape_area, result.georef) == (200, 4e4, UTM)
    assert np.isnan(result.to_xarray(result.reach).rio.nodata)
    feet = gf.io.Georef(UTM.transform, "EPSG:2263")
    assert gf.connect(gf.io.Raster(np.ma.array([[1, 0, 1]]), feet)).merge_distance == pytest.approx(
        30.48, 1e-5
    )


def test_degrees_are_refused_with_the_way_to_project_them():
    sydney = gf.io.Raster(
        np.ma.array([[1, 0, 1]]), gf.io.Georef((0.1, 0, 151, 0, -0.1, -33), "EPSG:4326")
    )
    with pytest.raises(gf.InputError, match=r"in degrees.*gdalwarp -t_srs EPSG:32756"):
        gf.connect(sydney)
    assert gf.connect(sydney, spacing=7).merge_distance == 7


@pytest.mark.parametrize("x", [1e6, 20_037_300])  # The second lies across the date line.
def test_a_projection_that_stretches_the_ground_gets_a_warning(x):
    def at(y):
        place = gf.io.Georef((100, 0, x, 0, -100, y), "EPSG:3857")
        return gf.connect(gf.io.Raster(np.ma.array([[1, 0, 1]]), place)).merge_distance

    with pytest.warns(gf.InputWarning, match="100 m are 50 m of ground.*EPSG:326(32|60)"):
        assert at(8_400_000) == 100
    with warnings.catch_warnings(action="error"):
        assert at(1_000_000) == 100


def test_a_cost_raster_must_line_up():
    habitat = gf.io.Raster(np.ma.array([[1, 0, 1]]), UTM)
    moved = gf.io.Raster(np.ma.ones((1, 3)), gf.io.Georef((100, 0, 6e5, 0, -100, 5e6), UTM.crs))
    for name in ("cost", "walls"):
        with pytest.raises(gf.InputError, match=f"{name} does not line up"):
            gf.connect(habitat, **{name: moved})


def test_results_are_read_only_keep_no_input_and_survive_pickling():
    habitat, cost = np.array([[True, False, True]]), np.ones((1, 3))
    result = gf.connect(habitat, cost=cost)
    habitat[:], cost[:] = True, 9
    graph = pickle.loads(pickle.dumps(result.graph(5)))
    assert (result.merge_distance, graph.links["distance"].tolist()) == (2, [2])
    for array in (result.labels, result.reach, result.owner, result.tree, graph.importance):
        assert not array.flags.writeable


PAIR = gf.connect([[1, 0, 1]], cost=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gf.connect([[1, 0, 1]], cost=[[1, 0, 1]]), "cost 0 at row 0, column 1 is not pos"),
        (lambda: gf.connect([[1], [1]], cost=[[1], [-np.inf]]), "cost -inf at row 1, column 0"),
        (lambda: gf.connect([[1, 0]], cost=[[1, 3e38]]), r"3e\+38 at row 0, column 1 is too high"),
        (lambda: gf.connect([[1, 0]], cost=1e308), "too extreme|too high"),
        (lambda: gf.connect([[1, 0]], cost=1e-320), "too extreme"),
        (lambda: gf.connect([[1, 0]], cost=[[1]]), r"cost has shape \(1, 1\)"),
        (lambda: gf.connect(np.ones((2, 2, 2))), "must have 2 dimensions"),
        (lambda: gf.connect([[1]], spacing=0), "`spacing` must be a positive"),
        (lambda: PAIR.count_at(-1), "must be 0 or more"),
        (lambda: PAIR.graph(math.nan), "`within` must be 0 or more"),
        (lambda: PAIR.graph("far"), "must be a number"),
        (lambda: PAIR.graph(1, probability=0), "`probability` must be above 0"),
        (lambda: PAIR.graph(1, probability=50), "at most 1"),
        (lambda: PAIR.graph(1, at=0), "`at` must be a finite distance"),
        (lambda: PAIR.path(0, 1), "no patch 0"),
        (lambda: PAIR.path(1, 1.5), "no patch 1.5"),
        (lambda: PAIR.corridor(1, 3), "no patch 3 among the 2"),
        (lambda: PAIR.corridor(2, 2), "two different"),
        (lambda: PAIR.lines([(1, 2)]), "rows of `tree`"),
        (lambda: PAIR.lines(gf.connect([[1, 0, 1, 0, 1]]).tree), "not between these patches"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(gf.InputError, match=message):
        call()


def test_a_cost_under_a_wall_is_not_read():
    walls = [[0, 1, 0], [0, 0, 0]]
    result = gf.connect([[1, 0, 1], [0, 0, 0]], cost=[[1, -9999, 1], [1, 1, 1]], walls=walls)
    assert result.merge_distance == pytest.approx(2 * 2**0.5)


@pytest.mark.parametrize("cost", [None, 1])
def test_too_many_links_are_refused(monkeypatch, cost):
    dots = gf.connect(np.kron(np.ones((6, 6)), [[1, 0], [0, 0]]), cost=cost)
    monkeypatch.setattr(links, "MOST_LINKS", 630)
    assert len(dots.graph(99).links) == 630
    for most, early in ((629, False), (100, True)):
        monkeypatch.setattr(links, "MOST_LINKS", most)
        if early:
            monkeypatch.setattr(links, "batches", pytest.fail)
        with pytest.raises(gf.InputError, match=f"more than {most} links. Shorten `within`"):
            _ = dots.graph(99).links


def test_too_many_cells_on_lines_are_refused(monkeypatch):
    dots = gf.connect([[1, 0, 1, 0, 1]], cost=1)
    monkeypatch.setattr(searches, "MOST_CELLS", 4)
    with pytest.raises(gf.InputError, match="more than 4 cells"):
        dots.lines(dots.graph(9).links)


def test_indices_past_the_limit_are_refused_before_any_work(monkeypatch):
    chain = gf.connect([[1, 0] * 11])
    monkeypatch.setattr(indices, "MOST_STEPS", 110)
    assert chain.graph(1).pc > 0
    with pytest.raises(
        gf.InputError, match=r"importance would take 5.5e\+02 steps.*11 patches and 10"
    ):
        _ = chain.graph(1).importance
    for name in ("pc", "eca", "iic"):
        with pytest.raises(gf.InputError, match="the indices would take"):
            getattr(chain.graph(3), name)


def test_importance_reports_its_progress(monkeypatch):
    monkeypatch.setattr(indices, "BATCH_STEPS", 100)
    graph, heard = gf.connect([[1, 0] * 11]).graph(1), []
    with gf.watch(lambda stage, done: heard.append(done) if stage == "removing patches" else None):
        _ = graph.importance
    assert len(heard) > 3
    assert max(heard) == 1


def graphab_links(path):
    rows = np.loadtxt(path, delimiter=",", skiprows=1, quotechar='"').tolist()
    return {(min(a, b), max(a, b)): distance for a, b, distance, _ in rows}


@pytest.mark.filterwarnings("ignore:.*claim to be degrees")
def test_graphab_gives_the_same(shared):
    cover = gf.io.read(shared / "data/graphab_landscape.tif")
    straight = gf.connect(gf.io.Raster(cover.select([1]), cover.georef))
    graph = straight.graph(1000, probability=0.05)
    assert (straight.count, graph.count, graph.importance["dpc"].argmax() + 1) == (152, 19, 116)
    figures = straight.patches["area"].sum(), graph.iic, graph.pc, graph.importance["dpc"].max()
    assert_allclose(
        figures, (7_931_963.045, 1.6148035259804e-4, 9.581715576494e-5, 0.2514323556), 1e-10
    )

    by_cost = gf.connect(cover.select([1]), cost=cover, spacing=1)
    # Graphab takes a diagonal as 1.4142136 steps.
    for name, graph, tolerance in (
        ("euclid", straight.graph(math.inf), 1e-10),
        ("cost", by_cost.graph(500), 3e-8),
    ):
        ours = {(a, b): length for a, b, length in graph.links[["a", "b", "distance"]].tolist()}
        theirs = graphab_links(shared / f"data/graphab_{name}_links.csv")
        assert ours == pytest.approx(theirs, rel=tolerance, abs=1e-8)


def test_the_forest_of_a_real_land_cover(shared):
    cover = gf.io.read(shared / "data/ls100_06.tif")
    forest = gf.connect(gf.io.Raster(cover.select([23, 24, 25]), cover.georef))
    assert [forest.count, *map(forest.count_at, (0, 250, 550, 1050))] == [297, 131, 74, 37, 10]
    assert forest.merge_distance == pytest.approx(2420.8677)
