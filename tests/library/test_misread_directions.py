"""Directions that are something else, or that are read in the wrong encoding."""

import dask.array as da
import numpy as np
import pytest

import gridfate as gf
from gridfate._engine.flow.directions import facing_cells
from gridfate.encodings import PIT, STEPS

HEIGHTS = np.arange(101, 113).reshape(3, 4)


@pytest.mark.parametrize(
    "heights", [HEIGHTS, HEIGHTS / 7, HEIGHTS * 30, np.uint8(HEIGHTS), np.pad(HEIGHTS, 9)]
)
@pytest.mark.parametrize("encoding", [None, "esri", "ldd"])
def test_heights_are_told_that_they_look_like_heights(save, refused, heights, encoding):
    with pytest.raises(gf.InputError, match="look like heights"):
        gf.drain(heights, encoding=encoding)
    options = ["--encoding", encoding] if encoding else []
    assert "look like heights" in refused("drain", save("dem.tif", heights), *options)


@pytest.mark.parametrize(
    "codes", [[[247, 247, 247, 1]], [[1, 255, 16]], [[1, 1, -9999]], [[99, 99, 1]]]
)
def test_an_undeclared_marker_is_taken_for_nothing_else(codes):
    with pytest.raises(
        gf.InputError, match=r"'esri'\. If it marks missing cells, pass nodata=-?\d+\.$"
    ):
        gf.drain(codes, encoding="esri")


@pytest.mark.parametrize("tiles", [[], ["--chunks", 1]])
def test_the_tied_sinks_of_arcgis(refused, ask, tiles):
    command = ["drain", "-", "--encoding", "esri", *tiles]
    line = refused(*command, stdin="1 17 16")
    assert tiles or line.endswith(
        "tied sink the sum of its directions. To make those pits, pass --tied-sinks."
    )
    facts = ask(*command, "--tied-sinks", stdin="1 17 16")
    assert (facts["count"], facts["sinks"]["pit"]) == (1, 1)
    assert "--tied-sinks is for" in refused(
        "drain", "-", "--encoding", "ldd", "--tied-sinks", stdin="1 2 3"
    )


@pytest.mark.parametrize("chunks", [None, 1, 3])
def test_the_library_doubts_an_encoding(mode, chunks):
    codes = np.array([[1, 16] * 4, [2, 4, 8, 4] * 2, [128, 32, 0, 64] * 2])
    grid = da.from_array(codes, chunks) if chunks else codes
    with pytest.warns(gf.InputWarning, match=r"esri looks wrong: 16 cells .* with whitebox"):
        sinks = gf.drain(grid, encoding="esri").sinks
    assert 2 * (sinks["loop_length"] == 2).sum() == 16


@pytest.mark.parametrize("rise", [(0, 1), (1, 1), (1, 0), (1, -1)])
def test_one_loop_of_two_is_found_anywhere(engine, rise):
    value = STEPS.index(rise)
    for row, col in np.ndindex(3, 3):
        code = np.full((4, 5), PIT, np.uint8)
        code[row, col + 1], code[row + rise[0], col + 1 + rise[1]] = value, value + 4
        assert facing_cells(code).tolist() == [5 * row + col + 1]


@pytest.mark.filterwarnings("error::gridfate.InputWarning")
def test_cells_that_face_each_other_across_the_edge_are_no_loops(mode):
    assert gf.drain([[16, 1]] * 200, encoding="esri").count == 400
