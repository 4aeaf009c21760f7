"""What the library takes, what it refuses, and what its results are like."""

import math
import pickle
import re

import numpy as np
import pandas as pd
import pytest

import gridfate as gf

from support.compare import check_flood

HEIGHTS = np.array([[9, 9, 2, 8, 8], [9, 7, 0, 8, 6], [0, 0, 0, 0, 1]])
JOBS = {
    "erode": gf.erode,
    "grow": gf.grow,
    "flood": gf.flood,
    "drain": lambda grid: gf.drain(grid, encoding=gf.Encoding(range(1, 9), pits=[0, 9])),
}


def everything(result):
    """Every member of a result, as plain lists."""
    names = [name for name in dir(result) if not name.startswith("_")]
    members = {name: getattr(result, name) for name in names}
    return {n: np.asarray(m).tolist() for n, m in members.items() if not callable(m)}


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


@pytest.mark.parametrize("track", ["land", "water"])
@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8", "?"])
def test_levels_are_exact_at_the_ends_of_each_type(mode, dtype, track):
    if dtype == "?":
        levels = [False, True]
    elif dtype[0] == "f":
        info = np.finfo(dtype)
        levels = [info.min, -info.smallest_subnormal, -0.0, 0.0, 1, 1 + info.eps, info.max, np.inf]
    else:
        info = np.iinfo(dtype)
        levels = [info.min, info.min + 1, 5, info.max - 2, info.max - 1, info.max]
    surface = np.random.default_rng(3).choice(np.array(levels, dtype), (6, 7))
    check_flood(surface, track, places=[(0, 0), (5, 6), (2, 3)])


def test_a_level_or_nodata_is_cast_to_a_float_grid():
    surface = np.float32([[0.1, 0.3, 0.1]])
    assert gf.flood(surface, track="water").count_at(np.float64(0.1)) == 2
    assert gf.flood(surface, nodata=np.float64(0.3)).initial_count == 2
    assert gf.flood(surface).count_at(1e300) == 0
    assert gf.flood([[1, 3, 1]], track="water").count_at(2.9) == 2
    assert gf.flood(np.uint8([[1, 241, 1]]), nodata=-9999).initial_count == 1


def test_a_quotient_that_is_whole_but_for_rounding():
    def side_years(height, rate):
        return gf.erode(np.array([[height]]), rate=rate).gone_year

    assert side_years(2.1 * 4, 0.3) == 7
    assert side_years(np.float32(2.4), 0.3) == 2
    assert side_years(np.nextafter(np.float32(12), np.float32(13)), 1) == 4
    assert side_years(8.4001, 0.3) == 8
    assert side_years(1e-300, 1e300) == 1


def test_years_stop_short_of_never(mode):
    assert gf.erode([[4 * (gf.NEVER - 1)]]).gone_year == gf.NEVER - 1
    for height in (4 * (gf.NEVER - 1) + 1, 1e300, np.uint64(2**64 - 1)):
        with pytest.raises(gf.InputError, match="row 0, column 0 would last until year"):
            gf.erode([[height]])
    walled = gf.erode(np.full((3, 3), 1e300), walls=np.arange(9).reshape(3, 3) != 4)
    assert (walled.gone_year, walled.melt_year[1, 1], walled.count_at(math.inf)) == (
        None,
        gf.NEVER,
        1,
    )


def test_few_points():
    assert (gf.grow_points([]).merge_year, gf.grow_points([]).initial_count) == (None, 0)
    assert gf.grow_points([]).linkage().shape == gf.grow_points([(5, 5)]).linkage().shape == (0, 4)
    assert gf.grow_points([(5, 5)]).merge_year == gf.grow_points([(5.0, 5.0)] * 3).merge_year == 0


def test_every_way_to_write_letters(mode):
    expected = everything(gf.drain(["RDL", "ULU"]))
    grid = np.array([list("RDL"), list("ULU")])
    forms = [["esw", "nwn"], [">v<", "^<^"], [">V<", "^<^"], "rdl\r\nulu\n", [b"RDL", b"ULU"]]
    for form in [
        *forms,
        pd.DataFrame(grid),
        grid,
        grid.astype("S1"),
        grid.astype(">U3"),
        np.asfortranarray(grid),
    ]:
        assert everything(gf.drain(form)) == expected
    assert gf.drain(["R.L"], nodata=".").sinks["kind"].tolist() == ["nodata", "nodata"]


def test_special_codes(mode):
    def kinds(codes, encoding, **options):
        return gf.drain(codes, encoding=encoding, **options).sinks["kind"].tolist()

    assert kinds(np.int8([[0, 0], [-128, 16]]), "esri") == ["pit", "pit"]
    assert kinds([[8, -8, 0]], "grass") == ["edge", "pit"]
    assert kinds([[1, 255]], "merit") == ["pit"]
    assert kinds([[1, 255]], "merit", nodata=255) == ["nodata"]
    assert kinds([[1, 70_000]], gf.Encoding(2 ** np.arange(8), pits=[70_000])) == ["pit"]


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
