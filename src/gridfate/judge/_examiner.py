"""Run one program on one input at a time, and give each run its verdict."""

import signal
from typing import NamedTuple

from gridfate.judge import _formats
from gridfate.judge._formats import Puzzle
from gridfate.judge._keeper import Order, Run
from gridfate.judge._languages import with_stack
from gridfate.judge._programs import Program
from gridfate.judge._rules import Problem
from gridfate.judge._running import Runner, stack_for
from gridfate.judge._wording import Words

SPARE_IDLE_SECONDS = 10
REMEMBERED = 60
MOST_ITEMS = 1000  # In an input that counts as small.


class Limits(NamedTuple):
    seconds: float
    megabytes: float

    @property
    def idle_seconds(self) -> float:
        return 2 * self.seconds + SPARE_IDLE_SECONDS


class Attempt(NamedTuple):
    """One run of the program on one input, with the right answer and the verdict."""

    puzzle: Puzzle
    expected: str
    run: Run
    verdict: str

    @property
    def got(self) -> str:
        return self.run.output.rstrip()


def is_small(puzzle: Puzzle) -> bool:
    return puzzle.table.size <= MOST_ITEMS and puzzle.world <= 100


class Examiner:
    """Runs one program, and remembers how it did on the latest small inputs."""

    def __init__(self, problem: Problem, runner: Runner, program: Program, limits: Limits) -> None:
        self.problem, self.runner, self.program, self.limits = problem, runner, program, limits
        self.history: list[Attempt] = []

    def attempt(self, puzzle: Puzzle, *, patience: float = 1, stack: int | None = None) -> Attempt:
        """`patience` multiplies the time limit, and `stack` replaces the usual megabytes."""
        limits = self.limits._replace(seconds=self.limits.seconds * patience)
        stack = stack_for(stack or limits.megabytes)
        command, folder = with_stack(self.program.command, stack), self.program.folder
        order = Order(command, limits.seconds, limits.idle_seconds, limits.megabytes, stack, folder)
        run = self.runner.run(order, _formats.write(puzzle))
        run = run._replace(errors=self.program.reworded(run.errors))
        expected = str(self.problem.answer(puzzle))
        attempt = Attempt(puzzle, expected, run, _verdict(run, expected, limits))
        if is_small(puzzle):
            self.history = [*self.history[-REMEMBERED:], attempt]
        return attempt


def _verdict(run: Run, expected: str, limits: Limits) -> str:
    if run.flooded:
        return "WA"
    if run.megabytes > limits.megabytes:
        return "MLE"
    if run.seconds > limits.seconds or run.stalled:
        return "TLE"
    if run.exit_code:
        return "RE"
    return "AC" if run.output.rstrip() == expected else "WA"


def reason(failure: Attempt, limits: Limits) -> Words:
    run, code = failure.run, failure.run.exit_code
    if run.flooded:
        return Words(
            "it printed more than a megabyte, and was stopped", "출력이 1 MB를 넘어 중단했습니다"
        )
    if failure.verdict == "MLE":
        return Words(
            f"it used more than the limit of {limits.megabytes:g} MB",
            f"메모리를 제한인 {limits.megabytes:g} MB보다 많이 썼습니다",
        )
    if run.stalled:
        return Words(
            f"it slept or was blocked for more than {limits.idle_seconds:g} s",
            f"{limits.idle_seconds:g}초 넘게 아무 계산도 하지 않고 멈춰 있었습니다",
        )
    if failure.verdict == "TLE":
        return Words(
            f"it was still running after {limits.seconds:g} s of CPU time",
            f"CPU 시간 {limits.seconds:g}초가 지나도 끝나지 않았습니다",
        )
    if code < 0:
        name = f"{-code} ({signal.strsignal(-code)})"
        return Words(f"it was ended by signal {name}", f"시그널 {name} 때문에 종료되었습니다")
    if code:
        return Words(f"it exited with code {code}", f"0이 아닌 종료 코드({code})로 끝났습니다")
    if run.output.strip():
        return Words("it printed a wrong answer", "출력한 답이 정답과 다릅니다")
    return Words("it printed nothing", "아무것도 출력하지 않았습니다")
