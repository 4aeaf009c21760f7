"""`drain`, held against following each arrow."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support.compare import COMPASS, check_drainage, everything
from support.grids import every_grid, scenes


@pytest.mark.slow
def test_every_tiny_drainage(half):
    steps = {"U": (-1, 0), "D": (1, 0), "L": (0, -1), "R": (0, 1)}
    for letters in half(every_grid("UDLR", (2, 3), (1, 3), (3, 1))):
        check_drainage(gf.drain(letters), {c: steps[v] for c, v in np.ndenumerate(letters)})


@given(scenes(), st.sampled_from(sorted(gf.ENCODINGS)), st.booleans(), st.booleans())
def test_drainage(engine, scene, name, south_up, real):
    random, shape, _ = scene
    encoding = gf.ENCODINGS[name]
    steps = [(-rows if south_up else rows, cols) for rows, cols in COMPASS]
    meaning = dict(zip(encoding.directions, steps, strict=True)) | dict.fromkeys(encoding.pits)
    codes = random.choice([*encoding.directions * 3, *encoding.pits, *encoding.nodata, 999], shape)
    arrows = {cell: meaning[code] for cell, code in np.ndenumerate(codes) if code in meaning}
    weights = random.integers(-9, 99, shape)
    result = gf.drain(codes, encoding=name, nodata=999, south_up=south_up)
    check_drainage(result, arrows, weights / 4 if real else weights)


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


@pytest.mark.parametrize("step", [3, 1000])
def test_a_few_sinks_without_their_table(monkeypatch, step):
    monkeypatch.setattr(gf.runtime, "SLICE", step)
    walks = gf.drain(["RL.RRL.L.RRLL.RL.U"], nodata=".")
    assert (walks.sink_counts, walks.cell_count) == (
        {"pit": 0, "edge": 1, "nodata": 1, "loop": 4},
        13,
    )
    assert walks.largest_basins(3).tolist() == [4, 2, 1]
    assert walks.largest_basins(9, "loop").tolist() == [4, 2, 1, 5]
    assert walks.sinks_of([4, 3]).tolist() == [(4, 0, 10, "loop", 2, 4), (3, 0, 7, "nodata", 0, 1)]
    for call in (
        lambda: walks.sinks_of([0]),
        lambda: walks.sinks_of([7]),
        lambda: walks.largest_basins(1, "sea"),
        lambda: walks.largest_basins(-1),
    ):
        with pytest.raises(gf.InputError):
            call()
