"""Read the error output of a program that crashed."""

import os
import re
from collections.abc import Sequence

from gridfate.errors import InputError
from gridfate.judge._keeper import Run

_NAMES_AN_ERROR = re.compile(
    r"""
    Exception\ in\ thread\ .*java.* | ^Caused\ by:\ .*
    | ^[\w.$]*(Error|Exception)(\ \[\w+\])?(:.*)?$  # Python, Node and Java.
    | ^FATAL\ ERROR:.* | terminate\ called\ .* | Assertion\ .*\ failed.* | \*\*\*\ .*\ \*\*\*.*
    | thread\ '.*\ panicked\ at\ .*:\n.* | thread\ '.*\ (panicked|has\ overflowed)\ .*  # Rust.
    """,
    re.MULTILINE | re.VERBOSE,
)
_OVERFLOW = re.compile("RecursionError|StackOverflow|Maximum call stack|overflowed its stack")
_MISSING = re.compile(
    "can't open|cannot open|no such file|cannot find module|no module named"
    "|ClassNotFoundException|unable to access jarfile",
    re.IGNORECASE,
)
_SCRIPT = re.compile(r"[\w./-]+\.(?:py|js|sh|jar)\b")
LONGEST_LINE = 300


def error_line(errors: str) -> str | None:
    """The last line that names an error, which may be far from the end of a stack trace."""
    text = "\n".join(line[:LONGEST_LINE] for line in errors.splitlines())
    lines = [found[0].replace("\n", " ") for found in _NAMES_AN_ERROR.finditer(text)]
    return lines[-1] if lines else None


def names_overflow(errors: str) -> bool:
    return bool(_OVERFLOW.search(error_line(errors) or ""))


def check_script_found(command: Sequence[str], run: Run) -> None:
    """An interpreter that cannot find its script has run no program, so there is no verdict."""
    named = [*command[1:], *_SCRIPT.findall(" ".join(command[1:]))]  # Even within `sh -c`.
    absent = [word for word in named if any(map(str.isalpha, word)) and not os.path.lexists(word)]
    for line in run.errors.splitlines():
        if line.startswith("Exception in thread"):  # Java did start, and it is a data file.
            return
        # A shell may say it in any language, but always exits with 127.
        if _MISSING.search(line) or run.exit_code == 127:
            for word in absent:
                if re.search(rf"(?<![\w.-]){re.escape(word.removeprefix('./'))}(?![\w./-])", line):
                    raise InputError(f"cannot run {word!r}: {command[0]} does not find it")
