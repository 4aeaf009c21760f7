"""What explains a map: its legend, its colour bar and the names of its places."""

from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.ticker import MaxNLocator, StrMethodFormatter
from matplotlib.transforms import Bbox, ScaledTranslation

from gridfate._scenes.colours import INK
from gridfate._scenes.scene import Bar
from gridfate.errors import warn
from gridfate.grid import Array

LONGEST_NAME = 28
NAME_POINTS = 8
# Matplotlib's own font has no Chinese, Japanese or Korean.
WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei")
MAP_POINTS = 330  # About the longer side of a map. Its true size is known only after the layout.


def round_ticks(**options: Any) -> MaxNLocator:
    return MaxNLocator(5, steps=[1, 2, 5, 10], **options)


def plain(text: str) -> str:
    """Someone's text without control characters, which no SVG may hold."""
    return "".join(char if char.isprintable() else " " for char in text)


def _legible(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names, with a box for each character that no font has; and the fonts that they need."""
    lacking, families = set("".join(names)), []
    installed = {font.name for font in font_manager.fontManager.ttflist}
    for family in [*rcParams["font.family"], *(name for name in WIDE_FONTS if name in installed)]:
        path = font_manager.findfont(font_manager.FontProperties(family=[family]))
        font = font_manager.get_font(path)
        lacking = {char for char in lacking if not font.get_char_index(ord(char))}
        families.append(family)
    if lacking:
        warn(f"no font here has {min(lacking)!r}, so names have boxes. Install {WIDE_FONTS[0]}.")
    return [name.translate(dict.fromkeys(map(ord, lacking), "□")) for name in names], families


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


def draw_names(axes: Axes, x: Array, y: Array, names: Sequence[str]) -> None:
    """Write each name beside its place, toward the middle, unless another is in the way."""
    spans = abs(axes.viewLim.width), abs(axes.viewLim.height)
    width, height = (MAP_POINTS * span / max(spans) for span in spans)
    taken: list[Bbox] = []
    names, families = _legible([*map(plain, names)])
    for point, name in zip(zip(x, y, strict=True), names, strict=True):
        text = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
        across, up = axes.transLimits.transform(point)
        side = 1 if across < 0.7 else -1
        length = 0.6 * NAME_POINTS * len(text) + 5
        for rise in (1, -1) if up < 0.95 else (-1,):
            box = Bbox.from_bounds(across * width, up * height, side * length, rise * 11)
            if not any(map(box.fully_overlaps, taken)):
                taken.append(box)
                axes.annotate(
                    text,
                    point,
                    (5 * side, 2 * rise),
                    textcoords="offset points",
                    ha="left" if side > 0 else "right",
                    va="bottom" if rise > 0 else "top",
                    fontsize=NAME_POINTS,
                    fontfamily=families,
                    color=INK,
                    parse_math=False,
                    in_layout=False,
                    bbox={"boxstyle": "round,pad=0.12", "fc": "w", "lw": 0, "alpha": 0.7},
                )
                break
