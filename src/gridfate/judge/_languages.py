"""How Baekjoon, the online judge, built and ran each language, and what it allowed each."""

import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Allowance(NamedTuple):
    """How a language's limit follows from the problem's."""

    times: int = 1
    plus: int = 0

    def of(self, limit: int) -> int:
        return limit * self.times + self.plus


class Language(NamedTuple):
    name: str
    endings: tuple[str, ...]
    build: tuple[str, ...]  # Run in the folder, where SOURCE is a copy of the file.
    run: tuple[str, ...]
    seconds: Allowance = Allowance()
    megabytes: Allowance = Allowance()


SOURCE, BINARY, MAIN_CLASS = "<source>", "<binary>", "<class>"
_NATIVE = (SOURCE, "-o", BINARY, "-O2", "-lm", "-DONLINE_JUDGE", "-DBOJ")
_PYTHON = (sys.executable, "-I", "-W", "ignore")
# The judge's heap and collector, since they decide how much garbage counts as memory.
_JVM = ("java", "-Xms1024m", "-Xmx1920m", "-XX:+UseSerialGC", "-XX:-UsePerfData")

C = Language("C", (".c",), ("gcc", *_NATIVE, "-std=gnu11"), (BINARY,))
CPP = Language("C++", (".cpp", ".cc", ".cxx"), ("g++", *_NATIVE, "-std=gnu++2a"), (BINARY,))
RUST = Language(
    "Rust",
    (".rs",),
    ("rustc", "--edition", "2021", "-O", "-o", BINARY, SOURCE),
    (BINARY,),
    megabytes=Allowance(1, 16),
)
JAVA = Language(
    "Java",
    (".java",),
    ("javac", "-J-XX:-UsePerfData", "-encoding", "UTF-8", "-cp", ".", "-d", ".", SOURCE),
    (*_JVM, "-Dfile.encoding=UTF-8", "-DONLINE_JUDGE=1", "-DBOJ=1", "-cp", ".", MAIN_CLASS),
    Allowance(2, 1),
    Allowance(2, 16),
)
PYTHON = Language(
    "Python",
    (".py",),
    (*_PYTHON, "-m", "py_compile", SOURCE),
    (*_PYTHON, SOURCE),
    Allowance(3, 2),
    Allowance(2, 32),
)
_PYPY = ("pypy3", *_PYTHON[1:])
PYPY = PYTHON._replace(
    name="PyPy",
    build=(*_PYPY, "-m", "py_compile", SOURCE),
    run=(*_PYPY, SOURCE),
    megabytes=Allowance(2, 128),
)
JAVASCRIPT = Language(
    "JavaScript",
    (".js",),
    ("node", "--check", SOURCE),
    ("node", SOURCE),
    Allowance(3, 2),
    Allowance(2),
)
BY_ENDING = {
    ending: language
    for language in (C, CPP, RUST, JAVA, PYTHON, JAVASCRIPT)
    for ending in language.endings
}
SOURCE_SUFFIXES = tuple(BY_ENDING)
_INTERPRETERS = {
    "python": PYTHON.megabytes,
    "pypy": PYPY.megabytes,
    "java": JAVA.megabytes,
    "node": JAVASCRIPT.megabytes,
}


def _tool(command: Sequence[str]) -> str:
    """``python`` for ``/usr/bin/python3.12``, and for a script that starts itself."""
    name = Path(command[0]).name.lower()
    name = re.sub(r"[\d.]*(\.exe)?$", "", name)
    if name == "py" or name.endswith(".py"):
        return "python"
    return "node" if name == "nodejs" or name.endswith(".js") else name


def is_cpython(command: Sequence[str]) -> bool:
    return _tool(command) == "python"


def memory_allowance(command: Sequence[str]) -> Allowance:
    """That of the interpreter which a command starts, if it starts one."""
    return _INTERPRETERS.get(_tool(command), Allowance())


def with_stack(command: Sequence[str], megabytes: int) -> list[str]:
    """Java and Node ignore the system's limit. The command's own flag comes later, and wins."""
    flags = {
        "java": [f"-Xss{min(max(megabytes, 8), 1024)}m"],  # It takes no more.
        # Node must give up before the real stack does, or it crashes without a word.
        "node": [f"--stack-size={megabytes * 900}"],
    }
    is_script = Path(command[0]).suffix.lower() in BY_ENDING
    return [command[0], *([] if is_script else flags.get(_tool(command), [])), *command[1:]]
