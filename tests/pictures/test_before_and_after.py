"""Pictures of what has changed since an earlier result."""

import dask.array as da
import numpy as np
import pytest

import gridfate as gf

from support.figures import drawn, legend, pixels, title


def polder(dyke):
    return np.repeat(np.repeat([[0.0, dyke, 1, 1, 9]], 10, 0), 10, 1)


def points(figure, name):
    return {(y, x) for x, y in drawn(figure, name).get_xydata().tolist() if x == x}


def test_a_raised_dyke_keeps_ground_and_places_dry(tmp_path):
    (tmp_path / "towns.csv").write_text("name,row,col\nQuay,5,5\nFarm,5,25\nHill,5,45\n")
    towns = gf.io.read_places(tmp_path / "towns.csv", polder(2))
    low, high = (gf.flood(polder(dyke), sea="left") for dyke in (2, 4))
    figure = high.plot(before=low, places=towns)
    assert title(figure) == "90 cells under water at level 2, down 300 from 390"
    assert {"now kept dry", "places still flooded (1)", "places still dry (1)"} < set(
        legend(figure)
    )
    assert points(figure, "now dry") == {(5, 25)}
    assert {col for _, col in points(figure, "edited")} == set(np.arange(9.5, 20))
    now, before = (drawn(figure, name) for name in ("curve", "curve-before"))
    assert [np.interp(3, *curve.get_data()) for curve in (now, before)] == [90, 390]
    red, green, _, _ = pixels(figure)[5, 25].astype(int)
    assert green > red + 80

    figure = low.plot(at=3, before=high, places=towns)
    assert title(figure).endswith("up 300 from 90")
    assert "newly flooded" in legend(figure)
    assert "now kept dry" not in legend(figure)
    assert points(figure, "now flooded") == {(5, 25)}


@pytest.mark.parametrize("options", [{}, {"sea": "left"}, {"track": "water"}])
def test_the_same_ground_in_another_type_has_not_changed(options):
    ground = polder(2.1)
    figure = gf.flood(ground, **options).plot(at=3, before=gf.flood(ground.astype("f4"), **options))
    assert title(figure).endswith("as before")
    assert "edited" not in [line.get_gid() for line in figure.axes[0].lines]


def test_a_dyke_between_the_drawn_columns_is_outlined():
    ground = np.ones((4, 1400))
    dyked = np.where(np.arange(1400) == 700, 5, ground)
    figure = gf.flood(dyked, sea="left").plot(at=2, before=gf.flood(ground, sea="left"))
    assert {col for _, col in points(figure, "edited")} == {698.5, 701.5}


def test_a_diverted_river():
    old, new = gf.drain(["RRRR", "UUUU"]), gf.drain(["RRDU", "UURR"])
    for figure in (
        new.plot(before=old.streams(4)),
        new.plot(before=old, streams=new.streams(4)),
        new.plot(before=old.streams(4), streams=new.streams(4)),
    ):
        assert points(figure, "gone") == {(0, 2), (0, 3)}
        assert points(figure, "new") == {(0, 2), (1, 2), (1, 3)}
        assert title(figure) == "2 cells of stream gone, and 3 new"
    assert title(old.plot(before=old)) == "0 cells of stream gone, and 0 new"
    with pytest.raises(gf.InputError, match="both `streams` and `before`"):
        new.plot(before=old.streams(through=(1, 0)))


def test_links_are_matched_by_ground_and_not_by_number():
    old = gf.connect([[1, 0, 1, 0, 1, 0, 1, 0, 1, 0, 0]])
    new = gf.connect([[0, 0, 1, 0, 1, 0, 1, 1, 1, 0, 0]])
    for figure in (new.plot(before=old), new.graph(1).plot(before=old.graph(1))):
        assert points(figure, "gone") == {(0, 0.5), (0, 1.5)}
        assert {"habitat lost", "habitat gained", "links gone (1)"} < set(legend(figure))
        assert drawn(figure, "curve-before").get_ydata()[0] == 5
        lost, gained = pixels(figure)[0, [0, 7]].astype(int)
        assert (lost[0] > lost[2], gained[0] > gained[2]) == (True, False)


def test_a_road_raises_the_cost_and_cuts_a_link():
    old, new = (gf.connect([[1, 0, 0, 1]], cost=[[1, 1, road, 1]]).graph(5) for road in (1, 50))
    figure = new.plot(before=old)
    assert {"cost raised", "links gone (1)"} < set(legend(figure))
    assert title(figure) == "2 groups within a cost of 5 (before: 1 group); ECA -22.4%"
    assert "cost lowered" in legend(old.plot(before=new))


@pytest.mark.parametrize(
    "job", [gf.flood, gf.route, gf.connect, lambda grid: gf.connect(grid).graph(1)]
)
def test_another_kind_or_grid_is_refused(job):
    def placed(x):
        return job(gf.io.Raster(np.eye(3), gf.io.Georef((1, 0, x, 0, -1, 0))))

    for before in (gf.erode(np.eye(3)), np.eye(3), job(np.eye(4)), placed(50)):
        with pytest.raises(gf.InputError, match=r"^`before` (must be|is of another grid)"):
            placed(0).plot(before=before)


def test_tiles_volumes_and_corridors_are_refused():
    for job in (gf.flood, gf.route):
        with pytest.raises(gf.InputError, match="`before` needs the whole grid"):
            job(np.eye(3)).plot(before=job(da.eye(3)))
    rock, patches = gf.flood(np.ones((2, 2, 2))), gf.connect([[1, 0, 1]])
    with pytest.raises(gf.InputError, match="not a volume"):
        rock.plot(before=rock)
    with pytest.raises(gf.InputError, match="`corridor`"):
        patches.plot(before=patches, corridor=(1, 2))
