"""What gridfate raises and warns, and the words that its messages share."""

import importlib
import inspect
import math
import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import NamedTuple

ROUNDING = 1 + 1e-14  # Three cells of 0.1 are within 0.3.

_blamed: ContextVar[str] = ContextVar("blamed", default="")


class Parameter(NamedTuple):
    """A parameter that a message advises, and the value to give it if that is known."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


class Message(Exception):  # noqa: N818 - warnings derive from it too
    """Words that keep their parameters apart, so that the command line can name flags instead."""

    def __init__(self, *parts: object) -> None:
        super().__init__("".join(map(str, parts)))
        self.parts = parts

    def spelled(self, spell: Callable[[Parameter], str]) -> str:
        """The message, with each parameter written another way.

        Parameters
        ----------
        spell : callable
            Gives the text for a `Parameter`, such as a command's flag.

        Returns
        -------
        str
            The whole message.
        """
        return "".join(spell(p) if isinstance(p, Parameter) else str(p) for p in self.parts)


class InputError(Message, ValueError):
    """Input that cannot be used. The message names the cause and the first place at fault."""


class InputWarning(Message, UserWarning):
    """Input that has an answer, but may not be what was meant."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message gives the command that installs it."""


@contextmanager
def blaming(source: str | os.PathLike[str]) -> Iterator[None]:
    """Put a file's name in front of any `InputError` from the block, and of what it `warn`s."""
    name = "standard input" if os.fspath(source) == "-" else os.fspath(source)
    token = _blamed.set(f"{name}: ")
    try:
        yield
    except InputError as error:
        raise type(error)(f"{name}: ", *error.parts) from None
    except UnicodeError:
        raise InputError(f"{name}: this format needs names in UTF-8, for folders too") from None
    finally:
        _blamed.reset(token)


def warn(*parts: object) -> None:
    """Issue an `InputWarning` at the line that called into the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, level = frame.f_back, level + 1
    warnings.warn(InputWarning(_blamed.get(), *parts), stacklevel=level)


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to get it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.partition('.')[0]}. "
            f'In your gridfate clone, run: pip install ".[{extra}]"'
        ) from error


def quote(text: str, limit: int = 24) -> str:
    """Show a piece of someone's file in a message: short, and with no control characters."""
    return repr(text if len(text) <= limit else text[:limit] + "...")


def plural(count: int, noun: str) -> str:
    """Count something in words: ``1 cell``, ``1,200 cells``."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")


def some_of(names: Sequence[str], count: int) -> str:
    """The first three of so many names, and the number of the rest."""
    listed = ", ".join(map(quote, names[:3]))
    return f"{listed} and {count - 3:,} more" if count > 3 else listed


def percent(share: float) -> str:
    """A share to two digits: ``12%``, ``0.034%``."""
    return f"{float(f'{100 * share:.2g}'):.10f}".rstrip("0").removesuffix(".") + "%"


def distance_words(unit: str, weighted: bool, distance: float) -> str:
    """A distance to five digits or more. It is rounded up, so that a link is within it."""
    if distance == math.inf:
        return "any cost" if weighted else "any distance"
    if distance > 0:
        scale = 10.0 ** min(max(0, 4 - math.floor(math.log10(distance))), 300)
        distance = math.ceil(distance / ROUNDING * scale) / scale
    unit = unit.removesuffix("s") if distance == 1 else unit
    return f"a cost of {distance:,.15g}" if weighted else f"{distance:,.15g} {unit}".rstrip()
