"""Axes by their names, as for ``--wrap``."""

from collections.abc import Sequence
from typing import Annotated

import click

AXES = {"x": -1, "y": -2, "z": -3}  # Along a row, down the rows, and through the planes.


def _names(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> tuple[str, ...]:
    names = {name for text in texts for name in text.lower().replace(",", "") or "?"}
    if not names <= AXES.keys():
        raise click.BadParameter(f"expected x, y or z, or several such as x,y, not {texts[-1]!r}")
    return tuple(sorted(names))


def axes_option(flag: str, description: str) -> click.Option:
    description += " It may be repeated."
    return click.Option([flag], multiple=True, metavar="x|y|z", callback=_names, help=description)


Wrapping = Annotated[tuple[str, ...], axes_option("--wrap", "Join the two ends of an axis.")]


def wrapped_axes(names: Sequence[str], volume: bool, flag: str = "--wrap") -> tuple[int, ...]:
    if "z" in names and not volume:
        raise click.UsageError(f"{flag} z needs --volume")
    return tuple(AXES[name] for name in names)


def wrap_note(names: Sequence[str]) -> list[str]:
    return [f"the ends of {' and '.join(names)} are joined"] if names else []
