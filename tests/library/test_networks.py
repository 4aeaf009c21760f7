"""Named patches, direct links, their importance and their corridors, against brute force."""

import itertools
import math
import warnings

import geopandas
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import gridfate as gf
from gridfate._compile import jit
from gridfate._engine.patches import corridors, indices
from gridfate._kernels.patches import gaps

from support import patch_oracles as oracle
from support.compare import fewer

pytestmark = pytest.mark.filterwarnings("ignore::gridfate.InputWarning")
UTM = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")


def close(actual, expected):
    assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)


def quietly():
    return warnings.catch_warnings(action="error")


@st.composite
def reserves(draw):
    """Ids that touch and lie in parts, what `connect` makes of them, and the oracle's rasters."""
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = tuple(random.integers(2, 13, 2))
    values = random.choice([-4, 3, 11, 22, 40, 77, 90, 95, 900], shape)
    ids = np.where(random.random(shape) < random.choice([0.06, 0.12, 0.4]), values, 0)
    options = {"spacing": [(1, 1), (2, 3), (1, math.pi)][random.integers(3)], "ids": True}
    walls, cost = np.zeros(shape, bool), None
    if draw(st.booleans()):
        walls = random.random(shape) < random.choice([0, 0.3])
        cost = random.choice([1, 3.7, 100], shape)
        options |= {"cost": cost, "walls": walls, "watertight": draw(st.booleans())}
    known = np.unique(ids[(ids != 0) & ~walls])
    labels = np.where((ids != 0) & ~walls, known.searchsorted(ids) + 1, 0)
    masks, sides = [labels == patch for patch in oracle.numbers(labels)], options["spacing"]
    if cost is None:
        reaches = [oracle.straight_reach(mask, sides) for mask in masks]
        distances = oracle.straight_distances(labels, sides)
    else:
        cost = np.where(walls, np.inf, cost)
        reaches = [oracle.cost_reach(mask, cost, sides, options["watertight"]) for mask in masks]
        distances = oracle.cost_distances(labels, reaches)
    lengths = np.append(distances[np.isfinite(distances)], 0)
    within = np.quantile(lengths, random.choice([0.4, 0.7, 1])) * 1.000001 + 1e-7
    return ids, options, known, labels, reaches, distances, within


def table_of(links, count):
    distances = np.full((count, count), np.inf)
    distances[links["a"] - 1, links["b"] - 1] = links["distance"]
    return np.minimum(distances, distances.T)


@fewer(2)
@given(reserves())
def test_each_id_is_a_patch(engine, case):
    ids, options, known, labels, _, distances, within = case
    result = gf.connect(np.ma.masked_equal(ids, 0), **options)
    assert_array_equal(result.labels, labels)
    assert result.patches["id"].tolist() == result.ids.tolist() == known.tolist()
    close(result.tree["distance"], oracle.tree_lengths(distances))
    links = result.graph(within).links
    close(links["distance"], distances[links["a"] - 1, links["b"] - 1])
    assert len(links) == np.triu(distances <= within, 1).sum()
    assert_array_equal(links["id_b"], known[links["b"] - 1])
    assert result.landscape_area == pytest.approx(ids.size * math.prod(options["spacing"]))
    for patch, middle in enumerate(result.middles, 1):
        cells = np.argwhere(labels == patch)
        apart = np.square(cells - cells.mean(axis=0)).sum(axis=1)
        assert labels[tuple(middle)] == patch
        close(np.square(middle - cells.mean(axis=0)).sum(), apart.min())


@fewer(2)
@given(reserves())
def test_direct_links_cross_no_third_patch(engine, case):
    ids, options, _, labels, _, _, within = case
    result = gf.connect(ids, **options)
    every, direct = result.graph(within), result.graph(within, direct=True)

    def is_clear(link, line):
        others = (labels > 0) & (labels != link["a"]) & (labels != link["b"])
        if not result.straight:
            return not others[tuple(line.T)].any()
        squares = [oracle.square(cell, (1, 1)) for cell in np.argwhere(others)]
        met = shapely.intersection(shapely.LineString(line[:, ::-1] + 0.5), squares)
        return (shapely.length(met) < 1e-9).all()

    clear = list(itertools.starmap(is_clear, zip(every.links, every.lines, strict=True)))
    assert direct.links.tolist() == every.links[np.array(clear, bool)].tolist()
    assert result.in_tree(direct.links).sum() == result.count - direct.count
    close(direct.pc, every.pc)  # A way across a patch is no shorter than its two parts.


@fewer(2)
@given(reserves(), st.booleans())
def test_link_importance_against_removing_each_link(engine, monkeypatch, case, direct):
    monkeypatch.setattr(indices, "BATCH_STEPS", 50)
    ids, options, _, labels, _, _, within = case
    weights = np.random.default_rng(0).uniform(0.1, 2, ids.shape)
    result = gf.connect(ids, weights=weights, **options)
    graph, cell = result.graph(within, probability=0.3, direct=direct), math.prod(result.spacing)
    areas = np.array([weights[labels == patch].sum() * cell for patch in oracle.numbers(labels)])

    def total(links):
        return areas @ oracle.likeliest(table_of(links, len(areas)), within, 0.3, within) @ areas

    whole = total(graph.links)
    close(result.patches["weighted_area"], areas)
    close(graph.eca**2, whole)
    without = [total(np.delete(graph.links, at)) for at in range(len(graph.links))]
    close(graph.link_importance, 1 - np.array(without) / (whole or 1))


@fewer(2)
@given(reserves(), st.booleans())
def test_the_corridor_of_a_graph_is_the_least_of_its_links(engine, monkeypatch, case, direct):
    monkeypatch.setattr(corridors, "LEVELS", 3)
    ids, options, _, _, reaches, _, within = case
    graph = gf.connect(ids, **options).graph(within, direct=direct)
    through = [reaches[a - 1] + reaches[b - 1] for a, b in graph.links[["a", "b"]].tolist()]
    each = [np.full(ids.shape, np.inf), *(raster - raster.min() for raster in through)]
    close(graph.corridor(), np.min(each, axis=0))


@pytest.mark.parametrize("by_cost", [False, True])
def test_corridors_among_many_patches(monkeypatch, by_cost):
    """Here most links are too far from a cell to be tried."""
    monkeypatch.setattr(jit, "mode", "always")
    random = np.random.default_rng(3)
    habitat = (random.random((70, 90)) < 0.02) & (np.arange(90) % 45 < 30)
    cost = 10 ** random.uniform(0, 1.5, habitat.shape) if by_cost else None
    result = gf.connect(habitat, cost=cost, spacing=(2, 3))
    graph = result.graph(np.median(result.tree["distance"]))
    each = [result.corridor(a, b) for a, b in graph.links[["a", "b"]].tolist()]
    close(graph.corridor(), np.min(each, axis=0))
    assert_array_equal(graph.corridor() == 0, np.min(each, axis=0) == 0)


def test_a_stepping_stone_counts_only_with_direct_links():
    habitat = np.array([[1] * 10 + [0] + [1] * 5 + [0] + [1] * 10])
    result = gf.connect(habitat, cost=np.where(habitat, 1, 100), spacing=100)
    for member in ("importance", "link_importance"):
        with pytest.warns(gf.InputWarning, match=r"way of 1 of the 3 links.*direct=True"):
            getattr(result.graph(2e5, at=2e4), member)
    with quietly():
        direct = result.graph(2e5, at=2e4, direct=True)
        assert direct.importance["connector"].round(3).tolist() == [0, 0.213, 0]
        _ = gf.connect(habitat).graph(99).importance  # A straight line owes the stone nothing.


def test_links_past_the_limit_are_not_ranked(monkeypatch):
    monkeypatch.setattr(indices, "MOST_STEPS", 110)
    monkeypatch.setattr(indices.likeliest, "sum_likeliest", pytest.fail)
    with pytest.raises(gf.InputError, match="the importance of links would take"):
        _ = gf.connect([[1, 0] * 11]).graph(1).link_importance


def test_long_cells_take_no_more_steps_than_square_ones(monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    measured, gap = [], gaps.gap
    monkeypatch.setattr(gaps, "gap", lambda *given: measured.append(1) or gap(*given))
    lattice, steps = np.kron(np.ones((100, 4)), [[1, 0], [0, 0]]), []
    for spacing in (1, 1), (1, 1000):
        measured.clear()
        assert gf.connect(lattice, spacing=spacing).merge_distance == max(spacing)
        steps.append(len(measured))
    assert 0 < steps[1] < 3 * steps[0]


def test_a_way_between_walls_at_a_corner(mode):
    habitat, fence = np.zeros((4, 4)), np.eye(4)
    habitat[0, 3] = habitat[3, 0] = 1
    with pytest.warns(gf.InputWarning, match=r"slips.*row 1, column 2. .*watertight=True"):
        assert gf.connect(habitat, walls=fence).merge_distance == pytest.approx(3 * 2**0.5)
    with quietly():
        assert gf.connect(habitat, walls=fence, watertight=True).merge_distance is None
        assert gf.connect(habitat, walls=np.diag([1, 1, 0, 0])).merge_distance


def test_a_link_that_slips_is_reported_though_the_tree_does_not(mode):
    habitat = [[1, 0, 0, 0, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0], [1, 0, 0, 1, 0]]
    walls = np.zeros((4, 5))
    walls[1, 2] = walls[2, 1] = 1
    for ask in (lambda found: found.graph(9).links, lambda found: found.link(1, 3)):
        with quietly():
            result = gf.connect(habitat, walls=walls)
            _ = result.tree
        with pytest.warns(gf.InputWarning, match="slips"):
            ask(result)


def test_what_looks_like_ids_gets_a_warning():
    with pytest.warns(gf.InputWarning, match=r"differ \(11, 22\).*ids=True"):
        assert gf.connect([[11, 22, 0, 11]]).count == 2
    with pytest.warns(gf.InputWarning, match=r"all the ground.*no way by cost.*ids=True"):
        gf.connect([[1, -9, 1]], nodata=-9, cost=1)
    with pytest.warns(gf.InputWarning, match=r"relative to the habitat alone"):
        assert gf.connect([[1, -9, 1]], nodata=-9).graph(0).pc == 0.5
    with quietly():
        gf.connect([[255, 0, 255, 7]], nodata=7)
        assert gf.connect([[1, -9, 2]], nodata=-9, cost=1, ids=True).merge_distance == 2
    with pytest.raises(gf.InputError, match=r"id 0.5 at row 0, column 1 is not a whole"):
        gf.connect([[1, 0.5]], ids=True)


def test_ids_name_patches_in_calls():
    result = gf.connect([[30.0, 0, 2, 0, 0, 10, 10, 7]], ids=True, min_size=1)
    assert result.names == ["2", "7", "10", "30"]
    assert result.link("30", "10")["distance"] == result.link(4, 3)["distance"] == 4
    assert result.path("30", "2").tolist() == [[0, 0], [0, 1], [0, 2]]
    assert result.graph(9).importance["id"].tolist() == [2, 7, 10, 30]
    assert gf.connect([[3, 5, 5, 2**40]], ids=True, min_size=2).ids.tolist() == [5]
    with pytest.raises(gf.InputError, match=r"no patch 30 among the 4.*as text"):
        result.link(30, 1)
    with pytest.raises(gf.InputError, match="no patch '4' among the 4: '2', '7', '10' and 1 more"):
        result.link("4", 1)


def test_the_landscape_is_the_region_or_all_that_has_a_cost():
    habitat, cost = [[1, 0, 1, 0, 0, 0]], np.ma.masked_equal([[1, 1, 1, np.inf, 0, 0]], 0)
    with quietly():
        assert gf.connect(habitat, cost=cost).landscape_area == 4
        assert gf.connect(habitat, cost=cost, walls=[[0, 0, 0, 0, 1, 0]]).landscape_area == 5
        result = gf.connect(habitat, cost=cost, region=np.arange(6)[None] < 3, spacing=2)
    assert (result.landscape_area, result.graph(0).pc) == (12, 32 / 144)
    with pytest.warns(gf.InputWarning, match="50% of the habitat lies outside `region`"):
        gf.connect(habitat, region="left")
    with pytest.raises(gf.InputError, match="`region` has no cell"):
        gf.connect(habitat, region=np.zeros((1, 6), bool))


def test_weights_with_gaps_and_faults():
    with pytest.warns(gf.InputWarning, match="no weight is given for 1 habitat cell"):
        result = gf.connect([[1, 1, 0, 1]], weights=[[0.5, np.nan, -1, 0]])
    assert result.patches["weighted_area"].tolist() == [0.5, 0]
    assert gf.connect([[1, 0, 1]], weights=0).graph(1).importance["dpc"].tolist() == [0, 0]
    with pytest.raises(gf.InputError, match="weight -1 at row 0, column 0 is not"):
        gf.connect([[1]], weights=[[-1]])


def boxes(spans, **columns):
    shapes = [shapely.box(5e5 + 100 * a, 5e6 - 200, 5e5 + 100 * b, 5e6) for a, b in spans]
    return geopandas.GeoDataFrame(columns, geometry=shapes, crs=UTM.crs)


COSTS = gf.io.Raster(np.ma.ones((2, 12)), UTM)


def test_shapes_are_patches_in_their_order():
    frame = boxes([(8, 10), (0, 3), (2, 4), (50, 51)], name=["Oak", "Fen", "Oak", "Far"])
    with pytest.warns(gf.InputWarning) as heard:
        result = gf.connect(frame.to_crs(4326), cost=COSTS)
    overlap, lost = (str(warning.message) for warning in heard)
    assert "2 cells went from 'Fen'" in overlap
    assert lost.startswith("1 of 4 shapes made no patch")
    assert lost.endswith("'Far'.")
    assert result.labels[0].tolist() == [2, 2, 3, 3, 0, 0, 0, 0, 1, 1, 0, 0]
    assert result.tree[["id_a", "id_b"]].tolist() == [("Fen", "Oak (2)"), ("Oak", "Oak (2)")]
    assert result.number_of(" FEN") == 2
    assert gf.io.patch_table(result)[["name", "size"]].tolist() == [
        ("Oak", 4),
        ("Fen", 4),
        ("Oak", 4),
    ]
    with pytest.warns(gf.InputWarning, match="only the part on the map counts of '1'"):
        gf.connect(boxes([(10, 14)]), cost=COSTS)
    with pytest.raises(gf.InputError, match="shapes need a grid"):
        gf.connect(frame)


def test_a_column_of_kinds_names_no_patch():
    frame = boxes([(0, 1), (2, 3), (4, 5)], kind=["wood"] * 3, fid=[1, 2, 3], core_id=[9.0, 7, 8])
    assert gf.connect(frame, cost=COSTS).ids.tolist() == [9, 7, 8]


def changes(before, now, **options):
    old, new = (gf.connect([list(map(int, row))], **options).graph(2) for row in (before, now))
    found = new.changes_since(old)
    return found.patches.tolist(), found.links.tolist()


def test_patches_are_matched_by_overlap():
    patches, links = changes("1011101010001100", "0010101110001110")
    assert patches == [
        (0, 1, "split"),
        (1, 1, "split"),
        (2, 2, "merged"),
        (3, 4, "larger"),
        (-1, 0, "lost"),
    ]
    assert links == [(0, -1, "new"), (1, 1, "same"), (-1, 0, "lost"), (-1, 2, "merged")]


def test_patches_are_matched_by_id():
    patches, links = changes("1102030", "1002304", ids=True)
    assert patches == [(0, 0, "smaller"), (1, 1, "same"), (2, 2, "same"), (3, -1, "new")]
    assert [row[1:] for row in links] == [(1, "shorter"), (-1, "new"), (0, "longer"), (-1, "new")]


def test_linkage_mappers_cores(shared):
    cost = gf.io.read(shared / "data/linkage_costs.tif")
    cores = gf.connect(gf.io.read_places(shared / "data/linkage_cores.gpkg", cost), cost=cost)
    found = [cores.link("1", str(other))["distance"][0] for other in range(2, 7)]
    assert_allclose(found, [120_021.4, 116_280.7, 76_104.0, 71_431.5, 112_708.3], atol=0.06)


def test_corridors_between_parts_behind_a_wall(mode):
    result = gf.connect([[1, 0, 2, 0, 1, 0, 0, 2]], ids=True, cost=[[1, 1, 1, np.inf, 1, 1, 1, 1]])
    assert_array_equal(result.graph(10).corridor(), result.corridor(1, 2))


@pytest.mark.parametrize("columns", [{}, {"name": ["Ash", "Ash", "Ash (2)"]}])
def test_names_that_depend_on_order_match_nothing(columns):
    frame = boxes([(0, 1), (2, 4), (6, 9)], **columns)
    before, now = (gf.connect(some, cost=COSTS) for some in (frame, frame[1:]))
    assert len(set(before.names)) == 3
    assert now.changes_since(before).patches["change"].tolist() == ["same", "same", "lost"]


def test_a_marker_is_no_id():
    with pytest.raises(gf.InputError, match=r"too large.*`nodata`"):
        gf.connect([[1, -3e38]], ids=True)
