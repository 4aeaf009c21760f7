"""Drainage on Dask equals drainage in memory, however the raster is cut and wherever it runs."""

import pickle
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
import rasterio
import xarray as xr
from distributed import Client, LocalCluster
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import grid, judge
from gridfate._compile import jit

from support.compare import fewer
from support.marks import slow_cases, slow_if_compiled
from support.tiles import CODES, assert_same_drainage, dying_once, ragged

# Random codes make many two-cell loops.
pytestmark = pytest.mark.filterwarnings("ignore:.* looks wrong")


@slow_if_compiled
@fewer(3)
@given(st.integers(0, 2**32), st.sampled_from(["ldd", "grass", "loop"]), st.booleans())
def test_any_chunking(mode, seed, kind, south_up):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 9, 2))
    options = {"encoding": kind, "nodata": 99, "south_up": south_up}
    codes = random.choice([*range(1, 9)] * 4 + [99, 9 if kind == "ldd" else -2], shape)
    if kind == "loop":  # One loop through every tile, which a few changes cut into tails.
        text = judge.generate("piper", shape="huge-loop", size=int(random.integers(2, 9)))
        codes, options = np.array([list(row) for row in text.split()[2:]]), {}
        codes[random.random(codes.shape) < 0.05] = "U"
    options["wrap"] = [(), (), 0, 1, (0, 1)][random.integers(5)]
    chunks = ragged(random, codes.shape)
    tiled, whole = gf.drain(da.from_array(codes, chunks), **options), gf.drain(codes, **options)
    weights = random.random(codes.shape)
    with dask.config.set(scheduler="synchronous"):
        assert_same_drainage(tiled, whole, da.from_array(weights, 3) if south_up else weights)
        for cell in random.permutation(np.argwhere(whole.labels))[:2]:
            assert np.array_equal(tiled.path(cell), whole.path(cell))
            assert np.array_equal(tiled.catchment(cell).compute(), whole.catchment(cell))


def test_a_river_that_winds_across_every_seam_is_read_twice():
    letters = np.array(
        [list(row) for row in judge.generate("piper", shape="tail", size=64).split()[2:]]
    )
    letters[-1, 0], reads = "D", []

    def read(block):
        reads.append(1)
        return block

    walks = gf.drain(da.from_array(letters, 16).map_blocks(read, meta=letters[:0, :0]))
    assert (repr(walks), reads) == ("Drainage(shape=(64, 64), tiles=16)", [])
    assert walks.accumulation().max().compute() == 4096
    assert len(reads) == 2 * 16


def test_wide_indices_masks_scalars_xarray_and_pickles(monkeypatch):
    monkeypatch.setattr(jit, "mode", "never")
    monkeypatch.setattr(grid, "INT32_CELLS", 1000)  # Tiles stay narrow; the whole does not.
    masked = np.ma.masked_equal(CODES, 3)
    tiled = gf.drain(da.from_array(masked, ((25, 0, 35), (30, 40)), asarray=False), encoding="ldd")
    assert_same_drainage(pickle.loads(pickle.dumps(tiled)), gf.drain(masked, encoding="ldd"), 2)
    assert tiled.labels.dtype == np.int64
    wrapped = xr.DataArray(CODES).chunk(25)
    assert_same_drainage(gf.drain(wrapped, encoding="ldd"), gf.drain(CODES, encoding="ldd"))


def test_refusals():
    for job in (gf.erode, gf.grow, gf.shrink, gf.grow_points):
        with pytest.raises(gf.InputError, match="needs the whole grid in memory"):
            job(xr.DataArray(da.ones((10**6, 10**6), chunks=10**5)))
    with pytest.raises(gf.InputError, match="never guessed"):
        gf.drain(da.ones((4, 4)))
    codes = CODES.copy()
    codes[44, 55] = 77
    with pytest.raises(gf.InputError, match="77 at row 44, column 55"):
        _ = gf.drain(da.from_array(codes, 20), encoding="ldd").count


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("rhine_d8.tif", "merit"),
        ("pysheds_dir.asc", "esri"),
        ("lisflood_ldd_eu.map", "ldd"),
        ("lisflood_ldd_sa.nc", "ldd"),
    ],
)
def test_real_rasters(shared, name, encoding):
    tiled, whole = (gf.io.read(shared / "data" / name, chunks=size).values for size in (157, None))
    assert_same_drainage(gf.drain(tiled, encoding=encoding), gf.drain(whole, encoding=encoding))


@pytest.mark.parametrize("layer", ["labels", *slow_cases("steps", "accumulation", "catchment")])
@pytest.mark.parametrize("suffix", [".tif", ".zarr"])
def test_the_command_gives_the_same_files(save, ask, layer, suffix):
    place = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.5, 0, 5, 0, -0.5, 70)}
    given = [save("ldd.tif", CODES, nodata=255, **place), "--encoding", "ldd", "--layer", layer]

    def results(name, *options):
        outputs = ["--out", name + suffix, "--repair", f"{name}-mended{suffix}"]
        facts = ask("drain", *given, "--catchment", "30,30", *outputs, *options)
        rasters = [gf.io.read(path) for path in outputs[1::2]]
        areas = [row.pop("area") for row in facts["main_basins"]]
        return (
            facts,
            [(r.values.tolist(), r.georef.transform, r.georef.geographic) for r in rasters],
            areas,
        )

    whole, tiled = results("whole"), results("tiled", "--chunks", 25)
    assert whole[:2] == tiled[:2]
    assert whole[2] == pytest.approx(tiled[2])
    assert suffix != ".tif" or Path("tiled.tif").read_bytes()[:3] == b"II+"  # BigTIFF.


@pytest.mark.filterwarnings("ignore:Consolidated metadata")
def test_mosaics_and_groups_from_xarray(save, ask, refused):
    save("west.tif", CODES[:, :30])
    save("east.tif", CODES[:, 30:])
    sources = "".join(
        f'<SimpleSource><SourceFilename relativeToVRT="1">{name}.tif</SourceFilename>'
        f'<SrcRect xOff="0" yOff="0" xSize="{size}" ySize="60"/>'
        f'<DstRect xOff="{left}" yOff="0" xSize="{size}" ySize="60"/></SimpleSource>'
        for name, left, size in (("west", 0, 30), ("east", 30, 40))
    )
    Path("both.vrt").write_text(
        '<VRTDataset rasterXSize="70" rasterYSize="60">'
        f'<VRTRasterBand dataType="Byte" band="1">{sources}</VRTRasterBand></VRTDataset>'
    )
    south_up = {"y": np.arange(60.0), "x": np.arange(70.0)}
    xr.Dataset({"ldd": (("y", "x"), CODES[::-1])}, south_up).to_zarr("group.zarr")
    expected = gf.drain(CODES, encoding="ldd")
    for name in ("both.vrt", "group.zarr"):
        facts = ask("drain", name, "--encoding", "ldd", "--chunks", 32, "--plot", f"{name}.png")
        assert (facts["count"], facts["largest"]) == (expected.count, expected.sinks["size"].max())
    assert "These fit" in refused("drain", "both.vrt", "--chunks", 32)
    Path("both.vrt").write_text(Path("both.vrt").read_text().replace('"70"', '"2000000000"'))
    assert "--chunks 4096" in refused("drain", "both.vrt", "--encoding", "ldd")


@pytest.mark.slow
def test_the_command_on_a_cluster(cluster, save, ask):
    given = ["drain", save("ldd.tif", CODES), "--encoding", "ldd"]
    remote = ["--chunks", 16, "--scheduler", cluster.scheduler_address]
    assert ask(*given, *remote, "--out", "remote.tif") == ask(*given, "--out", "local.tif")
    assert gf.io.read("remote.tif").values.tolist() == gf.io.read("local.tif").values.tolist()
    assert cluster.scheduler.n_tasks > 20


@pytest.mark.slow
def test_a_worker_killed_in_each_pass_changes_nothing(cluster, tmp_path):
    fuse = tmp_path / "fuse"
    die_once = dying_once(fuse, (2, 2))
    source = da.from_array(CODES, 16).map_blocks(die_once, dtype=CODES.dtype)
    with Client(cluster):
        tiled, whole = gf.drain(source, encoding="ldd"), gf.drain(CODES, encoding="ldd")
        fuse.touch()
        assert tiled.count == whole.count
        assert not fuse.exists()
        fuse.touch()
        assert_same_drainage(tiled, whole, np.ones(CODES.shape))
        assert not fuse.exists()


@pytest.mark.slow
def test_a_file_that_was_rewritten_is_read_anew(cluster, save):
    with Client(cluster):
        old = gf.io.read(save("ldd.tif", CODES), chunks=30).values.persist()
        assert old.compute().tolist() == CODES.tolist()
        new = gf.io.read(save("ldd.tif", CODES[::-1]), chunks=30).values
        assert new.compute().tolist() == CODES[::-1].tolist()


@pytest.mark.slow
def test_masked_bytes_travel_between_workers(cluster, tmp_path):
    def mask(block):
        return np.ma.MaskedArray(block, block == 3)  # Its fill value is 999999.

    with Client(cluster):
        codes = da.from_array(CODES, 7).map_blocks(mask).rechunk(25)
        assert gf.drain(codes, encoding="ldd").count == gf.drain(mask(CODES), encoding="ldd").count
        gf.io.write_raster(tmp_path / "codes.tif", codes, nodata=3)
    assert gf.io.read(tmp_path / "codes.tif").values.tolist() == mask(CODES).tolist()


@pytest.mark.slow
def test_a_scheduler_alone_sends_tiles_to_the_cluster(ask, default_threads):
    local = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, processes=False, **local) as cluster:
        facts = ask("drain", "-", "--scheduler", cluster.scheduler_address, stdin="RLR\nULU")
        assert cluster.scheduler.n_tasks > 0
    assert (facts["count"], facts["largest"]) == (2, 4)
