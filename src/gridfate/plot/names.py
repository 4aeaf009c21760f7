"""The names of places, each where it covers no other."""

from collections.abc import Sequence
from itertools import product

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from gridfate._scenes.colours import INK
from gridfate.errors import warn
from gridfate.grid import Array
from gridfate.plot.legends import plain

LONGEST_NAME = 28
# Matplotlib's own font has no Chinese, Japanese or Korean.
WIDE_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Malgun Gothic", "Microsoft YaHei")
# In points: half a named mark, the room round a label, and how far that may stand from its mark.
MARK, PADDING, GAPS = 3, 1.5, (5, 9)
# Right and up from the mark: the corners first, as cartographers rank them.
SIDES = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))


def draw_names(axes: Axes, points: Array, names: Sequence[str], taken: Sequence[Bbox]) -> None:
    """Write each name in the first free position beside its point, or else not at all.

    The figure must be laid out. `taken` are further boxes to keep clear of, in pixels.
    """
    names, families = _legible([*map(plain, names)])
    taken = [*taken, *boxes_round(axes, points, MARK)]
    for point, name in zip(points.tolist(), names, strict=True):
        label = axes.annotate(
            name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…",
            point,
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=8,
            fontfamily=families,
            color=INK,
            parse_math=False,
            in_layout=False,
            annotation_clip=False,
            bbox={"boxstyle": "round,pad=0.12", "fc": "w", "lw": 0, "alpha": 0.7},
        )
        if box := _moved_clear(label, axes, taken):
            taken.append(box)
        else:
            label.remove()


def boxes_round(axes: Axes, points: Array, radius: float) -> list[Bbox]:
    """In pixels, the squares of marks whose radius is given in points."""
    reach = radius * axes.figure.dpi / 72
    return [Bbox([at - reach, at + reach]) for at in axes.transData.transform(points)]


def _moved_clear(label: Annotation, axes: Axes, taken: Sequence[Bbox]) -> Bbox | None:
    """Move a label off its point to a free position on the map, and return its box there."""
    pixels = axes.figure.dpi / 72
    centred = label.get_window_extent().padded(PADDING * pixels)
    for gap, (right, up) in product(GAPS, SIDES):
        reach = (gap - PADDING if right and up else gap) * pixels
        x, y = right * (reach + centred.width / 2), up * (reach + centred.height / 2)
        box = centred.translated(x, y)
        inside = axes.bbox.contains(*box.min) and axes.bbox.contains(*box.max)
        if inside and not box.count_overlaps(taken):
            label.xyann = x / pixels, y / pixels
            return box
    return None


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
