"""What OME-Zarr's metadata says of an image: its resolutions, and the size of their voxels."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from gridfate.grid._voxels import Voxel, voxel_from

OLD_AXES = "tczyx"  # Before version 0.3, these went without saying.


class Level(NamedTuple):
    """One resolution of an image."""

    axes: list[dict[str, Any]]
    scale: list[float]

    def is_space(self, axis: int) -> bool:
        named = self.axes[axis]
        return bool(named.get("type", "space" if named["name"] in "zyx" else "") == "space")

    def voxel(self, count: int) -> Voxel:
        """The voxel of the last so many axes."""
        if count > len(self.axes):
            return Voxel()
        if not all(self.is_space(axis) for axis in range(-count, 0)):
            return Voxel(notes=(f"its axis {self.axes[-count]['name']} is taken as space",))
        return voxel_from(self.scale[-count:], [axis.get("unit") for axis in self.axes[-count:]])


def _metadata(attrs: Mapping[str, Any]) -> Mapping[str, Any]:
    nested = attrs.get("ome")  # Since version 0.5.
    return nested if isinstance(nested, dict) else attrs


def holds_images(attrs: Mapping[str, Any]) -> bool:
    """Whether a group's numbered subgroups are images, as bioformats2raw leaves them."""
    return "bioformats2raw.layout" in _metadata(attrs) and "plate" not in _metadata(attrs)


def levels_of(attrs: Mapping[str, Any]) -> dict[str, Level]:
    """The resolutions of a group's first image by their paths, the finest first."""
    images = _metadata(attrs).get("multiscales")
    if not (images and isinstance(images, list) and "datasets" in images[0]):
        return {}
    image = images[0]
    systems = {system["name"]: system["axes"] for system in image.get("coordinateSystems", ())}
    levels = {}
    for dataset in image["datasets"]:
        steps = dataset.get("coordinateTransformations", [])
        if systems:  # Since version 0.6, the image's own transforms lead to other systems.
            output = steps[0]["output"]
            axes = systems[output if isinstance(output, str) else output["name"]]
            steps = steps[0].get("transformations", steps)
        else:
            axes = image.get("axes", OLD_AXES)
            steps = [*steps, *image.get("coordinateTransformations", ())]
        scale = [1.0] * len(axes)
        for factors in (step["scale"] for step in steps if "scale" in step):
            scale = [float(f"{a * b:.15g}") for a, b in zip(scale, factors, strict=True)]
        named = [{"name": axis} if isinstance(axis, str) else axis for axis in axes]
        levels[dataset["path"]] = Level(named, scale)
    return levels
