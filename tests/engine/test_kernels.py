"""Compiled kernels treat arrays as Python does, and the engine's tools do what NumPy's would."""

import numpy as np
import pytest
from numba.core.errors import TypingError

from gridfate import runtime
from gridfate._compile import jit
from gridfate._compile.hints import prefetch
from gridfate._engine import sorting
from gridfate._engine.masks import list_cells
from gridfate._engine.sweep.bands import _rounds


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


@pytest.mark.parametrize("size", [0, 1, 5, 2**19 - 1, 2**20 + 3])
def test_new_arrays(size):
    assert np.array_equal(runtime.arange(size, np.uint32), np.arange(size))
    zeros = runtime.zeros(size, np.int32)
    assert (zeros.shape, zeros.dtype, zeros.any()) == ((size,), np.int32, False)
    assert size < 2**20 or zeros.ctypes.data % runtime.HUGE_PAGE == 0


@pytest.mark.parametrize("size", [0, 1, 63, 64, 65, 1000])
def test_listed_cells(size):
    flags, cells = np.random.default_rng(size).random(size) < 0.6, np.zeros(size, np.int32)
    assert np.array_equal(cells[: list_cells(flags, 7, cells)], 7 + np.flatnonzero(flags))


@pytest.mark.parametrize("slice_size", [100, 5000], ids=["shared", "in cache"])
@pytest.mark.parametrize("bits", [1, 10, 11, 21, 31, 40, 63])
def test_stable_order(monkeypatch, slice_size, bits):
    monkeypatch.setattr(runtime, "SLICE", slice_size)
    random, dtype = np.random.default_rng(bits), np.int32 if bits < 32 else np.int64
    keys = random.choice(random.integers(-(2**bits), 2**bits, 300, dtype), 1000)
    assert np.array_equal(sorting.stable_order(keys), np.argsort(keys, kind="stable"))


@pytest.mark.parametrize(
    ("cuts", "ends"),
    [([0, 25, 76, 90, 100], [1, 2, 4]), ([0, 0, 100, 100], [3]), ([0, 0, 0], [2])],
)
def test_rounds_are_small_and_never_empty(cuts, ends):
    assert [some.stop for some in _rounds(np.array(cuts), 0.55)] == ends
