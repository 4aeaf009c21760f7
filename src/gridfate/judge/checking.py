"""Judge a program on generated inputs, and shrink the first on which it fails."""

import math
import signal
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gridfate import runtime
from gridfate.errors import InputError
from gridfate.judge import formats
from gridfate.judge.formats import Puzzle
from gridfate.judge.generating import RUNS, Case, plan
from gridfate.judge.mistakes import hints
from gridfate.judge.problems import Problem, as_problem
from gridfate.judge.running import Run, run_program
from gridfate.judge.shrinking import shrink

SHRINK_SECONDS = 20
WITNESSES = 40  # Other runs that a hint is held against.


@dataclass(frozen=True)
class Report:
    """What `check` found. The fields from `counterexample` on are set only for a failure."""

    verdict: str  # AC, WA, RE or TLE.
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


class _Examiner:
    """Runs one program, and remembers what it answered."""

    def __init__(self, problem: Problem, command: Sequence[str], seconds: float) -> None:
        self.problem, self.command, self.seconds = problem, command, seconds
        self.answers: list[tuple[Puzzle, str]] = []

    def verdict(self, puzzle: Puzzle) -> tuple[str, Run]:
        run = run_program(self.command, formats.write(puzzle), self.seconds)
        if run.flooded:
            return "WA", run
        if run.timed_out or run.exit_code:
            return "TLE" if run.timed_out else "RE", run
        self.answers = [*self.answers[-WITNESSES:], (puzzle, run.output.strip())]
        return "AC" if run.output.rstrip() == str(self.problem.answer(puzzle)) else "WA", run


def check(
    problem: str | int,
    command: Sequence[str],
    *,
    runs: int = RUNS,
    seed: int = 0,
    seconds: float | None = None,
    shapes: Sequence[str] = (),
    size: int | None = None,
    shrink_seconds: float = SHRINK_SECONDS,
) -> Report:
    """Run a command on generated inputs until it fails, then shrink that input.

    `seconds` is the limit for each case: by default the judge's allowance for Python. Shrinking
    starts no run after `shrink_seconds`. The program runs with your rights: this is no sandbox.
    """
    chosen = as_problem(problem)
    limit = 3 * chosen.seconds + 2 if seconds is None else seconds
    if isinstance(command, str) or not command:
        raise InputError("the command must be a list of words, such as ['python', 'main.py']")
    if not 0 < limit < math.inf or not shrink_seconds >= 0:
        raise InputError(f"times must be positive seconds, not {limit} and {shrink_seconds}")
    examiner, slowest = _Examiner(chosen, command, limit), 0.0
    cases = plan(chosen, seed, runs, shapes, size)
    for passed, case in enumerate(runtime.in_turn("checking", cases)):
        with runtime.single_threaded():  # The stages of our own solving are no news.
            puzzle = case.puzzle(chosen)
            verdict, run = examiner.verdict(puzzle)
            slowest = max(slowest, run.seconds)
            if verdict != "AC":
                puzzle, run = _smallest(examiner, puzzle, verdict, run, shrink_seconds)
                return _failure(
                    examiner, case, puzzle, run, Report(verdict, passed, slowest, limit)
                )
    return Report("AC", len(cases), slowest, limit)


def _smallest(
    examiner: _Examiner, puzzle: Puzzle, verdict: str, run: Run, seconds: float
) -> tuple[Puzzle, Run]:
    def fails(candidate: Puzzle) -> bool:
        nonlocal run
        runtime.report("shrinking", None)
        found, latest = examiner.verdict(candidate)
        run = latest if found == verdict else run
        return found == verdict

    return shrink(examiner.problem, puzzle, fails, seconds), run


def _failure(examiner: _Examiner, case: Case, puzzle: Puzzle, run: Run, start: Report) -> Report:
    problem, got = examiner.problem, run.output.rstrip()
    return replace(
        start,
        counterexample=formats.write(puzzle),
        expected=str(problem.answer(puzzle)),
        got=got if len(got) <= 200 else got[:200] + "...",
        stderr=run.errors,
        reason=_reason(run, examiner.seconds),
        hints=tuple(hints(problem, puzzle, got, examiner.answers) if start.verdict == "WA" else ()),
        **case._asdict(),
    )


def _reason(run: Run, limit: float) -> str:
    if run.flooded:
        return "it printed more than a megabyte, and was stopped"
    if run.timed_out:
        return f"it was still running after {limit:g} s"
    if run.exit_code < 0:
        return f"it was ended by signal {-run.exit_code} ({signal.strsignal(-run.exit_code)})"
    if run.exit_code:
        return f"it exited with code {run.exit_code}"
    return "it printed a wrong answer" if run.output.strip() else "it printed nothing"
