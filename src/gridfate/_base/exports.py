"""A package's public names, loaded on first use so that each job starts with only its own code."""

import importlib
from collections.abc import Callable, Mapping
from importlib.util import find_spec
from typing import Any


def on_first_use(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """The package's ``__getattr__``. `homes` has the names in each module, with spaces between."""
    modules = {name: module for module, names in homes.items() for name in names.split()}

    def load(name: str) -> Any:
        if name in modules:
            return getattr(importlib.import_module(f"gridfate.{modules[name]}"), name)
        if name.isidentifier() and not name.startswith("_") and find_spec(f"{package}.{name}"):
            return importlib.import_module(f"{package}.{name}")
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return load
