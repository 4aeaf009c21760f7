"""Axes by their names, as for ``--wrap``."""

import re
from collections.abc import Sequence
from typing import Annotated

import click

AXES = {"x": -1, "y": -2, "z": -3}  # Along a row, down the rows, and through the planes.


def axes_option(flag: str, description: str, *words: str) -> click.Option:
    """It takes some `words` besides the axes."""

    def names(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> tuple[str, ...]:
        typed = ",".join(text or "?" for text in texts).lower()
        found = set(re.findall("|".join([*words, "[^,]"]), typed))
        if not found <= {*AXES, *words}:
            expected = f"x, y or z, or several such as {','.join(['x', 'y', *words])}"
            raise click.BadParameter(f"expected {expected}, not {texts[-1]!r}")
        return tuple(sorted(found))

    metavar, description = "|".join([*AXES, *words]), f"{description} It may be repeated."
    return click.Option([flag], multiple=True, metavar=metavar, callback=names, help=description)


Wrapping = Annotated[tuple[str, ...], axes_option("--wrap", "Join the two ends of an axis.")]


def wrapped_axes(names: Sequence[str], volume: bool, flag: str = "--wrap") -> tuple[int, ...]:
    if "z" in names and not volume:
        raise click.UsageError(f"{flag} z needs --volume")
    return tuple(AXES[name] for name in names if name in AXES)


def wrap_note(names: Sequence[str]) -> list[str]:
    return [f"the ends of {' and '.join(names)} are joined"] if names else []
