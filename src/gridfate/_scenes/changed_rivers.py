"""Rivers against those of an earlier drainage on the same grid."""

from typing import NamedTuple

import numpy as np

from gridfate._engine.flow.reaches import strahler_orders
from gridfate._engine.flow.walks import WalkSolver
from gridfate._scenes.changes import edited_ground
from gridfate._scenes.colours import BETTER, WORSE
from gridfate._scenes.rivers import Backdrop
from gridfate._scenes.scene import Lines, Scene
from gridfate._scenes.windows import Window, unthinned, whole_map
from gridfate.encodings import STEPS
from gridfate.errors import InputError, Parameter, plural
from gridfate.grid import Array, Mask

RIVER_SHARE = 0.05  # Of the pixels on land, where no streams are given.


class Network(NamedTuple):
    """One side of a comparison: its walks, its streams if some were chosen, and its ground."""

    walks: WalkSolver
    stream: Mask | None
    backdrop: Backdrop | None


class RiverChanges:
    """The courses of two networks. One with no streams gets them by the other's threshold."""

    def __init__(self, before: Network, now: Network, zoom: Window | None) -> None:
        self._before, self._now = before, now
        if before.stream is not None and now.stream is not None:
            self._was, self._is = before.stream, now.stream
        else:
            least = _threshold(now if before.stream is None else before, zoom)
            self._was, self._is = (side.walks.cell_counts() >= least for side in (before, now))

    def order(self) -> Array:
        """The Strahler orders of the streams as they are now."""
        return strahler_orders(self._now.walks.network, self._is.ravel()).reshape(self._is.shape)

    def added_to(self, scene: Scene, title: str | None) -> Scene:
        before, now, window = self._before, self._now, scene.window
        assert window is not None
        same = self._was & self._is & (before.walks.code == now.walks.code)
        gone, new = self._was & ~same, self._is & ~same
        overlays = list(scene.overlays)
        if before.backdrop and now.backdrop:
            cells = unthinned(window)
            heights = before.backdrop.heights_in(cells), now.backdrop.heights_in(cells)
            overlays.insert(0, edited_ground(*heights, window, scene.shape))
        overlays.append(Lines("gone", *_steps(before.walks, gone), WORSE, 1.6, "course gone"))
        overlays.append(Lines("new", *_steps(now.walks, new), BETTER, 1.6, "new course"))
        counts = f"{plural(int(gone.sum()), 'cell')} of stream gone, and {new.sum():,} new"
        return scene._replace(title=title or counts, overlays=overlays)


def _threshold(network: Network, zoom: Window | None) -> float:
    """The fewest cells that drain through a stream.

    It is one for all basins, or rivers would come and go whenever a divide moved.
    """
    walks, stream, _ = network
    if stream is None:
        labels, flow = walks.overview(*(zoom or whole_map(walks.shape)))
        return max(float(np.quantile(flow[labels > 0], 1 - RIVER_SHARE)), 2) if labels.any() else 2
    counts = walks.cell_counts()
    least = float(counts[stream].min() if stream.any() else counts.max(initial=0) + 1)
    if not np.array_equal(counts >= least, stream):
        cause = "no number of cells gives these streams, so pass Streams as both "
        raise InputError(cause, Parameter("streams"), " and ", Parameter("before"))
    return least


def _steps(walks: WalkSolver, cells: Mask) -> tuple[Array, Array]:
    """For `Lines`: the step from each of some cells to the next."""
    starts = np.argwhere(cells & (walks.code < len(STEPS)))
    ends = starts + np.array(STEPS)[walks.code[tuple(starts.T)]]
    rows, cols = np.stack([starts, ends, np.full(starts.shape, np.nan)], axis=1).reshape(-1, 2).T
    return rows, cols
