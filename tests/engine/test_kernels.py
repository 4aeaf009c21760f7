"""Compiled kernels treat arrays as Python does."""

import numpy as np
import pytest
from numba.core.errors import TypingError

from gridfate._compile import jit
from gridfate._compile.hints import prefetch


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


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")
    monkeypatch.setattr(jit, "_fingerprint", lambda module: "test")
    monkeypatch.setattr(
        jit, "_dispatcher", lambda f, cache, make=jit._dispatcher: make(f, cache=False)
    )


@pytest.mark.parametrize(
    ("dtype", "step"), [("u1", 1), ("i1", 1), ("u4", 1), ("f8", 1), ("i8", -2)]
)
def test_slices_and_loops(dtype, step):
    values = np.array([200, 0, 255, 7, 128, 1]).astype(dtype)[::step]
    for start, stop in np.ndindex(8, 8):
        assert weigh(values, start, stop) == weigh.__wrapped__(values.tolist(), start, stop)


def test_flags_are_written_in_place():
    flags = np.array([True, False, False, False])
    negate(flags, 0), negate(flags[1:], 1), negate(flags[1::2], 1)
    assert flags.tolist() == [False, False, True, True]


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
    with pytest.raises(TypingError):
        every_other(values)
    negate(values, 0)
    values.flags.writeable = False
    with pytest.raises(TypingError):
        negate(values, 0)
    assert weigh(values, 0, 1) == 15
