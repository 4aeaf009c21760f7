"""A scene's map in its own units: layers, overlays and the legend."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import StrMethodFormatter
from matplotlib.transforms import Affine2D

from gridfate._scenes.colours import ALERT, HATCH, INK, RIVER, rgba
from gridfate._scenes.cropping import visible_overlays
from gridfate._scenes.scene import Arrows, Layer, Lines, Marks, Names, Scene, Texts
from gridfate._scenes.windows import Window, sides
from gridfate.grid import Array
from gridfate.plot.legends import draw_bar, draw_legend, plain, round_ticks
from gridfate.plot.names import boxes_round, draw_names
from gridfate.plot.scale_bar import draw_scale_bar

MOST_VECTORS = 20_000  # Beyond this many marks or lines, SVG and PDF hold a bitmap of them.
LANDMARK = 10  # Names keep clear of marks of this size or more, such as stars and rings.
NODATA: dict[str, Any] = {"fc": "#F2F2F2", "ec": HATCH, "hatch": "////", "lw": 0}
_OUTLINED: dict[str, Any] = {"mfc": "w", "mec": INK, "mew": 0.9, "clip_on": False}
SYMBOLS: dict[str, dict[str, Any]] = {
    "ring": {"marker": "o", "mfc": "none", "mec": ALERT, "clip_on": False},
    "triangle": {"marker": "v", **_OUTLINED},
    "square": {"marker": "s", **_OUTLINED},
    "diamond": {"marker": "D", **_OUTLINED},
    "star": {"marker": "*", **_OUTLINED},
    "spot": {"marker": "o", **_OUTLINED},
    "dot": {"marker": "o", "color": RIVER, "mew": 0},
}


def draw_map(axes: Axes, scene: Scene) -> None:
    drawn = _Map(axes, scene)
    legend = drawn.draw()
    axes.set_title(plain(scene.title), fontsize=11, loc="left", parse_math=False)
    if legend:
        draw_legend(axes, legend)
    if scene.bar:
        draw_bar(axes, scene.bar)
    drawn.annotate()


def draw_slices(several: Sequence[Axes], scene: Scene) -> None:
    """The scene's title goes above the first, and one legend for all below the last."""
    legend: dict[object, Artist] = {}
    for axes, part in zip(several, scene.slices, strict=False):
        legend |= {entry.get_label(): entry for entry in _Map(axes, part).draw()}
        draw_scale_bar(axes, part, np.zeros((0, 2)), below=False)
        title = f"{plain(scene.title)}\n{part.title}" if axes is several[0] else part.title
        axes.set_title(title, fontsize=11, loc="left", parse_math=False)
    if legend:
        draw_legend(several[-1], list(legend.values()))
    if scene.bar:
        draw_bar(several[-1], scene.bar)


def draw_close_up(axes: Axes, scene: Scene) -> None:
    _Map(axes, scene).draw()
    axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
    axes.set_title(scene.title, fontsize=9, wrap=True, parse_math=False)


def _painted(layers: Sequence[Layer]) -> Array:
    """RGBA bytes, transparent where no layer paints."""
    pixels = np.zeros((*layers[0].cells.shape, 4), np.uint8)
    for cells, colour, _, opacity in layers:
        paint = rgba(colour) if isinstance(colour, str) else colour[cells]
        if opacity is not None:
            share = opacity[:, np.newaxis]
            paint = np.rint(pixels[cells] * (1 - share) + paint * share)
        pixels[cells] = paint
    return pixels


class _Map:
    """Axes on which cells are addressed by row and column, and shown in map units."""

    def __init__(self, axes: Axes, scene: Scene) -> None:
        self.axes, self.scene, self.georef = axes, scene, scene.georef
        a, b, c, d, e, f = scene.georef.transform if scene.georef else (1, 0, -0.5, 0, 1, -0.5)
        self.corners = Affine2D.from_values(a, d, b, e, c, f)
        self.pixels = _painted(scene.layers) if scene.layers else np.zeros((0, 0, 4), np.uint8)
        self.overlays = list(visible_overlays(scene))
        self.legend: list[Artist] = [
            Patch(fc=layer.colour, ec=HATCH, lw=0.5, label=layer.label)
            for layer in scene.layers
            if layer.label and isinstance(layer.colour, str)
        ]

    def draw(self) -> list[Artist]:
        """Draw the layers and overlays but for names, and return the entries of the legend."""
        if self.scene.window is None:
            self.axes.set_aspect("equal", adjustable="datalim")
            self._label_axes(("x", "y"))
        elif self.pixels.size:
            self._show(self.scene.window)
            self._label_axes(self.scene.axes)
        else:
            self.axes.set_axis_off()
        for overlay in self.overlays:
            match overlay:
                case Marks():
                    self._marks(overlay)
                case Lines():
                    self._lines(overlay)
                case Arrows():
                    self._arrows(overlay)
                case Texts():
                    self._texts(overlay)
        return self.legend

    def annotate(self) -> None:
        """Add the scale bar, and then the names where there is room."""
        axes, figure = self.axes, self.axes.figure.figure
        named = [overlay for overlay in self.overlays if isinstance(overlay, Names)]
        points = np.vstack([np.zeros((0, 2)), *map(self._points, named)])
        is_full = any(isinstance(overlay, Texts | Arrows) for overlay in self.overlays)
        bar = draw_scale_bar(axes, self.scene, points, below=is_full)
        if engine := figure.get_layout_engine():  # Only this settles the map's size.
            engine.execute(figure)
        if not named:
            return
        axes.apply_aspect()
        taken = [bar.get_window_extent()] if bar else []
        for marks in self.overlays:
            if isinstance(marks, Marks) and marks.size >= LANDMARK:
                taken += boxes_round(axes, self._points(marks), marks.size / 2)
        draw_names(axes, points, [text for names in named for text in names.texts], taken)

    def _points(self, overlay: Marks | Names) -> Array:
        return np.column_stack(self._xy(overlay.rows, overlay.cols))

    def _xy(self, rows: Array, cols: Array) -> tuple[Array, Array]:
        x, y = self.corners.transform(np.column_stack([cols, rows]) + 0.5).T
        return x, y

    def _show(self, window: Window) -> None:
        """Draw the layers, and fit the axes to them."""
        (rows, cols), axes, pixels = window, self.axes, self.pixels
        box = [(cols.start, rows.start), (cols.stop, rows.start), (cols.stop, rows.stop)]
        outline = self.corners.transform([*box, (cols.start, rows.stop)])
        if not pixels[..., 3].all():
            axes.add_patch(Polygon(outline, zorder=-1, **NODATA))
            self.legend.append(Patch(label="nodata", **NODATA))
        step = rows.step or 1
        right, bottom = cols.start + pixels.shape[1] * step, rows.start + len(pixels) * step
        axes.imshow(
            pixels,
            extent=(cols.start, right, bottom, rows.start),
            origin="upper",
            transform=self.corners + axes.transData,
            interpolation="none",
        )
        (left, low), (right, high) = outline.min(axis=0), outline.max(axis=0)
        axes.set(xlim=(left, right), ylim=(low, high) if self.georef else (high, low))
        stretch = self.scene.stretch
        if self.georef and self.georef.geographic:
            stretch = 1 / max(0.2, math.cos(math.radians((low + high) / 2)))
        is_sliver = not 1 / 25 < stretch * (high - low) / (right - left) < 25
        axes.set_aspect("auto" if is_sliver else stretch)

    def _label_axes(self, names: tuple[str, str]) -> None:
        if self.georef and self.georef.geographic:
            names = ("longitude", "latitude")
        elif self.georef:
            unit = (self.georef.unit or "map units").replace("metre", "m").replace("meter", "m")
            names = (f"x ({unit})", f"y ({unit})")
        for axis, name in zip((self.axes.xaxis, self.axes.yaxis), names, strict=True):
            axis.set_label_text(name, fontsize=9, parse_math=False)
            axis.set_major_locator(round_ticks(integer=not self.georef, min_n_ticks=1))
            axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        self.axes.tick_params(labelsize=8)
        if len(self.pixels) > 1.5 * self.pixels.shape[1]:  # Long numbers need room.
            self.axes.locator_params("x", nbins=2)

    def _marks(self, marks: Marks) -> None:
        x, y = self._xy(marks.rows, marks.cols)
        style: dict[str, Any] = {**SYMBOLS[marks.symbol], "ls": "", "ms": marks.size}
        if marks.colour:
            style |= {"mfc": marks.colour, "mec": "w" if marks.colour == INK else INK}
            style["mew"] = min(0.9, marks.size / 7)
        if marks.symbol == "ring":  # On a white halo, so that it shows on any colour.
            style["mew"] = 2 if marks.size > 5 else 1
            halo: dict[str, Any] = {**style, "mec": "w", "mew": style["mew"] + 2}
            self.axes.plot(x, y, **halo)
        self.axes.plot(x, y, **style, gid=marks.name, rasterized=len(x) > MOST_VECTORS)
        if marks.label:
            style["ms"] = max(5, min(marks.size, 9))
            key = Line2D([], [], label=marks.label, **style)
            self.legend.insert(0 if marks.leading else len(self.legend), key)

    def _lines(self, lines: Lines) -> None:
        x, y = self._xy(lines.rows, lines.cols)
        style: dict[str, Any] = {"color": lines.colour, "lw": lines.width, "label": lines.label}
        if lines.ringed:
            style |= {"marker": "o", "mfc": "none", "mew": 1.5, "ms": 9}
        drawn = self.axes.plot(x, y, **style, gid=lines.name, rasterized=len(x) >= 2 * MOST_VECTORS)
        if lines.label:
            self.legend += drawn

    def _arrows(self, arrows: Arrows) -> None:
        if not len(arrows.rows):
            return
        down, across = 0.6 * arrows.steps.T
        x, y = self._xy(arrows.rows, arrows.cols)
        ahead = self._xy(arrows.rows + down, arrows.cols + across)
        style: dict[str, Any] = {"angles": "xy", "scale_units": "xy", "scale": 1, "pivot": "mid"}
        style |= {"color": arrows.colours, "width": 0.05 / self.pixels.shape[1], "gid": "arrows"}
        self.axes.quiver(x, y, ahead[0] - x, ahead[1] - y, **style)

    def _texts(self, texts: Texts) -> None:
        places = zip(*self._xy(texts.rows, texts.cols), strict=True)
        assert self.scene.window is not None
        down, across = self.scene.window
        on_dark = (
            self.pixels[texts.rows - down.start, texts.cols - across.start, :3] @ [0.3, 0.6, 0.1]
            < 135
        )
        for (x, y), text, dark in zip(places, texts.texts, on_dark, strict=True):
            size = min(11, 330 / max(sides(self.scene.window)) / max(len(text), 2))
            colour = "w" if dark else INK
            self.axes.text(x, y, text, fontsize=size, ha="center", va="center", color=colour)
