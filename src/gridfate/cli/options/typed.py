"""Declare each option once, beside its type, so that mypy checks every use of it.

A command's parameter is ``Annotated[its type, a Click parameter]``, or a dataclass of those.
"""

import inspect
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import is_dataclass
from typing import Any

import click

from gridfate.errors import warn


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click keeps the last of a repeated option, and would drop the others in silence."""
        if "--wrap" in args and "wrap" not in (option.name for option in self.params):
            raise click.UsageError(f"{self.name} cannot wrap: flood, grow, shrink and drain can")
        given = Counter(self.make_parser(ctx).parse_args(list(args))[2])
        for option, count in given.items():
            if count > 1 and not (option.multiple or getattr(option, "is_flag", False)):
                warn(f"{option.opts[-1]} is given {count} times, and only the last counts")
        return super().parse_args(ctx, args)


def typed_command(name: str) -> Callable[[Callable[..., None]], click.Command]:
    def make(function: Callable[..., None]) -> click.Command:
        return _Command(
            name,
            params=list(_declared(function)),
            callback=lambda **parsed: _call(function, parsed),
            help=function.__doc__,
        )

    return make


def _hints(target: Callable[..., Any]) -> dict[str, Any]:
    parameters = inspect.signature(target).parameters
    return {name: parameter.annotation for name, parameter in parameters.items()}


def _declared(target: Callable[..., Any]) -> Iterator[click.Parameter]:
    for hint in _hints(target).values():
        yield from _declared(hint) if _is_group(hint) else hint.__metadata__


def _call(target: Callable[..., Any], parsed: dict[str, Any]) -> Any:
    return target(
        **{
            name: _call(hint, parsed) if _is_group(hint) else parsed[hint.__metadata__[0].name]
            for name, hint in _hints(target).items()
        }
    )


def _is_group(hint: object) -> bool:
    return isinstance(hint, type) and is_dataclass(hint)
