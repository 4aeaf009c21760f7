"""Leave out what lies beyond a scene's window, so that the legend lists only what is seen."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from gridfate._scenes.scene import Lines, Marks, Names, Overlay, Scene
from gridfate._scenes.windows import in_view, meets
from gridfate.grid import Array, Mask


def visible_overlays(scene: Scene) -> Iterator[Overlay]:
    """Arrows and numbers are made for the window alone, and so need no cropping."""
    window = scene.window
    for overlay in scene.overlays:
        if window is None or not isinstance(overlay, Marks | Lines | Names):
            yield overlay
            continue
        rows, cols = overlay.rows, overlay.cols
        seen = in_view(window, rows, cols)
        if isinstance(overlay, Lines):
            crossing = _spanned(window[0], rows) & _spanned(window[1], cols)
            seen[:-1] |= crossing
            seen[1:] |= crossing
        if not seen.any():
            continue
        if isinstance(overlay, Names):
            yield Names(rows[seen], cols[seen], list(compress(overlay.texts, seen)))
        elif isinstance(overlay, Marks):
            yield overlay._replace(rows=rows[seen], cols=cols[seen])
        else:
            kept = seen | np.roll(seen, 1)  # The point after each stretch becomes its gap.
            rows, cols = np.where(seen, [rows, cols], np.nan)[:, kept]
            yield overlay._replace(rows=rows, cols=cols)


def _spanned(span: slice, points: Array) -> Mask:
    """Which segments of a line meet the window along one axis."""
    starts, ends = points[:-1], points[1:]
    return meets(span, np.minimum(starts, ends), np.maximum(starts, ends))
