"""The number of pieces over time, in words and as a curve."""

import math
from collections.abc import Sequence
from typing import Any

from gridfate._engine.clock import Clock
from gridfate._engine.sweep.pieces import Steps
from gridfate._scenes.scene import Curve
from gridfate.errors import plural


def when(clock: Clock, time: Any) -> str:
    """A time in few enough digits for a title."""
    if clock.whole:
        return clock.when(time)
    return "at the start" if time == -math.inf else clock.when(f"{float(time):.7g}")


def counted(count: int, clock: Clock, time: Any) -> str:
    return f"{plural(count, 'piece')} {when(clock, time)}"


def count_curve(
    steps: Steps, clock: Clock, moment: Any, count: int, span: Sequence[Any] = ()
) -> Curve:
    return Curve(*steps, moment, count, clock.unit, clock.whole, clock.start, span)
