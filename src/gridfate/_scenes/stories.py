"""The titles, legends and colours that differ between `erode`, `grow`, `flood` and `shrink`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gridfate._engine.sweep.pieces import PieceSolver, first_year_of_one
from gridfate._scenes import colours
from gridfate._scenes.counts import when
from gridfate.grid import NEVER, Array


class Story(NamedTuple):
    """What one job's pictures say and show by default."""

    deciding: Any  # The moment that is shown unless another is asked for,
    answer: str | None  # and its title, unless that is as any other moment's.
    change: str  # The legend for the cells that change at the moment shown.
    rest: tuple[str, str] | None = None  # The colour and legend of the cells that are not present.
    palette: Array = colours.PIECES
    fading: bool = False  # Whether cells that come after the start are paler.
    unit: str | None = None  # Of its times.
    numbers: Callable[[Any], Array] | None = None  # What a small map's cells read, if not a time.


def erosion_story(solver: PieceSolver, heights_at: Callable[[Any], Array]) -> Story:
    """The first split."""
    years = solver.events["time"]
    year = int(years[0]) if len(years) else 0
    answer = f"First split in year {year}" if len(years) else "Never splits"
    return Story(year, answer, "melts this year", (colours.GONE, "melted"), numbers=heights_at)


def growth_story(solver: PieceSolver) -> Story:
    """The last merge."""
    years, united = solver.events["time"], first_year_of_one(solver.steps)
    year = int(years[-1]) if len(years) else 0
    if united is None:
        answer = f"Never one piece: {solver.count_at(NEVER):,} remain from year {year} on"
    else:
        answer = f"All one piece in year {united}"
    return Story(year, answer, "settled this year", fading=True)


def flood_story(solver: PieceSolver) -> Story:
    level, answer = _most_even(solver)
    if solver.clock.shrinking:
        return Story(level, answer, "floods at this level", (colours.WATER, "water"), colours.LAND)
    return Story(level, answer, "floods at this level", (colours.GONE, "land"))


def shrinking_story(solver: PieceSolver, unit: str | None) -> Story:
    rest = colours.NARROW, "too narrow"
    radius, answer = _most_even(solver)
    answer += f" {unit}" if unit and len(solver.events) else ""
    return Story(radius, answer, "closes at this radius", rest, unit=unit)


def _most_even(solver: PieceSolver) -> tuple[Any, str]:
    """The time and title of the event with the largest second part, or else of most pieces."""
    events, (_, levels, counts), clock = solver.events, solver.steps, solver.clock
    noun = "split" if clock.shrinking else "merge"
    if len(events):
        level = events["time"][events["second"].argmax()].item()
        answer = f"Largest {noun} {when(clock, level)}"
    else:
        answer, level = f"Never {noun}s", clock.start if len(levels) else 0
        if counts.any():
            level = levels[counts.argmax()].item()
    return level, answer
