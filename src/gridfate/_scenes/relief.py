"""Ground as shaded relief, and amounts as colours."""

from collections.abc import Sequence

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._scenes.colours import rgba
from gridfate._scenes.scene import Bar, Layer
from gridfate.encodings import STEPS
from gridfate.grid import Array, Mask
from gridfate.grid._compass import Compass

GROUND = ("#D3DAC3", "#DFD9C6", "#E8E4DE")  # From low to high: pale, so that marks stand out.
DEPTHS = ("#A9DDF5", "#3F93D2", "#0B3C84")
NORTH_WEST = 5


def ramp(values: Array, low: float, high: float, stops: Sequence[str]) -> Array:
    """RGBA bytes that run evenly through some colours, from `low` to `high`."""
    share = np.nan_to_num((values - low) / (high - low or 1))
    places, colours = np.linspace(0, 1, len(stops)), rgba(*stops)
    channels = [np.interp(share, places, channel) for channel in colours.T]
    return np.stack(channels, axis=-1).round().astype(np.uint8)


def painted(cells: Mask, values: Array, bar: Bar) -> Layer:
    """Some cells in the colours that a bar gives their values."""
    return Layer(cells, ramp(values, bar.low, bar.high, bar.stops))


def light(heights: Array, georef: Georef | None) -> Array:
    """Hillshade: each pixel's brightness under a sun in the north-west. It is 1 if level or NaN.

    Slopes count against the map's own steepest, so that a polder shows as well as a mountain.
    """
    down, across = STEPS[Compass.of_georef(georef).in_grid(NORTH_WEST)]
    rim = np.pad(np.where(np.isfinite(heights), heights, np.nan), 1, "edge")

    def beside(rows: int, cols: int) -> Array:
        return rim[1 + rows :, 1 + cols :][: len(heights), : heights.shape[1]]

    rise = beside(-down, 0) - beside(down, 0) + beside(0, -across) - beside(0, across)
    rise = np.nan_to_num(rise)
    steep = np.quantile(np.abs(rise[rise != 0]), 0.9) if rise.any() else 1
    slope = np.tanh(0.7 * rise / steep)
    return np.asarray(1 + 0.22 * slope - 0.1 * slope**2)


def relief(heights: Array, georef: Georef | None) -> Layer:
    """Shaded relief, from the heights of a window as reals with NaN on nodata."""
    finite = heights[np.isfinite(heights)]
    if not len(finite):
        return Layer(~np.isnan(heights), GROUND[0])
    colours = ramp(heights, finite.min(), finite.max(), GROUND)
    colours[..., :3] = np.minimum(colours[..., :3] * light(heights, georef)[..., np.newaxis], 255)
    return Layer(~np.isnan(heights), colours)
