"""A supervisor that starts each run, measures it and ends it: ``python _keeper.py FOLDER``.

It is a process of its own for two reasons. A child inherits its parent's peak memory, and ours is
large. And when its input closes, however the check ended, it is still there to end the program
and remove the folder. It imports nothing of gridfate, which would make it large too.
"""

import ctypes
import json
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from threading import Thread
from typing import IO, NamedTuple

import psutil

MEGABYTE = 1 << 20
MOST_OUTPUT = MEGABYTE  # A right answer is one number, so this much is a flood.
ERRORS_KEPT = 1 << 18  # Enough to reach back past the longest Java stack trace.
TICK = 0.02
PR_SET_CHILD_SUBREAPER = 36


class Order(NamedTuple):
    """A request to run one command, with its limits."""

    command: list[str]
    seconds: float  # Of CPU time.
    idle_seconds: float  # Asleep or blocked. Waiting for a turn on a busy machine is neither.
    megabytes: float
    stack: int | None = None  # In megabytes.
    folder: str | None = None
    merged: bool = False  # Whether errors go to the output, which keeps their beginning.


class Run(NamedTuple):
    output: str
    errors: str  # The end of standard error.
    exit_code: int
    seconds: float  # The CPU time of all its processes.
    megabytes: float  # The peak of the largest.
    stalled: bool
    flooded: bool


class _Watch:
    """A running program, and what it has used so far."""

    def __init__(self, order: Order, source: Path) -> None:
        self.order, self.output, self.errors = order, bytearray(), bytearray()
        self.seconds = self.reaped_seconds = self.idle_seconds = self.megabytes = 0.0
        self.sampled = time.monotonic()
        # With a file as its input, a program that never reads cannot block us.
        with source.open("rb") as stdin:
            self.process = subprocess.Popen(
                order.command,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if order.merged else subprocess.PIPE,
                bufsize=0,
                cwd=order.folder,
                start_new_session=True,
                preexec_fn=None if sys.platform == "win32" else partial(_set_limits, order.stack),
            )

    def run(self) -> Run:
        readers = [
            Thread(target=self._drain, args=(pipe,), daemon=True)
            for pipe in (self.process.stdout, self.process.stderr)
            if pipe
        ]
        try:
            for reader in readers:
                reader.start()
            pause = 0.001
            while not self._reap(wait=False) and not self._is_over():
                _pause(pause)
                pause = min(pause * 1.3, TICK)
                if time.monotonic() - self.sampled >= TICK:
                    self._sample()
        finally:
            self._end()
        for reader in readers:
            reader.join(5)  # Off Linux, a child that left the group may hold a pipe for ever.
        return Run(
            self.output.decode(errors="replace"),
            self.errors.decode(errors="replace"),
            self.process.returncode,
            max(self.seconds, self.reaped_seconds),
            self.megabytes,
            self.idle_seconds > self.order.idle_seconds,
            len(self.output) > MOST_OUTPUT,
        )

    def _is_over(self) -> bool:
        return (
            self.seconds > self.order.seconds
            or self.idle_seconds > self.order.idle_seconds
            or self.megabytes > self.order.megabytes
            or len(self.output) > MOST_OUTPUT
        )

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := pipe.read(1 << 16):
                if pipe is self.process.stderr:
                    self.errors += chunk
                    del self.errors[:-ERRORS_KEPT]
                elif len(self.output) <= MOST_OUTPUT:
                    self.output += chunk

    def _sample(self) -> None:
        seconds, runnable, now = self.reaped_seconds, False, time.monotonic()
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.Error), process.oneshot():
                seconds += sum(process.cpu_times()[:4])  # Its own, and its ended children's.
                self.megabytes = max(self.megabytes, process.memory_info().rss / MEGABYTE)
                # Only Linux tells a process that waits for a core from one that sleeps.
                runnable |= sys.platform == "linux" and process.status() == psutil.STATUS_RUNNING
        if seconds <= self.seconds and not runnable:
            self.idle_seconds += now - self.sampled
        self.seconds, self.sampled = max(self.seconds, seconds), now

    def _reap(self, wait: bool) -> bool:
        """Take the exact figures of the children that have ended, and say if the program has."""
        if sys.platform == "win32":
            return (self.process.wait() if wait else self.process.poll()) is not None
        with suppress(ChildProcessError):
            while (ended := os.wait4(-1, 0 if wait else os.WNOHANG))[0]:
                child, status, usage = ended
                self.reaped_seconds += usage.ru_utime + usage.ru_stime
                peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
                self.megabytes = max(self.megabytes, peak / MEGABYTE)
                if child == self.process.pid:
                    self.process.returncode = os.waitstatus_to_exitcode(status)
                wait = False
        return self.process.returncode is not None

    def _end(self) -> None:
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        while family := psutil.Process().children(recursive=True):
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            self._reap(wait=True)
        self._reap(wait=True)


def _set_limits(stack: int | None) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if stack:
            _, most = resource.getrlimit(resource.RLIMIT_STACK)
            with suppress(ValueError, OSError):  # Not every system lets it grow.
                resource.setrlimit(resource.RLIMIT_STACK, (stack * MEGABYTE, most))


def _pause(seconds: float) -> None:
    """Sleep, but exit if our input becomes readable: during a run, that means it was closed."""
    if sys.platform == "win32":
        time.sleep(seconds)
    elif select.select([sys.stdin], [], [], seconds)[0]:
        raise SystemExit


def _serve(folder: Path) -> None:
    """Answer each `Order` with a `Run`, or with why it could not start, as lines of JSON."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "linux":  # Orphans become our children, even those that left the group.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        for line in sys.stdin:
            try:
                watch = _Watch(Order(*json.loads(line)), folder / "input")
            except (OSError, ValueError) as error:
                print(json.dumps(getattr(error, "strerror", str(error))), flush=True)
            else:
                print(json.dumps(watch.run()), flush=True)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt, BrokenPipeError):
        _serve(Path(sys.argv[1]))
