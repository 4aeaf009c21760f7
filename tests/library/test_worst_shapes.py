"""Shapes that overflow a stack or take quadratic time in a careless solution."""

import pickle
import tracemalloc

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf
from gridfate import runtime
from gridfate._compile import jit
from gridfate._engine.sweep import sweep


def snake(side):
    letters = np.full((side, side), "R")
    letters[1::2] = "L"
    letters[::2, -1] = letters[1::2, 0] = "D"
    return letters


def test_a_million_cell_path():
    result = gf.drain(snake(1000))
    assert result.sinks.tolist() == [(1, 999, 0, "edge", 0, 10**6)]
    assert result.steps[0, 0] == 10**6 - 1
    assert len(result.path((0, 0))) == 10**6


def test_a_million_cell_loop_and_half_a_million_small_ones():
    loop = np.full((1000, 1000), "U")
    loop[:, 1:] = snake(1000)[:, [0, *range(2, 1000)]]
    loop[0, 0], loop[-1, 1] = "R", "L"
    one, many = gf.drain(loop), gf.drain(["RL" * 500] * 1000)
    assert (one.count, many.count) == (1, 500_000)
    assert one.sinks.tolist() == [(1, 0, 0, "loop", 10**6, 10**6)]
    assert (one.accumulation() == 10**6).all()
    assert np.array_equal(many.labels.ravel(), np.arange(10**6) // 2 + 1)


def test_a_hundred_thousand_origins():
    points = np.random.default_rng(0).integers(0, 2000, (100_000, 2))
    sources = np.zeros((2000, 2000), bool)
    sources[tuple(points.T)] = True
    on_plane, on_grid = gf.grow_points(points), gf.grow(sources)
    assert on_plane.counts.tolist() == on_grid.counts.tolist()
    assert on_plane.merge_year == on_grid.merge_year > 0


def test_opposite_corners():
    sources = np.zeros((2000, 2000), bool)
    sources[0, 0] = sources[-1, -1] = True
    assert gf.grow(sources).merge_year == gf.grow_points([(1, 1), (2000, 2000)]).merge_year == 1999


def test_a_checkerboard():
    board = np.indices((1000, 2000)).sum(axis=0) % 2
    [event] = gf.flood(board).events
    assert (event["time"], event["size"], event["parts"]) == (0, 2 * 10**6, 10**6)
    assert gf.grow(board).counts.tolist() == [1]
    assert gf.erode(board, connectivity=8).initial_count == 1


def test_a_plateau_of_tall_ice():
    assert gf.flood(np.ones((1000, 1000))).counts.tolist() == [0]
    ice = gf.erode(np.full((1000, 1000), 100_000))
    assert (ice.split_year, ice.melt_year[0, 0]) == (None, 50_000)
    assert np.array_equal(ice.melt_year, ice.melt_year.T)
    assert np.array_equal(ice.melt_year, ice.melt_year[::-1])


def test_any_number_of_threads_gives_the_same_result():
    random = np.random.default_rng(0)
    heights, codes = random.integers(0, 30, (2100, 300)), random.integers(1, 10, (2100, 300))

    def results(threads):
        gf.set_threads(threads)
        ice, walks = gf.erode(heights, lakes=False), gf.drain(codes, encoding="ldd")
        return [ice.melt_year, ice.events, walks.labels, walks.accumulation(heights / 7)]

    try:
        for alone, together in zip(results(1), results(5), strict=True):
            assert np.array_equal(alone, together)
    finally:
        gf.set_threads(None)


@pytest.mark.parametrize(("share", "most"), [(0.001, 11), (0.25, 21)])
def test_events_of_few_years_take_little_memory(monkeypatch, share, most):
    monkeypatch.setattr(jit, "mode", "always")
    monkeypatch.setattr(runtime, "SLICE", 1 << 14)
    sources = np.random.default_rng(0).random((800, 800)) < share
    expected, regions = gf.grow(sources).events, gf.grow(sources)
    assert regions.counts[-1] == 1
    _ = regions._solver.sweep.basin  # Labels and critical times need these too.
    tracemalloc.start()
    events, peak = regions.events, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(events, expected)
    assert peak < most * sources.size


@pytest.mark.slow
@pytest.mark.parametrize("shape", [(600, 500), (140, 50, 50)])
def test_basins_are_the_same_in_thin_strips_and_in_one(monkeypatch, shape):
    monkeypatch.setattr(jit, "mode", "always")
    random = np.random.default_rng(0)
    surface = np.sin(np.indices(shape) / 20).sum(axis=0) + random.random(shape) / 10
    surface = np.where(random.random(shape) < 0.02, np.nan, surface).astype("f4")

    monkeypatch.setattr(runtime, "SLICE", 1 << 12)

    def answers(rows):
        monkeypatch.setattr(sweep, "STRIP_ROWS", rows)
        flood = gf.flood(surface)
        neck = flood.neck("left", "right")
        buffers = []  # Before each cell has its basin, it goes to memory that cannot be written.
        stream = pickle.dumps(flood, 5, buffer_callback=buffers.append)
        flood = pickle.loads(stream, buffers=[bytes(buffer.raw()) for buffer in buffers])
        swept = flood._solver.sweep
        assert np.array_equal(swept.basin == 0, swept.key == swept.absent)
        return neck, flood.counts, flood.labels_at(0.5), flood.events

    thin = answers(2)
    assert all(map(np.array_equal, thin, answers(10**9)))
    assert np.array_equal(thin[2], ndimage.label(surface > 0.5)[0])


@pytest.mark.parametrize(("shape", "most"), [((2, 200, 200), 200), ((1, 50_000, 1), 600)])
def test_seams_take_little_memory_on_a_grid_that_is_all_seam(monkeypatch, shape, most):
    monkeypatch.setattr(jit, "mode", "always")
    surface = np.random.default_rng(0).random(shape, np.float32)
    expected = gf.flood(surface, connectivity=26, wrap=(0, 1, 2)).counts
    tracemalloc.start()
    counts = gf.flood(surface, connectivity=26, wrap=(0, 1, 2)).counts
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert np.array_equal(counts, expected)
    assert peak < most * surface.size
