"""Messages and progress, which go to standard error."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

import gridfate as gf
from gridfate.errors import Message, Parameter

QUIET_SECONDS = 0.7  # Work that ends sooner shows no bar.
COMPILING = "compiling kernels for this machine; this takes a few seconds, once"
# The flags that are not named as their parameters.
FLAGS = {"radius": "snap", "areas": "area-column (km²)", "before": "compare"}

warned: list[str] = []  # In this run.


def printable(text: str) -> str:
    """Text from a file or its name, with nothing that a terminal would act on."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def _flag(parameter: Parameter) -> str:
    name, value = FLAGS.get(parameter.name, parameter.name.replace("_", "-")), parameter.value
    if name == "wrap" and isinstance(value, int):  # Only a map is advised to.
        return f"--wrap {'yxx'[value]}"
    if name == "sealed" and isinstance(value, tuple):
        return "--sealed " + ",".join(one if one == "nodata" else "zyx"[one] for one in value)
    if name == "nodata" and value == ():
        return "--nodata none"
    if value is None or value is True:
        return f"--{name}"
    return f"--no-{name}" if value is False else f"--{name} {value}"


def worded(message: object) -> str:
    """The library names parameters, where someone at a command line needs flags."""
    return message.spelled(_flag) if isinstance(message, Message) else str(message)


def wants_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


def say(message: str) -> None:
    click.echo(printable(message), file=sys.stderr)


def show_warning(message: object, *_: object, **__: object) -> None:
    if (text := worded(message)) not in warned:
        warned.append(text)
        say(f"warning: {text}")


class _Display:
    def __init__(self) -> None:
        self.started = time.monotonic()
        self.lock = threading.Lock()
        self.told_of_compiling = False
        self.bar: Any = None

    def __call__(self, stage: str, fraction: float | None) -> None:
        with self.lock:
            if stage == "compiling":
                if not self.told_of_compiling:
                    say(COMPILING)
                self.told_of_compiling = True
            elif sys.stderr.isatty() and time.monotonic() - self.started > QUIET_SECONDS:
                self.bar = self.bar or _new_bar()
                self.bar.update(self.bar.task_ids[0], description=stage, completed=fraction or 0)


def _new_bar() -> Any:
    from rich import console, progress  # Short runs skip this import.

    bar = progress.Progress(
        progress.SpinnerColumn(finished_text=" "),
        progress.TextColumn("{task.description:<18}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=console.Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=1)
    bar.start()
    return bar


@contextmanager
def progress() -> Iterator[None]:
    """Show a bar for long work on a terminal, and say when kernels are being compiled."""
    display = _Display()
    try:
        with gf.watch(display):
            yield
    finally:
        if display.bar:
            display.bar.stop()
