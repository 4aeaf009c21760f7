"""Where places are marked, their names, and the scale bar."""

from itertools import combinations

import geopandas
import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from matplotlib.text import Text

import gridfate as gf

from support.figures import drawn, legend

UTM = gf.io.Georef((10, 0, 500_000, 0, -10, 4000), "EPSG:32632")


def high_ground(georef=UTM):
    return gf.flood(gf.io.Raster(np.full((400, 400), 9), georef))


def frame(shapes, crs=UTM.crs, **columns):
    return geopandas.GeoDataFrame(columns, geometry=list(shapes), crs=crs)


def test_shapes_lie_where_they_are_and_a_zoom_turns_marks_into_outlines():
    house = shapely.box(502_001, 2001, 502_013, 2009)
    road = shapely.LineString([(501_000, 2030), (503_000, 2030)])
    places = frame([shapely.Point(502_031, 2002), house, road])
    far = high_ground().plot(at=0, places=places)
    assert drawn(far, "dry").get_xydata().tolist() == [[502_031, 2002], [502_007, 2005]]
    near = high_ground().plot(at=0, places=places, zoom=places[1:2])
    assert drawn(near, "dry").get_xydata().tolist() == [[502_031, 2002]]
    traced = drawn(near, "dry-lines").get_xydata().round(3).tolist()
    assert all(point in traced for point in ([502_001, 2001], [501_000, 2030]))
    assert list(legend(near)) == ["places dry (3)"]


def test_shapes_in_degrees_are_found_a_whole_turn_away():
    water = high_ground(gf.io.Georef((0.1, 0, 300, 0, -0.1, 20), "EPSG:4326"))
    shapes = [shapely.Point(-40.03, 1.02), shapely.LineString([(-50, 0), (-45, 5)])]
    figure = water.plot(at=0, places=frame(shapes, "EPSG:4326"))
    assert drawn(figure, "dry").get_xydata() == pytest.approx(np.array([[319.97, 1.02]]))
    assert drawn(figure, "dry-lines").get_xydata()[:2] == pytest.approx(
        np.array([[310, 0], [315, 5]])
    )


@pytest.mark.parametrize("inches", [None, 3])
def test_names_cover_nothing_and_stay_on_the_map(inches):
    points = np.random.default_rng(1).random((36, 2)) * 900 + (500_000, 0)
    points = [*points, (500_005, 3995), (503_995, 3995)]
    towns = frame(shapely.points(points), name=[f"Long town {at}" for at in range(38)])
    ax = inches and Figure((inches, inches)).subplots()
    figure = high_ground().plot(ax, at=0, places=towns)
    figure.draw_without_rendering()
    axes = figure.axes[0]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert 4 < len(boxes) < 38
    assert {f"Long town {at}" for at in (36, 37)} <= {text.get_text() for text in axes.texts}
    assert all(axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max) for box in boxes)
    assert not any(box.count_contains(axes.transData.transform(points)) for box in boxes)
    boxes.append(drawn(figure, "scale-bar").get_window_extent())
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_crowd_is_not_named_by_its_numbers():
    points = shapely.points(np.linspace((500_100, 100), (503_900, 3900), 13))
    assert not high_ground().plot(at=0, places=frame(points)).axes[0].texts
    assert len(high_ground().plot(at=0, places=frame(points[:12])).axes[0].texts) == 12


@pytest.mark.parametrize(
    ("transform", "crs", "words", "length"),
    [
        (UTM.transform, UTM.crs, "500 m", 500),
        ((10, 0, 1e6, 0, -10, 2e5), "EPSG:2263", "500 ft", 500),
        ((0.001, 0, 7, 0, -0.001, 60.2), "EPSG:4326", "2 km", 2 / 55.8),
    ],
)
def test_the_scale_bar_is_as_long_as_it_says(transform, crs, words, length):
    figure = high_ground(gf.io.Georef(transform, crs)).plot(at=0)
    figure.draw_without_rendering()
    bar, axes = drawn(figure, "scale-bar"), figure.axes[0]
    assert [text.get_text() for text in bar.findobj(Text)] == [words]
    width = bar.get_child().get_children()[0].get_window_extent().width
    assert width / axes.bbox.width * axes.viewLim.width == pytest.approx(length, rel=0.002)


@pytest.mark.parametrize(
    ("transform", "crs"),
    [
        ((10, 0, 0, 0, -10, 0), None),
        ((6, 0, -180, 0, -3, 90), "EPSG:4326"),
        ((10, 0, 0, 0, -10, 8e6), "EPSG:3857"),
        ((6e5, 0, -18e6, 0, -3e5, 9e6), "ESRI:54009"),
    ],
    ids=["no unit", "world", "mercator", "mollweide"],
)
def test_no_scale_bar_where_it_would_mislead(transform, crs):
    figure = gf.erode(np.ones((60, 60))).plot(georef=gf.io.Georef(transform, crs))
    assert not figure.findobj(lambda artist: artist.get_gid() == "scale-bar")
