"""A package's public names, loaded on first use so that each job starts with only its own code."""

import importlib
import sys
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import lazy_loader


def from_stub(package: str, file: str) -> tuple[Callable[[str], Any], Callable[[], Any], list[str]]:
    """The ``__getattr__``, ``__dir__`` and ``__all__`` for what ``__init__.pyi`` imports.

    Modules load on first use too. They stay out of ``__all__``, where ``io`` would hide Python's.
    """
    load_name, _, names = lazy_loader.attach_stub(package, file)

    def is_module(name: str) -> bool:
        return name.isidentifier() and name[0] != "_" and bool(find_spec(f"{package}.{name}"))

    def load(name: str) -> Any:
        return importlib.import_module(f"{package}.{name}") if is_module(name) else load_name(name)

    exported = [name for name in names if not is_module(name)]
    return load, lambda: {*vars(sys.modules[package]), *names}, exported
