"""Basins, their main rivers and their sinks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from gridfate._engine.flow.protocols import DrainageSolver
from gridfate._engine.flow.sinks import KINDS, Sinks
from gridfate._geo.georef import Georef
from gridfate._scenes.colours import ALERT, BASINS, INK, RIVER, WHITE, apart_from_neighbours
from gridfate._scenes.overlays import borders
from gridfate._scenes.scene import Arrows, Layer, Lines, Marks, Overlay, Scene
from gridfate._scenes.windows import Window, in_view, is_small, sides, tally, whole_map
from gridfate.encodings import STEPS
from gridfate.errors import plural
from gridfate.grid import Array, Cell, Mask

# For each kind of sink: its symbol, and how many are marked on a large map.
SINKS: dict[str, tuple[Any, int]] = {
    "pit": ("triangle", 40),
    "edge": ("square", 40),
    "nodata": ("diamond", 40),
    "loop": ("ring", 300),
}
RIVER_SHARE = 0.035  # Of the pixels on land.
TRUNK = 0.1  # A basin's river shows from this share of it on,
SMALLEST_BASIN = 40  # if it has so many pixels.
VEIL = 0.35


def basin_scene(
    solver: DrainageSolver, georef: Georef | None, title: str | None, zoom: Window | None = None
) -> Scene:
    """Basins in colours, with their sinks: a small map shows arrows, and a large one rivers."""
    window = zoom or whole_map(solver.shape)
    labels, flow = solver.overview(*window)
    ranks = np.unique(np.append(labels, 0), return_inverse=True)[1][:-1].reshape(labels.shape)
    layers = [Layer(labels > 0, BASINS[apart_from_neighbours(ranks)[ranks]])]
    arrows = solver.arrows() if is_small(window) else None
    overlays: list[Overlay] = [_arrows(*arrows, window)] if arrows else []
    if not arrows and labels.any():
        flow = np.where(labels > 0, flow, 0)
        layers.append(_rivers(flow, least_flows(flow, solver.sinks.sizes, window[0].step)[labels]))
    overlays += sink_marks(solver.sinks, zoom, max(sides(window)) if arrows else None)
    loops = solver.sinks.counts()["loop"]
    ending = f", {loops:,} ending in a loop" if loops else ", no loops"
    title = title or plural(solver.count, "basin") + ending
    return Scene(title, solver.shape, georef, window, layers, overlays)


def with_catchment(
    scene: Scene, catchment: Mask, outlet: Cell | None, wrap: tuple[int, ...]
) -> Scene:
    """A scene in which one catchment stands out, and all else is paled."""
    assert scene.window is not None
    inside = np.asarray(catchment[scene.window])
    outside = scene.layers[0].cells & ~inside
    veil = Layer(outside, WHITE, None, np.full(np.count_nonzero(outside), VEIL))
    rows, cols = borders(inside, scene.window, scene.shape, wrap)
    overlays = [*scene.overlays, Lines("catchment", rows, cols, ALERT, 1.4, "catchment")]
    if outlet:
        rows, cols = np.array([outlet]).T
        overlays.append(Marks("outlet", rows, cols, "star", 12, "its outlet", colour=ALERT))
    return scene._replace(layers=[*scene.layers, veil], overlays=overlays)


def least_flows(flow: Array, sizes: Array, step: int, share: float = RIVER_SHARE) -> Array:
    """For each basin's label, the accumulation above which a cell is drawn as a river.

    With one threshold for all, an island beside a continent would have no river.
    """
    least = float(np.quantile(flow[flow > 0], 1 - share)) if flow.any() else 1
    own = np.where(sizes >= SMALLEST_BASIN * step**2, TRUNK * sizes, np.inf)
    return np.asarray(np.minimum(np.insert(own, 0, np.inf), max(least, 1)))


def _rivers(flow: Array, least: Array) -> Layer:
    """The cells that carry most: the more, the darker."""
    rivers = flow > least
    opacity = np.clip(0.6 + 0.15 * np.log(flow[rivers] / least.max()), 0.6, 1)
    return Layer(rivers, RIVER, "main rivers", opacity)


def _arrows(code: Array, looping: Mask, window: Window) -> Arrows:
    rows, cols = np.nonzero(code[window] < len(STEPS))
    rows, cols = rows + window[0].start, cols + window[1].start
    inks = np.where(looping[rows, cols], ALERT, INK).tolist()
    return Arrows(rows, cols, np.array(STEPS)[code[rows, cols]], inks)


def sink_marks(
    sinks: Sinks, zoom: Window | None, small_side: int | None, kinds: Sequence[str] = KINDS
) -> Iterator[Marks]:
    """Every sink of a small map, or the largest of each kind."""
    totals = sinks.counts()
    if zoom:
        seen = in_view(zoom, *np.divmod(sinks.cells, sinks.width))
        cells, codes, lengths, sizes = (column[seen] for column in sinks[:4])
        sinks = Sinks(cells, codes, lengths, sizes, sinks.width)
    for kind, count in sinks.counts().items():
        if not count or kind not in kinds:
            continue
        symbol, most = SINKS[kind]
        shown = sinks.table(sinks.largest(count if small_side else most, kind))
        if small_side:
            size = min(30, 330 / small_side) if kind == "loop" else 7
        else:
            size = 12 if kind == "loop" and len(shown) < 30 else 5
        some = f"largest {len(shown)} of " if len(shown) < count else ""
        label = f"{kind} ({some}{tally(count, totals[kind])})"
        yield Marks(kind, shown["row"], shown["col"], symbol, size, label)
