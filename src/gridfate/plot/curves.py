"""A count or an area over time, and other charts."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter

from gridfate._scenes.colours import ALERT, CHANGING, RIVER
from gridfate._scenes.scene import Chart, Curve
from gridfate.grid import Array
from gridfate.plot.legends import plain, round_ticks

CURVE_POINTS = 4000


def draw_curve(axes: Axes, curve: Curve) -> None:
    curves = [curve, curve.before] if curve.before else [curve]
    times = np.sort(np.concatenate([one.times[np.isfinite(one.times)] for one in curves]))
    moment = float(curve.moment)
    ends = [*times[:1], *times[-1:], *(one.moment for one in curves), curve.start, *curve.span]
    low, high = (float(pick(filter(math.isfinite, ends), default=0)) for pick in (min, max))
    sampled = curve.counts.dtype.kind == "f"  # Then it goes on beyond its times.
    margin = 0 if sampled else (0.03 * (high - low) or 1)
    span = max(low - margin, curve.start), high + margin
    top = _draw_steps(axes, curve, span, color=RIVER, lw=1.3, gid="curve", label="now")
    if before := curve.before:
        style = {"color": CHANGING, "lw": 2.6, "alpha": 0.7, "zorder": 1, "gid": "curve-before"}
        top = max(top, _draw_steps(axes, before, span, **style, label="before"))
        axes.plot(before.moment, before.count_then, "o", color=CHANGING, ms=5, clip_on=False)
        axes.legend(frameon=False, fontsize=8.5, loc="upper left" if sampled else "upper right")
    axes.axvline(moment, color=ALERT, lw=1, ls="--", gid="moment")
    axes.plot(moment, curve.count_then, "o", color=ALERT, ms=5, clip_on=False)
    axes.set_xlabel(plain(curve.unit), fontsize=9, parse_math=False)
    axes.set_ylabel(curve.measure, fontsize=9)
    axes.set_ylim(0, (top or 1) * 1.08)
    axes.xaxis.set_major_locator(round_ticks(integer=curve.whole))
    if curve.logarithmic:
        axes.set_xscale("symlog", linthresh=10 ** math.floor(math.log10(times[times > 0][0])))
        axes.set_xlim(0, 1.5 * high)
    axes.yaxis.set_major_locator(round_ticks(integer=not sampled))
    axes.yaxis.set_major_formatter("{x:,.12g}")
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def draw_chart(axes: Axes, chart: Chart) -> None:
    for x, y, colour, label, filled in chart.series:
        axes.stairs(
            y,
            x,
            color=colour,
            label=label,
            fill=filled,
            lw=1.4,
            alpha=0.85 if filled else 1,
            baseline=0 if filled else None,
        )
    if any(series.label for series in chart.series):
        axes.legend(frameon=False, fontsize=8.5)
    if chart.logarithmic:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:,.12g}")
        axes.xaxis.set_minor_formatter(NullFormatter())
    else:
        axes.set_xlim(0)
    axes.set_ylim(0)
    axes.set_title(chart.title, fontsize=11, loc="left")
    axes.set_xlabel(plain(chart.across), fontsize=9, parse_math=False)
    axes.set_ylabel(chart.up, fontsize=9)
    axes.tick_params(labelsize=8)
    axes.spines[["top", "right"]].set_visible(False)


def _draw_steps(axes: Axes, curve: Curve, span: tuple[float, float], **style: Any) -> float:
    """Draw one curve from end to end of a span of time, and return its highest value."""
    finite = np.isfinite(curve.times)
    x = np.concatenate([span[:1], curve.times[finite].astype(float), span[1:]])
    y = np.concatenate([[curve.initial], curve.counts[finite]])
    y = np.append(y, y[-1])
    kept = _extremes(y)
    axes.step(x[kept], y[kept], where="post", **style)
    return float(y.max())


def _extremes(values: Array) -> Array:
    """Min-max decimation: few enough indices to draw, with both ends and every peak and trough."""
    run = math.ceil(len(values) / CURVE_POINTS)
    runs = values[: len(values) // run * run].reshape(-1, run)
    starts = np.arange(len(runs)) * run
    ends = [0, len(values) - 2, len(values) - 1]
    troughs, peaks = starts + runs.argmin(axis=1), starts + runs.argmax(axis=1)
    return np.unique(np.concatenate([ends, troughs, peaks]))
