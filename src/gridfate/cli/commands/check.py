"""``gridfate check``."""

import dataclasses
import hashlib
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import click
from click import Option

from gridfate import io, judge
from gridfate.cli.options.kinds import file, positive, switch
from gridfate.cli.options.puzzle import Lang, Overwrite, Page, Problem, Seed, Shapes, Size, reading
from gridfate.cli.options.typed import typed_command
from gridfate.cli.outputs import SUFFIXES
from gridfate.cli.reports import verdicts
from gridfate.cli.terminal import progress, say, worded
from gridfate.errors import InputError


@typed_command("check")
def command(
    problem: Problem,
    program: Annotated[
        tuple[str, ...],
        click.Argument(["program"], metavar="SOURCE | -- COMMAND...", nargs=-1, required=True),
    ],
    seed: Seed,
    size: Size,
    shapes: Shapes,
    runs: Annotated[int, positive("--runs", "Inputs to try. Default: 100.", 100)],
    seconds: Annotated[
        float | None,
        Option(
            ["-t", "--time-limit"],
            type=float,
            metavar="S",
            help="CPU seconds a case. Default: the judge's for the language, or for Python.",
        ),
    ],
    memory: Annotated[
        float | None,
        Option(
            ["--memory"],
            type=float,
            metavar="MB",
            help="The limit on memory and on the stack. Default: the judge's for the language.",
        ),
    ],
    given: Annotated[str | None, file("--input", "Try this input alone; - for standard input.")],
    shrink_seconds: Annotated[
        float,
        Option(
            ["--shrink-seconds"],
            type=float,
            default=20,
            metavar="S",
            help="Time to shrink for. Default: 20.",
        ),
    ],
    save: Annotated[str | None, file("--save", "Write the counterexample there.")],
    page: Page,
    overwrite: Overwrite,
    pypy: Annotated[bool, switch("--pypy", "Run a .py file with pypy3, and PyPy's limits.")],
    as_json: Annotated[bool, switch("--json", "Print the verdict as JSON.")],
    lang: Lang,
) -> None:
    """Judge your program offline, and get a small failing input.

    SOURCE is a .c, .cpp, .py, .java, .js or .rs file. Anything else is a command, which runs
    without a shell. Either has your own rights: this is no sandbox. The exit code is 0 for AC, and
    1 for WA, RE, TLE, MLE or CE.

    \b
    Examples:
      gridfate check iceberg main.cpp
      gridfate check iceberg main.py --pypy --page why.html
      gridfate check 문명 Main.java --lang ko
      gridfate check piper -t 1 --save failing.txt -- ./a.out
    """
    if page and save and Path(page).resolve() == Path(save).resolve():
        raise click.UsageError("--page and --save need different names")
    for flag, path in (("--save", save), ("--page", page)):
        if path:
            _check_not_read(flag, path, program, given)
            io.check_output(path, overwrite=overwrite, suffixes=SUFFIXES.get(flag, ()))
    data = None if given is None else _legal_input(problem, given)
    with progress():
        report = judge.check(
            problem,
            program,
            runs=runs,
            seed=seed,
            seconds=seconds,
            shapes=shapes,
            size=size,
            shrink_seconds=shrink_seconds,
            memory=memory,
            data=data,
            lang=lang,
            pypy=pypy,
        )
    text = report.counterexample
    if page and text:
        judge.save_page(problem, report, page, lang=lang, overwrite=overwrite)
        say(f"Wrote {page}." if lang == "en" else f"저장한 파일: {page}")
    elif page:
        say(
            f"There is no counterexample, so {page} was not written."
            if lang == "en"
            else f"반례가 없어 {page} 파일을 만들지 않았습니다."
        )
    if text and not save and verdicts.is_large(text):
        # Named after its content, so that it can only ever replace itself.
        digest = hashlib.sha256(text.encode()).hexdigest()[:10]
        save, overwrite = f"counterexample-{problem}-{digest}.in", True
    saved = _save(text, save, overwrite) if text and save else None

    run = list(program)
    if report.language:  # What was compiled is gone, so the replay goes through us.
        run = ["gridfate", "check", problem, "--input", "-", "--shrink-seconds", "0"]
        run += ["--pypy"] if pypy else []
        for flag, value in (("-t", seconds), ("--memory", memory)):
            run += [] if value is None else [flag, f"{value:g}"]
        run += ["--", *program] if lang == "en" else ["--lang", lang, "--", *program]
    replay = _replay(problem, report, saved, given, shlex.join(run)) if text else None
    if as_json:
        facts = dataclasses.asdict(report) | {"saved": saved, "replay": replay}
        click.echo(json.dumps(facts, indent=2))
    else:
        verdicts.show(problem, report, saved, replay, lang)
    raise SystemExit(0 if report.verdict == "AC" else 1)


def _legal_input(problem: str, file: str) -> bytes:
    with reading(file) as data:
        judge.solve(problem, data, strict=True)  # Here an error can name the file.
    return data


def _check_not_read(flag: str, save: str, program: Sequence[str], given: str | None) -> None:
    """Refuse to save over the program or its input, under any name."""
    target = Path(save)
    if target.is_file() and (
        _is_code(target)
        or any(os.path.samestat(target.stat(), read) for read in _read(program, given))
    ):
        raise InputError(f"{save} is a program or its input, so {flag} never replaces it")


def _is_code(path: Path) -> bool:
    """A command may reach code that it does not name, as `python -m main` and `make run` do."""
    with path.open("rb") as stream:
        start = stream.read(512)
    is_source = path.resolve().suffix.lower() in (*judge.SOURCE_SUFFIXES, ".h", ".hpp")
    return is_source or start.startswith(b"#!") or b"\0" in start


def _read(program: Sequence[str], given: str | None) -> Iterator[os.stat_result]:
    """The files that a command names, even inside a word such as ``sh -c './main < x'``."""
    names = [*program, shutil.which(program[0]) or "", given or ""]
    for word in program:
        for parts in re.findall(r"""'([^']+)'|"([^"]+)"|([^\s=;&|<>()]+)""", word):
            names += parts
    for name in names:
        with suppress(OSError, ValueError):
            yield Path(name).stat()
    if given == "-" and sys.stdin is not None:
        with suppress(OSError):
            yield os.fstat(sys.stdin.fileno())


def _save(text: str, path: str, overwrite: bool) -> str | None:
    try:
        with io.replacing(path, overwrite=overwrite) as partial:
            partial.write_bytes(text.encode())
    except (InputError, OSError) as error:  # The verdict is still worth printing.
        say(f"warning: the counterexample was not saved: {worded(error)}")
        return None
    return path


def _replay(
    problem: str, report: judge.Report, saved: str | None, given: str | None, run: str
) -> str:
    text = report.counterexample or ""
    if saved:
        return f"{run} < {shlex.quote(saved)}"
    if not verdicts.is_large(text):
        return "printf '{}' | {}".format(text.replace("\n", "\\n"), run)
    if report.sides is None:
        return f"{run} < {shlex.quote(given)}" if given and given != "-" else run
    size = verdicts.size_name(report.sides)
    recipe = f"--shape {report.shape} --size {size} --seed {report.seed}"
    return f"gridfate generate {problem} {recipe} | {run}"
