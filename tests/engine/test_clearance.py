"""The distance transform, against brute force and SciPy."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes
from scipy import ndimage

from gridfate import runtime
from gridfate._engine.distance import transform
from gridfate._engine.distance.transform import lengths, spread_labels, squared_clearance

SIDES = ["1", "1.3", "2.6", "0.1", "0.3", "1.37", "2.0137119", "0.70710678", "1e5"]


@st.composite
def cases(draw):
    shape = draw(array_shapes(min_dims=2, max_dims=3, max_side=7))
    share = draw(st.sampled_from([0.02, 0.1, 0.5]))
    zeros = np.random.default_rng(draw(st.integers(0, 999))).random(shape) < share
    sides = [Fraction(draw(st.sampled_from(SIDES))) for _ in shape]
    return zeros, sides, tuple(axis for axis in range(len(shape)) if draw(st.booleans()))


def by_brute_force(zeros, sides, wrap):
    """Squared distances, in the arithmetic of the sides."""
    apart = abs(np.argwhere(np.ones_like(zeros))[:, None] - np.argwhere(zeros))
    for axis in wrap:
        apart[..., axis] = np.minimum(apart[..., axis], zeros.shape[axis] - apart[..., axis])
    squares = ((apart * np.array(sides)) ** 2).sum(axis=-1)
    return squares.min(axis=1, initial=math.inf).reshape(zeros.shape)


def by_scipy(zeros, sides, wrap):
    laps = [3 if axis in wrap else 1 for axis in range(zeros.ndim)]
    middle = [
        slice(n * (lap // 2), n * (lap // 2 + 1)) for n, lap in zip(zeros.shape, laps, strict=True)
    ]
    return ndimage.distance_transform_edt(np.tile(~zeros, laps), sides)[tuple(middle)]


@pytest.fixture
def strips(engine, monkeypatch):
    if engine in ("sliced", "64-bit"):
        monkeypatch.setattr(transform, "STRIP_COLS", 2)
        monkeypatch.setattr(transform, "REACH", 2)


@given(cases())
def test_distances_are_exact_and_equal_ones_are_equal(strips, case):
    zeros, sides, wrap = case
    scale = math.lcm(*(side.denominator for side in sides))
    exact = by_brute_force(zeros, np.array([int(side * scale) for side in sides], object), wrap)
    squared, unit = squared_clearance(zeros, [float(side) for side in sides], wrap)
    assert squared.flags.c_contiguous
    np.testing.assert_allclose(lengths(squared, unit), np.sqrt(exact.astype(float)) / scale, 1e-14)
    assert len(set(zip(exact.flat, squared.flat, strict=True))) == len(set(exact.flat))


@pytest.mark.parametrize("shape", [(37, 41), (9, 14, 11), (3, 600)])
@pytest.mark.parametrize("share", [0.005, 0.2])
@pytest.mark.parametrize("reach", [1, transform.REACH])
def test_every_set_of_wrapped_axes_agrees_with_scipy(mode, shape, share, reach, monkeypatch):
    monkeypatch.setattr(transform, "REACH", reach)
    zeros = np.random.default_rng(1).random(shape) < share
    for wrapped in product([False, True], repeat=len(shape)):
        wrap = tuple(np.flatnonzero(wrapped).tolist())
        ours = lengths(*squared_clearance(zeros, [1] * len(shape), wrap))
        np.testing.assert_array_equal(ours, by_scipy(zeros, None, wrap))


@pytest.mark.parametrize("sides", [(1, 1), (1, 2), (1, 5), (1, 6), (200, 1), (1, 182)])
@pytest.mark.parametrize("gap", [2, 33, 34, 89, 97, 98, 190])
def test_zeros_about_as_far_as_a_search_reaches(mode, sides, gap):
    """In 16 bits, larger sides shorten the search, and larger squares are capped."""
    zeros = np.zeros((2, gap + 1), bool)
    zeros[0, 0] = True
    squared, _ = squared_clearance(zeros, sides)
    np.testing.assert_array_equal(squared, by_brute_force(zeros, np.array(sides, float), ()))


def test_without_a_zero_cell_wide_squares_are_infinite_too(mode):
    squared, unit = squared_clearance(np.zeros((2, 3), bool), (1, 2**15))
    assert squared.dtype == np.int64
    assert (lengths(squared, unit) == math.inf).all()


@pytest.mark.parametrize("odd", range(3))
def test_two_equal_sides_are_not_told_apart_beside_an_awkward_one(mode, odd):
    zeros = np.zeros((6, 14, 14), bool)
    zeros[0, 0, 0] = True
    sides = [0.7, 0.7]
    sides.insert(odd, math.pi / 7)
    squared, _ = squared_clearance(np.moveaxis(zeros, 0, odd), sides)
    squared = np.moveaxis(squared, odd, 0)
    np.testing.assert_array_equal(squared, squared.swapaxes(1, 2))
    np.testing.assert_array_equal(squared[:, [5, 13], 0], squared[:, [3, 5], [4, 12]])


@pytest.mark.parametrize(
    ("shape", "sides", "dtype", "unit", "corner"),
    [
        ((2, 2, 2), (1.3, 1.3, 1.3), np.int32, 1.3, 3),
        ((2, 2, 2), (0.1, 0.1, 0.3), np.int32, 0.1, 11),
        ((2, 2, 2), (2.6, 1.3, 1.3), np.int32, 1.3, 6),
        ((2, 2), (2, 3), np.int32, 1, 13),
        ((1, 46_341), (1, 1), np.int32, 1, 46_340**2),
        ((46_342, 1), (1, 1), np.int64, 1, 46_341**2),
        ((2, 2), (math.pi, 1), np.float64, 1, math.pi**2 + 1),
    ],
)
def test_squares_are_as_narrow_as_they_can_be(mode, shape, sides, dtype, unit, corner):
    zeros = np.zeros(shape, bool)
    zeros.flat[0] = True
    squared, found = squared_clearance(zeros, sides)
    assert (squared.dtype, found, squared.flat[-1]) == (dtype, unit, corner)


def test_without_a_zero_cell_all_is_infinite(mode):
    squared, unit = squared_clearance(np.zeros((2, 3, 2), bool), (2, 2, 2), (0, 2))
    assert (squared == 2**31 - 1).all()
    assert (lengths(squared, unit) == math.inf).all()
    assert lengths(np.array([4, 2**31 - 1], np.int32), 2).tolist() == [4, math.inf]


@pytest.mark.parametrize("shape", [(0, 3), (3, 0), (2, 0, 2)])
def test_an_empty_grid(shape):
    assert lengths(*squared_clearance(np.zeros(shape, bool), [1] * len(shape))).shape == shape


@pytest.mark.parametrize("wrap", [(), (1,), (0, 1)])
def test_each_cell_measures_with_the_sides_of_its_own_row(strips, wrap):
    zeros = np.random.default_rng(2).random((9, 16)) < 0.04
    heights, widths = np.linspace(111.7, 110.6, 9), 111.3 * np.cos(np.linspace(1.5, 0, 9))
    ours = lengths(*squared_clearance(zeros, (heights, widths), wrap))
    for row, sides in enumerate(zip(heights, widths, strict=True)):
        np.testing.assert_allclose(ours[row], by_scipy(zeros, sides, wrap)[row], 1e-14)


def test_rows_that_are_all_alike_are_one_side():
    squared, unit = squared_clearance(np.eye(2, dtype=bool), (np.full(2, 30.0), np.full(2, 30.0)))
    assert (squared.dtype, unit) == (np.int32, 30)


@pytest.mark.parametrize("weights", [(1.0, 1.0), (4.0, 9.0), (1e18, 1.0)])
@pytest.mark.parametrize("share", [0.1, 0.4])
def test_each_cell_takes_the_nearest_label_and_the_lowest_of_equals(strips, weights, share):
    """With the last weights, squared distances that differ round to the same float."""
    random = np.random.default_rng(4)
    labels = np.where(random.random((13, 17)) < share, random.integers(1, 99, (13, 17)), 0)
    labels[::2] = 0
    sources = [(*cell, labels[tuple(cell)]) for cell in np.argwhere(labels).tolist()]
    down, across = map(int, weights)
    distance = spread_labels(labels, weights, 0.5)
    for row, col in np.ndindex(labels.shape):
        square, label = min(
            (down * (row - r) ** 2 + across * (col - c) ** 2, label) for r, c, label in sources
        )
        assert (distance[row, col], labels[row, col]) == (math.sqrt(square) / 2, label)


def test_threads_change_nothing(monkeypatch):
    zeros = np.random.default_rng(3).random((70, 90, 100)) < 0.001
    zeros.flags.writeable = False
    answers = []
    for threads in (1, 3):
        monkeypatch.setattr(runtime, "_threads", threads)
        answers.append(squared_clearance(zeros, (math.e, 1, math.pi), (1,))[0])
    np.testing.assert_array_equal(*answers)


def test_berea_sandstone(shared):
    pores = np.load(shared / "data" / "berea_100_to_300.npz")["im"]
    assert squared_clearance(pores == 0, (1, 1, 1))[0].sum() == 10_343_161
