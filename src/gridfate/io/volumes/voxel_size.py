"""The size of a voxel, as ImageJ and OME give it."""

import math
import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from gridfate.grid._voxels import Voxel, voxel_from


def escaped(unit: str) -> str:
    """A unit as ImageJ writes it."""
    return re.sub(r"[^ -~]|=", lambda char: f"\\u{ord(char[0]):04X}", unit)


def of_imagej(info: Mapping[str, Any], tags: Any, axes: int) -> Voxel:
    """The voxel size in ImageJ's description, and in the resolution tags of the first page."""
    unit = info.get("unit")
    if "spacing" not in info and unit in (None, "inch"):  # A printer's resolution, such as 72 dpi.
        return Voxel()
    depth = info.get("spacing", 1)
    if isinstance(depth, int | float):  # It is negative where a scanner went backwards.
        depth = abs(depth)
    sides = [depth, *(_side(tags.valueof(f"{axis}Resolution", (1, 1)), depth) for axis in "YX")]
    units = [info.get("zunit", unit), info.get("yunit", unit), unit]
    voxel = voxel_from(sides[-axes:], units[-axes:])
    if voxel.spacing and axes == 3 and "spacing" not in info and voxel.spacing[-1] != 1:
        return voxel._replace(notes=(f"planes 1 {voxel.unit or 'unit'} apart, as in ImageJ",))
    return voxel


def _side(resolution: tuple[int, int], depth: Any) -> float:
    """The side that a resolution was meant as. ImageJ cuts 1 / 1.3 to 0.769230, and that is 1.3.

    `depth` is tried first, so that a cube stays a cube.
    """
    cells, length = resolution[:2]
    if not (cells and length):
        return math.nan
    side = length / cells
    cut_to = 10**6 if side >= 0.001 else 1000
    # Another program may have reduced the fraction since.
    was_cut = cut_to % length == 0 and length >= cut_to / 10
    error = 1.001 * side / cut_to if was_cut else 1e-12
    guesses = [depth] if isinstance(depth, int | float) else []
    if was_cut:
        guesses += [float(f"{side:.{digits}g}") for digits in range(1, 10)]
    return next((guess for guess in guesses if math.isclose(guess, side, rel_tol=error)), side)


def of_ome(xml: str, image: int, axes: int) -> Voxel:
    return _of_pixels(_images(xml)[image], axes)


def of_ome_page(xml: str, shape: tuple[int, ...]) -> Voxel:
    """The pixel size of a page, if all the images of its shape have the same."""
    sizes = {
        _of_pixels(pixels, 2)
        for pixels in _images(xml)
        if (pixels.get("SizeY"), pixels.get("SizeX")) == tuple(map(str, shape))
    }
    return sizes.pop() if len(sizes) == 1 else Voxel()


def _images(xml: str) -> list[ElementTree.Element]:
    return ElementTree.fromstring(xml).findall("{*}Image/{*}Pixels")


def _of_pixels(pixels: ElementTree.Element, axes: int) -> Voxel:
    keys = [f"PhysicalSize{axis}" for axis in "ZYX"[-axes:]]
    return voxel_from([*map(pixels.get, keys)], [pixels.get(f"{key}Unit", "µm") for key in keys])
