"""Figures that need no screen, a map in its own units, and the count over time."""

import io
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.patches import Patch, Polygon
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import Affine2D, ScaledTranslation

from gridfate.errors import InputError
from gridfate.grid import Array
from gridfate.io.georef import Georef
from gridfate.plot import colours

PIXELS = 640  # The longest side of a drawn raster. Larger ones are thinned.
SMALL = 24  # Up to this many cells a side, each shows its height or its arrow.
CURVE_POINTS = 4000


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


def given_axes(ax: Any, most: int) -> list[Axes]:
    axes = list(np.ravel(np.array(ax, object)))
    if not 1 <= len(axes) <= most or not all(isinstance(one, Axes) for one in axes):
        raise InputError(f"ax must be a Matplotlib Axes, or a sequence of up to {most}")
    return axes


def figure_of(axes: Axes) -> Figure:
    figure: Figure = axes.figure.figure
    return figure


def thinning(shape: tuple[int, ...]) -> int:
    return max(1, math.ceil(max(shape) / PIXELS))


def map_height(shape: tuple[int, ...], width: float) -> float:
    """Inches for a map of a given width, with room for its title, axis and legend."""
    return float(np.clip(width * shape[0] / max(shape[1], 1), 2.8, 6)) + 1.3


class Map:
    """Axes on which cells are addressed by row and column, and shown in map units."""

    def __init__(self, axes: Axes, shape: tuple[int, ...], georef: Georef | None) -> None:
        self.axes, self.shape, self.georef = axes, shape, georef
        a, b, c, d, e, f = georef.transform if georef else (1, 0, -0.5, 0, 1, -0.5)
        self._corners = Affine2D.from_values(a, d, b, e, c, f)
        self.legend: list[Artist] = []

    def xy(self, rows: Any, cols: Any) -> tuple[Array, Array]:
        x, y = self._corners.transform(np.column_stack([cols, rows]) + 0.5).T
        return x, y

    def show(self, pixels: Array, rows: slice, cols: slice) -> None:
        """Draw a window of the grid, and fit the axes to it. Transparent pixels are nodata."""
        axes, step = self.axes, rows.step or 1
        box = [(cols.start, rows.start), (cols.stop, rows.start), (cols.stop, rows.stop)]
        outline = self._corners.transform([*box, (cols.start, rows.stop)])
        if not pixels.size:
            axes.set_axis_off()
            return
        if not pixels[..., 3].all():
            style: Any = {"fc": colours.NODATA, "ec": colours.HATCH, "hatch": "////", "lw": 0}
            axes.add_patch(Polygon(outline, zorder=-1, **style))
            self.legend.append(Patch(label="nodata", **style))
        right, bottom = cols.start + pixels.shape[1] * step, rows.start + len(pixels) * step
        axes.imshow(
            pixels,
            extent=(cols.start, right, bottom, rows.start),
            origin="upper",
            transform=self._corners + axes.transData,
            interpolation="none",
        )
        (left, low), (right, high) = outline.min(axis=0), outline.max(axis=0)
        axes.set(xlim=(left, right), ylim=(low, high) if self.georef else (high, low))
        stretch = 1.0
        if self.georef and self.georef.geographic:
            stretch = 1 / max(0.2, math.cos(math.radians((low + high) / 2)))
        is_sliver = not 1 / 25 < stretch * (high - low) / (right - left) < 25
        axes.set_aspect("auto" if is_sliver else stretch)
        label_axes(axes, self.georef, ("column", "row"))

    def show_all(self, pixels: Array) -> None:
        step = thinning(self.shape)
        self.show(pixels, slice(0, self.shape[0], step), slice(0, self.shape[1], step))

    def key(self, colour: str, label: str) -> None:
        self.legend.append(Patch(fc=colour, ec=colours.HATCH, lw=0.5, label=label))

    def finish(self, title: str) -> None:
        finish(self.axes, title, self.legend)


def label_axes(axes: Axes, georef: Georef | None, plain: tuple[str, str]) -> None:
    names = plain
    if georef:
        unit = (georef.unit or "map units").replace("metre", "m").replace("meter", "m")
        names = ("longitude", "latitude") if georef.geographic else (f"x ({unit})", f"y ({unit})")
    for axis, name in zip((axes.xaxis, axes.yaxis), names, strict=True):
        axis.set_label_text(name, fontsize=9, parse_math=False)
        axis.set_major_locator(
            MaxNLocator(5, integer=not georef, min_n_ticks=1, steps=[1, 2, 5, 10])
        )
        axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    axes.tick_params(labelsize=8)


def finish(axes: Axes, title: str, legend: Sequence[Artist]) -> None:
    axes.set_title(title, fontsize=11, loc="left", parse_math=False)
    if legend:
        # A fixed distance below the axes, so that it clears their labels whatever their height.
        anchor = axes.transAxes + ScaledTranslation(0, -0.42, figure_of(axes).dpi_scale_trans)
        axes.legend(
            handles=legend,
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=anchor,
            ncols=2 if len(legend) == 4 else 3,
            frameon=False,
            fontsize=8.5,
        )


def draw_curve(
    axes: Axes, result: Any, moment: Any, yearly: bool, span: Sequence[Any] = ()
) -> None:
    """The count over time, with one moment marked. The axis covers the times in `span` too."""
    times = result.times.astype(float)
    finite = np.isfinite(times)
    ends = [*times[finite][:1], *times[finite][-1:], moment, *span, *[0] * yearly]
    low, high = (float(pick(filter(math.isfinite, ends), default=0)) for pick in (min, max))
    margin = 0.03 * (high - low) or 1
    x = np.concatenate([[low - margin * (not yearly)], times[finite], [high + margin]])
    y = np.concatenate(
        [[result.count_at(low) if yearly else result.initial_count], result.counts[finite]]
    )
    y = np.append(y, y[-1])
    kept = _extremes(y)
    axes.step(x[kept], y[kept], where="post", color=colours.RIVER, lw=1.3, gid="curve")
    axes.axvline(float(moment), color=colours.ALERT, lw=1, ls="--", gid="moment")
    axes.plot(float(moment), result.count_at(moment), "o", color=colours.ALERT, ms=5, clip_on=False)
    axes.set_xlabel("year" if yearly else "level", fontsize=9)
    axes.set_ylabel("pieces", fontsize=9)
    axes.set_ylim(0, max(y.max(), 1) * 1.08)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=yearly, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _extremes(values: Array) -> Array:
    """Few enough indices to draw, keeping both ends and every peak and trough."""
    run = math.ceil(len(values) / CURVE_POINTS)
    runs = values[: len(values) // run * run].reshape(-1, run)
    starts = np.arange(len(runs)) * run
    ends = [0, len(values) - 2, len(values) - 1]
    return np.unique(
        np.concatenate([ends, starts + runs.argmin(axis=1), starts + runs.argmax(axis=1)])
    )
