"""One reading of the CF conventions, whether a grid is a DataArray, NetCDF or Zarr."""

import itertools
import warnings
from pathlib import Path

import netCDF4
import numpy as np
import pyproj
import pytest
import rasterio
import rasterio.shutil
import xarray as xr
import zarr

import gridfate as gf

from support.marks import slow_cases

pytestmark = [
    pytest.mark.usefixtures("in_empty_folder"),
    pytest.mark.filterwarnings("ignore:Consolidated metadata"),
    pytest.mark.filterwarnings("error::gridfate.InputWarning"),
]


GRID = np.int16([[0, 1, 2], [3, 4, 7]])
LAST_MISSING = [[0, 1, 2], [3, 4, None]]
CENTRES = {"y": [250.0, 150.0], "x": [50.0, 150.0, 250.0]}


@pytest.fixture(params=["netcdf", "netcdf in chunks", "zarr 2", "zarr 3", "opened", "undecoded"])
def seen(request):
    """Save a dataset, and give the cells and the georeference that gridfate finds for ``z``."""
    names = (f"{number}" for number in itertools.count())

    def invoke(dataset):
        name = next(names) + (".zarr" if "zarr" in request.param else ".nc")
        if "zarr" in request.param:
            dataset.to_zarr(name, zarr_format=int(request.param[-1]))
        else:
            dataset.to_netcdf(name)
        if request.param in ("opened", "undecoded"):
            options = {"decode_coords": "all", "mask_and_scale": request.param == "opened"}
            with warnings.catch_warnings(action="ignore"):
                array = xr.load_dataset(name, **options).z
            gf.io.write_raster(f"{name}.zarr", array)
            return gf.io.read(f"{name}.zarr").values, gf.flood(array).georef
        raster = gf.io.read(name, chunks=2 if "chunks" in request.param else None)
        return raster.window(slice(None), slice(None)), raster.georef

    return invoke


def by_place(values, georef):
    return {tuple(map(float, georef.xy(*cell))): values[cell] for cell in np.ndindex(values.shape)}


@pytest.mark.parametrize(
    ("dtype", "attrs"),
    [
        ("i2", {"_FillValue": np.int16(7)}),
        ("f4", {"_FillValue": np.float32(7)}),
        ("f8", {"missing_value": 7.0}),
        ("i2", {"missing_value": [5, 7]}),
        ("i2", {"_FillValue": np.int16(-1), "missing_value": np.int16(7)}),
        ("u1", {"valid_range": [0, 4]}),
        ("f4", {"valid_max": 4.0}),
        ("i2", {"valid_min": 0, "valid_max": 6}),
        ("i4", {"nodata": "7"}),
        ("i2", {"valid_range": "0, 4"}),
        ("i2", {"valid_range": [4, 0], "missing_value": 7}),
    ],
)
def test_every_way_to_mark_missing_cells(seen, dtype, attrs):
    dataset = xr.Dataset({"z": (("y", "x"), GRID.astype(dtype), attrs)}, CENTRES)
    assert seen(dataset)[0].tolist() == LAST_MISSING


def test_unsigned_bytes_in_a_signed_type(seen):
    attrs = {"_Unsigned": "true", "_FillValue": np.int8(-1)}
    dataset = xr.Dataset({"z": (("y", "x"), np.int8([[0, 1, 2], [-128, -2, -1]]), attrs)}, CENTRES)
    assert seen(dataset)[0].tolist() == [[0, 1, 2], [128, 254, None]]


@pytest.mark.parametrize("bounds", [[0, 4], [0.0, 4.0], [9.9, 12.1]])
def test_a_valid_range_of_packed_cells(seen, bounds):
    attrs = {"scale_factor": 0.5, "add_offset": 10.0, "valid_range": bounds}
    dataset = xr.Dataset({"z": (("y", "x"), GRID, attrs)}, CENTRES)
    assert seen(dataset)[0].tolist() == [[10, 10.5, 11], [11.5, 12, None]]


@pytest.mark.parametrize("dtype", ["i2", "u2", "i4", "i8", "f4", "f8"])
def test_cells_that_were_never_written(dtype):
    with netCDF4.Dataset("part.nc", "w") as file:
        file.createDimension("y", 2)
        file.createDimension("x", 3)
        variable = file.createVariable("z", dtype, ("y", "x"))
        variable[0], variable[1, :2] = GRID[0], GRID[1, :2]
    raster = gf.io.read("part.nc")
    assert (raster.values.tolist(), raster.values.dtype) == (LAST_MISSING, dtype)
    assert gf.io.read("part.nc", nodata=None).values.count() == 6


def test_a_marker_of_64_bits_is_exact():
    cells = np.int64([[2**62, 2**62 + 1]])
    xr.Dataset({"z": (("y", "x"), cells, {"_FillValue": cells[0, 1]})}).to_netcdf("wide.nc")
    assert gf.io.read("wide.nc").values.tolist() == [[2**62, None]]


def test_a_marker_that_is_no_number_gets_a_warning():
    xr.Dataset({"z": (("y", "x"), GRID, {"missing_value": "seven"})}).to_netcdf("odd.nc")
    with pytest.warns(gf.InputWarning, match="missing_value, 'seven', is no number"):
        assert gf.io.read("odd.nc").values.tolist() == GRID.tolist()
    assert gf.io.read("odd.nc", nodata=7).values.tolist() == LAST_MISSING


@pytest.mark.parametrize(
    ("names", "attrs"),
    [
        ("lat lon", ({}, {})),
        *slow_cases(
            ("y x", ({}, {})),
            ("j i", ({"axis": "Y"}, {"axis": "X"})),
            ("a b", ({"units": "degree_N"}, {"units": "degree_E"})),
        ),
    ],
)
def test_any_order_and_direction_of_the_axes(seen, names, attrs):
    y, x = names.split()
    coords = {y: (y, [52.0, 50.0], attrs[0]), x: (x, [201.0, 204.0, 207.0], attrs[1])}
    dataset = xr.Dataset({"z": ((y, x), GRID)}, coords)
    expected = {(201 + 3 * c, 52 - 2 * r): GRID[r, c] for r, c in np.ndindex(2, 3)}
    for down, across, order in itertools.product((1, -1), (1, -1), ((y, x), (x, y))):
        flips = {y: slice(None, None, down), x: slice(None, None, across)}
        values, georef = seen(dataset.isel(flips).transpose(*order))
        assert by_place(values, georef) == expected
        assert georef.geographic == (names in ("lat lon", "a b"))


def test_netcdf_comes_north_first_in_its_own_type():
    dataset = xr.Dataset({"z": (("y", "x"), GRID, {"_FillValue": 7})}, CENTRES)
    for stored in (dataset, dataset.sortby("y"), dataset.sortby("y").transpose()):
        stored.to_netcdf("grid.nc")
        raster = gf.io.read("grid.nc")
        assert (raster.values.tolist(), raster.values.dtype) == (LAST_MISSING, np.int16)
        assert raster.georef.transform == (100, 0, 0, 0, -100, 300)


@pytest.mark.parametrize("coords", [{}, {"y": [0, 1], "x": [0, 1, 2]}])
def test_with_no_coordinates_rows_stay_as_stored(seen, coords):
    values, georef = seen(xr.Dataset({"z": (("y", "x"), GRID)}, coords))
    assert (values.tolist(), georef) == (GRID.tolist(), None)


@pytest.mark.parametrize("wkt", [True, False])
def test_kilometres_on_a_projection_in_metres(seen, wkt):
    mapping = {k: v for k, v in pyproj.CRS(32632).to_cf().items() if wkt or k != "crs_wkt"}
    coords = {
        "y": ("y", [5001.0, 5000], {"units": "km"}),
        "x": ("x", [499.0, 500, 501], {"units": "km"}),
    }
    variables = {"z": (("y", "x"), GRID, {"grid_mapping": "utm"}), "utm": ((), 0, mapping)}
    _, georef = seen(xr.Dataset(variables, coords))
    assert georef.cell_areas((2, 3)) == 1e6
    assert georef.lonlat(*georef.xy([0], [1]))[0] == pytest.approx([9])


def test_centres_in_float32_and_across_the_date_line(seen):
    coords = {"lat": np.float32([50.15, 50.05]), "lon": np.float32([179.85, 179.95, -179.95])}
    _, georef = seen(xr.Dataset({"z": (("lat", "lon"), GRID)}, coords))
    assert georef.transform == pytest.approx((0.1, 0, 179.8, 0, -0.1, 50.2), abs=1e-11)
    assert georef.cell(-179.95, 50.05) == (1, 2)


@pytest.mark.parametrize("declared", [True, False])
def test_bounds_are_never_the_grid(seen, declared):
    dataset = xr.Dataset({"z": (("y", "x"), GRID)}, CENTRES)
    name, dim = ("edges", "side") if declared else ("x_bnds", "bnds")
    dataset[name] = ("x", dim), np.add.outer(CENTRES["x"], [-50, 50])
    dataset.x.attrs |= {"bounds": name} if declared else {}
    assert seen(dataset)[0].tolist() == GRID.tolist()
    dataset.drop_vars("z").to_netcdf("none.nc")
    with pytest.raises(gf.InputError, match="no grid"):
        gf.io.read("none.nc")


@pytest.mark.parametrize("name", ["steps.nc", "steps.zarr"])
@pytest.mark.parametrize("order", ["t y x", "y x t"])
def test_steps_are_bands(name, order):
    dataset = xr.Dataset({"z": (("t", "y", "x"), [GRID * 0, GRID])}, CENTRES).transpose(
        *order.split()
    )
    dataset.to_netcdf(name) if "nc" in name else dataset.to_zarr(name)
    for band in (2, "z:2", "1:2"):
        assert gf.io.read(name, band=band).values.tolist() == GRID.tolist()
    with pytest.raises(gf.InputError, match=r"several bands.*1, 2"):
        gf.io.read(name)


def test_groups_and_the_names_that_gdal_gives_variables():
    xr.Dataset({"top": (("y", "x"), GRID * 0)}, CENTRES).to_netcdf("groups.nc")
    xr.Dataset({"z": (("y", "x"), GRID)}).to_netcdf("groups.nc", "a", group="inner")
    for name, band in [
        ("groups.nc", "inner/z"),
        ('NETCDF:"groups.nc":/inner/z', None),
        ("netcdf:groups.nc:inner/z", None),
    ]:
        raster = gf.io.read(name, band=band)
        assert (raster.values.tolist(), raster.georef.transform[0]) == (GRID.tolist(), 100)


def test_an_array_within_a_zarr_group_finds_its_coordinates():
    xr.Dataset({"z": (("y", "x"), GRID * 1.0, {"_FillValue": 7.0})}, CENTRES).to_zarr("group.zarr")
    raster = gf.io.read("group.zarr/z")
    assert (raster.values.tolist(), raster.georef.transform[0]) == (LAST_MISSING, 100)
    assert gf.io.read(Path("group.zarr/z").rename("alone.zarr")).values.tolist() == LAST_MISSING


@pytest.mark.parametrize("name", ["uneven.nc", "uneven.zarr"])
def test_uneven_coordinates_come_north_and_west_first_with_no_place(name):
    dataset = xr.Dataset({"z": (("y", "x"), GRID[::-1, ::-1])}, {"y": [5.0, 7.0], "x": [9.0, 4, 3]})
    dataset.to_netcdf(name) if "nc" in name else dataset.to_zarr(name)
    with pytest.warns(gf.InputWarning, match="x are not evenly spaced"):
        raster = gf.io.read(name)
    assert (raster.values.tolist(), raster.georef) == (GRID.tolist(), None)


@pytest.mark.parametrize("corner", [0, np.nan])
def test_a_curved_grid_comes_north_first(corner):
    rows, cols = np.indices((2, 3))
    coords = {"lat": (("j", "i"), 40 + rows + cols**2 / 9), "lon": (("j", "i"), cols * 1.0)}
    coords["lat"][1][0, 0] += corner
    xr.Dataset({"z": (("j", "i"), GRID[::-1])}, coords).to_netcdf("curved.nc")
    with pytest.warns(gf.InputWarning, match="not evenly spaced"):
        assert gf.io.read("curved.nc").values.tolist() == GRID.tolist()


@pytest.mark.parametrize("kind", ["NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_a_cut_file_of_any_kind_is_refused(kind):
    with netCDF4.Dataset("cut.nc", "w", format=kind) as file:
        file.title = "whole"
        file.createDimension("y", 50)
        file.createDimension("x", 50)
        file.createVariable("z", "i2", ("y", "x"))[:] = 1
    assert gf.io.read("cut.nc").values.sum() == 2500
    Path("cut.nc").write_bytes(Path("cut.nc").read_bytes()[:-100])
    with pytest.raises(gf.InputError, match=r"truncated|whole"):
        gf.io.read("cut.nc")


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:32632"])
def test_other_tools_read_our_netcdf(save, ask, crs):
    transform = rasterio.Affine(0.5, 0, 5, 0, -0.5, 50)
    ask("grow", save("a.tif", GRID, nodata=7, crs=crs, transform=transform), "--out", "years.nc")
    expected = [[1, 0, 0], [0, 0, None]]
    with rasterio.open("years.nc") as made:
        assert (made.read(1, masked=True).tolist(), made.transform) == (expected, transform)
        assert made.crs == crs
    array = xr.load_dataarray("years.nc", decode_coords="all")
    assert (array.to_masked_array().tolist(), array.y.values.tolist()) == (expected, [49.75, 49.25])


@pytest.mark.parametrize("name", ["up.nc", "up.grd"])
@pytest.mark.parametrize(
    ("dims", "coords", "degrees"),
    [
        ("lat lon", {"lat": [0.5, 1.5], "lon": [0.5, 1.5, 2.5]}, True),
        ("y x", {"y": [5000, 5001], "x": [0, 1, 2]}, False),
        ("n e", {"n": [10.0, 20], "e": [10.0, 20, 30]}, False),
        (
            "j i",
            {
                "j": ("j", [0, 1], {"long_name": "latitude"}),
                "i": ("i", [0, 1, 2], {"long_name": "longitude"}),
            },
            True,
        ),
        (
            "j i",
            {"j": [0, 1], "i": [0, 1, 2], "lat": ("j", [7.0, 9]), "lon": ("i", [1.0, 2, 3])},
            True,
        ),
    ],
)
def test_netcdf_comes_north_first_however_it_names_its_coordinates(name, dims, coords, degrees):
    xr.Dataset({"z": (dims.split(), GRID[::-1])}, coords).reset_coords().to_netcdf(
        name, engine="netcdf4"
    )
    raster = gf.io.read(name)
    assert (raster.values.tolist(), raster.georef.geographic) == (GRID.tolist(), degrees)


def test_latitudes_for_every_cell_win_over_a_count(seen):
    rows, cols = np.indices((2, 3), float)
    coords = {
        "y": [0, 1],
        "x": [0, 1, 2],
        "lat": (("y", "x"), 10 * rows),
        "lon": (("y", "x"), 5 * cols),
    }
    values, georef = seen(xr.Dataset({"z": (("y", "x"), GRID)}, coords))
    assert by_place(values, georef)[10, 10] == 7


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("transform", [None, rasterio.Affine(30, 5, 4e5, 5, -30, 5e6)])
def test_netcdf_that_gdal_wrote_is_bottom_up(save, transform):
    source = save("a.tif", GRID, transform=transform, crs=transform and "EPSG:32632")
    rasterio.shutil.copy(source, "a.nc", driver="netCDF")
    raster = gf.io.read("a.nc")
    assert raster.values.tolist() == GRID.tolist()
    assert (raster.georef and raster.georef.transform) == (transform and transform[:6])


@pytest.mark.parametrize(
    ("units", "metres"), [("cm", 0.01), ("100km", 1e5), ("1000 m", 1e3), ("miles", 1609.344)]
)
def test_units_of_length(units, metres):
    coords = {name: (name, centres, {"units": units}) for name, centres in CENTRES.items()}
    array = xr.DataArray(GRID, coords, ("y", "x"), attrs={"crs": "EPSG:32632"})
    # In hundreds of kilometres it lies far from its zone, so its own cell sizes get a warning.
    assert gf.flood(array, spacing=1).georef.transform[0] == pytest.approx(100 * metres)


def test_latitudes_in_radians():
    coords = {"lat": np.radians([52, 50]), "lon": np.radians([1, 3, 5])}
    array = xr.DataArray(
        GRID, {name: (name, c, {"units": "radians"}) for name, c in coords.items()}
    )
    assert gf.flood(array).georef.transform == pytest.approx((2, 0, 0, 0, -2, 53))


@pytest.mark.parametrize("text", ["0,100,0,300,0,-100", [0.0, 100, 0, 300, 0, -100]])
def test_a_stored_transform_as_other_tools_spell_it(seen, text):
    variables = {
        "z": (("y", "x"), GRID, {"grid_mapping": "m"}),
        "m": ((), 0, {"GeoTransform": text}),
    }
    assert seen(xr.Dataset(variables))[1].transform == (100, 0, 0, 0, -100, 300)


@pytest.mark.parametrize("scale", [0.01, np.float32(0.01)])
def test_levels_that_xarray_unpacked_are_decimals_too(scale):
    stored = np.arange(-500, 500, dtype=np.int16)[None]
    xr.Dataset({"z": (("y", "x"), stored, {"scale_factor": scale})}).to_netcdf("a.nc")
    land = gf.flood(xr.load_dataarray("a.nc"))
    levels = land.critical_times((0, 999))[0]
    assert levels.tolist() == (stored[0] / 100).astype(levels.dtype).tolist()


def test_attributes_that_arithmetic_has_outdated_hide_nothing():
    attrs = {"scale_factor": 0.5, "valid_range": [4, 9], "_FillValue": np.int16(0)}
    xr.Dataset({"z": (("y", "x"), GRID, attrs)}).to_netcdf("a.nc")
    array = xr.load_dataarray("a.nc")
    assert gf.flood(array, track="water").times.tolist() == [2]
    lowered = (array - 0.5).assign_attrs(array.attrs)  # Newer xarray keeps them itself.
    with pytest.warns(gf.InputWarning, match="valid range is not applied"):
        assert gf.flood(lowered, track="water").times[0] == 0
    xr.Dataset({"z": (("y", "x"), GRID, {"_FillValue": np.int16(0)})}).to_netcdf("b.nc")
    array = xr.load_dataarray("b.nc")
    array -= 1
    assert gf.flood(array, track="water").times[0] == 0


def test_a_grid_mapping_that_is_absent_or_incomplete_gets_a_warning():
    variables = {
        "z": (("y", "x"), GRID, {"grid_mapping": "m"}),
        "m": ((), 0, {"grid_mapping_name": "nothing"}),
    }
    xr.Dataset(variables, CENTRES).to_netcdf("a.nc")
    with pytest.warns(gf.InputWarning, match="decode_coords='all'"):
        gf.flood(xr.load_dataset("a.nc").z)
    with pytest.warns(gf.InputWarning, match="not complete"):
        assert gf.io.read("a.nc").georef.crs is None


def test_zarr_groups_as_other_tools_write_them():
    group = zarr.open_group("a.zarr", zarr_format=2)
    for name, dims, cells in [
        ("y", "y", [10.0, 0]),
        ("x", "x", [0.0, 10, 20]),
        ("z", "yx", GRID + 1),
    ]:
        group.create_array(name, data=np.array(cells), attributes={"_ARRAY_DIMENSIONS": [*dims]})
    assert gf.io.read("a.zarr").georef.transform == (10, 0, -5, 0, -10, 15)
    system = {"_CRS": {"wkt": pyproj.CRS(32632).to_wkt()}}
    zarr.open_group("b.zarr").create_array(
        "z", data=GRID, fill_value=7, dimension_names=("Y", "X"), attributes=system
    )
    assert gf.io.read("b.zarr").values.tolist() == LAST_MISSING


def test_winds_are_no_coordinates_and_a_doubt_is_said_once():
    variables = dict.fromkeys(("z", "x_wind", "y_wind"), (("y_utm", "x_utm"), GRID))
    xr.Dataset(variables).to_netcdf("a.nc")
    assert gf.io.read("a.nc", band="z").values.tolist() == GRID.tolist()
    array = xr.Dataset(variables, {"y_utm": [10.0, 20], "x_utm": [1.0, 2, 9]}).z
    array.transpose().to_netcdf("b.nc")
    with pytest.warns(gf.InputWarning, match="x_utm are not evenly spaced") as caught:
        assert gf.io.read("b.nc").values.tolist() == GRID[::-1].tolist()
    assert len(caught) == 1


def test_a_marker_that_went_through_float32_with_its_cells():
    array = xr.DataArray(np.float32([[1, -9999.9, 1]]).astype(float), attrs={"nodata": -9999.9})
    assert gf.flood(array).initial_count == 2
