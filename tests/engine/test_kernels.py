"""Compiled kernels treat arrays as Python does."""

import warnings
from typing import NamedTuple

import numpy as np
import pytest

from gridfate._compile import jit
from gridfate._compile.hints import prefetch
from gridfate._kernels import radix


@jit.kernel
def weigh(values, start, stop):
    """It differs if an item is lost, moved or narrow."""
    total = len(values[start:stop]) + len(values[start:]) + len(values[:stop])
    prefetch(values, 10**12)
    for value in values[start:stop]:
        total = 3 * total + value * value - value
    return total


@jit.kernel
def negate(values, at):
    values[at] = not values[at]


@jit.kernel
def extremes(one, other, found):
    found[0], found[1] = min(one[0], other[0], one[1]), max(one[0], other[0], one[1])


@jit.kernel
def every_other(values):
    return len(values[::2])


class Inner(NamedTuple):
    low: int
    high: int


class Outer(NamedTuple):
    flag: bool
    values: np.ndarray
    inner: Inner
    real: float


@jit.kernel
def echo(word, outer, last):
    return word, outer.flag, outer.values[1], outer.inner.high - outer.inner.low, outer.real, last


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")


@pytest.mark.parametrize(
    ("dtype", "step"), [("u1", 1), ("i1", 1), ("u4", 1), ("f8", 1), ("i8", -2)]
)
def test_slices_and_loops(dtype, step):
    values = np.array([200, 0, 255, 7, 128, 1]).astype(dtype)[::step]
    for start, stop in np.ndindex(8, 8):
        assert weigh(values, start, stop) == weigh.__wrapped__(values.tolist(), start, stop)


def test_flags_are_written_in_place():
    flags = np.array([True, False, False, False])
    assert negate(flags, 0) is negate(flags[1:], 1) is None
    assert flags.tolist() == [False, False, True, False]


def test_numbers_and_tuples_go_in_and_come_out_whole():
    values = np.float32([1, 0.1])
    values.flags.writeable = False
    outer = Outer(np.True_, values, Inner(np.int8(-100), np.uint8(200)), np.float32(0.3))
    found = echo(np.uint64(2**64 - 1), outer, -(2**63))
    assert found == (2**64 - 1, True, values[1].item(), 300, outer.real.item(), -(2**63))
    assert list(map(type, found)) == [int, bool, float, int, float, int]
    with pytest.raises(OverflowError):
        echo(np.uint64(0), outer, 2**63)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (np.uint8([200, 3]), np.int8([-1])),
        (np.array([2**62, -(2**62)]), np.int32([5])),
        (np.uint64([2**63 + 2048, 1]), np.uint64([7])),
        (np.array([np.nan, 1]), np.array([2.5])),
        (np.array([1, np.nan]), np.array([2.5])),
    ],
)
def test_min_and_max(one, other):
    found, numbers = np.zeros(2), [one[0].item(), other[0].item(), one[1].item()]
    extremes(one, other, found)
    np.testing.assert_array_equal(found, [float(min(numbers)), float(max(numbers))])


def test_what_a_span_cannot_do_is_refused():
    values = np.zeros(3, "u1")
    for call in (
        lambda: negate(values, -1),
        lambda: negate(values, 3),
        lambda: weigh(values, 0, -1),
    ):
        with pytest.raises(IndexError):
            call()
    with pytest.raises(TypeError, match="flat"):
        weigh(values.reshape(1, 3), 0, 1)
    with warnings.catch_warnings(action="error"), pytest.raises(RuntimeWarning, match="Typing"):
        every_other(values)


def test_writing_to_what_would_be_copied_is_refused_when_interpreted(monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    flags = np.zeros(4, bool)
    with pytest.raises(TypeError, match="read-only"):
        negate(flags[::2], 0)
    assert not flags.any()


def test_an_array_that_is_not_aligned_can_be_read(mode):
    """A cluster delivers such ones."""
    values = np.frombuffer(b"-" + np.int32([7, 8, 9]).tobytes(), np.int32, offset=1)
    taken = np.empty(2, np.int32)
    radix.take(values, np.int32([2, 0]), taken)
    assert taken.tolist() == [9, 7]
