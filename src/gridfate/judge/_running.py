"""Run someone's program on an input, and survive whatever it does. This is no sandbox."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from gridfate.errors import InputError
from gridfate.judge import _keeper
from gridfate.judge._keeper import MEGABYTE, Order, Run
from gridfate.judge._languages import BY_ENDING

USUAL_STACK = 8  # Megabytes, as Linux gives them.


class Runner:
    """A temporary folder, and the process that runs programs for us."""

    def __init__(self, folder: Path, process: "subprocess.Popen[str]") -> None:
        self.folder, self._process = folder, process

    def run(self, order: Order, text: str = "") -> Run:
        """Run a command without a shell. None of its processes is left afterwards."""
        (self.folder / "input").write_bytes(text.encode())
        assert self._process.stdin
        assert self._process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(order), file=self._process.stdin, flush=True)
        reply = json.loads(self._process.stdout.readline() or '"the process that watches it ended"')
        if isinstance(reply, str):
            name = order.command[0]
            raise InputError(f"cannot run {name!r}: {reply}.{_advice(name)}")
        return Run(*reply)


@contextmanager
def open_runner() -> Iterator[Runner]:
    with tempfile.TemporaryDirectory(prefix="gridfate-") as name:
        folder = Path(name).resolve()
        process = subprocess.Popen(
            [sys.executable, "-P", _keeper.__file__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TMPDIR": str(folder)},  # A compiler that is stopped leaves files.
            start_new_session=True,  # Ctrl-C is for us: the keeper has yet to clean up.
        )
        try:
            yield Runner(folder, process)
        finally:
            process.communicate()  # Unlike `with`, this waits for it after Ctrl-C too.


def stack_for(megabytes: float) -> int:
    """A stack as large as the memory limit, or as near to that as this machine allows."""
    if sys.platform == "win32":
        return 1  # The program's own header sets it, and this is the usual one.
    import resource

    # Each new thread reserves as much, and a reservation as large as the memory is refused.
    most = psutil.virtual_memory().total // 4
    if (hard := resource.getrlimit(resource.RLIMIT_STACK)[1]) != resource.RLIM_INFINITY:
        most = min(most, hard)
    return int(min(max(megabytes, USUAL_STACK), most // MEGABYTE))


def _advice(name: str) -> str:
    if " " in name and not os.path.lexists(name):
        return " There is no shell, so leave out the quotes around the command."
    if name.endswith(".py"):
        return f" Try: -- python {name}"
    if Path(name).name == name and shutil.which(f"./{name}"):
        return f" Try: -- ./{name}"
    if Path(name).suffix and Path(name).is_file():
        return f" A source file comes alone, and ends in one of {', '.join(BY_ENDING)}."
    return ""
