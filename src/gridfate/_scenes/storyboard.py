"""The pieces of a history at one moment, or at several in turn."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from gridfate import runtime
from gridfate._engine.sweep.pieces import PieceSolver
from gridfate._geo.georef import Georef
from gridfate._geo.places import Places
from gridfate._scenes.colours import CHANGING, HATCH, WALL, Lineage, as_hex, by_size
from gridfate._scenes.counts import count_curve, when
from gridfate._scenes.focus import Focus, Moment, Neck, main_neck
from gridfate._scenes.overlays import PlaceMap
from gridfate._scenes.scene import Bar, Curve, Layer, Marks, Overlay, Scene, Symbol, Texts
from gridfate._scenes.stories import Story
from gridfate._scenes.windows import SMALL, in_view, is_small, sides, whole_map
from gridfate.grid import Array, Mask

CLOSE_UP = (7, 10)  # Rows and columns shown on each side of the neck.
FOCI: dict[str, Symbol] = {"first place": "spot", "second place": "triangle", "origin": "square"}


class Storyboard:
    """The scenes of one history: a single picture, or the frames of an animation.

    A moment's *tints* are an index into the story's palette for each label. A *span* is further
    times that its curve and colour bar must cover, so that they hold still between frames.
    """

    def __init__(
        self,
        solver: PieceSolver,
        story: Story,
        georef: Georef | None,
        missing: Mask | None,
        walls: Mask | None,
        focus: Focus,
    ) -> None:
        self.solver, self.story, self.georef, self.focus = solver, story, georef, focus
        self.missing, self.walls = missing, walls
        self.window = focus.zoom or whole_map(solver.shape)
        self._own_neck: Neck | None = None
        if focus.between:
            self._tell_of(*focus.between)

    def _tell_of(self, a: Places, b: Places) -> None:
        """Make the deciding moment that at which two places part or join."""
        solver = self.solver
        if cell := solver.neck(a.flat(), b.flat()):
            time = solver.critical_time(a.flat(), b.flat())
            verb, then = "part" if solver.clock.shrinking else "join", when(solver.clock, time)
            then += f" {self.story.unit}" if self.story.unit else ""
            who = f"{_name(a, 'One place')} and {_name(b, 'the other')}"
            self.story = self.story._replace(deciding=time, answer=f"{who} {verb} {then}")
            self._own_neck = Neck(cell, f"The neck, where they {verb} {then}")

    def neck_at(self, time: Any) -> Neck | None:
        return self._own_neck if self.focus.between else main_neck(self.solver, time)

    def still(self, at: Any, title: str | None) -> Scene:
        """The deciding moment, or the one `at` a time, with a close-up of its neck."""
        time = self.story.deciding if at is None else at
        moment = Moment(self.solver, time, self.neck_at(time), apart=at is None)
        if title is None:
            title = (self.story.answer if at is None else None) or self.caption(moment)
        tints = self._focused(moment, by_size(moment.sizes))
        scene = self._map(moment, tints, title)
        if moment.neck is None or scene.window is None or max(sides(scene.window)) <= 2 * SMALL:
            return scene
        if not in_view(scene.window, *np.array(moment.neck.cell)):
            return scene
        return scene._replace(close_up=self._close_up(moment, tints, moment.neck, scene.bar))

    def frame_times(self, frames: int, until: Any) -> list[Any]:
        """At most `frames` times up to the end or to `until`, with the deciding one."""
        scale, clock = self.solver.scale, self.solver.clock
        keys = self.solver.keys[~scale.is_timeless(self.solver.keys)]
        if until is not None:
            present = keys <= scale.last_present(until)
            keys = keys[~present if clock.shrinking else present]
            self.story = self.story._replace(deciding=until, answer=None)
        if clock.whole:
            last = np.abs(keys).max(initial=0)
            spread = np.linspace(clock.start, last, frames - 1).round().astype(int)
        elif len(keys):  # Quantiles, so that each frame changes about as much as the next.
            sample = np.append(keys[:: max(1, len(keys) // 100_000)], [keys.min(), keys.max()])
            levels = np.unique(scale.times(sample))
            spread = levels[np.linspace(0, len(levels) - 1, frames - 2).round().astype(int)]
        else:
            spread = np.zeros(0)
        return sorted({clock.start, *spread.tolist(), self.story.deciding})

    def frames(self, times: list[Any]) -> Iterator[Scene]:
        """A scene for each time, in which pieces keep their colours from one to the next."""
        lineage = Lineage()
        for time in runtime.in_turn("drawing frames", times):
            deciding = time == self.story.deciding
            neck = self.neck_at(time) if deciding else None
            moment = Moment(self.solver, time, neck, apart=False)
            tints = lineage.colours(self._shown(moment.labels), moment.sizes)
            tints = self._focused(moment, tints) if self.focus.origin else tints
            answer = self.story.answer if deciding and len(self.solver.events) else None
            yield self._map(moment, tints, answer or self.caption(moment), times)

    def _shown(self, raster: Array) -> Array:
        return raster[self.window].copy()

    def _focused(self, moment: Moment, tints: Array) -> Array:
        """The pieces that hold the places in focus keep the first colours to themselves."""
        places = [self.focus.origin] if self.focus.origin else self.focus.between or ()
        tints = np.where(tints < len(places), tints + len(places), tints)
        for tint, place in reversed(list(enumerate(places))):
            tints[moment.holding(place)] = tint
        return tints

    def _map(self, moment: Moment, tints: Array, title: str, span: Any = ()) -> Scene:
        shape, bar = self.solver.shape, self.bar(moment, span)
        layers, overlays = self.layers(moment, tints, self.window, bar), self.overlays(moment)
        curve = self.curve(moment, span)
        return Scene(title, shape, self.georef, self.window, layers, overlays, curve, bar=bar)

    def _close_up(self, moment: Moment, tints: Array, neck: Neck, bar: Bar | None) -> Scene:
        shape = self.solver.shape
        rows, cols = (
            slice(max(at - reach, 0), min(at + reach + 1, end))
            for at, reach, end in zip(neck.cell, CLOSE_UP, shape, strict=True)
        )
        layers = self.layers(moment, tints, (rows, cols), bar)
        return Scene(neck.title, shape, self.georef, (rows, cols), layers, [_ring(neck, 20)])

    def caption(self, moment: Moment) -> str:
        return f"{moment.caption} {self.story.unit or ''}".rstrip()

    def bar(self, moment: Moment, span: Any) -> Bar | None:
        return None

    def curve(self, moment: Moment, span: Any) -> Curve:
        curve = count_curve(self.solver.steps, self.solver.clock, moment.time, moment.count, span)
        unit = self.story.unit
        return curve._replace(unit=f"{curve.unit} ({unit})") if unit else curve

    def overlays(self, moment: Moment) -> list[Overlay]:
        small = is_small(self.window)
        overlays: list[Overlay] = [self._numbers(moment)] if small else []
        if moment.neck is not None:
            overlays.append(_ring(moment.neck, 26 if small else 18))
        for name, label, symbol, place in self._foci():
            overlays += PlaceMap(place, self.window).overlays(name, label=label, symbol=symbol)
        return overlays

    def _foci(self) -> Iterator[tuple[str, str, Symbol, Places]]:
        places = *(self.focus.between or (None, None)), self.focus.origin
        for (name, symbol), place in zip(FOCI.items(), places, strict=True):
            if place is not None:
                yield name, _name(place, name), symbol, place
        yield from ((name, name, "diamond", place) for name, place in self.focus.marked.items())

    def layers(self, moment: Moment, tints: Array, window: Any, bar: Bar | None) -> list[Layer]:
        """The pieces in their colours, then the cells that are in no piece, by why they are not."""
        keys, labels = self.solver.keys[window], moment.labels[window]
        pixels = self.story.palette[tints[labels]]
        pixels[labels == 0] = 255
        if self.story.fading and moment.last > 0:
            pixels[keys > 0, :3] = 255 - (255 - pixels[keys > 0, :3]) // 2
        known = np.ones(keys.shape, np.bool_) if self.missing is None else ~self.missing[window]

        # Each cell outside a piece takes the last of these that fits it.
        others = []
        if self.story.rest:
            others.append(Layer(keys != self.solver.scale.absent, *self.story.rest))
        too_small = f"pieces under {self.solver.min_size:,} cells"
        others.append(Layer(keys <= moment.labelled, HATCH, too_small))
        if moment.at_neck:
            others.append(Layer(keys == moment.changing, CHANGING, self.story.change))
        if self.walls is not None:
            others.append(Layer(self.walls[window], WALL, "wall"))
        bare, shown = labels == 0, []
        for layer in reversed(others):
            if (layer.cells & bare).any():
                shown.append(layer._replace(cells=layer.cells & bare))
                bare &= ~layer.cells
        if self.focus.origin:  # Only for the legend.
            label = f"joined to {_name(self.focus.origin, 'the origin')}"
            shown.append(Layer(np.zeros_like(bare), as_hex(self.story.palette[0]), label))
        return [Layer(known, pixels), *reversed(shown)]

    def _numbers(self, moment: Moment) -> Texts:
        solver, window = self.solver, self.window
        keys, numbers = solver.keys[window], self.story.numbers
        values = numbers(moment.time)[window] if numbers else solver.scale.reals(keys)
        rows, cols = np.nonzero(keys <= moment.last if solver.clock.whole else ~np.isnan(values))
        texts = [f"{float(value):.4g}" for value in values[rows, cols]]
        return Texts(rows + window[0].start, cols + window[1].start, texts)


def _name(place: Places, otherwise: str) -> str:
    return place.names[0] if len(place) == 1 and place.columns else otherwise


def _ring(neck: Neck, size: float) -> Marks:
    rows, cols = np.array([neck.cell]).T
    return Marks("neck", rows, cols, "ring", size, neck.label, leading=True)
