"""The pictures of a flood."""

from typing import TYPE_CHECKING, Any

from gridfate._domain import PlaceLike
from gridfate._engine.sweep.protocols import WaterSolver
from gridfate._engine.sweep.water import Water
from gridfate._geo.georef import Georef
from gridfate._geo.grid_result import check_picture
from gridfate._geo.heights import Heights
from gridfate.grid import Number, as_number
from gridfate.history import History

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from gridfate._scenes.focus import Focus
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

        Returns
        -------
        matplotlib.figure.Figure
            A new figure, or that of `ax`.
        """
        from gridfate.plot.figures import draw

        check_picture(georef, title)
        at = None if at is None else as_number(at, "at")
        focus = self._focus(between, origin)
        return draw(self._storyboard(georef, focus, places, mainland).still(at, title), ax)

    def _storyboard(
        self,
        georef: Georef | None,
        focus: "Focus",
        places: PlaceLike | None = None,
        mainland: PlaceLike | None = None,
    ) -> "Storyboard":
        from gridfate._scenes.coast import Coast

        if len(self.shape) == 3:
            given = {"places": places, "mainland": mainland}.items()
            marked = {
                name: self._domain.places(place) for name, place in given if place is not None
            }
            return super()._storyboard(georef, focus._replace(marked=marked))
        water, spacing = self._water, self._spacing
        assert isinstance(water, Water)
        if georef and not self.georef:
            spacing = spacing.placed(georef)
        georef = georef or self.georef
        if focus.origin is not None and not self.shrinking and water.sea is None:
            water = Water(water.surface, focus.origin.flat(), water.missing, shrinking=False)
        coastal = water.sea is not None or places is not None or mainland is not None
        if not (coastal or (georef and self.shrinking)):
            return super()._storyboard(georef, focus)
        listed = None if places is None else self._domain.places(places)
        held = focus.origin if self.shrinking else None
        held = held if mainland is None else self._domain.places(mainland)
        coast = Coast(water, spacing, georef, focus, listed, held)
        if self._heights.unit:
            coast.unit = f" ({self._heights.unit})"
        return coast
