"""A scale bar, on maps where one length holds throughout."""

import math
from dataclasses import replace

import numpy as np
from matplotlib.axes import Axes
from matplotlib.offsetbox import AnchoredOffsetbox, AuxTransformBox, HPacker, TextArea
from matplotlib.patches import Rectangle
from matplotlib.transforms import Affine2D, Bbox, ScaledTranslation, blended_transform_factory

from gridfate._geo.crs import rasterio_crs, to_lonlat
from gridfate._geo.georef import Georef
from gridfate._scenes.colours import INK
from gridfate._scenes.scene import Scene
from gridfate.errors import InputError
from gridfate.grid import Array
from gridfate.plot.legends import plain

LONGEST = 0.22  # Of the map's width.
MOST_ERROR = 0.1  # A bar that is further off than this in part of the map is left out.
EARTH_RADIUS = 6_371_000
WORDS = {"fontsize": 8, "color": INK, "parse_math": False}
CORNERS = {"lower left": (0, 0), "lower right": (1, 0), "upper left": (0, 1), "upper right": (1, 1)}


def draw_scale_bar(
    axes: Axes, scene: Scene, named: Array, *, below: bool
) -> AnchoredOffsetbox | None:
    """Draw it in the corner that has the fewest of the `named` points, or `below` the map."""
    if not axes.axison or axes.get_aspect() == "auto" or not (scale := _scale(axes, scene)):
        return None
    per_unit, unit = scale
    length = _rounded_down(LONGEST * abs(axes.viewLim.width) * per_unit)
    unit, size = ("km", 1000) if unit == "m" and length >= 1000 else (unit, 1)
    inches = axes.figure.figure.dpi_scale_trans
    in_points = Affine2D().scale(1 / 72) + inches
    bar = AuxTransformBox(blended_transform_factory(axes.transData, in_points))
    bar.add_artist(Rectangle((axes.viewLim.x0, 0), length / per_unit, 2.5, fc=INK, lw=0))
    words = TextArea(plain(f"{length / size:,.10g} {unit}"), textprops=WORDS)
    shares = axes.transLimits.transform(named)
    corner = min(CORNERS, key=lambda at: (abs(shares - CORNERS[at]) < (0.3, 0.15)).all(1).sum())
    packed = HPacker(children=[bar, words], align="center", pad=0, sep=3)
    box = AnchoredOffsetbox(
        "upper left" if below else corner, child=packed, pad=0.25, borderpad=0.5
    )
    if below:  # In line with the axis's label.
        shift = ScaledTranslation(-0.1, -0.15, inches)
        box.set_bbox_to_anchor(Bbox.from_bounds(0, 0, 0, 0), axes.transAxes + shift)
    box.patch.set(alpha=0.75, lw=0)
    box.set(gid="scale-bar", in_layout=False)
    axes.add_artist(box)
    return box


def _scale(axes: Axes, scene: Scene) -> tuple[float, str] | None:
    """The length of a unit of x, and the unit of that."""
    georef = scene.georef
    if georef is None:
        return scene.column
    if georef.unit is None or (metres := _metres_per_unit(axes, georef)) is None:
        return None
    return (1, "ft") if "foot" in georef.unit or "feet" in georef.unit else (metres, "m")


def _rounded_down(length: float) -> float:
    power = 10.0 ** math.floor(math.log10(length))
    return power * max((digit for digit in (2, 5) if digit * power <= length), default=1)


def _metres_per_unit(axes: Axes, georef: Georef) -> float | None:
    """The length of a unit of x in the middle of the map, unless it is another elsewhere."""
    view = axes.viewLim
    step = abs(view.width) / 1000
    x, y = np.linspace(view.min, view.max, 3).T  # Along a diagonal.
    probe = replace(georef, transform=(step, 0, x[1], 0, step, y[1] - step / 2))
    middle = float(probe.cell_sides(1)[1][0])
    if georef.geographic:
        widths = np.cos(2 * np.pi * y / georef.full_turn)
        errors = widths / widths[1] - 1
    elif georef.crs and rasterio_crs(georef.crs).is_projected:
        try:
            lon, lat = np.radians(to_lonlat(georef.crs, np.append(x, x + step), np.tile(y, 2)))
        except InputError:  # The corners of a map of the world lie off it.
            return None
        spots = np.array([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        errors = EARTH_RADIUS * np.linalg.norm(spots[:, 3:] - spots[:, :3], axis=0) / middle - 1
    else:
        errors = np.zeros(1)
    return middle / step if np.abs(errors).max() <= MOST_ERROR else None
