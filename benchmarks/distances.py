"""The exact distance transform, from a boolean mask to a `float64` raster, beside its peers."""

from functools import partial

import numpy as np
from scipy import ndimage

import gridfate as gf

from measuring import load


def smooth(shape, sigma, share):
    """A share of the cells, in blobs: blurred noise below a level."""
    noise = np.random.default_rng(0).random(shape, np.float32)
    field = ndimage.gaussian_filter(noise, sigma, mode="wrap")
    return field < np.quantile(field, share)


def pores(side):
    return smooth((side,) * 3, 4, 0.3)


def forest(side):
    return smooth((side,) * 2, 8, 0.5)


def specks(side):
    return np.random.default_rng(0).random((side, side)) > 0.001


def clearance(mask, sides):
    return gf.shrink(mask, spacing=sides).clearance


def by_edt(mask, sides, threads):
    import edt

    return edt.edt(mask, anisotropy=sides, parallel=threads)


def by_opencv(mask, sides, threads):
    import cv2

    cv2.setNumThreads(threads)
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


JOBS = [
    ("256³", pores, 256, (1, 1, 1), "edt", by_edt),
    ("256³, odd sides", pores, 256, (2.0137, 1, 1), "edt", by_edt),
    ("2,048²", forest, 2048, (1, 1), "OpenCV", by_opencv),
    ("2,048², few zeros", specks, 2048, (1, 1), "OpenCV", by_opencv),
]


def races():
    """The peers give `float32`. Each has as many threads as we do."""
    for name, make, side, sides, peer_name, peer in JOBS:
        mask = load(make, side)
        both = partial(clearance, mask, sides), partial(peer, mask, sides, gf.get_threads())
        yield f"shrink: clearance, {name}", peer_name, *both, partial(np.allclose, rtol=1e-5)
