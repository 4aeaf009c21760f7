"""How much of a mask is joined to the faces of its grid, and across it."""

import numpy as np

from gridfate import runtime
from gridfate._engine.sweep.sweep import Sweep
from gridfate.grid import Array


def pore_counts(sweep: Sweep, sealed: tuple[int | str, ...]) -> tuple[int, int, list[int]]:
    """The cells of all pieces, of those at an open face, and of those that span each axis.

    A sealed or wrapped axis has no open face. A piece spans a wrapped one if it winds round it.
    """
    frame, framed = sweep.frame, sweep.labels(sweep.absent - 1)
    labels, sizes = frame.inside(framed), np.zeros(framed.max(initial=0) + 1, np.int64)
    for part in runtime.slices(0, len(framed), max(16 * runtime.SLICE, len(sizes))):
        sizes += np.bincount(framed[part], minlength=len(sizes))
    sizes[0] = 0

    def among(pieces: Array) -> Array:
        return np.bincount(pieces.ravel(), minlength=len(sizes)) > 0

    is_open, spanning = np.zeros(len(sizes), np.bool_), []
    for axis in range(labels.ndim):
        if axis in frame.wrap:
            spans = among(framed[sweep.winding_links(axis).cell])
        else:
            first, last = (among(labels.swapaxes(0, axis)[end]) for end in (np.s_[:1], np.s_[-1:]))
            is_open |= (first | last) & (axis not in sealed)
            spans = first & last
        spanning.append(int(sizes[spans].sum()))
    return int(sizes.sum()), int(sizes[is_open].sum()), spanning
