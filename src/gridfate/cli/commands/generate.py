"""``gridfate generate``."""

from typing import Annotated

import click

from gridfate import judge
from gridfate.cli.options.kinds import positive, string, switch
from gridfate.cli.options.puzzle import Problem, Seed, Shapes, Size
from gridfate.cli.options.typed import typed_command
from gridfate.cli.terminal import printable, progress


@typed_command("generate")
def command(
    problem: Problem,
    seed: Seed,
    size: Size,
    shapes: Shapes,
    list_shapes: Annotated[bool, switch("--list-shapes", "List the problem's shapes.")],
    suite: Annotated[
        str | None, string("--suite", "DIR", "Write NAME.in and NAME.out pairs there instead.")
    ],
    runs: Annotated[int, positive("--runs", "Pairs in a suite. Default: 30.", 30)],
    overwrite: Annotated[bool, switch("--overwrite", "Replace files of the suite that exist.")],
) -> None:
    """Print a legal input for a contest problem, by shape and seed.

    \b
    Examples:
      gridfate generate iceberg --shape lakes --size 6x9 --seed 3
      gridfate generate piper --suite tests && oj test -d tests -c 'python main.py'
    """
    if list_shapes:
        for name, about in judge.list_shapes(problem).items():
            click.echo(f"{name:<16}{about}")
    elif suite is not None:
        with progress():
            names = judge.write_suite(
                problem, suite, seed=seed, runs=runs, shapes=shapes, size=size, overwrite=overwrite
            )
        click.echo(printable(f"Wrote {len(names)} inputs and their answers to {suite}."))
    elif len(shapes) > 1:
        raise click.UsageError("one input has one --shape; several need --suite")
    else:
        with progress():
            text = judge.generate(problem, seed=seed, size=size, shape=next(iter(shapes), "random"))
        click.echo(text, nl=False)
