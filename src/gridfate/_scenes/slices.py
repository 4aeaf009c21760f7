"""A volume's pieces, as three slices through the neck."""

from typing import Any

import numpy as np

from gridfate._base.result import lazy
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.places import Places
from gridfate._geo.spacing import Spacing
from gridfate._scenes.focus import Focus, Moment
from gridfate._scenes.overlays import PlaceMap
from gridfate._scenes.scene import Marks, Overlay, Scene
from gridfate._scenes.stories import Story
from gridfate._scenes.storyboard import Storyboard
from gridfate._scenes.windows import whole_map
from gridfate.grid import Array, Cell, Mask

AXES = ("plane", "row", "column")


class Slices(Storyboard):
    """The scenes of one history on a volume, whose cells have some `spacing`."""

    def __init__(
        self,
        solver: PieceSolver,
        story: Story,
        spacing: Spacing,
        missing: Mask | None,
        walls: Mask | None,
        focus: Focus,
    ) -> None:
        super().__init__(solver, story, None, missing, walls, focus)
        self.spacing = spacing

    @lazy
    def _centre(self) -> Cell:
        """Where the slices meet when the moment has no neck of its own, as in most frames."""
        neck = self.neck_at(self.story.deciding)
        return neck.cell if neck else tuple(length // 2 for length in self.solver.shape)

    def _shown(self, raster: Array) -> Array:
        cuts = (cut(raster.shape, axis, self._centre) for axis in range(3))
        return np.concatenate([raster[one].ravel() for one in cuts])

    def _map(self, moment: Moment, tints: Array, title: str, span: Any = ()) -> Scene:
        axes = range(3) if all(self.solver.shape) else ()
        slices = [self._slice(moment, tints, axis) for axis in axes]
        return Scene(title, (0, 0), None, None, curve=self.curve(moment, span), slices=slices)

    def _slice(self, moment: Moment, tints: Array, axis: int) -> Scene:
        cell = moment.neck.cell if moment.neck else self._centre
        scene = across(self.solver.shape, axis, cell, self.spacing)
        shape = scene.shape
        overlays: list[Overlay] = []
        for name, label, symbol, place in self._foci():
            crossed = PlaceMap(_crossed(place, axis, cell[axis], shape), whole_map(shape))
            overlays += crossed.overlays(name, label=label, symbol=symbol)
        if moment.neck:
            rows, cols = np.delete(cell, axis)[:, np.newaxis]
            overlays.append(Marks("neck", rows, cols, "ring", 18, moment.neck.label, leading=True))
        layers = self.layers(moment, tints, cut(self.solver.shape, axis, cell), None)
        return scene._replace(layers=layers, overlays=overlays)


def across(volume: tuple[int, ...], axis: int, through: Cell, spacing: Spacing) -> Scene:
    """A slice across an axis, with nothing on it yet."""
    down, along = (other for other in range(3) if other != axis)
    shape, sides = (volume[down], volume[along]), spacing.given
    return Scene(
        f"{AXES[axis]} {through[axis]}",
        shape,
        None,
        whole_map(shape),
        axes=(AXES[along], AXES[down]),
        stretch=sides[down] / sides[along],
        column=(sides[along], spacing.unit) if spacing.unit else None,
    )


def cut(shape: tuple[int, ...], axis: int, through: Cell) -> tuple[int | slice, ...]:
    """The index of the cells that are drawn of a slice across an axis."""
    window = whole_map(shape[:axis] + shape[axis + 1 :])
    return *window[:axis], through[axis], *window[axis:]


def _crossed(place: Places, axis: int, at: int, shape: tuple[int, ...]) -> Places:
    """The part of a place that lies in one slice across an axis."""
    mask = np.zeros(shape, np.bool_)
    for _, where in place.in_slices():
        mask[tuple(index[where[axis] == at] for index in where[:axis] + where[axis + 1 :])] = True
    return Places.of_mask(mask)
