"""The ``gridfate`` command. Each subcommand is a module, imported only when it is used."""

import atexit
import gc
import importlib
import os
import signal
import sys
import warnings
from typing import Any

import click

import gridfate as gf
from gridfate.cli.terminal import say, show_warning, warned, worded

COMMANDS = (
    "erode",
    "grow",
    "flood",
    "shrink",
    "connect",
    "drain",
    "route",
    "rain",
    "solve",
    "explain",
    "generate",
    "check",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = importlib.import_module(f"{__name__}.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Turn every expected failure into one line, and every warning too."""
        with warnings.catch_warnings():
            warnings.simplefilter("always", gf.InputWarning)
            warnings.showwarning = show_warning
            warned.clear()
            try:
                return super().invoke(ctx)
            except KeyboardInterrupt:
                say("interrupted")
                ctx.exit(130)
            except BrokenPipeError:
                raise  # Click ends quietly when a reader such as `head` has had enough.
            except click.exceptions.NoArgsIsHelpError:
                raise
            except click.UsageError as error:
                cause = " ".join(error.format_message().split())
            except (gf.InputError, gf.MissingExtraError) as error:
                cause = worded(error)
            except OSError as error:
                named = error.filename and error.strerror
                cause = f"{os.fsdecode(error.filename)}: {error.strerror}" if named else str(error)
            except MemoryError as error:
                cause = f"out of memory. {error}"
        say(f"error: {cause}")
        raise SystemExit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(gf.__version__, prog_name="gridfate")
def cli() -> None:
    """When does a grid split, when does it merge, where does it drain?"""


def main() -> None:
    # Imports make many objects and no garbage, and at the end all memory goes anyway.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # A narrow locale must not turn an answer into a crash.
            stream.reconfigure(errors="backslashreplace")
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    cli(prog_name="gridfate")
