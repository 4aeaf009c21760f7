"""What is drawn, not only that something is."""

import dask.array as da
import numpy as np
import pytest
from matplotlib.figure import Figure

import gridfate as gf

from support.figures import drawn, legend, pixels, title

ICE = [[9, 9, 3, 9], [9, 9, 0, 0]]


def test_the_deciding_moment():
    figure = gf.erode(ICE).plot()
    assert title(figure) == "First split in year 2"
    assert drawn(figure, "neck").get_xydata().tolist() == [[2, 0]]
    assert drawn(figure, "moment").get_xdata() == [2, 2]
    assert drawn(figure, "curve").get_ydata().tolist()[:4] == [1, 2, 1, 0]
    assert sorted(text.get_text() for text in figure.axes[0].texts) == ["3", "5", "5", "5", "7"]
    image = pixels(figure)
    assert image[0, 0].tolist() == image[1, 1].tolist() != image[0, 3].tolist()
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_another_time_on_given_axes_in_map_units():
    mine = Figure()
    place = gf.io.Georef((100, 0, 5000, 0, -100, 900), "EPSG:32632")
    assert gf.flood(ICE, nodata=0).plot(mine.subplots(), at=3, georef=place) is mine
    assert title(mine) == "2 pieces at level 3"
    assert drawn(mine, "neck").get_xydata().tolist() == [[5250, 850]]
    [axes] = mine.axes
    assert (axes.get_xlim(), axes.get_ylim(), axes.get_xlabel()) == (
        (5000, 5400),
        (700, 900),
        "x (m)",
    )
    assert (pixels(mine)[..., 3] == 0).tolist() == (np.array(ICE) == 0).tolist()
    assert "nodata" in [text.get_text() for text in axes.get_legend().get_texts()]


def test_growth_keeps_the_merging_pieces_apart():
    figure = gf.grow([[1, 0, 0, 0, 1]]).plot()
    assert title(figure) == "All one piece in year 2"
    assert pixels(figure)[0, 0].tolist() != pixels(figure)[0, 4].tolist()
    assert title(gf.grow([[1, 9, 1]], nodata=9).plot()).startswith("Never one piece: 2 remain")


def test_points_and_drainage():
    figure = gf.grow_points([(0, 0), (1, 0), (9, 2)]).plot()
    assert title(figure) == "All one piece in year 5"
    assert drawn(figure, "last-link").get_xydata().tolist() == [[1, 0], [9, 2]]
    figure = gf.drain(["RLR", "UUU"]).plot()
    assert title(figure) == "2 basins, 1 ending in a loop"
    assert drawn(figure, "loop").get_xydata().tolist() == [[0, 0]]
    assert drawn(figure, "edge").get_xydata().tolist() == [[2, 0]]
    assert np.sign(drawn(figure, "arrows").U).tolist() == [1, -1, 0, 0, 0]
    assert pixels(figure)[0, 1].tolist() != pixels(figure)[0, 2].tolist()


def test_a_large_raster_is_thinned():
    surface = np.random.default_rng(0).integers(1, 10, (1500, 700))
    for result in (gf.flood(surface), gf.drain(surface, encoding="ldd")):
        figure = result.plot()
        assert pixels(figure).shape == (500, 234, 4)
        assert figure.axes[0].get_ylim() == (1499.5, -0.5)


@pytest.mark.slow
@pytest.mark.parametrize("grid", [[[0]], [[1]], np.zeros((0, 0)), [[np.nan]], np.ones((1, 900))])
def test_plain_grids_draw_too(grid, tmp_path):
    histories = [gf.erode(grid), gf.grow(grid), gf.flood(grid), gf.flood(grid, track="water")]
    for result in [*histories, gf.drain(grid, encoding="esri"), gf.grow_points([])]:
        figure = result.plot()
        figure.canvas.draw()
        assert title(figure)
    for result in histories:
        assert 1 <= len(result.animate(tmp_path / "a.gif", frames=3, overwrite=True)) <= 3


@pytest.mark.parametrize(
    ("result", "at", "cells"),
    [
        (
            lambda: gf.erode([[1, 4, 90, 5]], walls=[[0, 0, 0, 1]]),
            1,
            {0: "melted", 3: "wall"},
        ),
        (lambda: gf.erode([[9, 2, 9]]), 1, {1: "melts this year"}),
        (lambda: gf.grow([[1, 0, 1]]), None, {1: "settled this year"}),
        (lambda: gf.flood([[1, 9, 2, 9]]), 2, {0: "water", 2: "floods at this level"}),
        (lambda: gf.flood([[1, 9]], track="water"), 1, {1: "land"}),
        (lambda: gf.flood([[9, 9, 1, 9]], min_size=2), 1, {2: "water", 3: "pieces under 2 cells"}),
    ],
)
def test_cells_outside_pieces_have_the_colours_of_the_legend(result, at, cells):
    figure = result().plot(at=at)
    key = legend(figure)
    for col, name in cells.items():
        assert pixels(figure)[0, col] / 255 == pytest.approx(key[name].get_facecolor())
    assert {name for name in key if not name.startswith("neck")} == set(cells.values())


def test_cells_show_their_years_and_sources_are_darker():
    figure = gf.grow([[1, 0, 0, 0]]).plot(at=2)
    texts = [(*text.get_position(), text.get_text()) for text in figure.axes[0].texts]
    assert texts == [(0, 0, "0"), (1, 0, "1"), (2, 0, "2")]
    source, settled, _, empty = pixels(figure)[0].sum(axis=1)
    assert source < settled < empty


def test_a_flood_shows_its_most_even_split_with_a_close_up():
    surface = np.full((1, 100), 9)
    surface[0, [3, 60]] = 1, 2
    figure = gf.flood(surface).plot()
    assert title(figure) == "Largest split at level 2"
    assert drawn(figure, "curve").get_xydata()[1:4].tolist() == [[1, 2], [2, 3], [9, 0]]
    close_up = figure.axes[2]
    assert close_up.get_title() == "The neck, between parts of 56 and 39 cells"
    assert close_up.get_xlim() == (49.5, 70.5)


def test_a_long_curve_keeps_its_peak():
    surface = np.full((1, 10_001), 10**6)
    surface[0, 1::2] = range(5000)
    curve = drawn(gf.flood(surface).plot(), "curve").get_ydata()
    assert (curve[0], curve.max(), curve[-1]) == (1, 5001, 0)


def test_given_axes_and_titles():
    for result in (gf.erode(ICE), gf.grow_points([(0, 0), (4, 0)])):
        mine = Figure()
        assert result.plot(mine.subplots(1, 2), title="Mine") is mine
        assert (title(mine), drawn(mine, "curve").axes) == ("Mine", mine.axes[1])
    mine = Figure()
    assert title(gf.drain(["RL"]).plot(mine.subplots(), title="Mine")) == title(mine) == "Mine"
    with pytest.raises(gf.InputError, match="Axes"):
        gf.drain(["RL"]).plot(Figure().subplots(1, 2))


def test_degrees_are_stretched_and_north_is_up():
    place = gf.io.Georef((1, 0, 10, 0, 1, 59), "EPSG:4326")
    figure = gf.drain(["UU", "RR"], south_up=True).plot(georef=place)
    [axes] = figure.axes
    assert (axes.get_xlabel(), axes.get_ylim()) == ("longitude", (59, 61))
    assert axes.get_aspect() == pytest.approx(2)
    assert drawn(figure, "edge").get_xydata().tolist() == [[11.5, 60.5]]
    assert np.sign(drawn(figure, "arrows").V).tolist() == [1, 1, 0]
    [image] = axes.images
    left, right, bottom, top = image.get_extent()
    assert image.origin == "upper"
    corners = (image.get_transform() - axes.transData).transform([(left, top), (right, bottom)])
    assert corners == pytest.approx(np.array([(10, 59), (12, 61)]))


def test_only_the_links_made_by_then_are_drawn_in_map_units():
    place = gf.io.Georef((10, 0, 0, 0, 10, 0))
    figure = gf.grow_points([(0, 1), (4, 1), (4, 30)]).plot(at=2, georef=place)
    assert title(figure) == "2 pieces in year 2"
    assert drawn(figure, "points").get_xydata().tolist() == [[5, 15], [45, 15], [45, 305]]
    assert drawn(figure, "last-link").get_xydata().tolist() == [[5, 15], [45, 15]]
    assert "last link: 4 cells, in year 2" in legend(figure)


@pytest.mark.parametrize("tiled", [False, True])
@pytest.mark.parametrize(("width", "step"), [(40, 1), (700, 2)])
def test_the_main_river_is_painted_even_between_drawn_rows(tiled, width, step):
    letters = np.repeat([*"D" * 21, "R", *"U" * 18], width).reshape(40, width)
    figure = gf.drain(da.from_array(letters, (15, 301)) if tiled else letters).plot()
    brightness = pixels(figure)[..., :3].sum(axis=2)
    dark = brightness < brightness[0, 0]
    assert dark.any(axis=1).nonzero()[0].tolist() == [21 // step]
    assert brightness[21 // step, -1] < brightness[21 // step, 0]
    assert "main rivers" in legend(figure)


def test_basins_that_touch_differ_and_only_the_largest_sinks_are_marked():
    letters = np.full((3, 50), "U")
    letters[2, :10], letters[0, 0] = ".", "."
    figure = gf.drain(letters, nodata=".").plot()
    image = pixels(figure)
    assert (image[1, 1:] != image[1, :-1]).any(axis=1).all()
    assert (image[..., 3] == 0).tolist() == (letters == ".").tolist()
    assert sorted(drawn(figure, "edge").get_xdata()) == list(range(10, 50))
    assert {"edge (largest 40 of 49)", "nodata (1)"} <= legend(figure).keys()


def test_a_notebook_gets_a_table(monkeypatch):
    ice = gf.erode([[5]])
    assert "<tr><th>split_year</th><td>never</td></tr>" in ice._repr_html_()
    monkeypatch.setattr(gf.Erosion, "_facts", lambda _: {"shape": "<script>"})
    assert "&lt;script&gt;" in ice._repr_html_()


def test_the_ring_is_on_the_neck_of_the_two_places():
    lakes = gf.flood([[0, 5, 0, 9, 0, 0, 5, 0, 0]], track="water")
    assert drawn(lakes.plot(at=5), "neck").get_xydata().tolist() == [[6, 0]]
    assert drawn(lakes.plot(between=((0, 0), (0, 2))), "neck").get_xydata().tolist() == [[1, 0]]
