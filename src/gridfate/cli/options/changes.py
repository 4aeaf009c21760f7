"""``--edit`` and ``--compare``, which every command on real ground takes."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, NamedTuple

import click

from gridfate.cli.options.kinds import parse_number, switch
from gridfate.cli.options.places import files_among

RULES = ("to", "by", "at-least", "at-most")


class Edit(NamedTuple):
    place: str
    rule: str  # As `gf.edit` names it.
    amount: float | str
    typed: str


def _edits(_: click.Context, __: click.Parameter, pairs: tuple[tuple[str, str], ...]) -> list[Edit]:
    edits = []
    for place, typed in pairs:
        rule, _equals, text = (part.strip() for part in typed.partition("="))
        if rule.lower().replace("_", "-") not in RULES or not text:
            forms = f"{', '.join(f'{name}=' for name in RULES)} and then a number or a column"
            raise click.BadParameter(f"after the file, expected one of {forms}, not {typed!r}")
        amount: float | str = text
        with suppress(ValueError):
            amount = parse_number(text)
        edits.append(Edit(place, rule.lower().replace("-", "_"), amount, typed))
    return edits


def edits_option(flag: str, description: str) -> click.Option:
    return click.Option(
        [flag], nargs=2, multiple=True, metavar="FILE RULE", callback=_edits, help=description
    )


@dataclass(frozen=True)
class Changes:
    """What if the ground were otherwise?"""

    edits: Annotated[
        list[Edit],
        edits_option(
            "--edit", "Change the cells of some shapes: at-least=crest, at-most=-1, by=10, to=41."
        ),
    ]
    compare: Annotated[bool, switch("--compare", "Answer without the changes too.")]

    def inputs(self) -> list[str]:
        return files_among(edit.place for edit in self.edits)

    def check(self, culverts: tuple[str, ...] | None = None) -> None:
        """`culverts` is ``None`` for a command that takes none."""
        if self.compare and not (self.edits or culverts):
            others = "" if culverts is None else " or --culverts"
            raise click.UsageError(f"--compare needs --edit{others}")
