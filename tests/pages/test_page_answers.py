"""A page's figures and pixels are the library's."""

import numpy as np
import pytest
from scipy import ndimage

import gridfate as gf
from gridfate import page as pages
from gridfate._scenes.reels.reel import Detail

SHAPE = (18, 24)
GEOREF = gf.io.Georef((10, 0, 5e5, 0, -10, 5e6), "EPSG:32632")


def hills(seed=0, shape=SHAPE):
    smooth = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), 1.2)
    return np.round(10 * (smooth - smooth.min()) / np.ptp(smooth), 3)


def on_map(values, georef=GEOREF):
    return gf.io.Raster(np.ma.masked_invalid(values), georef)


def with_voids(values):
    values[5:8, 9:12] = np.nan
    return values


HISTORIES = {
    "erode": lambda: (gf.erode(np.maximum(3 * hills().astype(int) - 9, 0)), [0, 1, 3, 6]),
    "grow": lambda: (gf.grow(hills(1) > 7), [0, 1, 2, 4]),
    "wrapped": lambda: (gf.grow(hills(2) > 7, wrap=1, connectivity=8), [0, 1, 3]),
    "shrink": lambda: (gf.shrink(hills(3) > 4, spacing=(2, 3)), [0, 2, 3, 3.7, 4]),
    "water": lambda: (gf.flood(hills(4), track="water", wrap=0), [1, 3.5, 5]),
}


@pytest.mark.parametrize("name", HISTORIES)
def test_counts_and_pieces(name, read):
    result, times = HISTORIES[name]()
    reader = read(result)
    for time in times:
        reader.type(time + 0 if result.clock.whole else time + 1e-9)
        assert reader.figure("count") == result.count_at(time)
        if name == "water":
            continue
        labels, colours = result.labels_at(time), reader.colours(SHAPE)
        # A ring covers part of a few cells.
        usual = {at: np.bincount(colours[labels == at]).argmax() for at in np.unique(labels)[1:]}
        agree = sum(np.count_nonzero(colours[labels == at] == one) for at, one in usual.items())
        assert agree >= np.count_nonzero(labels) - 4
        assert not np.isin(colours[labels == 0], list(usual.values())).any()
        assert len(set(usual.values())) >= min(len(usual), 2)


@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int16])
@pytest.mark.parametrize("south_up", [False, True])
def test_a_flood(dtype, south_up, read):
    heights = np.ma.masked_invalid(with_voids(hills()))
    georef = gf.io.Georef((10, 0, 5e5, 0, 10, 5e6), "EPSG:32632") if south_up else GEOREF
    raster = gf.io.Raster(np.ma.array(heights.filled(0).astype(dtype), mask=heights.mask), georef)
    sea = gf.flood(raster, sea="left")
    reader = read(sea, at=4)
    assert (reader.view()[3] < 0) == south_up
    for level in (4, 2.25, 5.5, 7):
        reader.type(level)
        assert reader.figure("count") == sea.count_at(level)
        assert reader.figure("area") == pytest.approx(sea.area_at(level))
        assert reader.figure("volume") == pytest.approx(sea.volume_at(level))
        assert (reader.blue(SHAPE) == (sea.level <= level).filled(False)).all()


def test_rain(read):
    ponds = gf.rain(on_map(hills(5)))
    reader = read(ponds, at=50)
    for rain in (50, 3, 17.5, 400):
        reader.type(rain)
        assert reader.figure("area") == pytest.approx(ponds.area_at(rain))
        assert reader.figure("volume") == pytest.approx(ponds.volume_at(rain))
        assert (reader.blue(SHAPE) == (ponds.depth_at(rain) > ponds.min_depth)).all()


def test_the_slider_and_the_address(read):
    sea = gf.flood(on_map(hills()), sea="left")
    reader = read(sea, "#at=3.5")
    assert (reader.time, reader.figure("area")) == (3.5, sea.area_at(3.5))
    box = reader.tab.locator("#slider").bounding_box()
    reader.tab.mouse.click(box["x"] + 0.6 * box["width"], box["y"] + box["height"] / 2)
    assert 4 < reader.time < 9
    assert reader.figure("area") == sea.area_at(reader.time)
    reader.tab.wait_for_url(f"**#at={reader.time:g}")


def test_before_and_after(read):
    heights = hills()
    before = gf.flood(on_map(heights.copy()), sea="left")
    heights[:, 6] = 8
    after = gf.flood(on_map(heights), sea="left")
    reader = read(after, before=before, at=6)
    saved = before.area_at(6) - after.area_at(6)
    assert reader.text("h1").endswith(f": {saved:,.0f} m² less than before")
    for name, sea in (("After", after), ("Before", before)):
        reader.tab.click(f"#takes >> text={name}")
        assert reader.figure("area") == sea.area_at(6)
        assert (reader.blue(SHAPE) == (sea.level <= 6)).all()
    assert after.area_at(6) < before.area_at(6)


def test_before_with_no_sea_and_no_map(read):
    before = gf.flood(hills())
    reader = read(gf.flood(hills() + 1), "#run=before", before=before, at=5)
    assert (reader.blue(SHAPE) == (hills() <= 5)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_printed_level_is_one_by_which_it_has_happened(dtype, read):
    sea = gf.flood(on_map((hills() / 7).astype(dtype)), sea="left")
    reader = read(sea)
    level = reader.text("h1").split()[1]
    assert f"covers {sea.area_at(dtype(level)):,.0f} m²" in reader.text("h1")
    main = sea.events[np.argsort(-sea.events["second"], kind="stable")]["time"]
    for (*_, printed), time in zip(reader.rows(), main, strict=False):
        assert 0 <= dtype(printed.split()[0]) - time < 1e-3


def test_the_end_of_time(read):
    ice = gf.erode([[9, 2, 9]])
    assert read(ice, at=np.inf).time == ice.gone_year


def test_a_thinned_map_says_so_and_keeps_its_figures(read, monkeypatch):
    monkeypatch.setattr(pages, "DETAILS", [Detail(cells=400)])
    sea = gf.flood(on_map(hills(shape=(40, 60))), sea="left")
    reader = read(sea, at=5)
    assert "one cell in 3" in reader.text("#thinned")
    assert (reader.figure("area"), reader.figure("count")) == (sea.area_at(5), sea.count_at(5))
    assert (reader.blue((40, 60))[::3, ::3] == (sea.level <= 5)[::3, ::3]).all()


def test_too_many_levels_for_each_to_be_held(read):
    heights = np.random.default_rng(0).random((260, 260))
    land = gf.flood(heights)
    reader = read(land)
    reader.type(0.41234567)
    assert 0.412 < reader.time < 0.41234567
    assert reader.figure("count") == land.count_at(reader.time)
    assert "goes down to the nearest" in reader.text("#notes")


def test_a_page_that_is_too_large_is_made_coarser(tmp_path, monkeypatch):
    land = gf.flood(np.random.default_rng(0).random((300, 300)))
    land.save_page(tmp_path / "fine.html")
    most = (tmp_path / "fine.html").stat().st_size - 1
    monkeypatch.setattr(pages, "MOST_BYTES", most)
    land.save_page(tmp_path / "coarse.html")
    assert (tmp_path / "coarse.html").stat().st_size <= most


def test_a_volume_opens_at_its_neck_and_shows_any_plane(read):
    pores = hills(shape=(9, *SHAPE)) > 4.5
    result = gf.shrink(pores, sealed=(1, 2))
    reader = read(result, between=("front", "back"))
    assert reader.text("#plane") == str(result.neck("front", "back")[0])
    reader.type(0)
    plane = (result.neck("front", "back")[0] + 4) % 9
    reader.tab.fill("#slice", str(plane))
    assert ((reader.colours(SHAPE) != 0xFFFFFF) == pores[plane]).all()
    assert (reader.figure("volume"), reader.figure("count")) == (pores.sum(), result.count_at(0))


@pytest.mark.parametrize("by_cost", [False, True])
def test_patches_join(by_cost, read):
    patches = gf.connect(on_map(hills(1) > 6.5), cost=1 + hills(2) if by_cost else None)
    reader = read(patches)
    lengths = np.unique(patches.tree["distance"])
    assert len(lengths) > 2
    for length in np.r_[lengths - 1e-3, lengths]:
        reader.type(length)
        assert reader.figure("count") == patches.count_at(length)


def test_points_merge(read):
    regions = gf.grow_points(np.random.default_rng(0).integers(0, 99, (30, 2)))
    reader = read(regions)
    for year in range(0, regions.merge_year + 1, 3):
        reader.type(year)
        assert reader.figure("count") == regions.count_at(year)


def test_a_click_shows_a_catchment(read):
    rivers = gf.route(on_map(hills(6)))
    reader = read(rivers)
    assert reader.figure("area") == rivers.upstream_area.max()
    for flat in np.argsort(rivers.accumulation(), axis=None)[[0, -40, -8]]:
        cell = np.unravel_index(flat, SHAPE)
        reader.click(*cell)
        assert reader.figure("area") == rivers.upstream_area[cell]
        colours, inside = reader.colours(SHAPE), rivers.catchment(cell)
        is_orange = (colours >> 8 & 255) > (colours & 255) + 40
        assert not (is_orange & ~inside).any()
        assert is_orange.sum() >= inside.sum() // 4


def test_a_thinned_drainage_has_each_block_s_main_outlet(read, monkeypatch):
    monkeypatch.setattr(pages, "DETAILS", [Detail(cells=1700)])
    rivers = gf.route(on_map(hills(6, (40, 60))))
    reader = read(rivers)
    assert "one cell in 3" in reader.text("#thinned")
    for row, col in ((3, 3), (18, 30), (33, 51)):
        reader.click(row, col)
        assert reader.figure("area") == rivers.upstream_area[row : row + 3, col : col + 3].max()


def test_a_click_on_a_loop(read):
    reader = read(gf.drain(["RRD", "RUL", "LLL"]))
    for cell, cells in (((0, 2), 6), ((0, 0), 1), ((2, 1), 2)):
        reader.click(*cell)
        assert reader.figure("area") == cells


@pytest.mark.parametrize(
    "job",
    [
        lambda: gf.erode([[0]]),
        lambda: gf.grow([[0, 0]]),
        lambda: gf.flood([[2.5, 2.5]]),
        lambda: gf.flood(np.full((2, 2), np.nan)),
        lambda: gf.shrink([[1], [1]]),
        lambda: gf.connect([[0, 0]]),
        lambda: gf.rain([[1, 2, 3]]),
        lambda: gf.grow_points([(4, 4)]),
        lambda: gf.route([[5]]),
    ],
)
@pytest.mark.filterwarnings("ignore::gridfate.InputWarning")
def test_grids_on_which_nothing_happens(job, read):
    reader = read(job())
    assert reader.figure("count") <= 1
    assert "NaN" not in reader.text("body")


def test_real_ground(shared, read):
    sea = gf.flood(gf.io.read(shared / "data/charleston_dem.tif"), sea=(367, 265), sea_level=0)
    reader = read(sea)
    reader.type(2.5)
    assert reader.figure("area") == pytest.approx(1054.72e6)
    assert reader.figure("volume") == pytest.approx(1.680582e9)
    reader = read(gf.rain(gf.io.read(shared / "data/goteborg_dem.tif")), "#at=20")
    assert reader.figure("volume") == pytest.approx(217.8, abs=0.05)
