"""What explains a map: its legend and its colour bar."""

from collections.abc import Sequence
from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import ScaledTranslation

from gridfate._scenes.scene import Bar


def round_ticks(**options: Any) -> MaxNLocator:
    return MaxNLocator(5, steps=[1, 2, 5, 10], **options)


def plain(text: str) -> str:
    """Someone's text without control characters, which no SVG may hold."""
    return "".join(char if char.isprintable() else " " for char in text)


def draw_legend(axes: Axes, entries: Sequence[Artist]) -> None:
    # A fixed distance below the axes, so that it clears their labels whatever their height.
    anchor = axes.transAxes + ScaledTranslation(0, -0.42, axes.figure.figure.dpi_scale_trans)
    legend = axes.legend(
        handles=entries,
        labels=[plain(str(entry.get_label())) for entry in entries],
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=anchor,
        ncols=2 if len(entries) == 4 else 3,
        frameon=False,
        fontsize=8.5,
    )
    for text in legend.texts:
        text.set_parse_math(False)


def draw_bar(axes: Axes, bar: Bar) -> None:
    colours = LinearSegmentedColormap.from_list("bar", list(bar.stops))
    scale = ScalarMappable(Normalize(bar.low, bar.high), colours)
    place = axes.inset_axes((1.025, 0.15, 0.03, 0.7), gid="colour-bar")
    drawn = axes.figure.colorbar(scale, place, extend="max" if bar.open_ended else "neither")
    drawn.set_label(bar.label, fontsize=9, parse_math=False)
    drawn.locator = round_ticks()
    drawn.formatter = StrMethodFormatter("{x:,.6g}")
    place.tick_params(labelsize=8)
