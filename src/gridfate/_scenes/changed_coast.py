"""A flood against an earlier one on the same grid."""

from typing import Any

import numpy as np

from gridfate._engine.sweep.water import Water
from gridfate._scenes.changes import edited_ground, tinted
from gridfate._scenes.coast import BELOW_FLOOR, CUT_OFF, Coast, Group, amount
from gridfate._scenes.colours import ALERT, BETTER, CHANGING, INK, WHITE
from gridfate._scenes.focus import Moment, Neck
from gridfate._scenes.scene import Bar, Curve, Layer, Overlay
from gridfate._scenes.windows import Window, unthinned
from gridfate.grid import Array

NEWLY_WET = "#F9C0B0"  # Pale, so that the places on it stand out.
# For each of `Coast.groups`: the colour of a place that was so before, and of one that was not.
STILL = (WHITE, "#DCCBE4", "#E8D2AE", CHANGING, INK)
NOW = ("#FFE600", CUT_OFF, BELOW_FLOOR, ALERT, INK)


class ChangedCoast(Coast):
    """The scenes of some `water`, with all else as it was `before`."""

    def __init__(self, water: Water, before: Coast) -> None:
        shown = before.georef, before.focus, before.places, before.mainland, before.floors
        super().__init__(water, before.spacing, *shown)
        self.before, self.by_area = before, True
        if not self.focus.between:
            self.story = self.story._replace(deciding=self._most_changed(), answer=None)

    def _most_changed(self) -> Any:
        """The lowest level at which most ground is wet in only one of the two floods."""
        both = [np.where(coast.inland, coast.levels, np.inf) for coast in (self, self.before)]
        first, last = np.sort(both, axis=0)[:, both[0] != both[1]]
        if not len(first):
            return self.story.deciding
        first, last = np.sort(first), np.sort(last)
        differing = first.searchsorted(first, "right") - last.searchsorted(first, "right")
        return first[differing.argmax()].item()

    def neck_at(self, time: Any) -> Neck | None:
        return super().neck_at(time) if self.focus.between else None

    def caption(self, moment: Moment) -> str:
        now, was = (coast.areas(np.array([moment.time]))[0][0] for coast in (self, self.before))
        change = f"{'up' if now > was else 'down'} {amount(abs(now - was))} from {amount(was)}"
        change = "as before" if now == was else change
        return f"{super().caption(moment)}, {change}"

    def curve(self, moment: Moment, span: Any) -> Curve:
        curve = super().curve(moment, span)
        if not self.inland.any():
            return curve
        areas, _ = self.before.areas(curve.times)
        [then], _ = self.before.areas(np.array([moment.time]))
        earlier = curve._replace(initial=areas[0], counts=areas, count_then=then)
        return curve._replace(before=earlier)

    def layers(self, moment: Moment, tints: Array, window: Window, bar: Bar | None) -> list[Layer]:
        now, was = (coast.water.wet(moment.time, window) for coast in (self, self.before))
        changes = tinted(
            (now & ~was, NEWLY_WET, "newly flooded"), (was & ~now, BETTER, "now kept dry")
        )
        return [*super().layers(moment, tints, window, bar), *changes]

    def overlays(self, moment: Moment) -> list[Overlay]:
        was, now = (coast.heights_in(unthinned(self.window)) for coast in (self.before, self))
        return [edited_ground(was, now, self.window, self.solver.shape), *super().overlays(moment)]

    def drawn_groups(self, level: Any) -> list[Group]:
        """The places whose state changed come last, and so lie on top."""
        still, changed = [], []
        pairs = zip(self.groups(level), self.before.groups(level), STILL, NOW, strict=True)
        for now, was, muted, bright in pairs:
            still.append(Group(f"still {now.name}", now.chosen & was.chosen, muted))
            changed.append(Group(f"now {now.name}", now.chosen & ~was.chosen, bright))
        return still + changed

    def naming_order(self, level: Any) -> Array:
        order = super().naming_order(level)
        still = np.any([group.chosen for group in self.drawn_groups(level)[: len(STILL)]], axis=0)
        return order[np.argsort(still[order], kind="stable")]
