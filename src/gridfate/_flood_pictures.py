"""The pictures and the page of a flood."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from gridfate._domain import PlaceLike, needs_memory
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import Water
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate._geo.heights import Heights
from gridfate._geo.place_values import numbers_for
from gridfate.errors import InputError, Parameter
from gridfate.grid import Number, as_number
from gridfate.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._base.files import PathName
    from gridfate._scenes.focus import Focus
    from gridfate._scenes.reels.histories import Film
    from gridfate._scenes.storyboard import Storyboard


class FloodPictures(History):
    """The members of a `Flooding` that draw it."""

    _water: WaterSolver
    _heights: Heights

    def plot(
        self,
        ax: Any = None,
        *,
        at: Number | None = None,
        georef: Georef | None = None,
        title: str | None = None,
        between: tuple[PlaceLike, PlaceLike] | None = None,
        origin: PlaceLike | None = None,
        places: PlaceLike | None = None,
        mainland: PlaceLike | None = None,
        zoom: PlaceLike | None = None,
        before: "FloodPictures | None" = None,
        floor: ArrayLike | str | None = None,
    ) -> "Figure":
        """Draw the ground as relief and the water by its depth, beside a curve over the levels.

        Parameters
        ----------
        ax, at, georef, title, between, origin : optional
            As for `History.plot`.
        places : Places or GeoDataFrame, optional
            Mark these by their state, with their spill points.
        mainland : place, optional
            Tint the land that is cut off from this.
        zoom : place, optional
            Show only the part of the map round this.
        before : Flooding, optional
            Show what has changed since this flood of the same map: the wet ground, the states of
            the places, and the ground itself. By default, at the level where most ground differs.
        floor : float, array_like or str, optional
            As for `Flooding.report`. Wet places whose floors stay dry get a colour of their own.

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        at = None if at is None else as_number(at, "at")
        focus = self._focus(between, origin, zoom)
        if before is not None:
            self._check_before(before)
        board = self._storyboard(georef, focus, places, mainland, before, floor)
        return draw(board.still(at, title), ax)

    def save_page(
        self,
        path: "PathName",
        *,
        places: PlaceLike | None = None,
        title: str | None = None,
        overwrite: bool = False,
        at: Number | None = None,
        between: tuple[PlaceLike, PlaceLike] | None = None,
        before: History | None = None,
        notes: Sequence[str] = (),
        mainland: PlaceLike | None = None,
        floor: ArrayLike | str | None = None,
    ) -> None:
        """Write a web page on which a slider raises the water.

        Parameters
        ----------
        path, places, title, overwrite, at, between, before, notes : optional
            As for `History.save_page`.
        mainland : place, optional
            Show the land, and the places, that are cut off from this.
        floor : float, array_like or str, optional
            As for `Flooding.report`. A place is then wet once its floor is.
        """
        shown = {"places": places, "mainland": mainland, "floor": floor}
        self._save_page(path, title, overwrite, at, between, before, notes, **shown)

    def _film(self, focus: "Focus", before: Any, **shown: Any) -> "Film":
        from gridfate._scenes.reels.waters import FloodFilm

        places, heights = self._listed(shown["places"]), self._heights
        board = self._storyboard(None, focus, places, shown["mainland"], before, shown["floor"])
        water, metres = self._water_shown(focus), heights.cubic_metres(1.0)
        return FloodFilm(board, self._spacing, places, water, heights.unit, metres)

    def _check_before(self, before: "FloodPictures") -> None:
        from gridfate._scenes.changes import check_before, check_same_grid

        check_before(before, (FloodPictures,), "a Flooding")
        check_same_grid(before, self)
        if before.tiled:
            raise needs_memory(Parameter("before"))
        if len(self.shape) == 3:
            raise InputError(Parameter("before"), " needs a grid of two axes, not a volume")

    def _water_shown(self, focus: "Focus") -> Water:
        """With no sea, water that is followed from an origin comes from there."""
        water = self._water
        assert isinstance(water, Water)
        if focus.origin is None or self.shrinking or water.sea is not None:
            return water
        return Water(water.surface, focus.origin.flat(), water.missing, False, rules=water.rules)

    def _storyboard(
        self,
        georef: Georef | None,
        focus: "Focus",
        places: PlaceLike | None = None,
        mainland: PlaceLike | None = None,
        before: "FloodPictures | None" = None,
        floor: ArrayLike | str | None = None,
    ) -> "Storyboard":
        from gridfate._scenes.changed_coast import ChangedCoast
        from gridfate._scenes.coast import Coast

        if len(self.shape) == 3:
            given = {"places": places, "mainland": mainland}.items()
            marked = {
                name: self._domain.places(place) for name, place in given if place is not None
            }
            return super()._storyboard(georef, focus._replace(marked=marked))
        water, spacing = self._water_shown(focus), self._spacing
        if georef and not self.georef:
            spacing = spacing.placed(georef)
        georef = georef or self.georef
        coastal = any(given is not None for given in (water.sea, places, mainland, before))
        if not (all(self.shape) and (coastal or (georef and self.shrinking))):
            return super()._storyboard(georef, focus)
        listed = None if places is None else self._domain.places(places)
        held = focus.origin if self.shrinking else None
        held = held if mainland is None else self._domain.places(mainland)
        floors = None
        if listed is not None and floor is not None:
            floors = numbers_for(listed, floor, "floor", gaps=True)
        if before is None:
            coast = Coast(water, spacing, georef, focus, listed, held, floors)
        else:
            earlier = before._water_shown(focus)  # noqa: SLF001 - of this same class
            coast = ChangedCoast(
                water, Coast(earlier, spacing, georef, focus, listed, held, floors)
            )
        if self._heights.unit:
            coast.unit = f" ({self._heights.unit})"
        return coast
