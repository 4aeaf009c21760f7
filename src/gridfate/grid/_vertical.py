"""What a grid's attributes say of its values as heights: their unit, and which way is up."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from gridfate.grid._axes import metres_in

HEIGHT_UNITS = ("m", "cm", "ft", "us-ft")  # Those that a caller can name,
KNOWN_UNITS = (*HEIGHT_UNITS, "km", "dm", "mm", "in", "fathom")  # and that a file can.
_NO_UNIT = ("", "1", "-", "none", "unknown", "unspecified")
# What may follow a unit: "m above sea level", "m a.s.l.", "feet (NAVD88)", "masl", "mAOD", "ft.".
# Not so "m s-1".
_DATUM = re.compile(
    r"([ _,+]+(\(.*\)|(above|below|relative)[ _].*|[a-z.]{3,}[ \d]*)"
    r"|(?<=^m)\.?(a\.?(m\.?)?s\.?l\.?|aod|ahd)|\.)$",
    re.IGNORECASE,
)


class Vertical(NamedTuple):
    """CF's ``units`` and ``positive``, where a grid has them."""

    unit: str | None = None
    positive: str | None = None

    def attributes(self) -> dict[str, Any]:
        """As a file records them. UDUNITS, which CF goes by, has its own name for a survey foot."""
        unit = "US_survey_foot" if self.unit == "us-ft" else self.unit
        return {name: word for name, word in (("units", unit), ("positive", self.positive)) if word}


def vertical_of(attrs: Mapping[Any, Any]) -> Vertical:
    unit, positive = (_word(attrs, name) for name in ("units", "positive"))
    if not positive and _word(attrs, "standard_name").startswith("sea_floor_depth"):
        positive = "down"
    return Vertical(
        None if unit.lower() in _NO_UNIT else unit,
        positive.lower() if positive.lower() in ("up", "down") else None,
    )


def _word(attrs: Mapping[Any, Any], name: str) -> str:
    word = attrs.get(name)
    if isinstance(word, tuple) and len(set(word)) == 1:  # rioxarray gives one for each band.
        word = word[0]
    return word.strip() if isinstance(word, str) else ""


def metres_of(unit: str) -> float | None:
    """The size of a unit of height as a file spells it, or ``None`` if it is no known length."""
    return metres_in(unit, KNOWN_UNITS) or metres_in(_DATUM.sub("", unit), KNOWN_UNITS)
