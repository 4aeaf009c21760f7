"""What gridfate raises and warns."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the first place at fault."""


class InputWarning(UserWarning):
    """Input that has an answer, but may not be what was meant."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message gives the command that installs it."""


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
