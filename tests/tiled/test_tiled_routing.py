"""Routing and gauges on Dask equal those in memory, however the raster is cut."""

import pickle
from pathlib import Path

import dask.array as da
import geopandas
import numpy as np
import pytest
import shapely
import xarray as xr
from distributed import Client
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import grid
from gridfate._compile import jit
from gridfate.tiled import flats

from support.compare import fewer
from support.grids import DEGREES
from support.marks import slow_if_compiled
from support.tiles import assert_rasters, assert_same_drainage, counting, dying_once, ragged

HILLS = np.random.default_rng(3).integers(0, 4, (8, 9)).repeat(4, 0).repeat(4, 1).astype(np.uint8)

HILLS[5:9, 20:23] = 255


def assert_same_routing(tiled, whole, encoding="esri"):
    assert_rasters(
        [(tiled.filled, whole.filled), (tiled.directions(encoding), whole.directions(encoding))]
    )


def assert_same_gauges(tiled, whole):
    assert_rasters([(tiled.labels, whole.labels)])
    assert tiled.table.dtype == whole.table.dtype
    assert tiled.table.tolist() == list(map(pytest.approx, whole.table.tolist()))


@slow_if_compiled
@fewer(6)
@given(st.integers(0, 2**32))
def test_any_chunking(mode, one_thread, seed):
    random = np.random.default_rng(seed)
    shape, dtype = tuple(random.integers(1, 13, 2)), random.choice(["u1", "i4", "f4", "f8"])
    heights = random.choice(random.choice([2, 4, 50]), shape).astype(dtype)
    heights[1:-1, 1:-1][random.random(shape)[1:-1, 1:-1] < random.choice([0, 0.8])] = 0
    heights[random.random(shape) < random.choice([0, 0.02, 0.2])] = 99
    outlets = (random.random(shape) < random.choice([0, 0.03])) & (heights != 99)
    options = {"south_up": [None, True][random.integers(2)]}
    options["spacing"] = [None, (3, 1)][random.integers(2)]
    lazy, georef = da.from_array(heights, ragged(random, shape)), [None, DEGREES][seed % 2]
    tiled, whole = (
        gf.route(gf.io.Raster(values, georef, 99), outlets=pits, **options)
        for values, pits in ((lazy, da.from_array(outlets, 5)), (heights, outlets))
    )
    assert_same_routing(tiled, whole, random.choice(["esri", "taudem", "ldd"]))
    assert tiled.sinks.tolist() == whole.sinks.tolist()
    assert np.allclose(tiled.upstream_area, whole.upstream_area)


@fewer(6)
@given(st.integers(0, 2**32))
def test_mazes_and_lakes_that_are_longer_than_a_byte_counts(one_thread, seed):
    random = np.random.default_rng(seed)
    heights = np.pad(
        random.random((30, 150)) < random.choice([0, 0.02, 0.45]), 1, constant_values=1
    )
    heights[1:4, :2] = 0
    tiled = gf.route(da.from_array(heights, tuple(random.integers([8, 25], [32, 99]))))
    assert_same_routing(tiled, gf.route(heights))


def test_each_tile_of_a_geographic_grid_has_the_cell_sides_of_its_own_rows(one_thread):
    heights = np.random.default_rng(0).random((24, 12))
    tiled, whole = (
        gf.route(gf.io.Raster(values, DEGREES))
        for values in (da.from_array(heights, (8, 6)), heights)
    )
    assert_same_routing(tiled, whole)
    assert np.allclose(tiled.upstream_area, whole.upstream_area)
    # The sides matter: with those of the top row throughout, the lower tiles drain otherwise.
    top = tuple(side[0] for side in DEGREES.cell_sides(1))
    assert (gf.route(heights, spacing=top).directions() != whole.directions())[8:].any()


def test_a_flat_with_no_higher_ground(one_thread):
    assert_same_routing(gf.route(da.zeros((9, 11), chunks=3)), gf.route(np.zeros((9, 11))))


def test_rounds_touch_only_the_tiles_that_a_flat_has_reached(one_thread, monkeypatch):
    heights = np.tile(np.arange(1.0, 25)[:, None], 40)
    heights[1, :-1] = 0  # A ditch through the ten tiles of the first row, open at one end.
    measure, measured = flats._Tile.from_gates, []

    def from_gates(tile, *gates):
        measured.append((tile.window.rows.start, tile.window.cols.start))
        return measure(tile, *gates)

    monkeypatch.setattr(flats._Tile, "from_gates", from_gates)
    lazy, reads = counting(heights, 4)
    tiled = gf.route(lazy)
    assert (repr(tiled), set(reads.values())) == ("Routing(shape=(24, 40), tiles=60)", {1})
    assert_same_drainage(tiled, gf.route(heights))
    assert measured == [(0, col) for col in range(4, 40, 4)]
    assert set(reads.values()) == {3}


@fewer(5)
@given(st.integers(0, 2**32), st.sampled_from([0, 1, 2.5, np.inf]))
@pytest.mark.filterwarnings("ignore:.*no river in reach")
def test_gauges_under_any_chunking(one_thread, seed, radius):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 11, 2))
    codes = gf.route(random.random(shape)).directions("ldd").data
    faults = random.random(shape) < random.choice([0.05, 1])
    codes[faults] = random.choice([*range(1, 10)] * 3 + [255], faults.sum())
    codes[0, 0] = 2
    options = {"wrap": [(), (), 0, 1, (0, 1)][random.integers(5)], "spacing": (1, 0.5)}
    tiled, whole = (
        gf.drain(values, encoding=gf.ENCODINGS["ldd"], **options)
        for values in (da.from_array(codes, ragged(random, shape)), codes)
    )
    cells = random.choice(np.argwhere(codes != 255), random.integers(6))
    assert np.array_equal(tiled.path((0, 0)), whole.path((0, 0)))  # Before any survey.
    assert_rasters([(tiled.catchment((0, 0)), whole.catchment((0, 0)))])
    asked = {"radius": radius, "areas": random.choice([np.nan, 1, 3], len(cells))}
    gauges = [walks.gauges(cells, **asked) for walks in (tiled, whole)]
    assert_same_gauges(*gauges)
    assert shapely.equals(*map(gf.io.catchment_polygons, gauges)).all()


@pytest.mark.parametrize(
    ("gauge", "river"), [((3, 3), (4, 4)), ((3, 4), (4, 3)), ((4, 3), (3, 4)), ((4, 4), (3, 3))]
)
def test_a_gauge_snaps_to_a_river_in_the_diagonal_tile(one_thread, gauge, river):
    codes = np.full((8, 8), 5, np.uint8)  # Pits, but for two cells that flow into the river's.
    row, col = river
    if col == 4:
        codes[row, 5:7] = 4
    else:
        codes[row, 1:3] = 6
    walks = gf.drain(da.from_array(codes, 4), encoding="ldd")
    reached, short = (walks.gauges(gauge, radius=radius).table for radius in (1.42, 1.41))
    assert reached[["row", "col", "size"]].tolist() == [(*river, 3)]
    assert short[["row", "col", "size"]].tolist() == [(*gauge, 1)]


def test_a_path_and_a_catchment_read_only_the_tiles_around_them(one_thread):
    codes = np.full((40, 40), 5, np.uint8)
    codes[21, 18:22] = 6
    lazy, reads = counting(codes, 4)
    assert gf.drain(lazy, encoding="ldd").path((21, 20)).tolist() == [[21, 20], [21, 21], [21, 22]]
    assert list(reads) == [(5, 5)]
    walks = gf.drain(lazy, encoding="ldd")
    assert walks.catchment((21, 21)).sum().compute() == 4
    assert len(reads) == 25
    assert walks.count == 1596
    reads.clear()
    assert (len(walks.path((21, 18))), walks.catchment((21, 21)).sum().compute()) == (5, 4)
    assert set(reads) == {(5, 4), (5, 5)}


def test_wide_indices_xarray_and_pickles(one_thread, monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    monkeypatch.setattr(grid, "INT32_CELLS", 1000)
    array = xr.DataArray(HILLS, attrs={"_FillValue": 255})
    tiled, whole = (gf.route(heights, outlets=(15, 15)) for heights in (array.chunk(14), array))
    assert_same_drainage(tiled, whole)
    tiled = pickle.loads(pickle.dumps(tiled))
    assert_same_routing(tiled, whole)
    assert_same_gauges(*(own.gauges([(9, 9), (14, 14)], radius=2) for own in (tiled, whole)))
    for raster in (tiled.filled, tiled.labels):
        placed = tiled.to_xarray(raster)
        assert np.array_equal(placed == placed.attrs["_FillValue"], HILLS == 255)


def test_refusals_and_doubts(one_thread):
    lazy = da.from_array(HILLS, 16)
    rivers = gf.route(lazy, nodata=255)
    for member in (lambda: rivers.depressions, lambda: rivers.length):
        with pytest.raises(gf.InputError, match="cannot be found tile by tile"):
            member()
    with pytest.raises(gf.InputError, match="row 6, column 21 is nodata"):
        rivers.path((6, 21))
    with pytest.raises(gf.InputError, match="gauge 1: row 6, column 21 is nodata, and so is all"):
        rivers.gauges((6, 21), radius=1)
    with pytest.raises(gf.InputError, match="outlets: all of it is nodata"):
        gf.route(lazy, nodata=255, outlets=(6, 21))
    with pytest.raises(gf.InputError, match="Only flood, grow and shrink take volumes"):
        gf.route(da.ones((3, 3, 3)))
    with pytest.warns(gf.InputWarning, match="the lowest cell holds -9999"):
        gf.route(da.where(lazy == 255, -9999.0, lazy))
    assert gf.route(da.ones((0, 3))).count == gf.route(lazy * 0, nodata=0).count == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["prairie_lidar.tif", "dem_Columbia.tif", "rhine_elv0.tif"])
def test_real_heights(shared, name):
    tiled, whole = (gf.route(gf.io.read(shared / "data" / name, chunks=n)) for n in (157, None))
    assert_same_routing(tiled, whole)
    assert_same_drainage(tiled, whole)
    cells = np.argwhere(whole.labels)[::9973]
    radius = 5 * float(np.sqrt(whole.cell_areas.max()))
    assert_same_gauges(*(own.gauges(cells, radius=radius) for own in (tiled, whole)))


@pytest.mark.parametrize(
    ("layer", "suffix"),
    [("filled", ".zarr"), ("directions", ".tif"), ("gauges", ".zarr"), ("area", ".nc")],
)
def test_the_command_gives_the_same_files(save, ask, layer, suffix):
    Path("gauges.csv").write_text("name,x,y\nA,500950,4999050\nB,502150,4999350\nC,1,1\n")
    given = [save("dem.tif", HILLS, nodata=255), "--gauges", "gauges.csv", "--layer", layer]
    given += ["--snap", 100, "--outlets", "20,20", "--catchment", "12,12"]

    def results(name, *options):
        outputs = ["--out", name + suffix, "--catchments", f"{name}.gpkg"]
        facts = ask("route", *given, *outputs, *options)
        raster = gf.io.read(name + suffix)
        return (
            facts,
            raster.values.tolist(),
            raster.nodata,
            raster.encoding,
            raster.georef.transform,
        )

    whole, tiled = results("whole"), results("tiled", "--chunks", 20)
    assert (whole[0] | {"depression_count": None, "filled_cells": None}, *whole[1:]) == tiled
    shapes = [geopandas.read_file(f"{name}.gpkg").geometry for name in ("whole", "tiled")]
    assert shapes[0].geom_equals(shapes[1]).tolist() == [True, False, False]  # Left out.


def test_the_command_draws_gauges_and_refuses_what_needs_memory(save, ask, refused):
    Path("gauges.csv").write_text("name,x,y\nWeir,500950,4999050\n")
    given = ["route", save("dem.tif", HILLS, nodata=255), "--chunks", 20]
    ask(*given, "--layer", "directions", "--out", "d8.zarr")
    facts = ask("drain", "d8.zarr", "--chunks", 20, "--gauges", "gauges.csv", "--plot", "map.svg")
    [routed] = ask(*given[:2], "--gauges", "gauges.csv")["gauges"]
    assert facts["gauges"] == [routed | {"complete": True}]  # Only heights have voids.
    assert "Weir" in Path("map.svg").read_text()
    for flags in (["--depressions", "d.csv"], ["--carve"], ["--catchment", "top"]):
        assert "needs the grid in memory" in refused(*given, *flags)
    assert "must end in" in refused(*given, "--out", "labels.npy")


@pytest.mark.slow
def test_a_cluster_loses_a_worker_and_what_it_kept(cluster, tmp_path, save, ask):
    fuse = tmp_path / "fuse"
    die_once = dying_once(fuse, (1, 1))
    with Client(cluster):
        tiled, whole = (
            gf.route(values, nodata=255) for values in (da.from_array(HILLS, 12), HILLS)
        )
        codes = tiled.directions()
        assert tiled.count == whole.count
        fuse.touch()
        gf.io.write_raster("d8.zarr", codes.map_blocks(die_once, meta=codes._meta), nodata=255)
        assert not fuse.exists()
        assert gf.io.read("d8.zarr").values.tolist() == whole.directions().tolist()
        assert_same_drainage(tiled, whole)
    given = ["route", save("dem.tif", HILLS, nodata=255), "--chunks", 20]
    assert ask(*given, "--scheduler", cluster.scheduler_address) == ask(*given)
