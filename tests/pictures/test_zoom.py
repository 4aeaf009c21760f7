"""Maps of a part of a grid."""

import dask.array as da
import numpy as np
import pytest
from PIL import Image

import gridfate as gf

from support.figures import drawn, legend, pixels, title

NOISE = np.random.default_rng(0).integers(1, 10, (700, 90))
BOX = np.zeros(NOISE.shape, bool)
BOX[301:341, 21:61] = True
RESULTS = {
    "erode": lambda: gf.erode(NOISE),
    "grow": lambda: gf.grow(NOISE > 8),
    "shrink": lambda: gf.shrink(NOISE > 2),
    "flood": lambda: gf.flood(NOISE, sea="left"),
    "route": lambda: gf.route(NOISE),
    "drain": lambda: gf.drain(np.full(NOISE.shape, "D")),
    "patches": lambda: gf.connect(NOISE > 8),
    "graph": lambda: gf.connect(NOISE > 8).graph(2),
}


@pytest.mark.parametrize("job", RESULTS)
def test_every_cell_round_the_place_is_shown_and_no_mark_beyond(job):
    figure = RESULTS[job]().plot(zoom=BOX)
    axes = figure.axes[0]
    assert (axes.get_xlim(), axes.get_ylim()) == ((17.5, 63.5), (343.5, 297.5))
    assert pixels(figure).shape == (46, 46, 4)
    for marks in (line for line in axes.lines if line.get_linestyle() == "None"):
        assert all(axes.viewLim.contains(*point) for point in marks.get_xydata())


def test_a_cell_in_a_corner_shows_the_numbers_round_it():
    texts = gf.flood(NOISE).plot(at=0, zoom=(699, 89)).axes[0].texts
    assert len(texts) == 15 * 15
    for text in texts:
        col, row = map(int, text.get_position())
        assert int(text.get_text()) == NOISE[row, col]


def test_a_neck_beyond_the_window_has_no_ring_and_no_close_up():
    surface = np.full((1, 400), 9)
    surface[0, 200] = 1
    near, far = np.zeros((2, 1, 400), bool)
    near[0, 170:230] = far[0, 20:80] = True
    assert len(gf.flood(surface).plot(zoom=near).axes) == 3
    figure = gf.flood(surface).plot(zoom=far)
    assert (len(figure.axes), len(figure.axes[0].lines)) == (2, 0)


def test_the_legend_and_the_colour_bar_are_of_the_window(tmp_path):
    ground = np.tile(np.linspace(1, 100, 100), (30, 1))
    (tmp_path / "towns.csv").write_text("name,row,col\nLow,9,5\nQuay,9,45\nHill,9,95\n")
    towns, water = gf.io.read_places(tmp_path / "towns.csv", ground), gf.flood(ground, sea="left")
    figure = water.plot(at=50, places=towns, zoom=towns[1])
    assert list(legend(figure)) == ["places flooded (1 in view)"]
    assert [text.get_text() for text in figure.axes[0].texts] == ["Quay"]
    assert drawn(figure, "colour-bar").get_ylim() == (0, 11)
    assert title(figure).startswith("Whole map: ")
    assert not water.plot(at=50, zoom=towns[2]).axes[0].child_axes


@pytest.mark.parametrize(
    "zoom", [(400, 600), "right", np.arange(700 * 900).reshape(700, 900) > 99_000]
)
def test_tiles_give_the_same_picture(zoom):
    letters = np.repeat([*"D" * 401, "R", *"U" * 298], 900).reshape(700, 900)
    letters[:, 300] = "L"
    tiled = gf.drain(da.from_array(letters, (333, 401))).plot(zoom=zoom)
    whole = gf.drain(letters).plot(zoom=zoom)
    assert tiled.axes[0].viewLim.bounds == whole.axes[0].viewLim.bounds
    if not whole.axes[0].collections:  # Tiles have no arrows.
        assert np.array_equal(pixels(tiled), pixels(whole))


def test_a_catchment_has_no_outline_where_the_window_cuts_it():
    figure = gf.drain(np.full((100, 100), "D")).plot(catchment=(99, 50), zoom=(50, 50))
    x, y = drawn(figure, "catchment").get_xydata().T
    assert set(x[x == x]) == {49.5, 50.5}
    assert not (np.diff(y) == 0).any()


def test_an_animation_keeps_to_the_window(tmp_path):
    gf.erode(NOISE).animate(tmp_path / "zoom.gif", frames=3, zoom=BOX)
    with Image.open(tmp_path / "zoom.gif") as image:
        assert image.height == pytest.approx(610, abs=1)  # For a square map.


@pytest.mark.parametrize(
    ("grid", "zoom", "words"),
    [
        (np.ones((3, 3)), np.zeros((3, 3), bool), "no cell on the map"),
        (np.ones((3, 3)), (5, 5), "5"),
        (np.ones((3, 3, 3)), "left", "not a volume"),
    ],
)
def test_a_zoom_that_cannot_be_is_named(grid, zoom, words):
    with pytest.raises(gf.InputError, match=f"^`zoom`.*{words}"):
        gf.flood(grid).plot(zoom=zoom)
