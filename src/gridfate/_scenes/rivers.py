"""Rivers by their order over the relief, and gauges with their catchments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gridfate._engine.flow.reaches import courses, find_reaches, strahler_orders
from gridfate._engine.flow.terrain import Terrain, as_reals
from gridfate._engine.flow.walks import WalkSolver
from gridfate._geo.georef import Georef
from gridfate._scenes.basins import least_flows, sink_marks
from gridfate._scenes.colours import INK, RIVER, WHITE, apart_from_neighbours, as_hex, rgba
from gridfate._scenes.overlays import MOST_NAMED, borders
from gridfate._scenes.relief import DEPTHS, GROUND, painted, ramp, relief
from gridfate._scenes.scene import Bar, Layer, Lines, Marks, Names, Overlay, Scene
from gridfate._scenes.windows import Window, around, in_view, unthinned, whole_map
from gridfate.errors import plural
from gridfate.grid import Array, Grid, Mask, without

BLUES = ("#5B9BD5", "#1F63B0", RIVER)  # From the lowest order to the highest.
DIVIDE, LAKE, SEA = "#6B4F2A", "#B5DDEB", "#A3B8CC"
MOST_PIXELS = 60_000  # Of river. Beyond, the lowest orders are left out, or all would be blue.
# As many as `colours.BASINS`, but no blue, which is water here.
TINTS = rgba("#EE8866", "#EEDD88", "#44BB99", "#AA88CC", "#FFAABB", "#BBCC33", "#BB9977")
TINT = 0.4
RIVER_SHARE = 0.07  # Of the pixels on land, where no streams are given.
MANY_GAUGES = 50


class Gauged(NamedTuple):
    """Some gauges: the raster of their catchments, their table, and names in place of numbers."""

    labels: Array
    table: Array
    names: Sequence[str] | None


class Backdrop(NamedTuple):
    """The heights under some rivers, and what became of them."""

    terrain: Terrain
    is_filled: bool
    sea: Mask | None
    unit: str | None

    def heights_in(self, window: Window) -> Array:
        terrain = self.terrain
        return as_reals(terrain.scale, terrain.frame.inside(terrain.key)[window])


def river_scene(
    walks: WalkSolver,
    georef: Georef | None,
    title: str | None,
    backdrop: Backdrop | None,
    order: Array | None,
    gauged: Gauged | None,
    water: Grid | None,
    zoom: Window | None,
) -> Scene:
    """With no raster of `order`, the main rivers of each basin are drawn. Open sea is cut off."""
    land, at_sea = ~walks.missing(), backdrop is not None and backdrop.sea is not None
    window = zoom or (around(land) if at_sea and land.any() else whole_map(walks.shape))
    land = land[window]
    layers = [*_ground(backdrop, window, land, georef)] if backdrop else [Layer(land, GROUND[0])]
    is_chosen = order is not None
    order = main_rivers(walks, window) if order is None else order
    overlays: list[Overlay] = []
    if gauged:
        layers.append(_tints(gauged.labels[window]))
        overlays.append(_divides(gauged, window, walks.wrap))
    bar = None
    if water is not None:
        layer, bar = _water(water, window, backdrop.unit if backdrop else None)
        layers.append(layer)
    overlays += river_lines(walks, order, window)
    overlays += sink_marks(walks.sinks, zoom, None, ("pit", "loop"))
    if gauged:
        overlays += _gauge_marks(gauged, window)
    highest = int(order.max(initial=0))
    words = f"Streams up to order {highest}" if is_chosen else "Main rivers"
    words = words if highest else "No rivers"
    words += f", with {plural(len(gauged.table), 'gauge')}" if gauged else ""
    return Scene(title or words, walks.shape, georef, window, layers, overlays, bar=bar)


def with_gauges(scene: Scene, gauged: Gauged, wrap: tuple[int, ...]) -> Scene:
    """Any other scene of a drainage, with gauges and their divides."""
    assert scene.window is not None
    divides, marks = _divides(gauged, scene.window, wrap), _gauge_marks(gauged, scene.window)
    return scene._replace(overlays=[*scene.overlays, divides, *marks])


def _divides(gauged: Gauged, window: Window, wrap: tuple[int, ...]) -> Lines:
    rows, cols = borders(np.asarray(gauged.labels[window]), window, gauged.labels.shape, wrap)
    width = 0.7 if len(gauged.table) <= MANY_GAUGES else 0.25  # Or they would hide the rivers.
    return Lines("divides", rows, cols, DIVIDE, width, "catchments")


def _ground(
    backdrop: Backdrop, window: Window, land: Mask, georef: Georef | None
) -> Iterator[Layer]:
    terrain = backdrop.terrain
    key = terrain.frame.inside(terrain.key)[window]
    yield relief(np.where(land, backdrop.heights_in(window), np.nan), georef)
    if backdrop.sea is not None and backdrop.sea[window].any():
        yield Layer(backdrop.sea[window], SEA, "sea")
    if backdrop.is_filled and (raised := terrain.frame.inside(terrain.level)[window] > key).any():
        yield Layer(raised, LAKE, "filled", np.full(np.count_nonzero(raised), 0.8))


def _water(water: Grid, window: Window, unit: str | None) -> tuple[Layer, Bar]:
    depths = water.values[window]
    wet = without(depths > 0, None if water.missing is None else water.missing[window])
    deepest = float(depths.max(initial=0, where=wet & np.isfinite(depths))) or 1
    bar = Bar(f"depth ({unit})" if unit else "depth", 0, deepest, DEPTHS)
    return painted(wet, depths, bar), bar


def main_rivers(walks: WalkSolver, window: Window) -> Array:
    (labels, flow), step = walks.overview(*window), window[0].step
    least = least_flows(np.where(labels > 0, flow, 0), walks.sinks.sizes, step, RIVER_SHARE)
    stream = walks.cell_counts() > least[walks.labels]
    return strahler_orders(walks.network, stream.ravel()).reshape(walks.shape)


def river_lines(walks: WalkSolver, order: Array, window: Window) -> Iterator[Lines]:
    """A line for each Strahler order: the higher, the darker and wider."""
    highest, lowest = int(order.max(initial=0)), 1
    shown, step = order[unthinned(window)], window[0].step
    while lowest < highest and np.count_nonzero(shown >= lowest) > MOST_PIXELS * step:
        lowest += 1
    starts, _, counts, cells = find_reaches(walks.network, order.ravel() >= lowest)
    lines = courses(walks, cells, counts, step)
    points = np.insert([lines.rows, lines.cols], np.cumsum(lines.counts), np.nan, axis=1)
    orders = np.repeat(order.ravel()[starts[lines.reach]], lines.counts + 1)
    for value in range(lowest, highest + 1):
        rows, cols = points[:, orders == value]
        rank = (value - lowest + 1) / (highest - lowest + 1)
        colour = as_hex(ramp(np.array(rank), 0, 1, BLUES))
        yield Lines(f"order-{value}", rows, cols, colour, 0.35 + 1.75 * rank**2, f"order {value}")


def _tints(labels: Array) -> Layer:
    """Each gauge's own part of its catchment, in a colour that its neighbours lack."""
    tints = TINTS[apart_from_neighbours(labels)[labels]]
    return Layer(labels > 0, tints, None, np.full(np.count_nonzero(labels), TINT))


def _gauge_marks(gauged: Gauged, window: Window) -> Iterator[Overlay]:
    table = gauged.table
    seen = in_view(window, table["row"], table["col"])
    size = float(np.clip(60 / np.sqrt(max(seen.sum(), 1)), 2.5, 7))
    for name, rows, colour in (
        ("gauge", table[table["complete"]], INK),
        ("gauge, catchment cut off", table[~table["complete"]], WHITE),
    ):
        if len(rows):
            yield Marks(name, rows["row"], rows["col"], "spot", size, name, True, colour)
    largest = np.argsort(-table["area"], kind="stable")
    named = largest[seen[largest]][:MOST_NAMED]
    names = table["gauge"].tolist() if gauged.names is None else list(gauged.names)
    yield Names(table["row"][named], table["col"][named], [str(names[at]) for at in named])
