"""A nodata value clashes only with real cells that hold it."""

import numpy as np
import pytest

import gridfate as gf


@pytest.mark.parametrize("dtype", ["int16", "float32"])
@pytest.mark.parametrize("nodata", [None, 9])
def test_masked_cells_may_hold_the_nodata_value(tmp_path, dtype, nodata):
    raster = gf.io.Raster(np.array([[1, 9]], dtype), nodata=9)
    gf.io.write_raster(tmp_path / "out.tif", raster, nodata=nodata)
    written = gf.io.read(tmp_path / "out.tif")
    assert (written.nodata, written.values.tolist()) == (9, [[1, None]])
