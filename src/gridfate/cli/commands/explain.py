"""``gridfate explain``."""

import click

from gridfate import judge
from gridfate.cli.options.puzzle import File, Lang, Problem, reading
from gridfate.cli.options.typed import typed_command
from gridfate.cli.terminal import progress, wants_colour


@typed_command("explain")
def command(problem: Problem, file: File, lang: Lang) -> None:
    """Explain a contest problem's answer, step by step.

    PROBLEM is iceberg (2573, 빙산), civilization (14868, 문명) or piper (16724, 피리). FILE is
    standard input by default.

    \b
    Examples:
      gridfate explain iceberg examples/iceberg.txt
      gridfate explain 빙산 examples/iceberg.txt --lang ko
    """
    with reading(file) as data, progress():
        text = judge.explain(problem, data, colour=wants_colour(), lang=lang)
    click.echo(text)
