"""An array or an extreme number in the wrong place gets one short line, and no traceback."""

import inspect

import numpy as np
import pytest

import gridfate as gf

GROUND = np.array([[5, 5, 5, 5], [5, 1, 2, 5], [5, 5, 0, 5], [1, 0, 0, 1]])
MASK = GROUND == 1
STRAY = np.full((4, 4), 7777.5)
WRONG = (STRAY, STRAY > 0, gf.io.Raster(np.ma.array(STRAY)), 1e200, -1e200, 1e-200, 10**400, np.nan)
NEEDED = {"t": 1, "year": 1, "a": (0, 0), "b": (3, 3), "place": (1, 1), "places": (1, 1)}
NEEDED |= {"mainland": "top", "axis": 0, "weights": GROUND, "raster": GROUND, "cells": [(1, 1)]}
NEEDED |= {"cell": (1, 1), "count": 1, "basins": [1], "distance": 1, "links": None, "within": 2}

pytestmark = pytest.mark.filterwarnings("ignore::gridfate.InputWarning")


def refusals(call, given):
    for name in inspect.signature(call).parameters:
        for value in WRONG:
            try:
                call(**given | {name: value})
            except gf.InputError as error:
                yield str(error)


def assert_brief(messages):
    for message in messages:
        assert len(message) < 250
        assert "\n" not in message
        assert message.count("7777") <= 2  # A faulty cell, and advice on it.


@pytest.mark.parametrize(
    "job", [gf.flood, gf.route, gf.rain, gf.shrink, gf.connect, gf.erode, gf.grow]
)
def test_jobs(job):
    assert_brief(refusals(job, {next(iter(inspect.signature(job).parameters)): GROUND}))


@pytest.mark.parametrize("job", [gf.flood, gf.route, gf.rain, gf.connect, gf.erode])
def test_members(job):
    result = job(MASK if job is gf.connect else GROUND)
    needed = NEEDED | ({"a": 1, "b": 2} if job is gf.connect else {})
    for name, member in inspect.getmembers(type(result), inspect.isfunction):
        if not name.startswith(("_", "plot", "animate", "save_page")):
            given = {
                key: needed[key] for key in inspect.signature(member).parameters & needed.keys()
            }
            assert_brief(refusals(getattr(result, name), given))
    for name in ("georef", "title"):
        with pytest.raises(gf.InputError, match=rf"{name} must be .* shape \(4, 4\)"):
            result.plot(**{name: STRAY})


def test_drain():
    assert_brief(refusals(gf.drain, {"directions": ["RL"]}))
    assert_brief(refusals(gf.drain, {"directions": MASK * 1, "encoding": "esri"}))


def test_an_array_is_named_by_its_shape():
    with pytest.raises(gf.InputError, match=r"min_cells must be a number, not an array of shape"):
        gf.route(GROUND).streams(MASK)
    with pytest.raises(gf.InputError, match=r"not a Raster of shape \(4, 4\)$"):
        gf.flood(GROUND).depth_at(gf.io.Raster(np.ma.array(GROUND)))
    with pytest.raises(gf.InputError, match="True at row 1, column 1"):
        gf.drain(MASK, encoding=gf.Encoding(range(2, 10), pits=[0]))


@pytest.mark.parametrize("job", [gf.flood, gf.route, gf.rain, gf.shrink, gf.connect])
def test_extreme_cells(job):
    for spacing in (1e200, 1e-200, (1, 1e31)):
        with pytest.raises(gf.InputError, match=r"must be from 1e-30 to 1e\+30"):
            job(GROUND, spacing=spacing)
    with pytest.raises(gf.InputError, match="is its transform right"):
        job(gf.io.Raster(GROUND, gf.io.Georef((1e200, 0, 0, 0, -1e200, 0))))


@pytest.mark.parametrize("spacing", [1e30, 1e-30])
def test_the_limits_themselves_are_measured(spacing):
    assert gf.connect(MASK, spacing=spacing).graph(spacing).pc == pytest.approx(
        gf.connect(MASK).graph(1).pc
    )


@pytest.mark.parametrize("job", [gf.erode, gf.route, gf.connect])
def test_a_job_with_no_wrap_names_those_with_one(job):
    with pytest.raises(gf.InputError, match=f"{job.__name__} takes no `wrap`. Only flood, grow"):
        job(GROUND, wrap=1)


@pytest.mark.parametrize("name", ["band", "chunks", "volume", "georef", "unit", "height_unit"])
def test_an_array_as_an_option_for_a_file(tmp_path, name):
    cells, path = np.ones((9, 9)), tmp_path / "a.npy"
    np.save(path, cells)
    reads = name in ("band", "chunks", "volume")
    call, given = (
        (gf.io.read, [path]) if reads else (gf.io.write_raster, [tmp_path / "b.tif", cells])
    )
    with pytest.raises(gf.InputError, match=rf"{name}.* not an array of shape \(9, 9\)$"):
        call(*given, **{name: cells})
