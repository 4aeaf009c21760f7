"""Pictures of rain."""

import numpy as np

import gridfate as gf

from support.figures import drawn, legend, pixels, title
from support.shapes import MAP, frame

# A pond of 1 m³, a slope, and a pond of 3 m³. 1,000 mm gives the first cell 1 m³.
HEIGHTS = np.ma.asarray([[20.0] * 8, [20, 7, 8, 6, 4, 1, 4, 0], [20] * 8])
RUNOFF = np.indices(HEIGHTS.shape).prod(axis=0) == 1
PLACES = frame("POINT (1.5 1.5)", "POINT (5.5 1.5)", "POINT (3.5 1.5)")


def ponding(**more):
    return gf.rain(gf.io.Raster(HEIGHTS, MAP), runoff=RUNOFF, **more)


def test_ponds_ways_and_places():
    figure = ponding().plot(at=2500, places=PLACES)
    assert title(figure) == "2,500 mm of rain leaves 2.5 m³ standing, with 2 ponds"
    red, _, blue, _ = pixels(figure)[1].astype(int).T
    assert np.flatnonzero(blue > red + 30).tolist() == [1, 5]
    x = drawn(figure, "overflow").get_xdata() - 5e5
    assert np.unique(x[np.isfinite(x)]).tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert set(legend(figure)) == {
        "overflow",
        "places dry (1)",
        "places wet by 500 mm (1)",
        "places wet by 1,250 mm (1)",
    }
    rains, volumes = drawn(figure, "curve").get_data()
    assert (rains.max(), volumes.max()) == (5000, 4)


def test_by_default_the_map_is_half_full():
    assert title(ponding().plot()).startswith("2,000 mm of rain leaves 2 m³")
    assert title(ponding().plot(at=np.inf, places=PLACES)).startswith("endless rain leaves 4 m³")
    assert title(gf.rain([[1, 2]]).plot()).startswith("0 mm of rain leaves 0 cubic units")


def test_before_and_after():
    figure = ponding(outlets=(1, 3)).plot(at=2500, places=PLACES, before=ponding())
    assert title(figure).endswith("leaves 1 m³ standing, down from 2.5")
    assert {"now kept dry", "places now dry (1)", "places still wet (1)"} <= set(legend(figure))
    assert drawn(figure, "curve-before").get_ydata().max() == 4


def test_an_animation(tmp_path):
    assert ponding().animate(tmp_path / "rain.gif", frames=4, until=3000) == [0, 1000, 3000]
