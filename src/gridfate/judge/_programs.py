"""Turn a source file or a command into something that can be run."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gridfate._base.files import PathName
from gridfate.errors import InputError
from gridfate.judge._keeper import Order, Run
from gridfate.judge._languages import BINARY, BY_ENDING, JAVA, MAIN_CLASS, SOURCE, Language
from gridfate.judge._running import Runner

BUILD_SECONDS, BUILD_MEGABYTES = 120, 4096


class SourceFile(NamedTuple):
    name: str
    language: Language


class Program(NamedTuple):
    command: list[str]
    folder: str | None = None
    renamed: tuple[str, str] | None = None  # Our copy of the source, and the learner's name for it.
    main_class: str | None = None

    def reworded(self, text: str) -> str:
        """A tool's words, about the learner's file rather than a copy that is gone."""
        return text.replace(*self.renamed) if self.renamed else text


class CompileError(Exception):
    """The source is at fault. The message is the compiler's."""


def as_words(command: Sequence[str] | PathName) -> list[str]:
    if isinstance(command, str | os.PathLike):
        command = [os.fspath(command)] if Path(command).suffix.lower() in BY_ENDING else []
    if not command:
        raise InputError(
            "the command must be a source file or a list of words, such as ['python', 'main.py']"
        )
    return [os.fspath(word) for word in command]


def as_source(words: Sequence[str]) -> SourceFile | None:
    """The source file that a command consists of, unless it is a script that starts itself."""
    name = words[0]
    language = BY_ENDING.get(Path(name).suffix.lower())
    is_quoted_command = " " in name and shutil.which(name.split(" ")[0])
    if len(words) > 1 or not language or (is_quoted_command and not Path(name).exists()):
        return None
    if script := shutil.which(name):
        with Path(script).open("rb") as stream:
            if stream.read(2) == b"#!":
                return None
    return SourceFile(name, language)


def build(source: SourceFile, runner: Runner) -> Program:
    """Compile a copy under the judge's name for it, so that no odd name reaches a command."""
    language, code = source.language, _read(source.name)
    for tool in {language.build[0], language.run[0]} - {BINARY}:
        if not shutil.which(tool):
            raise InputError(f"{source.name}: {language.name} needs {tool}, which is not on PATH")
    stem = _public_class(code) if language is JAVA else "Main"
    folder = runner.folder / "program"
    copy = folder / f"{stem}{language.endings[0]}"
    folder.mkdir()
    copy.write_bytes(code)
    names = {SOURCE: str(copy), BINARY: str(folder / ("Main.exe" if os.name == "nt" else "Main"))}

    def tool_run(command: Sequence[str]) -> Run:
        words = [names.get(word, word) for word in command]
        limits = BUILD_SECONDS, BUILD_SECONDS, BUILD_MEGABYTES
        return runner.run(Order(words, *limits, folder=str(folder), merged=True))

    if (built := tool_run(language.build)).exit_code:
        tool = language.build[0]
        # A stub that only offers to install the compiler is no verdict on the source.
        if (asked := tool_run([tool, "-version" if language is JAVA else "--version"])).exit_code:
            said = asked.output.strip().partition("\n")[0]
            raise InputError(f"{source.name}: {tool} does not work: {said}")
        words = built.output.replace(str(copy), source.name)
        raise CompileError(words or f"{tool} was stopped: it took too much time or memory")
    if language is JAVA:
        names[MAIN_CLASS] = _main_class(folder, stem, source.name)
    command = [names.get(word, word) for word in language.run]
    return Program(command, str(folder), (str(copy), source.name), names.get(MAIN_CLASS))


def _read(name: str) -> bytes:
    try:
        return Path(name).read_bytes()
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def _public_class(code: bytes) -> str:
    """The name that Java demands of the file: that of its outermost public class."""
    comments_and_texts = r"""//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
    text, bodies = re.sub(comments_and_texts, " ", code.decode(errors="replace"), flags=re.S), 1
    while bodies:
        text, bodies = re.subn(r"\{[^{}]*\}", " ", text)
    found = re.search(r"\bpublic\s+(?:\w+\s+)?(?:class|interface|enum|record)\s+([\w$]+)", text)
    return found[1] if found else "Main"


def _main_class(folder: Path, preferred: str, name: str) -> str:
    """The Java class to run. A class file names its methods in plain bytes, after their length."""
    starts = [path for path in folder.rglob("*.class") if b"\x00\x04main" in path.read_bytes()]
    if not starts:
        raise CompileError(f"{name}: no class has a main method")
    chosen = min(starts, key=lambda path: (path.stem != "Main", path.stem != preferred, path))
    return ".".join(chosen.relative_to(folder).with_suffix("").parts)
