"""Heights in other units than metres, and depths."""

import dask.array as da
import numpy as np
import pytest
import rasterio
import rioxarray
import xarray as xr

import gridfate as gf

pytestmark = [
    pytest.mark.filterwarnings("error::gridfate.InputWarning"),
    pytest.mark.usefixtures("in_empty_folder", "one_thread"),
]

BOWL = np.array([[9, 9, 9], [9, 4, 9], [9, 9, 9]], np.int16)
US_FOOT = 1200 / 3937
UTM_IN_FEET, UTM_OF_DEPTHS, MAP_IN_FEET = "EPSG:26917+6360", "EPSG:32631+5715", "EPSG:2236"


def placed(values, crs, **declared):
    georef = gf.io.Georef((10, 0, 5e5, 0, -10, 1e6), crs)
    return gf.io.Raster(np.ma.asarray(values), georef, **declared)


def labelled(values, **attrs):
    return xr.DataArray(values, dims=("y", "x"), attrs=attrs)


def flood_of_depths(*arguments, **options):
    with pytest.warns(gf.InputWarning, match="declares depths"):
        return gf.flood(*arguments, **options)


@pytest.mark.parametrize(
    ("unit", "metres"), [("m", 1), ("cm", 0.01), ("ft", 0.3048), ("us-ft", US_FOOT)]
)
def test_levels_keep_their_unit_and_volumes_are_cubic_metres(unit, metres):
    water = gf.flood(BOWL, spacing=10, height_unit=unit)
    assert (water.height_unit, water.area_at(6), water.depth_at(6).max()) == (unit, 100, 2)
    assert water.volume_at([6, 7]) == pytest.approx([200 * metres, 300 * metres], 1e-12)
    rivers = gf.route(BOWL, spacing=10, height_unit=unit)
    [(depth, area, volume)] = rivers.depressions[["depth", "area", "volume"]].tolist()
    assert (rivers.height_unit, depth, area, volume) == (unit, 5, 100, pytest.approx(500 * metres))


@pytest.mark.parametrize(
    ("spelled", "unit", "metres"),
    [
        ("Feet", "ft", 0.3048),
        ("feet (NAVD88)", "ft", 0.3048),
        ("ft NAVD88", "ft", 0.3048),
        ("US survey foot", "us-ft", US_FOOT),
        ("Foot_US", "us-ft", US_FOOT),
        ("ft (US)", "us-ft", US_FOOT),
        ("0.01 m", "cm", 0.01),
        ("meters above sea level", "m", 1),
        ("m a.s.l.", "m", 1),
        ("unknown", "m", 1),
        ("mm", "mm", 0.001),
        ("fathoms", "fathom", 1.8288),
        (("ft", "ft"), "ft", 0.3048),
    ],
)
def test_units_as_files_spell_them(spelled, unit, metres):
    water = gf.flood(labelled(BOWL, units=spelled))
    assert (water.height_unit, water.volume_at(5)) == (unit, pytest.approx(metres, 1e-12))


@pytest.mark.parametrize(
    ("crs", "unit", "metres"),
    [
        (UTM_IN_FEET, "us-ft", US_FOOT),
        ("+proj=utm +zone=17 +datum=WGS84 +vunits=ft", "ft", 0.3048),
        ("+proj=utm +zone=17 +ellps=intl +towgs84=1,2,3 +vunits=ft", "ft", 0.3048),
        ("EPSG:32629+5754", "0.3048007491 m", 0.3048007491),
    ],
)
def test_a_vertical_system_gives_the_unit(crs, unit, metres):
    water = gf.flood(placed(BOWL, crs))
    assert (water.height_unit, water.volume_at(5)) == (unit, pytest.approx(100 * metres, 1e-12))
    assert water.georef.crs == crs


def test_files_and_their_data_arrays_agree(save):
    with rasterio.open(save("band.tif", BOWL), "r+") as file:
        file.units = ["ft"]
    labelled(BOWL, units="ft").to_netcdf("cf.nc")
    save("system.tif", BOWL, crs="EPSG:26917+8228")
    for name, area in (("band.tif", 1e4), ("cf.nc", 1), ("system.tif", 1e4)):
        opening = xr.open_dataarray if name.endswith("nc") else rioxarray.open_rasterio
        with opening(name) as array:
            for grid in (gf.io.read(name), gf.io.read(name, chunks=2), array):
                assert gf.flood(grid).volume_at(5) == pytest.approx(0.3048 * area)


def test_an_ascii_grid_has_the_unit_of_its_prj(tmp_path):
    (tmp_path / "a.asc").write_text("ncols 1\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n4\n")
    system = rasterio.CRS.from_user_input(UTM_IN_FEET)
    (tmp_path / "a.prj").write_text(system.to_wkt(version="WKT1_ESRI"))
    assert gf.flood(gf.io.read("a.asc")).height_unit == "us-ft"


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        (placed(BOWL, MAP_IN_FEET), "map is in feet.*height_unit='us-ft'"),
        (placed(BOWL, "EPSG:2222"), "map is in feet.*height_unit='ft'"),
        (labelled(BOWL, units="m s-1"), "'m s-1', which is no known length"),
        (placed(BOWL, UTM_IN_FEET, height_unit="m"), "in m, but its vertical system is in us-ft"),
    ],
)
def test_a_doubtful_unit_is_told_with_the_volumes(grid, words):
    water, rivers = gf.flood(grid), gf.route(grid)
    assert water.height_unit == "m"
    with pytest.warns(gf.InputWarning, match=words):
        assert water.volume_at(5) == water.area_at(5)
    with pytest.warns(gf.InputWarning, match=words):
        assert len(rivers.depressions) == 1
    assert gf.flood(grid, height_unit="m").volume_at(5) == water.area_at(5)


def test_cells_of_no_known_unit():
    grid = placed(BOWL, None, height_unit="ft")
    with pytest.warns(gf.InputWarning, match="cells have no known unit.*crs"):
        assert gf.flood(grid).volume_at(5) == pytest.approx(30.48)
    assert gf.flood(grid, spacing=1).volume_at(5) == 0.3048
    assert gf.flood(placed(BOWL, MAP_IN_FEET), spacing=1).volume_at(5) == 1


def test_the_values_of_a_volume_are_no_heights():
    scan = xr.DataArray(np.ones((2, 2, 2)), attrs={"units": "ft", "positive": "down"})
    assert gf.flood(scan).volume_at(2) == 8


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "u8", "i8"])
@pytest.mark.parametrize("lazy", [False, True])
def test_integer_depths_do_not_wrap_and_nodata_is_as_stored(dtype, lazy):
    low, high = max(np.iinfo(dtype).min, -(2**40)), min(np.iinfo(dtype).max, 2**40)
    values = np.array([[low, 7, high, 5]], dtype)
    grid = labelled(da.from_array(values, 2) if lazy else values, positive="down", _FillValue=7)
    with pytest.warns(gf.InputWarning):
        level = gf.flood(grid).level
    assert (level.compute() if lazy else level).tolist() == [[-low, None, -high, -5]]


def test_depths_too_great_to_turn():
    grid = labelled(np.array([[2**63, 1]], np.uint64), positive="down")
    with pytest.raises(gf.InputError, match="beyond 2"), pytest.warns(gf.InputWarning):
        gf.flood(grid)
    assert flood_of_depths(grid, nodata=2**63).level.tolist() == [[None, -1]]


@pytest.mark.parametrize(
    "grid",
    [
        labelled([[0.0, 2, 8]], positive="Down"),
        labelled([[0.0, 2, 8]], standard_name="sea_floor_depth_below_geoid"),
        placed([[0.0, 2, 8]], UTM_OF_DEPTHS),
    ],
)
def test_depths_become_heights(grid):
    assert str(flood_of_depths(grid).level.tolist()) == "[[0.0, -2.0, -8.0]]"
    assert flood_of_depths(grid, nodata=2).level.tolist() == [[0, None, -8]]
    with pytest.warns(gf.InputWarning, match="declares depths"):
        assert gf.route(grid).filled.tolist() == [[0, -2, -8]]


def test_the_height_above_a_stream_from_depths():
    streams = gf.route([[3, 2, 1]]).streams(3)
    with pytest.warns(gf.InputWarning, match="declares depths"):
        assert streams.height_above(labelled([[1, 2, 3]], positive="down")).tolist() == [[2, 1, 0]]


def test_values_that_say_they_are_heights_stay():
    assert gf.flood(placed([[2]], UTM_OF_DEPTHS, positive="up")).level.tolist() == [[2]]


def test_an_undeclared_marker_among_depths_is_named_as_stored():
    with pytest.warns(gf.InputWarning) as caught:
        gf.flood(labelled([[-9999, 2]], positive="down"))
    assert "nodata=-9999" in str(caught[-1].message)


@pytest.mark.parametrize("name", ["out.tif", "out.nc", "out.zarr"])
def test_what_is_written_is_not_turned_again(name):
    water = flood_of_depths(placed(BOWL, UTM_OF_DEPTHS))
    for values, georef in ((water.level, water.georef), (water.to_xarray(water.level), None)):
        gf.io.write_raster(name, values, georef, overwrite=True)
        assert gf.flood(gf.io.read(name)).level.tolist() == (-BOWL).tolist()


def test_a_result_drops_a_system_that_was_overruled():
    water = gf.flood(placed(BOWL, UTM_IN_FEET), height_unit="cm")
    assert rasterio.CRS.from_user_input(water.georef.crs).to_epsg() == 26917
    assert water.to_xarray(water.level).attrs["units"] == "cm"
    assert "units" not in water.to_xarray(water.labels_at(0)).attrs


@pytest.mark.parametrize("name", ["copy.nc", "copy.tif", "copy.zarr"])
def test_a_copy_declares_what_its_source_did(name):
    gf.io.write_raster(name, placed(BOWL, "EPSG:32631", height_unit="us-ft", positive="down"))
    assert flood_of_depths(gf.io.read(name)).height_unit == "us-ft"
    gf.io.write_raster(name, BOWL, height_unit="cm", overwrite=True)
    assert gf.flood(gf.io.read(name)).height_unit == "cm"
    gf.io.write_raster(name, BOWL, overwrite=True)
    assert (gf.io.read(name).height_unit, gf.io.read(name).positive) == (None, None)


def test_a_report_is_exact_and_its_csv_has_the_digits_of_its_heights(tmp_path):
    rows = gf.flood(np.float32([[2.7, 9]])).report((0, 0), at=3.2)
    assert (rows["ground"].dtype, rows["ground"][0]) == (np.float64, float(np.float32(2.7)))
    gf.io.write_table(tmp_path / "report.csv", rows)
    assert "2.7,2.7,0.5," in (tmp_path / "report.csv").read_text()


def test_a_picture_names_the_unit():
    figure = gf.flood(placed(BOWL, UTM_IN_FEET), sea="left").plot(at=10)
    assert "depth (us-ft)" in [axes.get_ylabel() for axes in figure.findobj(type(figure.axes[0]))]


@pytest.mark.parametrize("unit", ["masl", "m.a.s.l.", "mAOD", "m+NAP", "m Above MSL", "m."])
@pytest.mark.filterwarnings("error::gridfate.InputWarning")
def test_metres_as_surveyors_write_them(unit):
    pond = gf.io.Raster(np.ma.array([[9, 4, 9]]), height_unit=unit)
    assert gf.flood(pond).volume_at(6) == 2


@pytest.mark.parametrize(("system", "positive"), [(6358, "down"), (6360, None)])
def test_the_vertical_system_of_geotiff_1_0(tmp_path, save, system, positive):
    cells = np.ones((2, 2), "float32")
    name = save(tmp_path / "a.tif", cells, crs=f"EPSG:26918+{system}", geotiff_version="1.0")
    assert gf.io.read(name).positive == positive
