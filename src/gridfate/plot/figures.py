"""Lay a scene out on a figure that needs no screen, or on the caller's own axes."""

import io
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from gridfate._scenes.scene import Scene
from gridfate._scenes.windows import sides
from gridfate.errors import InputError
from gridfate.plot.curves import draw_chart, draw_curve
from gridfate.plot.maps import draw_close_up, draw_map, draw_slices


class Picture(Figure):
    """A figure outside pyplot, which still shows itself in a notebook."""

    def __init__(self, width: float, height: float, *, alone: bool = False) -> None:
        """`alone` says that it will hold one map and nothing beside it."""
        layout = ConstrainedLayoutEngine(w_pad=0.1, h_pad=0.1, compress=alone)
        super().__init__((width, height), dpi=120, layout=layout)
        FigureCanvasAgg(self)

    def _repr_png_(self) -> bytes:
        stream = io.BytesIO()
        self.savefig(stream, format="png")
        return stream.getvalue()


def draw(scene: Scene, ax: Any) -> Figure:
    """Draw the map, the curve and the close-up, as far as there are axes for them."""
    maps = len(scene.slices) or 1
    most = maps + bool(scene.curve) + len(scene.charts)
    axes = _new_axes(scene) if ax is None else _given_axes(ax, most)
    for beside, chart in zip(axes[maps:], scene.charts, strict=False):
        draw_chart(beside, chart)
    if scene.curve and len(axes) > maps:
        draw_curve(axes[maps], scene.curve)
    if scene.close_up and len(axes) > 2:
        draw_close_up(axes[2], scene.close_up)
    if scene.slices:
        draw_slices(axes[:maps], scene)
    else:  # Last, since names are fitted to the finished layout.
        draw_map(axes[0], scene)
    figure: Figure = axes[0].figure.figure
    return figure


def map_height(scene: Scene, width: float) -> float:
    """Inches for a map of a given width, with room for its title, axis and legend."""
    shape = sides(scene.window) if scene.window else scene.shape
    return float(np.clip(width * shape[0] / max(shape[1], 1), 2.8, 6)) + 1.3


def _new_axes(scene: Scene) -> list[Axes]:
    if scene.charts:
        layout, size = ("aabbcc;dddeee", (11, 8)) if scene.slices else ("ab;ac", (11, 6))
        ratios = None if scene.slices else [3, 2]
        return list(Picture(*size).subplot_mosaic(layout, width_ratios=ratios).values())
    if scene.slices:
        return list(Picture(9.5, 9).subplots(2, 2).flat)
    if scene.curve is None:
        return [Picture(7.5, map_height(scene, 6.4), alone=True).subplots()]
    height = map_height(scene, 5.2 if scene.window else 5.4)
    layout = "mc"  # The map and the curve.
    if scene.close_up:
        layout, height = "mc;mz", max(height, 5)
    if scene.bar:  # The map is the message, and its bar takes room from it.
        height = max(map_height(scene, 5.9) + 0.3, 5)
        return list(Picture(11, height).subplot_mosaic(layout, width_ratios=[7, 3]).values())
    return list(Picture(10, height).subplot_mosaic(layout, width_ratios=[3, 2]).values())


def _given_axes(ax: Any, most: int) -> list[Axes]:
    axes = list(np.ravel(np.array(ax, object)))
    if not 1 <= len(axes) <= most or not all(isinstance(one, Axes) for one in axes):
        raise InputError(f"ax must be a Matplotlib Axes, or a sequence of up to {most}")
    return axes
