"""The exact distance transform, from a boolean mask to a `float64` raster, beside its peers."""

import numpy as np
from scipy import ndimage

from gridfate import runtime
from gridfate._engine.clearance import lengths, squared_clearance

from measuring import duration, heading, insist, load, row, timed


def smooth(shape, sigma, share):
    """A share of the cells, in blobs: blurred noise below a level."""
    noise = np.random.default_rng(0).random(shape, np.float32)
    field = ndimage.gaussian_filter(noise, sigma, mode="wrap")
    return field < np.quantile(field, share)


def pores(side):
    return smooth((side,) * 3, 4, 0.3)


def foam(side):
    return smooth((side,) * 3, 4, 0.8)


def forest(side):
    return smooth((side,) * 2, 8, 0.5)


def specks(side):
    return np.random.default_rng(0).random((side, side)) > 0.001


def clearance(mask, sides, wrap=()):
    return lengths(*squared_clearance(~mask, sides, wrap))


def by_edt(mask, sides, threads):
    import edt

    return edt.edt(mask, anisotropy=sides, parallel=threads)


def by_opencv(mask, sides, threads):
    import cv2

    cv2.setNumThreads(threads)
    return cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)


JOBS = [
    ("256³, 30% pores", pores, 256, (1, 1, 1), "edt", by_edt),
    ("The same, planes 2.0137 apart", pores, 256, (2.0137, 1, 1), "edt", by_edt),
    ("256³, 80% pores", foam, 256, (1, 1, 1), "edt", by_edt),
    ("2,048², half forest", forest, 2048, (1, 1), "OpenCV", by_opencv),
    ("2,048², one zero in 1,000", specks, 2048, (1, 1), "OpenCV", by_opencv),
]


def run():
    """The peers give `float32`. Each has as many threads as we do."""
    heading("Clearance", "Mask", "Time", "Peer", "Its time", "Ratio", "Ours, all axes wrapped")
    for name, make, side, sides, peer, call in JOBS:
        compare(name, load(make, side), sides, peer, call)


def compare(name, mask, sides, peer, call):
    threads, axes = runtime.get_threads(), tuple(range(mask.ndim))
    clearance(mask, sides, axes)
    ours, answer = timed(lambda: clearance(mask, sides))
    theirs, expected = timed(lambda: call(mask, sides, threads))
    insist(np.allclose(answer, expected, rtol=1e-5), name)
    wrapped, _ = timed(lambda: clearance(mask, sides, axes), runs=3)
    row(name, duration(ours), peer, duration(theirs), f"{theirs / ours:.1f}x", duration(wrapped))
