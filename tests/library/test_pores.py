"""Local thickness, intrusion and porosity, against painting every ball."""

import itertools
import math
import warnings
from dataclasses import astuple

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import gridfate as gf
from gridfate._compile import jit
from gridfate._engine.distance import thickness
from gridfate._kernels.distance import balls

SIDES = [(1, 1, 1), (1, 1, 1), (2, 1, 1), (0.3, 0.1, 0.2), (math.pi, 1, 1), (1, math.e, 0.7)]


def every_ball(radii, mask, sides, wrap=()):
    """`sides` has those of each cell of the first axis, or is one for all."""
    painted, sides = np.zeros(mask.shape), np.broadcast_to(sides, (len(mask), mask.ndim))
    for cell in map(tuple, np.argwhere(radii > 0)):
        squared = 0
        for axis, at in enumerate(np.ogrid[tuple(map(slice, mask.shape))]):
            steps = abs(at - cell[axis])
            steps = np.minimum(steps, mask.shape[axis] - steps) if axis in wrap else steps
            squared = squared + (steps * sides[cell[0], axis]) ** 2
        inside = np.sqrt(squared) < radii[cell] * (1 - 1e-12)
        painted[inside] = np.maximum(painted[inside], radii[cell])
    return np.where(mask, painted, 0)


def check_balls(result, mask, sides, wrap=()):
    inlet = np.ma.filled(result.critical_times("left"), 0)
    for found, radii, curve in (
        (result.thickness, result.clearance, result.size_curve()),
        (result.intrusion("left"), inlet, result.size_curve("left")),
    ):
        assert_array_equal(found, every_ball(radii, mask, sides, wrap))
        assert curve["radius"].tolist() == sorted(set(found[found > 0]), reverse=True)
        areas = np.broadcast_to(result.cell_areas, mask.shape)
        shares = [areas[found >= radius].sum() / areas[mask].sum() for radius in curve["radius"]]
        assert_allclose(curve["share"], shares)


@pytest.mark.parametrize("seed", range(12))
def test_against_every_ball(engine, monkeypatch, seed):
    random = np.random.default_rng([seed, len(engine)])
    if engine in ("interpreted", "64-bit"):  # Then tiny grids are halved too.
        monkeypatch.setattr(balls, "LEAF", 4)
    monkeypatch.setattr(thickness, "SMALL_RADIUS", int(random.choice([1, 2, 8])))
    axes = 2 + seed % 2
    shape = tuple(random.integers(1, 18 if axes == 2 else 9, axes))
    sides = SIDES[seed // 2][-axes:]
    grid = random.choice([1, 0, 9], shape, p=[[0.95, 0.02, 0.03], [0.8, 0.2, 0]][seed % 3 == 0])
    grid.flat[0] = 0
    ends = random.choice(["open", "wrap", "sealed"], axes)
    wrap, sealed = (tuple(np.flatnonzero(ends == kind).tolist()) for kind in ("wrap", "sealed"))
    result = gf.shrink(grid, spacing=sides, nodata=9, wrap=wrap, sealed=sealed)
    check_balls(result, grid == 1, sides, wrap)

    layers = [(int(axis in sealed),) * 2 for axis in range(axes)]
    walled = gf.shrink(np.pad(grid, layers), spacing=sides, nodata=9, wrap=wrap).clearance
    assert_array_equal(result.clearance, walled[tuple(slice(n, -n or None) for n, _ in layers)])


@pytest.mark.parametrize(
    ("shape", "sides", "wrap"),
    [
        ((90, 110), (1, 1), ()),
        ((70, 80), (1, math.pi / 2), (0, 1)),
        ((26, 24, 28), (1, 1, 1), (2,)),
    ],
)
@pytest.mark.slow
def test_wide_pores(monkeypatch, shape, sides, wrap):
    """Their balls are sorted into blocks."""
    monkeypatch.setattr(jit, "mode", "always")
    field = ndimage.gaussian_filter(np.random.default_rng(1).random(shape), 7, mode="wrap")
    mask = field < np.quantile(field, 0.75)
    result = gf.shrink(mask, spacing=sides, wrap=wrap)
    assert result.thickness.max() > 1.5 * thickness.SMALL_RADIUS
    check_balls(result, mask, sides, wrap)


def test_in_degrees_each_ball_measures_as_its_own_row(mode):
    mask = np.random.default_rng(2).random((14, 30)) > 0.03
    georef = gf.io.Georef((2, 0, 0, 0, -2, 75), "EPSG:4326")
    result = gf.shrink(gf.io.Raster(np.ma.asarray(mask), georef))
    check_balls(result, mask, np.column_stack(georef.cell_sides(14)))


def test_with_no_solid_or_no_pore():
    assert gf.shrink([[1, 9, 1]], nodata=9).intrusion("left").tolist() == [[np.inf, 0, np.inf]]
    assert gf.shrink([[1, 1]]).size_curve().tolist() == [(np.inf, 1)]
    assert gf.shrink([[1, 1, 1]], sealed=1).thickness.tolist() == [[2, 2, 2]]
    for grid in (np.zeros((2, 2)), np.zeros((0, 3))):
        result = gf.shrink(grid, sealed=0)
        assert (result.thickness.sum(), len(result.size_curve()), result.porosity.total) == (
            0,
            0,
            0,
        )


POROUS = np.array(
    [
        [1, 1, 1, 1, 1, 1],
        [0, 0, 0, 0, 0, 0],
        [1, 0, 1, 1, 0, 1],
        [0, 0, 0, 0, 0, 0],
        [0, 1, 0, 9, 9, 0],
    ]
)


@pytest.mark.parametrize(
    ("options", "cells"),
    [
        ({}, (11, 9, 2, 0, 6)),
        ({"min_size": 5}, (11, 9, 2, 0, 6)),
        ({"sealed": 1}, (11, 7, 4, 0, 6)),
        ({"wrap": 1}, (11, 7, 4, 0, 6)),
        ({"wrap": 0}, (11, 9, 2, 0, 7)),
    ],
)
def test_porosity(mode, options, cells):
    *shares, spanning = astuple(gf.shrink(POROUS, nodata=9, **options).porosity)
    assert_allclose([*shares, *spanning], np.divide(cells, 28))


def test_pressures_follow_washburn():
    scan = gf.io.Raster(np.ma.array([[1, 1, 0]]), spacing=(2, 2), unit="µm")
    [(radius, _, pressure)] = gf.shrink(scan).size_curve(tension=0.5, contact_angle=120)
    assert (radius, pressure) == (4, pytest.approx(0.5 / 4e-6))
    for options, fault in (
        ({"tension": 0.5}, "needs both"),
        ({"tension": 485, "contact_angle": 140}, "is in N/m"),
        ({"tension": 0.5, "contact_angle": 90}, "but not 90"),
    ):
        with pytest.raises(gf.InputError, match=fault):
            gf.shrink(scan).size_curve(**options)
    with pytest.raises(gf.InputError, match="in a known unit"):
        gf.shrink([[1, 0]], spacing=2).size_curve(tension=0.5, contact_angle=0)


def test_a_ball_that_hangs_outside():
    channel = np.pad(np.ones((3, 9)), ((0, 0), (1, 0)))
    for ask in ("critical_time", "neck"):
        with pytest.warns(gf.InputWarning, match=r"beyond the grid along x,.*sealed=\(-1,\)"):
            getattr(gf.shrink(channel), ask)("top", "bottom")
    with warnings.catch_warnings(action="error"):
        assert gf.shrink(channel, sealed=1).critical_time("top", "bottom") == 5
        assert gf.shrink(channel, wrap=1).critical_time("top", "bottom") == 5
        assert gf.shrink(np.pad(channel, ((0, 0), (0, 1)))).critical_time("top", "bottom") == 5
    with pytest.raises(gf.InputError, match="both `sealed` and `wrap`"):
        gf.shrink(channel, sealed=-1, wrap=1)


@pytest.mark.parametrize("axis", range(3))
def test_padding_round_a_core(axis):
    rows, cols = np.indices((30, 30)) - 14.5
    outside = np.broadcast_to(np.hypot(rows, cols) > 14, (20, 30, 30))
    pores = np.random.default_rng(0).random(outside.shape) < 0.3
    with pytest.warns(gf.InputWarning, match="cylinder, so the 32% .* padding.*`nodata`"):
        gf.shrink(np.moveaxis(pores | outside, 0, axis))
    square = np.pad(pores[:, 2:-2, 2:-2], ((0, 0), (2, 2), (2, 2)), constant_values=True)
    with warnings.catch_warnings(action="error"):
        for clean in (np.ma.array(pores | outside, mask=outside), outside, pores, square):
            gf.shrink(clean)


def binary_core(radius=14):
    rows, cols = np.indices((30, 30)) - 14.5
    outside = np.broadcast_to(np.hypot(rows, cols) > radius, (24, 30, 30))
    return (np.random.default_rng(0).random(outside.shape) < 0.3) | outside, outside


def test_a_core_whose_padding_is_like_its_pores():
    mask, outside = binary_core()
    known = gf.shrink(np.ma.array(mask, mask=outside), sealed=(1, 2, "nodata"))
    found = gf.shrink(mask, core=True)
    assert (found.sealed, found.porosity) == (known.sealed, known.porosity)
    assert_array_equal(found.thickness, known.thickness)
    with pytest.raises(gf.InputError, match="no round sample"):
        gf.shrink(mask & ~outside, core=True)


@pytest.mark.parametrize("flaw", ["blank end", "speck", "clipped", "wrapped"])
def test_padding_is_found_in_a_flawed_scan(flaw):
    mask = binary_core(16.5 if flaw == "clipped" else 14)[0]
    mask[0] |= flaw == "blank end"
    mask[7, 1, 1] = flaw != "speck"
    with pytest.warns(gf.InputWarning, match="padding.*core=True"):
        gf.shrink(mask, wrap=0 if flaw == "wrapped" else ())


def test_a_sealed_face_is_no_way_in():
    sleeved = gf.shrink(np.ones((5, 6)), sealed=1)
    for ask in (lambda: sleeved.intrusion("edges"), lambda: sleeved.neck((2, 2), "right")):
        with pytest.warns(gf.InputWarning, match="a face of x, which is sealed"):
            ask()
    assert sleeved.intrusion("top").max() == 3


def test_the_porosity_of_one_plane():
    with pytest.warns(gf.InputWarning, match="one cell thick"):
        assert gf.shrink([[[1, 0]], [[0, 0]]]).porosity.closed == 0


@pytest.mark.parametrize("job", [gf.shrink, gf.flood, gf.grow])
def test_one_plane_has_no_way_from_front_to_back(job):
    with pytest.warns(gf.InputWarning, match="one plane"):
        job([[[1, 0], [0, 0]]]).critical_time("front", "back")


@pytest.mark.slow
def test_berea(shared):
    rock = gf.shrink(np.load(shared / "data/berea_100_to_300.npz")["im"])
    total, is_open, _, spanning = astuple(rock.porosity)
    cells = [round(share * 8e6) for share in itertools.chain([total, is_open], spanning)]
    assert cells == [1_589_722, 1_584_302, *[1_581_946] * 3]
    assert np.rint(rock.thickness**2).sum() == 41_944_817
    assert np.rint(rock.intrusion("front") ** 2).sum() == 11_665_771
    curve = rock.size_curve("front")
    assert curve["share"][curve["radius"] == 6**0.5].round(4) == [0.4454]


def test_a_ball_that_hangs_into_padding(mode):
    core = [[9, 9, 1, 1, 1, 0]] * 2
    with pytest.warns(gf.InputWarning, match=r"reaches into nodata.*sealed=\('nodata',\)"):
        assert gf.shrink(core, nodata=9).critical_time("top", "bottom") == 3
    with warnings.catch_warnings(action="error"):
        cased = gf.shrink(core, nodata=9, sealed="nodata")
        assert (cased.critical_time("top", "bottom"), cased.porosity.total) == (2, 0.75)
    assert cased.thickness[0].tolist() == [0, 0, 2, 2, 2, 0]
