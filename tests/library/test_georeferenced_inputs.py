"""Every job takes a Raster or a DataArray, and uses what that knows."""

import itertools
import pickle
import sys

import dask.array as da
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr

import gridfate as gf

# Rasterio and rioxarray multiply transforms in a way that their own dependency has outgrown.
pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")

HEIGHTS = np.int16([[9, 2, 9, -9], [9, 0, 9, 9]])

X, Y = [500_050.0, 500_150.0, 500_250.0, 500_350.0], [4_999_950.0, 4_999_850.0]

TRANSFORM = (100, 0, 5e5, 0, -100, 5e6)

# One basin, with its pit in the south-east. It uses all eight directions.
RIVER = np.uint8([[2, 4, 8, 16], [128, 1, 2, 32], [64, 1, 1, 0]])


def placed(values, crs="EPSG:32632", **attrs):
    rows, cols = np.shape(values)
    coords = {"y": 4_999_950 - 100.0 * np.arange(rows), "x": 500_050 + 100.0 * np.arange(cols)}
    array = xr.DataArray(values, coords, ("y", "x"), attrs=attrs)
    return array.rio.write_crs(crs) if crs else array


@pytest.fixture(params=["raster", "by hand", "data array", "rioxarray", "rioxarray, masked"])
def heights(request, save):
    path = save("heights.tif", HEIGHTS, nodata=-9)
    return {
        "raster": lambda: gf.io.read(path),
        "by hand": lambda: gf.io.Raster(HEIGHTS, gf.io.Georef(TRANSFORM, "EPSG:32632"), -9),
        "data array": lambda: placed(HEIGHTS, _FillValue=-9),
        "rioxarray": lambda: rioxarray.open_rasterio(path),
        "rioxarray, masked": lambda: rioxarray.open_rasterio(path, masked=True),
    }[request.param]()


@pytest.mark.parametrize("job", [gf.erode, gf.grow, gf.flood])
def test_nodata_and_place_come_with_the_grid(heights, job):
    result, expected = job(heights), job(HEIGHTS, nodata=-9)
    assert result.counts.tolist() == expected.counts.tolist()
    assert result.labels_at(0).tolist() == expected.labels_at(0).tolist()
    assert (result.georef.transform, result.georef.unit) == (TRANSFORM, "metre")
    assert pickle.loads(pickle.dumps(result)).georef == result.georef
    assert expected.georef is None


def test_plots_and_tables_use_the_place(heights):
    land = gf.flood(heights)
    assert gf.io.event_table(land)[["x", "y", "area"]].tolist() == [(X[1], Y[0], 60_000)]
    assert land.plot().axes[0].get_xlim() == (500_000, 500_400)
    other = gf.io.Georef((1, 0, 0, 0, -1, 0))
    assert gf.io.event_table(land, other)["x"].tolist() == [1.5]
    walks = gf.drain(placed(RIVER), encoding="esri")
    assert gf.io.sink_table(walks)[["x", "area"]].tolist() == [(X[3], 120_000)]
    assert walks.plot().axes[0].get_xlim() == (500_000, 500_400)


def test_an_explicit_nodata_replaces_the_declared(save):
    for grid in (placed(HEIGHTS, _FillValue=-9), gf.io.read(save("a.tif", HEIGHTS, nodata=-9))):
        assert gf.flood(grid, nodata=2).times.tolist() == [0, 9]
        assert gf.flood(grid, nodata=2, track="water").times[0] == -9


def test_a_comparison_keeps_attributes_that_no_longer_hold():
    sources = placed(HEIGHTS, _FillValue=0, scale_factor=0.5) > 5
    assert gf.grow(sources).merge_year == 1


def arrangements(array):
    for down, across, swap in itertools.product((1, -1), (1, -1), (False, True)):
        turned = array[::down, ::across]
        yield turned.T if swap else turned


@pytest.mark.parametrize("chunks", [None, 2])
@pytest.mark.parametrize("names", ["y x", "lat lon", "northing easting"])
def test_compass_codes_follow_the_coordinates(chunks, names):
    y, x = names.split()
    river = xr.DataArray(RIVER, {y: [50.5, 50.25, 50], x: [7.0, 7.5, 8, 8.5]}, (y, x))
    expected = gf.drain(RIVER, encoding="esri").accumulation()
    assert expected[2, 3] == 12
    for array in arrangements(river.chunk(chunks) if chunks else river):
        walks = gf.drain(array, encoding="esri")
        assert walks.shape == array.shape
        assert gf.io.sink_table(walks)[["x", "y"]].tolist() == [(8.5, 50)]
        flow = walks.to_xarray(walks.accumulation())
        assert flow.dims == array.dims
        assert flow.reindex_like(river).transpose(y, x).values.tolist() == expected.tolist()
        assert gf.fitting_encodings(array.compute())["esri"] == 0


def test_a_stored_transform_goes_stale_when_an_array_is_sorted_or_thinned(save):
    array = rioxarray.open_rasterio(save("river.tif", RIVER))
    assert gf.drain(array.sortby("y"), encoding="esri").count == 1
    assert gf.flood(array[:, ::2, 1::2]).georef.transform == (200, 0, 500_050, 0, -200, 5_000_050)
    assert gf.flood(array[:, 1:2]).georef.transform == (100, 0, 5e5, 0, -100, 4_999_900)
    assert gf.drain(array.sortby("y"), encoding="esri", south_up=False).count > 1


@pytest.mark.parametrize("turn", [10, 90, 180, 270, -100])
@pytest.mark.parametrize("mirror", [1, -1])
def test_compass_codes_follow_a_turned_transform(save, ask, turn, mirror):
    transform = rasterio.Affine.rotation(turn) * rasterio.Affine.scale(100 * mirror, -100)
    # Put each code in the cell that lies nearest to its place on an upright map.
    codes, upright = np.zeros((5, 5), np.uint8), np.pad(RIVER, ((1, 1), (0, 1)), constant_values=99)
    for row, col in np.ndindex(5, 5):
        x, y = transform * (col - 2, row - 2)
        codes[row, col] = upright[2 - round(y / 100), 2 + round(x / 100)]
    path = save("turned.tif", codes, nodata=99, transform=transform)
    for grid in (gf.io.read(path), rioxarray.open_rasterio(path)):
        walks = gf.drain(grid, encoding="esri")
        assert walks.sinks[["kind", "size"]].tolist() == [("pit", 12)]
        assert walks.georef.transform == pytest.approx(transform[:6])
    assert ask("drain", path, "--encoding", "esri")["largest"] == 12


def test_a_grid_turned_by_an_eighth_gets_a_warning():
    raster = gf.io.Raster(np.uint8([[0, 0], [64, 0]]), gf.io.Georef((1, -1, 0, -1, -1, 0)))
    with pytest.warns(gf.InputWarning, match="north is read as a diagonal.*south_up=False"):
        assert gf.drain(raster, encoding="esri").sinks["kind"][2] == "edge"


@pytest.mark.parametrize("edge", ["top", "bottom", "left", "right"])
def test_edges_are_those_of_the_map(save, ask, edge):
    cross = np.uint8([[0, 8, 0], [4, 9, 6], [0, 2, 0]])
    path = save("turned.tif", cross.T[::-1], transform=rasterio.Affine(0, -1, 9, -1, 0, 9))
    level = ask("flood", path, "--between", edge, "1,1")["critical_time"]
    assert level == {"top": 8, "bottom": 2, "left": 4, "right": 6}[edge]


@pytest.mark.parametrize("start", [None, 0, 1, 0.0, 0.5, 7, 7.5])
def test_coordinates_that_count_cells_are_no_place(start):
    coords = None if start is None else {"y": start + np.arange(3), "x": start + np.arange(4)}
    walks = gf.drain(xr.DataArray(RIVER, coords, ("y", "x")), encoding="esri")
    assert (walks.georef, walks.count) == (None, 1)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_system_with_no_transform_is_no_place(save):
    path = save("river.tif", RIVER, transform=None, crs="EPSG:4326")
    for grid in (gf.io.read(path), rioxarray.open_rasterio(path)):
        walks = gf.drain(grid, encoding="esri")
        assert (walks.georef, walks.count) == (None, 1)


def test_uneven_coordinates_still_say_where_north_is():
    array = xr.DataArray(RIVER[::-1], {"y": [10.0, 11, 15], "x": X}, ("y", "x"))
    with pytest.warns(gf.InputWarning, match="y are not evenly spaced"):
        walks = gf.drain(array, encoding="esri")
    assert (walks.georef, walks.count) == (None, 1)


def test_a_raster_brings_its_encoding():
    assert gf.drain(gf.io.Raster(np.uint8([[6, 5]]), encoding="ldd")).sinks["size"].tolist() == [2]


def test_what_is_not_one_grid_is_named():
    with pytest.raises(gf.InputError, match=r"\(time: 2, y: 2, x: 4\): select one grid"):
        gf.route(placed(HEIGHTS).expand_dims(time=2))
    with pytest.warns(gf.InputWarning, match="a volume, with time as an axis"):
        gf.flood(placed(HEIGHTS).expand_dims(time=2))
    with pytest.raises(gf.InputError, match="is a Dataset: choose from z"):
        gf.flood(placed(HEIGHTS).to_dataset(name="z"))
    assert gf.flood(
        placed(HEIGHTS)[:1].assign_attrs(transform=TRANSFORM).expand_dims(t=1, axis=2)
    ).shape == (1, 4)


def test_a_data_array_works_without_the_geo_extra(monkeypatch):
    array = placed(HEIGHTS, _FillValue=-9)
    monkeypatch.setitem(sys.modules, "rioxarray", None)
    with pytest.warns(gf.InputWarning, match="coordinate system is left out"):
        assert gf.flood(array).georef == gf.io.Georef(TRANSFORM)


USES = {
    "walls of erode": lambda other: gf.erode(placed(HEIGHTS + 9), walls=other).melt_year,
    "walls of grow": lambda other: gf.grow(placed(HEIGHTS), walls=other).arrival_year,
    "rate": lambda other: gf.erode(placed(HEIGHTS), nodata=-9, rate=other).melt_year,
    "events": lambda other: gf.flood(placed(HEIGHTS), nodata=-9).weighted_events(other),
    "weights": lambda other: gf.drain(
        placed(HEIGHTS * 0 + 1).where(HEIGHTS != -9), encoding="esri"
    ).accumulation(other),
    "totals": lambda other: gf.drain(
        placed(HEIGHTS * 0 + 1).where(HEIGHTS != -9).chunk(1), encoding="esri"
    ).totals(other),
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_companion_brings_its_nodata_and_must_line_up(use, save):
    values = np.uint8([[1, 2, 3, 99], [4, 5, 6, 7]])
    other, expected = placed(values, _FillValue=99), use(np.ma.masked_equal(values, 99))
    for same in (other, other.expand_dims(band=1), gf.io.read(save("a.tif", values, nodata=99))):
        assert use(same).dtype == expected.dtype
        assert use(same).tolist() == expected.tolist()
    shifted, elsewhere = other.assign_coords(x=other.x + 50), other.rio.write_crs("EPSG:32633")
    for apart in (shifted, elsewhere, other[::-1]):
        with pytest.raises(gf.InputError, match="does not line up"):
            use(apart)


def test_lazy_weights_bring_their_nodata():
    walks = gf.drain(placed(RIVER).chunk(2), encoding="esri")
    assert walks.totals(placed(RIVER * 0 + 3, scale_factor=0.1).chunk(3)) == pytest.approx([3.6])
    with pytest.raises(gf.InputError, match="row 2, column 3 is missing"):
        walks.totals(placed(RIVER, _FillValue=0).chunk(3))


def test_companions_with_no_map_must_line_up_too():
    square = xr.DataArray(np.eye(2), {"a": [0, 1], "b": [0, 1]})
    for apart, why in [(square.T, "dimensions"), (square[::-1], "coordinates a differ")]:
        with pytest.raises(gf.InputError, match=why):
            gf.flood(square).critical_time(apart > 0, (0, 0))
    assert gf.flood(square).critical_time(square > 0, (0, 0)) == 1


def test_to_xarray_places_a_raster_and_marks_its_nodata(heights):
    regions = gf.grow(heights, walls=HEIGHTS == 0)
    for raster, expected in [
        (regions.arrival_year, [[0, 0, 0, None], [0, None, 0, 0]]),
        (regions.labels_at(0), [[1, 1, 1, None], [1, 0, 1, 1]]),
        (regions.critical_times((0, 0)), [[0, 0, 0, None], [0, None, 0, 0]]),
    ]:
        array = regions.to_xarray(raster)
        assert (array.dims, array.x.values.tolist(), array.y.values.tolist()) == (("y", "x"), X, Y)
        assert (array.rio.crs.to_epsg(), array.rio.transform()[:6]) == (32632, TRANSFORM)
        assert np.ma.masked_equal(array.values, array.rio.nodata).tolist() == expected
    with pytest.raises(gf.InputError, match="has shape"):
        regions.to_xarray([[1]])


@pytest.mark.parametrize("chunks", [None, 1])
def test_to_xarray_keeps_zero_for_basins_but_not_for_steps(chunks):
    array = placed(np.uint8([[1, 0, 9], [64, 64, 9]]), _FillValue=9)
    walks = gf.drain(array.chunk(chunks) if chunks else array, encoding="esri")
    labels, steps = walks.to_xarray(walks.labels), walks.to_xarray(walks.steps)
    assert isinstance(labels.data, da.Array) == isinstance(steps.data, da.Array) == bool(chunks)
    assert (labels.values.tolist(), labels.rio.nodata) == ([[1, 1, 0]] * 2, 0)
    assert np.ma.masked_equal(steps.values, steps.rio.nodata).tolist() == [
        [1, 0, None],
        [2, 1, None],
    ]


@pytest.mark.parametrize("name", ["out.tif", "out.nc", "out.zarr"])
@pytest.mark.parametrize("chunks", [None, 1])
def test_a_written_data_array_keeps_its_place_and_nodata(tmp_path, name, chunks):
    for array in arrangements(placed(HEIGHTS, _FillValue=-9)):
        gf.io.write_raster(
            tmp_path / name, array.chunk(chunks) if chunks else array, overwrite=True
        )
        raster = gf.io.read(tmp_path / name)
        assert raster.values.tolist() == np.ma.masked_equal(array.values, -9).tolist()
        assert (raster.nodata, raster.values.dtype) == (-9, np.int16)
        assert gf.flood(array).georef.mismatch(raster.georef, array.shape) is None
        assert raster.georef.unit == "metre"


def test_a_turned_raster_stays_placed_when_its_data_array_is_rearranged():
    raster = gf.io.Raster(RIVER, gf.io.Georef((30, 10, 4e5, 10, -30, 5e6), "EPSG:32632"))
    for array in arrangements(gf.flood(raster).to_xarray(raster)):
        [sink] = gf.io.sink_table(gf.drain(array, encoding="esri"))
        assert (sink["x"], sink["y"]) == pytest.approx(raster.georef.xy(2, 3), abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*not evenly spaced")
def test_a_data_array_with_no_place_is_written_north_first(tmp_path):
    river = xr.DataArray(RIVER, {"lat": [45.0, 20, 10], "lon": [0.0, 1, 2, 3]})
    for array in arrangements(river):
        gf.io.write_raster(tmp_path / "out.npy", array, overwrite=True)
        assert np.load(tmp_path / "out.npy").tolist() == RIVER.tolist()
