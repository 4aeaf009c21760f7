"""Pictures of a flood from the sea, and of the places that it reaches."""

import numpy as np
import pytest

import gridfate as gf

from support.figures import drawn, legend, pixels

POLDER = np.repeat(np.repeat([[-2.0, 4, 1, 9, 2, 9]], 10, 0), 10, 1)


@pytest.mark.parametrize(
    "draw",
    [
        lambda: gf.flood(POLDER, sea="left").plot(at=3),
        lambda: gf.flood(POLDER, track="water").plot(at=3, origin=(0, 0)),
    ],
)
def test_the_sea_is_blue_and_the_dry_polder_is_not(draw):
    figure = draw()
    sea, polder = pixels(figure)[5, [5, 25], :3].astype(int)
    assert sea[2] > sea[0] + 50
    assert polder[0] > polder[2] + 50
    assert "below the level, but dry" in legend(figure)
    assert "depth" in [axes.get_ylabel() for axes in figure.findobj(type(figure.axes[0]))]


@pytest.mark.parametrize(
    ("crs", "label"),
    [("EPSG:32632", "depth (m)"), ("EPSG:4326", "depth (m)"), ("EPSG:2263", "depth")],
    ids=["metres", "degrees", "feet"],
)
def test_depths_are_called_metres_unless_the_map_is_in_feet(crs, label):
    polder = gf.io.Raster(POLDER, gf.io.Georef((1, 0, 0, 0, -1, 10), crs))
    figure = gf.flood(polder, sea="left").plot(at=3)
    assert label in [axes.get_ylabel() for axes in figure.findobj(type(figure.axes[0]))]


def test_places_are_marked_by_state_and_their_names_stay_text(tmp_path):
    (tmp_path / "towns.csv").write_text("name,row,col\n$\\oops$,5,25\nHill,5,35\n")
    towns = gf.io.read_places(tmp_path / "towns.csv", POLDER)
    figure = gf.flood(POLDER, sea="left").plot(at=5, places=towns, mainland="right")
    assert {"places flooded (1)", "places dry (1)", "spill point"} <= set(legend(figure))
    assert 10 <= drawn(figure, "spills").get_xdata()[0] < 20
    figure.savefig(tmp_path / "map.png")  # As a formula, the name would not parse.
    assert "$\\oops$" in [text.get_text() for text in figure.axes[0].texts]


def test_a_name_in_no_font_gets_one_warning(tmp_path, recwarn):
    (tmp_path / "towns.csv").write_text("name,row,col\n\U00010400\U00010401 Å,5,25\n", "utf-8")
    figure = gf.flood(POLDER).plot(places=gf.io.read_places(tmp_path / "towns.csv", POLDER))
    figure.savefig(tmp_path / "map.png")
    assert [warning.category for warning in recwarn] == [gf.InputWarning]
    assert "□□ Å" in [text.get_text() for text in figure.axes[0].texts]


def test_a_wet_place_whose_floor_stays_dry():
    houses = gf.io.read_places([[0, 1, 2, 3]], [[0] * 4])
    figure = gf.flood([[0, 1, 1, 9]], sea="left").plot(at=2, places=houses, floor=[1.5, 2.5, 0])
    labels = {text.get_text() for text in figure.axes[0].get_legend().texts}
    assert {
        "places wet above the floor (1)",
        "places wet below the floor (1)",
        "places dry (1)",
    } <= labels
