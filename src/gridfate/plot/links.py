"""Points, and the links that join them."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from gridfate.errors import plural
from gridfate.io.georef import Georef
from gridfate.plot import canvas, colours
from gridfate.points import PointGrowth

MOST_VECTORS = 20_000  # Beyond this, SVG and PDF hold a bitmap of the points.
MOST_DRAWN = 200_000


def plot_points(
    result: PointGrowth, ax: Any, at: Any, georef: Georef | None, title: str | None
) -> Figure:
    time = (result.merge_year or 0) if at is None else at
    points, count = result.points, result.count_at(time)
    places = np.column_stack(georef.xy(points[:, 1], points[:, 0])) if georef else points
    links = result.links[: len(points) - count]
    if ax is None:
        width, height = np.ptp(points, axis=0) + 1 if len(points) else (1, 1)
        figure = canvas.Picture(10, canvas.map_height((height, width), 5.4))
        ax = figure.subplots(1, 2, width_ratios=[3, 2])
    axes, *beside = canvas.given_axes(ax, 2)

    crowded = len(points) > MOST_VECTORS
    size = float(np.clip(90 / np.sqrt(len(points) + 1), 0.4, 7))
    # One line with gaps draws far faster than a line for each link. The longest links come last.
    ends = np.full((min(len(links), MOST_DRAWN), 3, 2), np.nan)
    ends[:, 0], ends[:, 1] = (places[links[end][-MOST_DRAWN:]] for end in ("a", "b"))
    legend = axes.plot(
        *ends.reshape(-1, 2).T,
        color="#56B4E9",
        lw=size / 5 + 0.4,
        label="links",
        rasterized=crowded,
    )
    shown = places[:: max(1, len(places) // MOST_DRAWN)]
    style: Any = {"ms": size, "mew": 0, "color": colours.RIVER, "rasterized": crowded}
    axes.plot(*shown.T, "o", **style, gid="points")
    if len(links):
        label = f"last link: {plural(links['distance'][-1], 'cell')}, in year {links['year'][-1]}"
        style = {"color": colours.ALERT, "lw": 2.2, "mfc": "none", "mew": 1.5, "ms": 9}
        legend += axes.plot(*ends[-1, :2].T, "o-", **style, label=label, gid="last-link")
    axes.set_aspect("equal", adjustable="datalim")
    canvas.label_axes(axes, georef, ("x", "y"))
    counted = f"{plural(count, 'piece')} in year {time}"
    united = f"All one piece in year {time}" if at is None and count else counted
    canvas.finish(axes, title or united, legend)
    for other in beside:
        canvas.draw_curve(other, result, time, yearly=True)
    return canvas.figure_of(axes)
