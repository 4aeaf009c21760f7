"""The engine's compiled tools do what NumPy's would."""

import numpy as np
import pytest

from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine import sorting
from gridfate._engine.masks import list_cells
from gridfate._engine.sweep.bands import in_order_of_key


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    monkeypatch.setattr(jit, "mode", "always")


@pytest.mark.parametrize("size", [0, 1, 5, 2**19 - 1, 2**20 + 3])
def test_new_arrays(size):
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
    expected = np.sort(keys)
    sorting.sort_in_place(keys)
    assert np.array_equal(keys, expected)


@pytest.mark.parametrize("spread", [1, 3, 10**6])
@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_cells_in_order_of_key(monkeypatch, spread, share):
    monkeypatch.setattr(runtime, "SLICE", 100)
    random, absent = np.random.default_rng(spread), np.iinfo(np.int32).max
    key, wanted = random.integers(0, spread, 1000, np.int32), random.random(1000) < share
    key[::7] = absent
    batches = list(in_order_of_key(key, np.ndarray.tolist, wanted.__getitem__))
    order = np.argsort(key, kind="stable")
    assert [cell for some in batches for cell in some] == [
        cell for cell in order if wanted[cell] and key[cell] < absent
    ]
    assert max(map(len, batches), default=0) <= runtime.SLICE
