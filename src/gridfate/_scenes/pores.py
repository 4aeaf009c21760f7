"""The sizes of pores: slices of local thickness, its distribution, and the curve of intrusion."""

import math

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._geo.spacing import Spacing
from gridfate._scenes.colours import ALERT, RIVER
from gridfate._scenes.relief import painted
from gridfate._scenes.scene import Bar, Chart, Layer, Scene, Series
from gridfate._scenes.slices import across, cut
from gridfate._scenes.windows import whole_map
from gridfate.grid import Array, Mask

SOLID = "#DEDAD2"
RADII = ("#3B0F70", "#8C2981", "#DE4968", "#FE9F6D", "#FCE45C")
MOST_BARS = 24
MOST_STEPS = 4000


def size_scene(
    thickness: Array,
    missing: Mask | None,
    georef: Georef | None,
    spacing: Spacing,
    porosity: float,
    sizes: Array,
    intruded: Array | None,
) -> Scene:
    """`sizes` and `intruded` are the two tables of `size_curve`."""
    unit = spacing.unit or ("map units" if georef else "cells" if set(spacing.given) == {1} else "")
    axis = f"radius ({unit})" if unit else "radius"
    sizes, shape = sizes[np.isfinite(sizes["radius"])], thickness.shape
    bar = Bar(f"local thickness, as a {axis}", 0, float(sizes["radius"].max(initial=0)) or 1, RADII)

    def layers(window: tuple[int | slice, ...]) -> list[Layer]:
        radii = thickness[window]
        known = np.ones(radii.shape, np.bool_) if missing is None else ~missing[window]
        return [Layer(known, SOLID, "outside the mask"), painted(radii > 0, radii, bar)]

    title = f"Porosity {porosity:.1%}" if georef is None else f"The mask covers {porosity:.1%}"
    if len(sizes):
        median = sizes["radius"][np.argmax(sizes["share"] >= 0.5)]
        title += f", with a median radius of {median:.3g} {unit}".rstrip()
    charts = [_distribution(sizes, axis, min(spacing.given)), _curves(sizes, intruded, axis)]
    if len(shape) == 2:
        window = whole_map(shape)
        scene = Scene(title, shape, georef, window, layers(window), bar=bar, charts=charts)
        column = (spacing.given[1], unit) if spacing.unit else None
        return scene._replace(column=column, stretch=spacing.given[0] / spacing.given[1])
    middle = tuple(length // 2 for length in shape)
    slices = [
        across(shape, axis, middle, spacing)._replace(layers=layers(cut(shape, axis, middle)))
        for axis in range(3 if all(shape) else 0)
    ]
    return Scene(title, (0, 0), None, None, bar=bar, slices=slices, charts=charts)


def _distribution(sizes: Array, axis: str, cell: float) -> Chart:
    """Bars are whole cells wide, since radii crowd near whole numbers of those."""
    widest = float(sizes["radius"].max(initial=0)) or cell
    least = float(sizes["radius"].min(initial=widest))
    cell = cell if least <= 2 * cell else least  # On a map, the spacing does not know its sides.
    width = cell * math.ceil(widest / cell / MOST_BARS)
    edges = np.arange(math.ceil(widest / width) + 2) * width - width / 2
    shares, _ = np.histogram(sizes["radius"], edges, weights=np.diff(sizes["share"], prepend=0))
    bars = Series(edges.clip(0), 100 * shares, RIVER, filled=True)
    return Chart("Distribution of local thickness", axis, "share of the mask (%)", [bars])


def _curves(sizes: Array, intruded: Array | None, axis: str) -> Chart:
    by_pressure = intruded is not None and "pressure" in (intruded.dtype.names or ())
    series = []
    for rows, colour, label in (sizes, RIVER, "by size alone"), (intruded, ALERT, "from the inlet"):
        rows = None if rows is None else rows[np.isfinite(rows["radius"])]
        if rows is None or not len(rows):
            continue
        rows = rows[::-1][:: math.ceil(len(rows) / MOST_STEPS)][::-1]
        x = rows["pressure"] / 1000 if by_pressure else rows["radius"]
        x = np.append(x, 1.5 * x[-1] if by_pressure else 0)
        series.append(Series(x, 100 * rows["share"], colour, None if intruded is None else label))
    if by_pressure:
        return Chart("Intrusion", "capillary pressure (kPa)", "saturation (%)", series, True)
    title = "Cumulative distribution" if intruded is None else "Intrusion"
    return Chart(title, axis, "share of the mask at or above (%)", series)
