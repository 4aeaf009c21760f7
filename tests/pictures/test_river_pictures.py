"""Streams, gauges and catchments in pictures."""

import numpy as np
import pytest

import gridfate as gf
from gridfate._scenes import rivers as river_scenes
from gridfate._scenes.basins import basin_scene


@pytest.fixture(scope="module")
def valley():
    rows, cols = np.indices((60, 41))
    return gf.route(5 * np.abs(cols - 20) - rows + 9 * np.random.default_rng(0).random(rows.shape))


def lines_of(figure):
    return {line.get_gid(): line for line in figure.axes[0].lines}


def test_higher_orders_are_wider_and_lie_on_their_cells(valley):
    streams = valley.streams(5)
    lines = lines_of(valley.plot(streams=streams))
    orders = range(1, streams.order.max() + 1)
    assert (np.diff([lines[f"order-{order}"].get_linewidth() for order in orders]) > 0).all()
    for order in orders:
        points = {(y, x) for x, y in lines[f"order-{order}"].get_xydata() if x == x}
        assert points >= set(map(tuple, np.argwhere(streams.order == order)))
        assert all(streams.order[int(row), int(col)] >= order for row, col in points)


def test_a_crowded_map_leaves_out_the_lowest_orders(valley, monkeypatch):
    monkeypatch.setattr(river_scenes, "MOST_PIXELS", 60 * 41 - 1)
    assert min(lines_of(valley.plot(streams=valley.streams(1)))) == "order-2"


def test_gauges_and_catchments_are_drawn(valley):
    inner = np.unravel_index(np.argmax(valley.accumulation()[9:50, 9:15] == 1), (41, 6))
    gauges = valley.gauges([(50, 20), np.add(inner, 9)], radius=0)
    figure = valley.plot(gauges=gauges, names=["$low$", "high"], catchment=(30, 20))
    lines = lines_of(figure)
    assert lines["gauge, catchment cut off"].get_xydata().tolist() == [[20, 50]]
    assert lines["gauge"].get_xydata().tolist() == [np.add(inner, 9)[::-1].tolist()]
    assert lines["outlet"].get_xydata().tolist() == [[20, 30]]
    assert np.nanmax(lines["catchment"].get_ydata()) == 30.5
    assert {text.get_text() for text in figure.axes[0].texts} == {"$low$", "high"}


def test_an_island_beside_a_continent_has_its_river():
    codes = np.full((200, 300), -1)
    codes[:, :250] = gf.route(np.random.default_rng(0).random((200, 250))).directions("saga")
    codes[90:100, 280:289] = np.repeat([2, 4, 6], [4, 1, 4])
    scene = basin_scene(gf.drain(codes, encoding="saga")._solver, None, None)
    assert np.argwhere(scene.layers[1].cells[:, 260:]).tolist() == [[r, 24] for r in range(91, 100)]


@pytest.mark.slow
@pytest.mark.parametrize("grid", [np.zeros((0, 0)), [[np.nan]], [[1]], np.ones((1, 700))])
def test_any_routing_can_be_drawn(grid):
    rivers = gf.route(grid)
    for figure in (rivers.plot(), rivers.plot(streams=rivers.streams(9), gauges=rivers.gauges([]))):
        figure.canvas.draw()
        assert figure.axes[0].get_title("left").startswith("No rivers")


def test_parts_of_another_drainage_are_refused(valley):
    with pytest.raises(gf.InputError, match="streams must be what this drainage"):
        valley.plot(streams=gf.route([[1]]).streams(1))
    with pytest.raises(gf.InputError, match="names must be one for each gauge"):
        valley.plot(gauges=valley.gauges((1, 1)), names=[])
