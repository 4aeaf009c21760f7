"""Basins, their main rivers and their sinks."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gridfate.drainage import Drainage
from gridfate.encodings import STEPS
from gridfate.errors import plural
from gridfate.grid import Array
from gridfate.io.georef import Georef
from gridfate.plot import canvas, colours

MARKERS = {"pit": ("v", 40), "edge": ("s", 40), "nodata": ("D", 40), "loop": ("o", 300)}
RIVER_SHARE = 0.035  # Of the pixels on land.


def plot_drainage(result: Drainage, ax: Any, georef: Georef | None, title: str | None) -> Figure:
    if ax is None:
        ax = canvas.Picture(7.5, canvas.map_height(result.shape, 6.4), alone=True).subplots()
    [axes] = canvas.given_axes(ax, 1)
    view = canvas.Map(axes, result.shape, georef)
    labels, flow = result._overview(canvas.thinning(result.shape))
    numbers, ranks = np.unique(np.append(labels, 0), return_inverse=True)
    ranks = ranks[:-1].reshape(labels.shape)
    pixels = colours.BASINS[colours.apart_from_neighbours(ranks)[ranks]]
    small = max(result.shape) <= canvas.SMALL and isinstance(result.labels, np.ndarray)
    if not small and len(numbers) > 1:
        _paint_rivers(pixels, np.where(labels > 0, flow, 0))
        view.key(colours.RIVER, "main rivers")
    pixels[labels == 0] = 0
    view.show_all(pixels)
    if small and labels.size:
        _draw_arrows(view, result)
    _mark_sinks(view, result.sinks, small)
    loops = int((result.sinks["kind"] == "loop").sum())
    ending = f", {loops:,} ending in a loop" if loops else ", no loops"
    view.finish(title or plural(result.count, "basin") + ending)
    return canvas.figure_of(axes)


def _paint_rivers(pixels: Array, flow: Array) -> None:
    """Darken the cells that carry most, the more the darker."""
    least = max(float(np.quantile(flow[flow > 0], 1 - RIVER_SHARE)), 1)
    rivers = flow > least
    weight = np.minimum(0.4 + 0.2 * np.log(flow[rivers] / least), 1)[:, np.newaxis]
    pixels[rivers] = np.rint(pixels[rivers] * (1 - weight) + colours.rgba(colours.RIVER) * weight)


def _draw_arrows(view: canvas.Map, result: Drainage) -> None:
    rows, cols = np.nonzero(result._code < len(STEPS))
    steps = np.array(STEPS)[result._code[rows, cols]]
    (x, y), ahead = view.xy(rows, cols), view.xy(rows + 0.6 * steps[:, 0], cols + 0.6 * steps[:, 1])
    inks = np.where(result.steps[rows, cols] == 0, colours.ALERT, colours.INK).tolist()
    style: Any = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "mid", "gid": "arrows"}
    if len(rows):
        width = 0.05 / result.shape[1]
        view.axes.quiver(x, y, ahead[0] - x, ahead[1] - y, color=inks, width=width, **style)


def _mark_sinks(view: canvas.Map, sinks: Array, small: bool) -> None:
    for kind, (marker, most) in MARKERS.items():
        every = sinks[sinks["kind"] == kind]
        if not len(every):
            continue
        shown = every[np.argsort(-every["size"], kind="stable")[: None if small else most]]
        some = f"largest {len(shown)} of " if len(shown) < len(every) else ""
        style: Any = {"mfc": "w", "mec": colours.INK, "mew": 0.9, "ms": 7 if small else 5}
        if kind == "loop":
            size = min(30, 330 / max(view.shape)) if small else 12 if len(shown) < 30 else 5
            style = {"mfc": "none", "mec": colours.ALERT, "mew": 2 if size > 5 else 1, "ms": size}
        x, y = view.xy(shown["row"], shown["col"])
        if kind == "loop":
            view.axes.plot(x, y, marker, **style | {"mec": "w", "mew": style["mew"] + 2})
        view.axes.plot(x, y, marker, **style, clip_on=False, gid=kind)
        style["ms"] = min(style["ms"], 9)
        view.legend += view.axes.plot(
            [], [], marker, **style, label=f"{kind} ({some}{len(every):,})"
        )
