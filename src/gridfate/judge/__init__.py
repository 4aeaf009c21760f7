"""The three contest problems, in the judge's own formats: solve, explain, generate and check."""

import importlib
from typing import TYPE_CHECKING, Any

from gridfate.judge.problems import solve

if TYPE_CHECKING:
    from gridfate.judge.checking import Report, check
    from gridfate.judge.explanations import explain
    from gridfate.judge.generating import generate, list_shapes, write_suite

__all__ = ["Report", "check", "explain", "generate", "list_shapes", "solve", "write_suite"]

_HOMES = {"Report": "checking", "check": "checking", "explain": "explanations"}


def __getattr__(name: str) -> Any:
    """Load the rest on first use, so that `solve` starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES.get(name, 'generating')}"), name)
