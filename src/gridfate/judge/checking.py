"""Judge a program on generated inputs, and shrink the first on which it fails."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gridfate import runtime
from gridfate._base.files import PathName
from gridfate.errors import InputError, Parameter
from gridfate.judge import _crashes, _formats
from gridfate.judge._examiner import Attempt, Examiner, Limits, is_small, reason
from gridfate.judge._formats import Puzzle
from gridfate.judge._hints import hints
from gridfate.judge._languages import PYPY, PYTHON, is_cpython, memory_allowance
from gridfate.judge._minimizing import shrink
from gridfate.judge._programs import CompileError, Program, SourceFile, as_source, as_words, build
from gridfate.judge._rules import Problem, as_problem, read_checked
from gridfate.judge._running import open_runner
from gridfate.judge._wording import Words, check_lang
from gridfate.judge.generating import RUNS, SHAPES, Case, plan
from gridfate.judge.shapes.shape import Size, sides_of

SHRINK_SECONDS = 20
ERRORS_SHOWN = 4000
# Shrinking seeks the edge of failure, and an input at the edge of the time limit proves nothing.
CLEARLY_SLOW = 1.5

HARSH = Words(
    "This input is legal, but it comes from a worst case that may be harsher than any of the "
    "judge's. The judge may have accepted this program.",
    "이 입력은 문제의 조건에 맞지만 일부러 만든 최악의 경우라 백준의 데이터보다 가혹할 수 "
    "있습니다. 백준에서는 이 프로그램이 통과했을 수도 있습니다.",
)
NOT_MAIN = Words(
    "The judge ran only a class named Main, in no package.",
    "백준에 제출하는 코드는 package 없이 클래스 이름이 Main이어야 합니다.",
)
TRY_PYPY = Words(
    "This ran under CPython. Many Python solutions are accepted only under PyPy, which the judge "
    "also offers. To try that, check the .py file with --pypy.",
    "CPython으로 실행한 결과입니다. Python 풀이는 PyPy로 제출해야만 통과하는 경우가 많습니다. "
    ".py 파일에 --pypy 옵션을 주면 PyPy로 채점합니다.",
)
NOT_COMPILED = Words("it did not compile", "컴파일하지 못했습니다")


@dataclass(frozen=True)
class Report:
    """What `check` found. The fields from `counterexample` to `error` describe a failure.

    Parameters
    ----------
    verdict : {"AC", "WA", "RE", "TLE", "MLE", "CE"}
        Accepted, wrong answer, runtime error, time or memory limit exceeded, or compile error.
    passed : int
        The number of cases that were right.
    slowest, time_limit : float
        The most CPU time that a case took, and its limit, in seconds.
    counterexample, expected, got : str or None
        The smallest failing input that was found, its answer, and the start of the output.
    stderr : str or None
        The end of the error output, or for CE the compiler's first words.
    reason : str or None
        The verdict in words.
    hints : tuple of str
        Likely causes, each tested on further inputs.
    shape : str or None
        The shape of the generated case that failed, before it was shrunk.
    size, seed : int or None
        The longer of that case's `sides`, and its seed for `generate`.
    sides : (int, int) or None
        That case's rows and columns.
    error : str or None
        The line of the error output that names the error.
    peak_memory, memory_limit : float
        The most memory that a case took, and its limit, in megabytes.
    language : str or None
        The language of a source file.
    notes : tuple of str
        Where Baekjoon's verdict may have differed from this one.
    """

    verdict: str
    passed: int
    slowest: float
    time_limit: float
    counterexample: str | None = None
    expected: str | None = None
    got: str | None = None
    stderr: str | None = None
    reason: str | None = None
    hints: tuple[str, ...] = ()
    shape: str | None = None
    size: int | None = None
    seed: int | None = None
    sides: tuple[int, int] | None = None
    error: str | None = None
    peak_memory: float = 0.0
    memory_limit: float | None = None
    language: str | None = None
    notes: tuple[str, ...] = ()


def check(
    problem: str | int,
    command: Sequence[str] | PathName,
    *,
    runs: int = RUNS,
    seed: int = 0,
    seconds: float | None = None,
    shapes: Sequence[str] = (),
    size: Size | None = None,
    shrink_seconds: float = SHRINK_SECONDS,
    memory: float | None = None,
    data: bytes | str | None = None,
    lang: str = "en",
    pypy: bool = False,
) -> Report:
    """Run a source file or a command on generated inputs until it fails, then shrink that input.

    The program runs with your rights: this is no sandbox.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.
    command : path-like or sequence of str
        A source file in C, C++, Rust, Java, Python or JavaScript, or the words of a command.
    runs, seed : int, default 100 and 0
        The number of cases, and their random seed.
    seconds : float, optional
        The limit on each case's CPU time. By default it is the judge's for a source file's
        language, and Python's for a command.
    shapes : sequence of str, optional
        Names from `list_shapes`, to take in turn. By default all are.
    size : int or (int, int), optional
        The size of every case, as for `generate`. By default sizes grow up to the judge's limit.
    shrink_seconds : float, default 20
        Shrinking starts no run after this long.
    memory : float, optional
        The limit on each case's memory, in megabytes. By default it is the judge's for the source
        file's language or the command's interpreter, and else the problem's own.
    data : bytes or str, optional
        One legal input, to try in place of the generated ones.
    lang : {"en", "ko"}, default "en"
        The language of the report's reason, hints and notes.
    pypy : bool, default False
        Run a ``.py`` file with ``pypy3``, which must be on the PATH, and give it PyPy's limits.

    Returns
    -------
    Report
        The verdict, with the smallest failing input that was found.

    Raises
    ------
    InputError
        If an argument is invalid, or the program or its compiler cannot be started.
    """
    chosen, words = as_problem(problem), as_words(command)
    source = as_source(words)
    if pypy:
        if not (source and source.language is PYTHON):
            raise InputError(
                Parameter("pypy"), " is for a source file that ends in .py, given alone"
            )
        source = source._replace(language=PYPY)
    limits = _limits(chosen, words, source, seconds, memory)
    check_lang(lang)
    if not shrink_seconds >= 0:
        fault = f" must be 0 or positive, not {shrink_seconds}"
        raise InputError(Parameter("shrink_seconds"), fault)
    cases: Sequence[Case | Puzzle] = plan(chosen, seed, runs, shapes, size)
    if data is not None:
        if shapes or size is not None:
            raise InputError("a given input has its own shape and size, so choose neither")
        cases = [read_checked(chosen, data, strict=True)]

    language = source.language.name if source else None
    report = Report("AC", 0, 0.0, limits.seconds, memory_limit=limits.megabytes, language=language)
    with open_runner() as runner:
        try:
            program = build(source, runner) if source else Program(words)
        except CompileError as error:
            said = str(error)[:ERRORS_SHOWN]
            return replace(report, verdict="CE", stderr=said, reason=NOT_COMPILED.into(lang))
        if program.main_class not in (None, "Main"):
            report = replace(report, notes=(NOT_MAIN.into(lang),))
        examiner = Examiner(chosen, runner, program, limits)
        for case in runtime.in_turn("checking", cases):
            with runtime.single_threaded():  # The stages of our own solving are no news.
                attempt = _attempt(examiner, case)
                report = replace(
                    report,
                    slowest=max(report.slowest, attempt.run.seconds),
                    peak_memory=max(report.peak_memory, attempt.run.megabytes),
                )
                if attempt.verdict == "RE" and not (source or report.passed):
                    _crashes.check_script_found(words, attempt.run)
                if attempt.verdict != "AC":
                    failure = _smallest(examiner, attempt, shrink_seconds)
                    return _failed(report, examiner, case, failure, lang)
            report = replace(report, passed=report.passed + 1)
    return report


def _limits(
    problem: Problem,
    words: Sequence[str],
    source: SourceFile | None,
    seconds: float | None,
    megabytes: float | None,
) -> Limits:
    if seconds is None:
        seconds = (source.language if source else PYTHON).seconds.of(problem.seconds)
    if megabytes is None:
        allowance = source.language.megabytes if source else memory_allowance(words)
        megabytes = allowance.of(problem.megabytes)
    if not 0 < seconds < math.inf:
        raise InputError(f"the time limit must be positive seconds, not {seconds}")
    if not 0 < megabytes < math.inf:
        raise InputError(Parameter("memory"), f" must be positive megabytes, not {megabytes}")
    return Limits(float(seconds), float(megabytes))


def _attempt(examiner: Examiner, case: Case | Puzzle) -> Attempt:
    puzzle = case.puzzle(examiner.problem) if isinstance(case, Case) else case
    attempt = examiner.attempt(puzzle)
    if attempt.verdict == "TLE" and not attempt.run.stalled:
        return examiner.attempt(puzzle)  # Even CPU time swells when others crowd the caches.
    return attempt


def _smallest(examiner: Examiner, failure: Attempt, seconds: float) -> Attempt:
    def fails(candidate: Puzzle) -> bool:
        nonlocal failure
        runtime.report("shrinking", None)
        latest = examiner.attempt(candidate, patience=patience)
        if latest.verdict == failure.verdict:
            failure = latest
        return failure is latest

    patience = CLEARLY_SLOW if failure.verdict == "TLE" else 1
    shrink(examiner.problem, failure.puzzle, fails, seconds)
    return failure


def _failed(
    report: Report, examiner: Examiner, case: Case | Puzzle, failure: Attempt, lang: str
) -> Report:
    runtime.report("seeking the cause", None)
    if isinstance(case, Case):
        sides = sides_of(case.size)
        report = replace(report, shape=case.shape, size=max(sides), seed=case.seed, sides=sides)
    if _is_harsh(examiner.problem, report.shape, failure):
        report = replace(report, notes=(*report.notes, HARSH.into(lang)))
    under_cpython = report.language == PYTHON.name or (
        not report.language and is_cpython(examiner.program.command)
    )
    if (
        failure.verdict == "TLE"
        and under_cpython
        and not (failure.run.stalled or is_small(failure.puzzle))
    ):
        report = replace(report, notes=(*report.notes, TRY_PYPY.into(lang)))
    return replace(
        report,
        verdict=failure.verdict,
        counterexample=_formats.write(failure.puzzle),
        expected=failure.expected,
        got=failure.got if len(failure.got) <= 200 else failure.got[:200] + "...",
        stderr=failure.run.errors[-ERRORS_SHOWN:],
        error=_crashes.error_line(failure.run.errors) if failure.run.exit_code else None,
        reason=reason(failure, examiner.limits).into(lang),
        hints=tuple(hint.into(lang) for hint in hints(examiner, failure, report.shape)),
    )


def _is_harsh(problem: Problem, shape: str | None, failure: Attempt) -> bool:
    """A worst case strains time, memory and the stack. A wrong answer is wrong anywhere."""
    if shape is None or failure.verdict == "WA" or is_small(failure.puzzle):
        return False
    return SHAPES[problem.name][shape].harsh
