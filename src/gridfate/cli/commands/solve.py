"""``gridfate solve``."""

from typing import Annotated

import click

from gridfate import judge
from gridfate.cli.options.kinds import switch
from gridfate.cli.options.puzzle import File, Problem, reading
from gridfate.cli.options.typed import typed_command
from gridfate.cli.terminal import progress


@typed_command("solve")
def command(
    problem: Problem,
    file: File,
    strict: Annotated[bool, switch("--strict", "Make every broken promise of the judge an error.")],
) -> None:
    """Answer a contest problem in the judge's format.

    PROBLEM is iceberg (2573, 빙산), civilization (14868, 문명) or piper (16724, 피리). FILE is
    standard input by default.

    \b
    Examples:
      gridfate solve iceberg examples/iceberg.txt
      gridfate solve 16724 --strict < examples/piper.txt
    """
    with reading(file) as data, progress():
        answer = judge.solve(problem, data, strict=strict)
    click.echo(answer)
