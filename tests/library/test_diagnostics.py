"""What the command line warns of, a library user is told too."""

import warnings
from contextlib import contextmanager

import dask.array as da
import numpy as np
import pytest

import gridfate as gf

# Each row drains to column 20, which runs south. The first cell is nodata.
VALLEY = np.ma.masked_array(np.abs(np.arange(41) - 20) * 10.0 - np.arange(30)[:, None])
VALLEY[0, 0] = np.ma.masked
MAP = gf.io.Georef((100, 0, 5e5, 0, -100, 5e6), "EPSG:32632")


@contextmanager
def silence():
    with warnings.catch_warnings(action="error", category=gf.InputWarning):
        yield


@pytest.fixture(params=["in memory", "tiled"])
def rivers(request):
    return gf.route(VALLEY if request.param == "in memory" else da.from_array(VALLEY, 16))


def test_a_gauge_beside_a_far_larger_river(rivers):
    river = int(np.asarray(rivers.accumulation())[28, 20])
    told = f"25,18 drains 19 cells, but a river within 3 cells of it drains {river:,}. .* `radius`"
    with pytest.warns(gf.InputWarning, match=told):
        assert rivers.gauges((25, 18)).notes.tolist() == ["beside a larger river"]
    with pytest.warns(gf.InputWarning, match=r"cells of '25,17'\. .* a larger `radius` than 1\."):
        gauges = rivers.gauges([(25, 16), (25, 17), (25, 19)], radius=1)
    assert gauges.notes.tolist() == ["", "beside a larger river", ""]


@pytest.mark.parametrize("options", [{"radius": 0}, {"radius": 2}, {"areas": [19]}])
def test_what_settles_a_gauge_beside_a_river(options):
    with silence():
        assert gf.route(VALLEY).gauges([(25, 18)], **options).notes.tolist() == [""]


@pytest.mark.parametrize(
    ("own", "river", "noted"), [(1, 100, 0), (1, 101, 1), (20, 199, 0), (20, 200, 1)]
)
def test_a_larger_river_has_ten_times_the_cells_and_a_hundred_more(own, river, noted):
    arrows = np.full((river, 2), ".")
    arrows[:, 0], arrows[-own:, 1] = "D", "D"
    with warnings.catch_warnings(record=True, action="always") as caught:
        gf.drain(arrows, nodata=".").gauges((river - 1, 1))
    assert len(caught) == noted


@pytest.mark.parametrize(
    ("area", "note"), [(38, ""), (39, "area differs"), (9.5, ""), (9, "area differs")]
)
def test_an_area_that_no_river_has(area, note):
    with (
        pytest.warns(gf.InputWarning, match="'25,18', no river .* factor of 2")
        if note
        else silence()
    ):
        assert gf.route(VALLEY).gauges([(25, 18)], areas=[area]).notes.tolist() == [note]


def test_gauges_that_share_a_cell():
    gauges = gf.route(VALLEY).gauges([(9, 19), (20, 20), (9, 21)], radius=1)
    assert gauges.notes.tolist() == ["shares its cell", "", "shares its cell"]


def test_gauges_that_are_left_out(tmp_path, rivers):
    (tmp_path / "gauges.csv").write_text("name,row,col\nFar,99,0\nCorner,0,0\nMouth,29,20\n")
    places = gf.io.read_places(tmp_path / "gauges.csv", VALLEY)
    with pytest.raises(gf.InputError, match="gauge 1: off the map"):
        rivers.gauges(places)
    with pytest.warns(gf.InputWarning) as caught:
        gauges = rivers.gauges(places, skip=True, areas=[1, 1, 1200])
    assert [str(each.message) for each in caught] == [
        "1 gauge left out (off the map): 'Far'",
        "1 gauge left out (on nodata): 'Corner'",
    ]
    assert (gauges.kept.tolist(), gauges.table["row"].tolist()) == ([2], [29])
    assert gauges.notes.tolist() == ["off the map", "on nodata", ""]
    with pytest.raises(gf.InputError, match="every gauge on the map lies on nodata"):
        rivers.gauges(places[1], skip=True)


def test_coordinates_that_look_like_degrees():
    bare = gf.io.Raster(VALLEY, gf.io.Georef((0.001, 0, 5, 0, -0.001, 60)))
    with pytest.warns(gf.InputWarning, match="look like degrees.* crs='EPSG:4326'"):
        gf.route(bare)
    with silence():
        gf.route(bare, spacing=90)
        gf.route(gf.io.Raster(VALLEY, MAP))


def test_outlets_in_an_encoding_with_no_pit():
    with pytest.warns(gf.InputWarning, match="taudem has no code for a pit"):
        gf.route(VALLEY, outlets=(9, 20)).directions("taudem")
    with silence():
        gf.route(VALLEY, outlets=(9, 20)).directions("esri")
        gf.route(VALLEY).directions("taudem")


def test_an_undeclared_marker_in_a_flood_with_no_sea():
    with pytest.warns(gf.InputWarning, match="nodata=-9999"):
        gf.flood([[-9999, 3, 4]])


def test_places_that_all_miss_the_map(tmp_path):
    (tmp_path / "towns.csv").write_text("name,row,col\nFar,99,0\nNear,1,1\n")
    towns = gf.io.read_places(tmp_path / "towns.csv", VALLEY)
    with pytest.warns(gf.InputWarning, match="no place lies on the map"):
        gf.flood(VALLEY).report(towns[0])
    with silence():
        gf.flood(VALLEY).report(towns)


def test_advice_on_an_encoding():
    with pytest.raises(gf.InputError, match=r"need `encoding`\. These fit.*: ldd \(0\)\."):
        gf.drain(np.array([[1, 5], [3, 9]]))
    with pytest.raises(gf.InputError, match="none fits its values: 1, 77, 200"):
        gf.drain(np.array([[1, 1, 1, 1, 77, 200, -5]]), nodata=-5)
    declared = gf.io.Raster(np.ma.ones((1, 2), int), encoding="esri")
    with pytest.warns(gf.InputWarning, match="declares esri directions, but is read as ldd"):
        gf.drain(declared, encoding="ldd")
    with silence():
        gf.drain(declared, encoding="merit")


def test_cells_off_the_map_are_left_out_too():
    rivers = gf.route(VALLEY)
    with pytest.warns(gf.InputWarning, match=r"2 gauges left out \(off the map\): '30,0', '0,-1'"):
        assert rivers.gauges([(30, 0), (29, 20), (0, -1)], skip=True).kept.tolist() == [1]
    with pytest.raises(gf.InputError, match="no gauge lies on the map"):
        rivers.gauges([(30, 0)], skip=True)


def test_sinks_are_where_they_belong():
    walks = gf.drain(["DR"] * 200)
    with silence():
        assert set(walks.gauges(walks.sinks).notes) == {""}


def test_gauges_that_stay_need_no_raster_of_areas():
    walks = gf.drain(["RR"], spacing=3)
    assert walks.gauges((0, 1)).table["area"].tolist() == [18]
    assert "upstream_area" not in vars(walks)


def test_an_empty_list_of_places():
    nowhere = gf.io.read_places(np.zeros(VALLEY.shape), VALLEY)
    with pytest.warns(gf.InputWarning, match="no place lies on the map"):
        assert len(gf.flood(VALLEY).report(nowhere)) == 0


def test_encodings_that_cannot_be_compared_or_sampled():
    with silence():
        gf.drain(gf.io.Raster(np.ma.ones((1, 2), int), encoding="mine"), encoding="esri")
    with pytest.raises(gf.InputError, match="compute_chunk_sizes"):
        gf.drain(da.ones((4, 4), chunks=2)[da.ones(4, chunks=2) > 0])
