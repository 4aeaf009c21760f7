"""``gridfate explain``."""

import click

from gridfate import io, judge
from gridfate.cli.options.puzzle import File, Lang, Overwrite, Page, Problem, reading
from gridfate.cli.options.typed import typed_command
from gridfate.cli.outputs import SUFFIXES
from gridfate.cli.terminal import progress, say, wants_colour


@typed_command("explain")
def command(problem: Problem, file: File, lang: Lang, page: Page, overwrite: Overwrite) -> None:
    """Explain a contest problem's answer, step by step.

    PROBLEM is iceberg (2573, 빙산), civilization (14868, 문명) or piper (16724, 피리). FILE is
    standard input by default.

    \b
    Examples:
      gridfate explain iceberg examples/iceberg.txt
      gridfate explain 빙산 examples/iceberg.txt --lang ko --page steps.html
    """
    if page:
        io.check_output(page, overwrite=overwrite, inputs=[file], suffixes=SUFFIXES["--page"])
    with reading(file) as data, progress():
        text = judge.explain(problem, data, colour=wants_colour(), lang=lang)
        if page:
            judge.save_page(problem, data, page, lang=lang, overwrite=overwrite)
    click.echo(text)
    if page:
        say(f"Wrote {page}." if lang == "en" else f"저장한 파일: {page}")
