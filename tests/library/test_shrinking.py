"""`shrink`, held against the distance to every zero cell and labelling at every radius."""

import math
import pickle

import numpy as np
import pytest
import xarray as xr
from scipy import ndimage

import gridfate as gf

from support import oracles
from support.compare import cells, check_history, raster
from support.grids import lattice_options, lattice_scenes


def test_shrink(engine):
    for random, lattice, places in lattice_scenes(engine, 2):
        shape = lattice.shape
        sides = random.choice([1, 1, 2, 0.5], len(shape)).tolist()
        mask = random.choice([1, 0, 9], shape, p=[0.7, 0.2, 0.1])
        result = gf.shrink(mask, spacing=sides, nodata=9, **lattice_options(lattice))
        clear = {
            c: oracles.clearance(c, cells(mask == 0), sides, lattice) for c in cells(mask == 1)
        }
        assert result.clearance.tolist() == raster(clear, shape)
        radii = [0, *sorted(set(clear.values()) - {math.inf})]
        states = {t: {cell for cell in clear if clear[cell] > t} for t in radii}
        check_history(result, states, True, lattice, places=places)


@pytest.mark.parametrize("spacing", [1.3, (0.1, 0.1, 0.3), (1, math.pi, math.e)])
def test_a_cell_is_present_while_its_clearance_is_greater(spacing):
    pores = np.random.default_rng(0).random((6, 7, 8)) < 0.95
    result = gf.shrink(pores, spacing=spacing)
    assert np.allclose(result.clearance, ndimage.distance_transform_edt(pores, spacing), 1e-14, 0)
    for radius in np.unique(result.clearance):
        for t in (np.nextafter(radius, 0), radius):
            assert np.array_equal(result.labels_at(t) > 0, result.clearance > t)


@pytest.mark.parametrize(
    ("mask", "nodata"),
    [
        ([[0, 1, 1, 1, 9, 1]], 9),
        ([[0, 1, 1, 1, np.nan, 1]], None),
        (np.ma.array([[0, 1, 1, 1, 0, 1]], mask=[[0, 0, 0, 0, 1, 0]]), None),
        (np.ma.array([[0, 1, 1, 1, 0, 1]], bool, mask=[[0, 0, 0, 0, 1, 0]]), None),
    ],
    ids=["a marker", "nan", "a masked zero", "a masked false"],
)
def test_nodata_wears_nothing_back_whatever_it_holds(mask, nodata):
    result = gf.shrink(mask, nodata=nodata)
    assert result.clearance.tolist() == [[0, 1, 2, 3, 0, 5]]
    assert result.labels_at(2).tolist() == [[0, 0, 0, 1, 0, 2]]


def test_where_zero_marks_nodata_there_is_no_zero_cell():
    assert gf.shrink([[1, 0, 1]], nodata=0).clearance.tolist() == [[math.inf, 0, math.inf]]


def test_with_no_zero_cell_nothing_ever_parts():
    result = gf.shrink([[1, 1], [1, 9]], nodata=9, spacing=(1, math.pi))
    assert result.clearance.tolist() == [[math.inf, math.inf], [math.inf, 0]]
    assert (result.critical_time("left", "right"), result.count_at(1e30)) == (None, 1)


def test_a_data_array_brings_its_voxels_and_gets_its_axes_back():
    coords = {
        dim: (dim, step * np.arange(3), {"units": "µm"})
        for dim, step in zip("zyx", (2, 1, 1), strict=True)
    }
    scan = xr.DataArray(np.ones((3, 3, 3), bool), coords, tuple("zyx")).expand_dims("run").copy()
    scan[0, 0, 0, 0] = False
    result = pickle.loads(pickle.dumps(gf.shrink(scan)))
    back = result.to_xarray(result.clearance)
    assert (back.dims, back.sel(z=4, y=0, x=0).item()) == (tuple("zyx"), 4)
    with pytest.warns(gf.InputWarning, match="taken as a volume, with band as an axis"):
        gf.flood(scan.rename(z="band"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("connectivity", "squares", "count", "largest"),
    [(6, [6, 6, 6], 331, 1_581_946), (26, [8, 8, 9], 262, 1_582_787)],
)
def test_berea(shared, connectivity, squares, count, largest):
    pores = np.load(shared / "data/berea_100_to_300.npz")["im"]
    rock = gf.shrink(pores, connectivity=connectivity)
    faces = ("front", "back"), ("top", "bottom"), ("left", "right")
    assert [rock.critical_time(*pair) for pair in faces] == np.sqrt(squares).tolist()
    assert (rock.count_at(0), rock.largest_at(0)) == (count, largest)
    assert np.rint(rock.clearance**2).sum() == 10_343_161
