"""What the commands for the contest problems share."""

import itertools
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Annotated, BinaryIO

import click

import gridfate as gf
from gridfate import judge
from gridfate.cli.options import kinds
from gridfate.cli.terminal import say
from gridfate.errors import blaming, quote


def _size(_: click.Context, __: click.Parameter, text: str | None) -> int | tuple[int, int] | None:
    if text is None:
        return None
    rows, by, cols = text.lower().replace("\u00d7", "x").partition("x")  # Or a times sign.
    try:
        return (int(rows), int(cols)) if by else int(rows)
    except ValueError:
        raise click.BadParameter(f"expected a size such as 10 or 5x7, not {quote(text)}") from None


Problem = Annotated[
    str, click.Argument(["problem"], callback=lambda _, __, name: judge.problem_name(name))
]
File = Annotated[str, click.Argument(["file"], default="-")]
Seed = Annotated[
    int, click.Option(["--seed"], type=click.IntRange(0), default=0, help="Default: 0.")
]
Size = Annotated[
    int | tuple[int, int] | None,
    click.Option(
        ["--size"], callback=_size, metavar="N|RxC", help="The side, or rows and columns: 5x7."
    ),
]
Lang = Annotated[
    str,
    click.Option(
        ["--lang"],
        type=click.Choice(["en", "ko"], case_sensitive=False),
        default="en",
        envvar="GRIDFATE_LANG",
        show_envvar=True,
        help="English, or Korean (한국어), which a language model wrote.",
    ),
]
Page = Annotated[str | None, kinds.file("--page", "Write a web page that steps through it: .html.")]
Overwrite = Annotated[bool, kinds.switch("--overwrite", "Replace output files that exist.")]
Shapes = Annotated[
    tuple[str, ...],
    click.Option(["--shape"], multiple=True, help="As `generate --list-shapes` names them."),
]


@contextmanager
def reading(file: str) -> Iterator[bytes]:
    """The bytes of a file or of standard input. Errors in the block name the file."""
    with nullcontext() if file == "-" else blaming(file):
        if file != "-":
            if Path(file).stat().st_size > judge.MOST_BYTES:
                raise gf.InputError(f"the input is over the limit of {judge.MOST_BYTES:,} bytes")
            with Path(file).open("rb") as stream:
                yield _read(stream)
        else:
            if sys.stdin is None:
                raise gf.InputError("standard input: it is closed")
            if sys.stdin.isatty():
                say("reading standard input: paste the input, then press Ctrl-D")
            yield _read(sys.stdin.buffer)


def _read(stream: BinaryIO) -> bytes:
    """Read to the end, or to just past the limit: a pipe may never end."""
    pieces = iter(lambda: stream.read(1 << 24), b"")
    return b"".join(itertools.islice(pieces, (judge.MOST_BYTES >> 24) + 1))
