"""A page of a TIFF is opened under the file's own name."""

import numpy as np
import tifffile

import gridfate as gf


def test_a_quotation_mark_in_the_name(tmp_path):
    path = tmp_path / '2" core.tif'
    for value in (1, 2):
        tifffile.imwrite(path, np.full((1, 2), value, np.uint8), append=True)
    assert gf.io.read(path, band=2).values.tolist() == [[2, 2]]
