"""What ``--plot`` and ``--animate`` draw."""

from pathlib import Path

import pytest
from matplotlib.figure import Figure
from PIL import Image

import gridfate as gf

from support.figures import drawn, title


@pytest.fixture
def saved(monkeypatch):
    """The figures that are saved. Drawing them, which is slow, is left out."""
    figures = []

    def keep(figure, path, **_):
        figures.append(figure)
        Path(path).touch()

    monkeypatch.setattr(Figure, "savefig", keep)
    return figures


@pytest.mark.parametrize(
    ("arguments", "row", "heading", "mark"),
    [
        ("erode", [9, 2, 9], "First split in year 1", "neck"),
        ("erode --at 1", [9, 2, 9], "2 pieces in year 1", "neck"),
        ("grow", [1, 0, 1], "All one piece in year 1", "neck"),
        (
            "flood --between 0,0 0,2",
            [9, 5, 9, 9, 2, 9, 9],
            "0,0 and 0,2 part at level 5",
            "neck",
        ),
        ("drain --encoding esri", [1, 0, 16], "1 basin, no loops", "pit"),
    ],
)
def test_a_command_draws_its_answer_on_the_map(save, ask, saved, arguments, row, heading, mark):
    ask(*arguments.split(), save("grid.tif", [row]), "--plot", "map.png")
    [figure] = saved
    assert title(figure) == heading
    assert drawn(figure, mark).get_xydata().tolist() == [[500_150, 4_999_950]]


def test_the_command_draws_points_in_their_own_units(ask, saved):
    options = ["--cell-size", 10, "--crs", "EPSG:32632", "--at", 1, "--plot", "map.png"]
    ask("grow", "-", "--points", *options, stdin="1,12\n93,14")
    [figure] = saved
    assert (title(figure), figure.axes[0].get_xlabel()) == ("2 pieces in year 1", "x (m)")
    assert drawn(figure, "points").get_xydata().tolist() == [[5, 15], [95, 15]]


def test_the_command_animates_in_map_units(save, ask):
    path = save("seeds.tif", [[1, 0, 1]])
    ask("grow", path, "--animate", "command.gif")
    regions = gf.grow([[1, 0, 1]])
    regions.animate("placed.gif", georef=gf.io.read(path).georef)
    regions.animate("plain.gif")
    made = [Path(f"{name}.gif").read_bytes() for name in ("command", "placed", "plain")]
    assert made[0] == made[1] != made[2]


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_from_the_command_line(ask, name, start):
    ask(
        "flood",
        "-",
        "--between",
        "left",
        "right",
        "--plot",
        name,
        "--animate",
        "a.gif",
        stdin="5 2 7",
    )
    assert Path(name).read_bytes().startswith(start)
    assert name != "a.svg" or "left and right part at level 2" in Path(name).read_text()
    with Image.open("a.gif") as gif:
        assert gif.n_frames == 4
