"""Walks across wrapped seams. `test_rivers` holds their lengths, gauges and streams."""

import dask.array as da
import geopandas
import numpy as np
import pytest
import rasterio
import shapely
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf

from support.compare import check_drainage
from support.grids import TAUDEM
from support.river_oracles import ANTICLOCKWISE

GLOBE = {"crs": "EPSG:4326", "transform": rasterio.Affine(60, 0, -180, 0, -30, 60)}

# A river rises at row 1, column 4, crosses the date line, and ends in a pit at row 2, column 1.
LDD = np.array([[8] * 6, [3, 8, 8, 8, 6, 6], [2, 5, 2, 2, 2, 2], [2] * 6], np.uint8)

seeds, wraps = st.integers(0, 2**32), st.sampled_from([(0,), (1,), (0, 1)])


def random_codes(random):
    shape = random.choice([1, 2, 3, 5, 9], 2)
    return random.choice([*range(1, 9)] * 3 + [0, 9, 9], shape)


@given(seeds, wraps)
def test_against_plain_walks(engine, seed, wrap):
    random = np.random.default_rng(seed)
    codes, steps = random_codes(random), [None, *ANTICLOCKWISE]
    arrows = {cell: steps[code] for cell, code in np.ndenumerate(codes) if code != 9}
    walks = gf.drain(codes, encoding=TAUDEM, wrap=wrap)
    check_drainage(walks, arrows, random.integers(9, size=codes.shape), wrap)


def test_the_count_sees_a_loop_across_the_seam():
    assert gf.drain(["RRR", "LUU"], wrap=-1).count == 1


@given(seeds, wraps)
def test_lines_are_cut_at_the_seam_and_keep_their_length(seed, wrap):
    codes = random_codes(np.random.default_rng(seed))
    streams = gf.drain(codes, encoding=TAUDEM, wrap=wrap).streams(1)
    links, lines = gf.io.stream_lines(streams)
    assert links["link"].tolist() == streams.links["link"][streams.links["length"] > 0].tolist()
    assert shapely.length(lines) == pytest.approx(links["length"])
    assert shapely.box(0, 0, *codes.shape[::-1]).covers(lines).all()
    for link, line in zip(links["link"], lines, strict=True):
        cells = streams.cells[streams.cells["link"] == link]
        centres = [(x, y) for x, y in shapely.get_coordinates(line) if x % 1 and y % 1]
        assert centres == [(col + 0.5, row + 0.5) for _, row, col in cells.tolist()]


def test_the_picture_has_no_line_across_the_map_or_along_the_seam():
    walks = gf.drain(LDD, encoding="ldd", wrap=1)
    figure = walks.plot(streams=walks.streams(1), gauges=walks.gauges((2, 1)), catchment=(2, 1))
    lines = [line.get_xydata() for line in figure.axes[0].lines if line.get_linestyle() == "-"]
    assert len(lines) == 3
    for x in (line[:, 0] for line in lines):
        assert (np.nanmin(x), np.nanmax(x), np.nanmax(abs(np.diff(x)))) == (-0.5, 5.5, 1)
        assert not ((np.diff(x) == 0) & np.isin(x[1:], [-0.5, 5.5])).any()


@pytest.mark.parametrize("options", [[], ["--chunks", 3]])
def test_a_globe_is_advised_to_wrap(save, run, ask, options):
    given = ["drain", save("ldd.tif", LDD, **GLOBE), "--encoding", "ldd", *options]
    assert (
        "spans 360°, but has an edge at its seam. To join it, pass --wrap x" in run(*given).stderr
    )
    assert "360" not in run(*given, "--wrap", "x").stderr
    facts = ask(*given, "--wrap", "x", "--catchment", "2,1")
    assert (facts["catchment"]["cells"], facts["longest_path"]) == (4, 3)
    assert "the ends of x are joined" in facts["assumed"]


def test_shapes_on_both_sides_of_the_date_line(save, ask, tmp_path):
    (tmp_path / "gauges.csv").write_text("name,lon,lat\nMouth,-90,-15\n")
    given = ["drain", save("ldd.tif", LDD, **GLOBE), "--encoding", "ldd", "--wrap", "x"]
    outputs = ["--catchments", "basins.gpkg", "--streams", "streams.gpkg", "--stream-cells", 2]
    [gauge] = ask(*given, "--gauges", "gauges.csv", *outputs)["gauges"]
    assert (gauge["size"], gauge["complete"]) == (4, True)
    [basin] = geopandas.read_file("basins.gpkg").geometry
    assert (basin.area, basin.bounds) == (4 * 60 * 30, (-180, -30, 180, 30))
    [river] = [
        line for line in geopandas.read_file("streams.gpkg").geometry if line.bounds[2] > 179
    ]
    assert river.wkt == "MULTILINESTRING ((150 15, 180 15), (-180 15, -150 15, -90 -15))"


def test_a_larger_river_beyond_the_seam_is_noticed(save, run):
    codes = np.full((200, 9), 5, np.uint8)
    codes[:, -1] = 2
    given = ["drain", save("ldd.tif", codes), "--encoding", "ldd", "--catchment", "150,0"]
    assert "a river within" not in run(*given).stderr
    assert "a river within 3 cells of it drains 154" in run(*given, "--wrap", "x").stderr


def test_volumes_and_bad_axes_are_refused(save, refused):
    volume = np.ones((3, 4, 5), np.uint8)
    for job in (gf.route, lambda grid: gf.drain(grid, encoding="esri")):
        with pytest.raises(gf.InputError, match="Only flood, grow and shrink take volumes"):
            job(volume)
    with pytest.raises(gf.InputError, match="Only flood, grow and shrink take volumes"):
        gf.drain(da.from_array(volume), encoding="esri")
    with pytest.raises(gf.InputError, match="takes axes by number, from 0 to 1, not 2"):
        gf.drain(["R"], wrap=2)
    for command in ("drain", "route"):
        assert "only for flood, grow and" in refused(command, save("v.tif", volume), "--volume")
    assert "wraps only x and y" in refused("drain", "v.tif", "--wrap", "z")
