"""What the library takes, what it refuses, and what its results are like."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest

import gridfate as gf

from support.compare import everything

HEIGHTS = np.array([[9, 9, 2, 8, 8], [9, 7, 0, 8, 6], [0, 0, 0, 0, 1]])

JOBS = {
    "erode": gf.erode,
    "grow": gf.grow,
    "flood": gf.flood,
    "drain": lambda grid: gf.drain(grid, encoding=gf.Encoding(range(1, 9), pits=[0, 9])),
}


def layouts(folder):
    np.save(folder / "grid.npy", HEIGHTS)
    yield np.load(folder / "grid.npy", mmap_mode="r")
    yield HEIGHTS.tolist()
    yield pd.DataFrame(HEIGHTS)
    yield np.asfortranarray(HEIGHTS)
    yield np.repeat(HEIGHTS, 2, axis=1)[:, ::2]
    yield HEIGHTS[::-1, ::-1].copy()[::-1, ::-1]
    yield np.ma.masked_array(HEIGHTS)
    for dtype in ("u1", "i1", ">i2", "u4", ">u8", "f2", ">f4", "f8", np.longdouble):
        yield HEIGHTS.astype(dtype)


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_any_layout_gives_the_same_result(mode, job, tmp_path):
    expected = everything(job(HEIGHTS))
    for grid in layouts(tmp_path):
        assert everything(job(grid)) == expected


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_masks_and_nan_are_nodata_in_any_memory_order(mode, job):
    hole = HEIGHTS == 7
    expected = everything(job(np.where(hole, np.nan, HEIGHTS)))
    assert everything(job(np.ma.masked_array(np.asfortranarray(HEIGHTS), hole))) == expected
    assert everything(job(np.asfortranarray(np.where(hole, np.nan, HEIGHTS)))) == expected
    assert everything(job(HEIGHTS)) != expected


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
@pytest.mark.parametrize("shape", [(0, 0), (0, 3), (3, 0), (0,)])
def test_empty_grids(mode, job, shape):
    members = everything(job(np.zeros(shape)))
    assert members.get("initial_count", members.get("count")) == 0
    assert members.get("events", members.get("sinks")) == []


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
@pytest.mark.parametrize("dtype", ["u1", "i4", "f4", "?"])
def test_input_is_neither_changed_nor_kept(job, dtype):
    grid = HEIGHTS.astype(dtype)
    result = job(grid)
    assert np.array_equal(grid, HEIGHTS.astype(dtype))
    grid[:] = 0
    assert everything(result) == everything(job(HEIGHTS.astype(dtype)))


def test_rate_and_walls_are_not_kept():
    rate, walls = np.full(HEIGHTS.shape, 0.5), HEIGHTS == 0
    result = gf.erode(HEIGHTS, rate=rate, walls=walls)
    rate[:], walls[:] = 9, False
    assert result.heights_at(1)[0].tolist() == [8, 8.5, 1.5, 7.5, 7]


@pytest.mark.parametrize("job", [*JOBS.values(), lambda grid: gf.grow_points(grid[:, :2])])
def test_results_are_read_only_and_pickle(mode, job):
    result = job(HEIGHTS)
    fresh = pickle.loads(pickle.dumps(result))
    members = everything(result)
    used = pickle.loads(pickle.dumps(result))
    for copy in (result, fresh, used):
        assert everything(copy) == members
        for name in members:
            with pytest.raises(AttributeError):
                setattr(copy, name, 1)
            if isinstance(member := getattr(copy, name), np.ndarray):
                assert not member.flags.writeable
                assert member.dtype.isnative


def test_types_and_summaries():
    ice, walks = gf.erode(HEIGHTS), gf.drain("RL\nUD")
    rasters = [ice.melt_year, ice.times, ice.counts, ice.labels_at(0), walks.labels, walks.steps]
    assert {array.dtype for array in [*rasters, walks.accumulation()]} == {np.dtype("int32")}

    assert " ".join(pd.DataFrame(ice.events)) == "time row col size parts largest second"
    assert pd.DataFrame(walks.sinks)["kind"].tolist() == ["loop", "edge"]
    assert repr(ice) == "Erosion(shape=(3, 5), initial_count=1, split_year=1, gone_year=5)"
    assert repr(walks) == "Drainage(shape=(2, 2), count=2)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gf.erode([1, 2]), "2 dimensions"),
        (lambda: gf.erode([[1, 2], [3]]), "row 1 has 1 cell, but row 0 has 2"),
        (lambda: gf.erode([[1j]]), "real numbers"),
        (lambda: gf.erode([[1, -2]]), "height -2 at row 0, column 1 is negative"),
        (lambda: gf.erode([[np.inf]]), "not finite"),
        (lambda: gf.erode([[1]], rate=0), "rate must be a positive"),
        (lambda: gf.erode([[1]], rate=np.nan), "rate must be a positive"),
        (lambda: gf.erode([[1]], rate="2"), "rate must"),
        (lambda: gf.erode([[1, 1]], rate=[[1, -1]]), "rate -1 at row 0, column 1"),
        (lambda: gf.erode([[1, 1]], walls=[[1]]), "walls has shape (1, 1)"),
        (lambda: gf.erode([[1]], min_size=0), "min_size"),
        (lambda: gf.erode([[1]], nodata="x"), "nodata must be a number"),
        (lambda: gf.erode([[1]]).count_at(-1), "0 or more"),
        (lambda: gf.grow([[1]], connectivity=6), "4 or 8"),
        (lambda: gf.flood([[1]], track="sea"), "'land' or 'water'"),
        (lambda: gf.flood([[1]]).labels_at(np.nan), "NaN"),
        (lambda: gf.flood([[1]]).critical_time((0, 0), (-1, 0)), "row -1, column 0 is outside"),
        (lambda: gf.flood([[1]]).critical_times((0.5, 0)), "two whole numbers"),
        (lambda: gf.flood([[1, 2]]).critical_times([(0, 1)]), "must be boolean"),
        (lambda: gf.grow_points([[1, 2, 3]]), "K x 2"),
        (lambda: gf.grow_points([[1, 2.5]]), "2.5 at row 0, column 1 is not whole"),
        (lambda: gf.grow_points([[1, np.nan]]), "missing"),
        (lambda: gf.grow_points([[0, 0], [0, 2**32]]), "would meet in year"),
        (lambda: gf.drain([[1]]), "never guessed"),
        (lambda: gf.drain([[1]], encoding="d8"), "unknown encoding"),
        (lambda: gf.drain([[1, 247]], encoding="esri"), "247 at row 0, column 1 is not"),
        (lambda: gf.drain([[1.5]], encoding="esri"), "1.5 at row 0"),
        (lambda: gf.drain([[65537]], encoding="esri"), "65537 at row 0"),
        (lambda: gf.drain(["RL", "RX"]), "'X' at row 1, column 1"),
        (lambda: gf.drain("R L\nU D"), "' ' at row 0, column 1"),
        (lambda: gf.drain([b"R\xff"]), "at row 0, column 1"),
        (lambda: gf.drain(["RL", "R"]), "row 1 has 1 letter"),
        (lambda: gf.drain(["R."], nodata=".").path((0, 1)), "is nodata"),
        (lambda: gf.drain(["RL"]).accumulation([[1, np.nan]]), "column 1 is missing"),
        (lambda: gf.drain(["RL"]).accumulation(2**62), "more than int64"),
        (lambda: gf.Encoding([1, 2]), "8 codes"),
        (lambda: gf.Encoding(range(8), pits=[0]), "two meanings"),
        (lambda: gf.set_threads(0), "from 1"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(gf.InputError, match=re.escape(message)):
        call()
