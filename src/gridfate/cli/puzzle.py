"""What the commands for the contest problems share."""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

import gridfate as gf
from gridfate.cli.options import together
from gridfate.cli.terminal import say
from gridfate.judge.formats import MOST_BYTES
from gridfate.judge.problems import as_problem

problem_argument = click.argument("problem", callback=lambda _, __, name: as_problem(name).name)
file_argument = click.argument("file", default="-")
case_options = together(
    click.option("--seed", type=click.IntRange(0), default=0, help="Default: 0."),
    click.option("--size", type=int, metavar="N", help="The side of the grid."),
    click.option(
        "--shape", "shapes", multiple=True, help="As `generate --list-shapes` names them."
    ),
)


@contextmanager
def reading(file: str) -> Iterator[bytes]:
    """The bytes of a file or of standard input. Errors in the block name the file."""
    try:
        if file != "-":
            if Path(file).stat().st_size > MOST_BYTES:
                raise gf.InputError(f"the input is over the limit of {MOST_BYTES:,} bytes")
            with Path(file).open("rb") as stream:
                yield _read(stream)
        else:
            if sys.stdin.isatty():
                say("reading standard input: paste the input, then press Ctrl-D")
            yield _read(sys.stdin.buffer)
    except gf.InputError as error:
        raise gf.InputError(str(error) if file == "-" else f"{file}: {error}") from None


def _read(stream: BinaryIO) -> bytes:
    """Read to the end, or to just past the limit: a pipe may never end."""
    pieces = iter(lambda: stream.read(1 << 24), b"")
    return b"".join(itertools.islice(pieces, (MOST_BYTES >> 24) + 1))
