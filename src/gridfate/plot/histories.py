"""The map of a history at one moment, beside its count over time."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from gridfate import runtime
from gridfate.erosion import Erosion
from gridfate.errors import plural
from gridfate.grid import NEVER, Array, Mask
from gridfate.growth import Growth
from gridfate.history import History, YearlyHistory
from gridfate.io.georef import Georef
from gridfate.plot import canvas, colours

Window = tuple[slice, slice]
CLOSE_UP = (7, 10)  # Rows and columns shown on each side of the neck.
RING: Any = {"marker": "o", "ls": "", "mfc": "none", "mec": colours.ALERT, "mew": 2}


def deciding_time(result: History) -> Any:
    """The first split of ice, the last merge of growth, or a flood's most even event."""
    events = result.events
    if not len(events):
        if isinstance(result, YearlyHistory) or not len(result.times):
            return 0
        return result.times[result.counts.argmax()] if result.counts.any() else -np.inf
    if isinstance(result, YearlyHistory):
        return int(events["time"][0 if result.shrinking else -1])
    return events["time"][events["second"].argmax()]


def when(result: History, time: Any) -> str:
    if isinstance(result, YearlyHistory):
        return f"in year {time}"
    return "at the start" if time == -np.inf else f"at level {float(time):.7g}"


def answer(result: History) -> str:
    time = deciding_time(result)
    if isinstance(result, Growth):
        if result.merge_year is not None:
            return f"All one piece in year {result.merge_year}"
        return f"Never one piece: {result.count_at(NEVER):,} remain from year {time} on"
    noun = "split" if result.shrinking else "merge"
    if isinstance(result, Erosion) and len(result.events):
        return f"First split in year {time}"
    return f"Largest {noun} {when(result, time)}" if len(result.events) else f"Never {noun}s"


def piece_sizes(labels: Array, count: int) -> Array:
    parts = runtime.slices(0, labels.size, 16 * runtime.SLICE)
    return np.asarray(sum(np.bincount(labels.ravel()[p], minlength=count + 1) for p in parts))


class Moment:
    """The pieces at one time. With `apart`, those that merge just then are still told apart."""

    def __init__(self, result: History, time: Any, apart: bool = False) -> None:
        self.result, self.time = result, time
        self.last = result._scale.last_present(result._as_time(time))
        # The key of the cells that vanish or appear at exactly this time.
        self.changing = self.last + 1 if result.shrinking else self.last
        keys = result._frame.inside(result._key)[result.events["row"], result.events["col"]]
        events = result.events[keys == self.changing]
        self.event = events[events["second"].argmax()] if len(events) else None
        self.apart = self.event is not None and apart and not result.shrinking
        self.labels = result._labels(self.last - self.apart)
        self.sizes = piece_sizes(self.labels, int(self.labels.max(initial=0)))
        self.colours = colours.by_size(self.sizes)

    def _layers(self, window: Window) -> list[tuple[Mask, str, str]]:
        """What the cells outside any piece are: each mask with its colour and its name."""
        result = self.result
        key, bare = result._frame.inside(result._key)[window], self.labels[window] == 0
        live = key != result._scale.absent
        if isinstance(result, Erosion):
            layers, change = [(live, colours.GONE, "melted")], "melts this year"
        elif isinstance(result, Growth):
            layers, change = [], "settled this year"
        else:
            colour, name = (colours.WATER, "water") if result.shrinking else (colours.GONE, "land")
            layers, change = [(live, colour, name)], "floods at this level"
        small = f"pieces under {result.min_size:,} cells"
        layers.append((key <= self.last - self.apart, colours.HATCH, small))
        if self.event is not None:
            layers.append((key == self.changing, colours.CHANGING, change))
        if result._walls is not None:
            layers.append((result._walls[window].copy(), colours.WALL, "wall"))
        for mask, _, _ in reversed(layers):  # Later layers lie on top.
            mask &= bare
            bare &= ~mask
        return layers

    def draw(self, view: canvas.Map, window: Window) -> None:
        result, labels = self.result, self.labels[window]
        is_land = result.shrinking and not isinstance(result, Erosion)
        pixels = (colours.LAND if is_land else colours.PIECES)[self.colours[labels]]
        pixels[labels == 0] = colours.rgba(colours.EMPTY)
        if isinstance(result, Growth) and self.last > 0:
            settled = result._frame.inside(result._key)[window] > 0  # Paler than the sources.
            pixels[settled, :3] = 255 - (255 - pixels[settled, :3]) // 2
        for mask, colour, name in self._layers(window):
            if mask.any():
                pixels[mask] = colours.rgba(colour)
                view.key(colour, name)
        if result._missing is not None:
            walls = False if result._walls is None else result._walls[window]
            pixels[result._missing[window] > walls] = 0
        view.show(pixels, *window)
        if max(result.shape) <= canvas.SMALL:
            self._write_values(view, pixels)

    def _write_values(self, view: canvas.Map, pixels: Array) -> None:
        result = self.result
        key = result._frame.inside(result._key)
        shown = key != result._scale.absent
        values = result._scale.times(np.where(shown, key, 0))
        if isinstance(result, Erosion):
            values = result.heights_at(self.time)
        if isinstance(result, YearlyHistory):
            shown = key <= self.last
        for row, col in np.argwhere(shown):
            text = f"{float(values[row, col]):.4g}"
            dark = pixels[row, col, :3] @ [0.3, 0.6, 0.1] < 135
            size = min(11, 330 / max(result.shape) / max(len(text), 2))
            style: Any = {"ha": "center", "va": "center", "color": "w" if dark else colours.INK}
            [x], [y] = view.xy(row, col)
            view.axes.text(x, y, text, fontsize=size, **style)

    def ring_neck(self, view: canvas.Map, size: float) -> None:
        if self.event is not None:
            x, y = view.xy(self.event["row"], self.event["col"])
            view.axes.plot(x, y, ms=size, **(RING | {"mec": "w", "mew": 4}), clip_on=False)
            view.axes.plot(x, y, ms=size, **RING, gid="neck", clip_on=False)
            label = f"neck at {self.event['row']},{self.event['col']}"
            view.legend.insert(0, Line2D([], [], ms=9, label=label, **RING))

    def draw_map(self, axes: Axes, georef: Georef | None, title: str) -> None:
        shape, step = self.result.shape, canvas.thinning(self.result.shape)
        view = canvas.Map(axes, shape, georef)
        self.draw(view, (slice(0, shape[0], step), slice(0, shape[1], step)))
        self.ring_neck(view, 26 if max(shape) <= canvas.SMALL else 18)
        view.finish(title)

    def draw_close_up(self, axes: Axes, georef: Georef | None) -> None:
        assert self.event is not None
        places = zip(self.event[["row", "col"]].item(), CLOSE_UP, self.result.shape, strict=True)
        rows, cols = (
            slice(max(at - reach, 0), min(at + reach + 1, end)) for at, reach, end in places
        )
        view = canvas.Map(axes, self.result.shape, georef)
        self.draw(view, (rows, cols))
        self.ring_neck(view, 20)
        parts = f"{self.event['largest']:,} and {plural(self.event['second'], 'cell')}"
        axes.set(xticks=[], yticks=[], xlabel="", ylabel="")
        axes.set_title(f"The neck, between parts of {parts}", fontsize=9)


def plot_history(
    result: History, ax: Any, at: Any, georef: Georef | None, title: str | None
) -> Figure:
    moment = Moment(result, deciding_time(result) if at is None else at, apart=at is None)
    if title is None:
        counted = f"{plural(result.count_at(moment.time), 'piece')} {when(result, moment.time)}"
        title = answer(result) if at is None else counted
    if ax is not None:
        axes = canvas.given_axes(ax, 2)
    else:
        close = moment.event is not None and max(result.shape) > 2 * canvas.SMALL
        figure = canvas.Picture(10, max(canvas.map_height(result.shape, 5.2), 5 * close))
        layout = "mc;mz" if close else "mc"
        axes = list(figure.subplot_mosaic(layout, width_ratios=[3, 2]).values())
    moment.draw_map(axes[0], georef, title)
    if len(axes) > 1:
        canvas.draw_curve(axes[1], result, moment.time, isinstance(result, YearlyHistory))
    if len(axes) > 2:
        moment.draw_close_up(axes[2], georef)
    return canvas.figure_of(axes[0])
