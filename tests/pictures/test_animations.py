"""The frames of a GIF."""

import numpy as np
import pytest
from PIL import Image, ImageSequence

import gridfate as gf

from support.figures import pixels

ICE = [[9, 9, 3, 9], [9, 9, 0, 0]]


def frames_of(path):
    with Image.open(path) as gif:
        frames = ImageSequence.Iterator(gif)
        return [(np.array(frame.convert("RGB"), int), frame.info["duration"]) for frame in frames]


def cells_in_the_first_colour(result, path):
    """In each frame, the cells in the colour of the first cell, whose piece starts with four."""
    colour = pixels(result.plot(at=0))[0, 0, :3]
    areas = [(np.abs(image - colour).max(axis=2) < 8).sum() for image, _ in frames_of(path)]
    return [round(4 * area / areas[0]) for area in areas]


def test_a_piece_keeps_its_colour_when_it_is_no_longer_the_largest(tmp_path):
    land = gf.flood([[1, 1, 1, 2, 0, 2, 2]], nodata=0)
    assert land.animate(tmp_path / "flood.gif") == [-np.inf, 1, 2]
    assert cells_in_the_first_colour(land, tmp_path / "flood.gif") == [4, 1, 0]


def test_an_animation_holds_the_deciding_moment(tmp_path):
    ice = gf.erode(np.array([[300, 74, 900, 900]]))
    times = ice.animate(tmp_path / "melt.gif", frames=6)
    assert (len(times), times[0], times[1], times[-1]) == (6, 0, 37, ice.gone_year)
    delays = [delay for _, delay in frames_of(tmp_path / "melt.gif")]
    assert [delay == 2000 for delay in delays] == [time == 37 for time in times]
    # The larger part inherits the colour.
    assert cells_in_the_first_colour(ice, tmp_path / "melt.gif")[:3] == [4, 2, 2]


@pytest.mark.parametrize(
    ("name", "options"), [("a.gif", {"frames": 2}), ("a.gif", {"frames": 201}), ("a.mp4", {})]
)
def test_an_animation_that_is_refused(tmp_path, name, options):
    with pytest.raises(gf.InputError):
        gf.erode(ICE).animate(tmp_path / name, **options)
    assert list(tmp_path.iterdir()) == []
