"""``gridfate generate``."""

import click

from gridfate import judge
from gridfate.cli.puzzle import case_options, problem_argument
from gridfate.cli.terminal import printable, progress


@click.command("generate")
@problem_argument
@case_options
@click.option("--list-shapes", is_flag=True, help="List the problem's shapes.")
@click.option("--suite", metavar="DIR", help="Write NAME.in and NAME.out pairs there instead.")
@click.option("--runs", type=click.IntRange(1), default=30, help="Pairs in a suite. Default: 30.")
@click.option("--overwrite", is_flag=True, help="Replace files of the suite that exist.")
def command(
    problem: str,
    seed: int,
    size: int | None,
    shapes: tuple[str, ...],
    list_shapes: bool,
    suite: str | None,
    runs: int,
    overwrite: bool,
) -> None:
    """Print a legal input for a contest problem, the same for the same seed.

    \b
    Examples:
      gridfate generate iceberg --shape lakes --size 8 --seed 3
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
