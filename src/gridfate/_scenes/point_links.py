"""Points, and the links that join them."""

import numpy as np

from gridfate._geo.georef import Georef
from gridfate._scenes.colours import ALERT, LINK
from gridfate._scenes.scene import Curve, Lines, Marks, Overlay, Scene
from gridfate.errors import plural
from gridfate.grid import Array

MOST_DRAWN = 200_000


def link_scene(
    points: Array, links: Array, curve: Curve, georef: Georef | None, title: str
) -> Scene:
    """Points and their spanning tree. `links` come shortest first: of too many, those go."""
    size = float(np.clip(90 / np.sqrt(len(points) + 1), 0.4, 7))
    x, y = points.T
    ends = np.column_stack([links["a"], links["b"]])[-MOST_DRAWN:]
    shown = slice(None, None, max(1, len(points) // MOST_DRAWN))
    overlays: list[Overlay] = [
        Lines("links", _apart(y[ends]), _apart(x[ends]), LINK, size / 5 + 0.4, "links"),
        Marks("points", y[shown], x[shown], "dot", size),
    ]
    if len(links):
        label = f"last link: {plural(links['distance'][-1], 'cell')}, in year {links['year'][-1]}"
        last = ends[-1]
        overlays.append(Lines("last-link", y[last], x[last], ALERT, 2.2, label, ringed=True))
    width, height = np.ptp(points, axis=0) + 1 if len(points) else (1, 1)
    return Scene(title, (height, width), georef, None, overlays=overlays, curve=curve)


def _apart(ends: Array) -> Array:
    return np.insert(ends.astype(float), 2, np.nan, axis=1).ravel()[:-1]
