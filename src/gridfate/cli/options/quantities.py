"""Lengths and areas as people type them: a number, perhaps with a unit."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import click

from gridfate.cli.sizes import Sizes

LENGTHS = {"m": 1.0, "km": 1e3}
AREAS = {"m2": 1.0, "ha": 1e4, "km2": 1e6, "acres": 4046.8564224}
_TYPED = re.compile(r"\s*(inf|[\d.]+(?:e[+-]?\d+)?)\s*(\S*)\s*")
_ONE_NUMBER = re.compile(r",0\d|^\d,\d{3}\b|^\d\d?,\d+ ?k?m$")  # As 20,000, 1,500 or 2,5km.


class Quantity(NamedTuple):
    """In metres or square metres if it was typed with a unit, and otherwise in the grid's own."""

    amount: float
    has_unit: bool
    typed: str

    def on_grid(self, sizes: Sizes) -> float:
        if self.has_unit and not sizes.in_metres:
            raise click.UsageError(
                f"{self.typed} needs the cells' size in metres, which the file does not give. "
                "Pass --crs or --spacing, or leave out the unit."
            )
        return self.amount


def quantity(flag: str, metavar: str, units: Mapping[str, float], description: str) -> click.Option:
    def parse(_: click.Context, __: click.Parameter, text: str | None) -> Quantity | None:
        return None if text is None else _parsed(flag, text, units)

    return click.Option([flag], metavar=metavar, callback=parse, help=description)


def lengths(flag: str, description: str) -> click.Option:
    """One length, or several with commas between."""

    def parse(_: click.Context, __: click.Parameter, text: str | None) -> list[Quantity]:
        if text and _ONE_NUMBER.search(text):
            raise click.BadParameter(
                f"{text!r} may be one number or several. Write one with no commas, or several "
                "with a space after each comma."
            )
        return [_parsed(flag, part, LENGTHS) for part in ([] if text is None else text.split(","))]

    return click.Option([flag], metavar="D,D", callback=parse, help=description)


def _parsed(flag: str, text: str, units: Mapping[str, float]) -> Quantity:
    match = _TYPED.fullmatch(text.lower().replace("²", "2"))
    try:
        number, unit = match.groups() if match else ("", "")
        return Quantity(float(number) * (units[unit] if unit else 1), bool(unit), f"{flag} {text}")
    except (ValueError, KeyError):
        raise click.BadParameter(
            f"expected a number from 0, with no commas and perhaps one of {', '.join(units)}, "
            f"not {text!r}"
        ) from None
