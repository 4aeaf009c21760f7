"""Run someone's program on an input, and survive whatever it does. This is no sandbox."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from threading import Thread
from typing import IO, NamedTuple

from gridfate.errors import InputError

MOST_OUTPUT = 1 << 20  # A right answer is one number, so this much is a flood.
ERRORS_KEPT = 4000


class Run(NamedTuple):
    output: str
    errors: str  # The end of standard error.
    exit_code: int
    seconds: float
    timed_out: bool
    flooded: bool


def run_program(command: Sequence[str], text: str, seconds: float) -> Run:
    """Run a command without a shell, and end its whole process group afterwards."""
    output, errors = bytearray(), bytearray()

    def on_output(chunk: bytes) -> None:
        output.extend(chunk if len(output) <= MOST_OUTPUT else b"")
        if len(output) > MOST_OUTPUT:
            _end_group(process)

    def on_errors(chunk: bytes) -> None:
        errors[:] = (errors + chunk)[-ERRORS_KEPT:]

    # With a file as its input, a program that never reads cannot block us.
    with tempfile.TemporaryFile() as source:
        source.write(text.encode())
        source.seek(0)
        started, process = time.monotonic(), _start(command, source)
    try:
        pipes = ((process.stdout, on_output), (process.stderr, on_errors))
        readers = [Thread(target=_drain, args=pipe, daemon=True) for pipe in pipes]
        for reader in readers:
            reader.start()
        with suppress(subprocess.TimeoutExpired):
            process.wait(seconds)
        timed_out, taken = process.returncode is None, time.monotonic() - started
    finally:
        _end_group(process)
        process.wait()
    for reader in readers:
        reader.join(0.5)  # A child that left the group may hold a pipe for ever.
    texts = output.decode(errors="replace"), errors.decode(errors="replace")
    return Run(*texts, process.returncode, taken, timed_out, len(output) > MOST_OUTPUT)


def _start(command: Sequence[str], source: IO[bytes]) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, stdin=source, stdout=pipe, stderr=pipe, bufsize=0, start_new_session=True
        )
    except OSError as error:
        name = command[0]
        if name.endswith(".py"):
            advice = f" Try: -- python {name}"
        elif " " in name:
            advice = " There is no shell, so leave out the quotes around the command."
        else:
            advice = f" Try: -- ./{name}" if shutil.which(f"./{name}") else ""
        raise InputError(f"cannot run {name!r}: {error.strerror}.{advice}") from None


def _drain(pipe: IO[bytes], take: Callable[[bytes], None]) -> None:
    with pipe:
        while chunk := pipe.read(1 << 16):
            take(chunk)


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)
