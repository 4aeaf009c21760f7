"""Name the cause of a failure, but only after it has been tested on other inputs.

One wrong answer fits many mistakes. So each guess must go on to predict what the program does on
inputs that were chosen to prove it wrong.
"""

import itertools
import signal
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from gridfate.erosion import erode
from gridfate.judge import _crashes, _formats
from gridfate.judge._examiner import Attempt, Examiner, is_small
from gridfate.judge._formats import Puzzle
from gridfate.judge._mistakes import MISTAKES, NEVER_ENDS, Mistake
from gridfate.judge._rules import Problem, ice_window
from gridfate.judge._running import USUAL_STACK
from gridfate.judge._wording import Words
from gridfate.judge.generating import SHAPES, Case

SEVERAL = 4  # Other inputs on which a guess must predict a failure.
PROBES = 300  # Inputs among which those are sought.
DEEP_ENOUGH = 200  # Fewer cells or origins than this overflow no stack, even Python's.

SWAPPED_SIDES = Words(
    "swapped sides. The program fails on wide or tall grids, and gets them right once they are "
    "padded to squares. The first line gives N rows, then M columns.",
    "가로와 세로를 바꿔 쓴 것으로 보입니다. 직사각형 입력은 틀리고, 같은 입력을 정사각형으로 "
    "채우면 맞힙니다. 첫 줄은 행의 수 N, 열의 수 M 순서입니다.",
)
YEAR_CAP = Words(
    "a cap on the years. Short runs are right, and all long ones give the same answer. "
    "Loop until the end, however many years that takes.",
    "햇수에 상한을 둔 것으로 보입니다. 일찍 끝나는 입력은 맞히고, 오래 걸리는 입력에는 모두 같은 "
    "답을 냅니다. 몇 년이 걸리든 끝날 때까지 반복하세요.",
)
DEEP_RECURSION = Words(
    "deep recursion. Use a loop with a stack or a queue, and in a union-find put the smaller set "
    "under the larger. Python also needs sys.setrecursionlimit past 1,000 calls.",
    "재귀가 너무 깊습니다. 스택이나 큐를 쓰는 반복문으로 바꾸고, 유니온 파인드에서는 작은 집합을 "
    "큰 집합 밑에 붙이세요. Python에서 1,000번 넘게 재귀하려면 sys.setrecursionlimit도 필요합니다.",
)
ENDLESS_RECURSION = Words(
    "recursion that never ends, since this input is too small to be deep. "
    "Mark a cell as visited before the call, and check the case that stops it.",
    "입력이 작은데도 스택이 넘쳤으니 재귀가 끝나지 않는 것입니다. 재귀 호출 전에 방문 표시를 "
    "하는지, 종료 조건이 맞는지 확인하세요.",
)
# No run shows whether a program does these, so each is only a thing to check.
WHERE_TIME_GOES = {
    "iceberg": Words(
        "whether each year visits the whole sea, where the ice alone would do",
        "해마다 얼음이 남은 칸만이 아니라 바다 전체를 훑고 있지는 않은지",
    ),
    "civilization": Words(
        "whether each year spreads from all cells, or counts the sets anew",
        "해마다 모든 칸에서 다시 전파하거나 집합의 수를 새로 세고 있지는 않은지",
    ),
    "piper": Words(
        "whether a cell is walked through more than once, or a union-find keeps long paths",
        "같은 칸을 여러 번 지나가거나 유니온 파인드의 경로가 길게 남아 있지는 않은지",
    ),
}


def hints(examiner: Examiner, failure: Attempt, shape: str | None) -> list[Words]:
    """The causes that survive their tests. Each completes "this is what comes of"."""
    if _overflows(examiner, failure):
        puzzle = failure.puzzle
        items = len(puzzle.table) if puzzle.world else puzzle.table.size
        if items > DEEP_ENOUGH:
            return [DEEP_RECURSION]
        return [SWAPPED_SIDES if _swaps_sides(examiner, failure) else ENDLESS_RECURSION]
    if failure.verdict == "WA" and (known := _known_mistakes(examiner, failure)):
        return known
    if _swaps_sides(examiner, failure):
        return [SWAPPED_SIDES]
    if failure.verdict == "WA" and _caps_years(examiner, failure):
        return [YEAR_CAP]
    if failure.verdict == "TLE" and _is_slow(examiner, failure, shape or "random"):
        suspect = WHERE_TIME_GOES[examiner.problem.name]
        return [
            Words(
                "being slow, and not stuck, since smaller inputs are right. Where the time goes "
                f"was not measured. One thing to check is {suspect.en}.",
                "작은 입력은 맞히므로 멈춘 것이 아니라 느린 것입니다. 어디에서 시간이 걸리는지는 "
                f"재지 않았습니다. {suspect.ko} 확인해 보세요.",
            )
        ]
    return []


def _probes(problem: Problem, failure: Attempt, square: bool | None = None) -> Iterator[Puzzle]:
    """Small inputs of every shape, each unlike the others and the failure."""
    names, seen = [*SHAPES[problem.name]], {_formats.write(failure.puzzle)}
    for seed in range(PROBES):
        turn, at = divmod(seed, len(names))
        side = 5 + turn % 5
        sides = [(side, side), (side, side + 2), (side + 3, side)]
        size = sides[turn % 3]
        if square is not None:
            size = sides[0] if square else sides[1 + seed % 2]
        puzzle = Case(names[at], size, seed).puzzle(problem)
        if (text := _formats.write(puzzle)) not in seen:
            seen.add(text)
            yield puzzle


def _several(puzzles: Iterable[Puzzle], holds: Callable[[Puzzle], bool]) -> bool:
    """Whether there are enough of these inputs, and something holds for each."""
    chosen = list(itertools.islice(puzzles, SEVERAL))
    return len(chosen) == SEVERAL and all(map(holds, chosen))


def _passes(examiner: Examiner) -> Callable[[Puzzle], bool]:
    return lambda puzzle: examiner.attempt(puzzle).verdict == "AC"


def _known_mistakes(examiner: Examiner, failure: Attempt) -> list[Words]:
    """The mistakes whose simulations predict the program's output, here and on further inputs."""
    problem = examiner.problem

    def predicts(mistake: Mistake, attempt: Attempt) -> bool:
        answer = mistake.answer(attempt.puzzle.table)
        return answer == NEVER_ENDS or str(answer) == attempt.got

    def holds_unlike(mistake: Mistake, other: Callable[[Puzzle], int]) -> bool:
        probes = _probes(problem, failure)
        telling = (p for p in probes if mistake.answer(p.table) not in (other(p), NEVER_ENDS))
        return _several(telling, lambda puzzle: predicts(mistake, examiner.attempt(puzzle)))

    def survives(mistake: Mistake) -> bool:
        if str(mistake.answer(failure.puzzle.table)) != failure.got:
            return False
        if not all(predicts(mistake, attempt) for attempt in examiner.history):
            return False
        # First where it is wrong. Then where it prints something else, since a program that
        # always prints 0 agrees with many mistakes wherever those print 0.
        others = problem.answer, lambda _: int(failure.got)
        return all(holds_unlike(mistake, other) for other in others)

    if not is_small(failure.puzzle):  # The mistakes are simulated slowly.
        return []
    survivors = list(filter(survives, MISTAKES[problem.name]))
    # Each must also predict the runs that tested its rivals.
    best = (m for m in survivors if all(predicts(m, attempt) for attempt in examiner.history))
    return list(dict.fromkeys(Words(mistake.en, mistake.ko) for mistake in best))


def _squared(puzzle: Puzzle) -> Puzzle:
    """A square input with the same answer: padded with sea, or with arrows that lead back in."""
    table, side = puzzle.table, max(puzzle.table.shape)
    inward = b"L" if len(table) == side else b"U"
    square = np.full((side, side), inward if table.dtype.kind == "S" else 0, table.dtype)
    square[: len(table), : table.shape[1]] = table
    return Puzzle(square)


def _swaps_sides(examiner: Examiner, failure: Attempt) -> bool:
    """Whether the program mixes up rows and columns: it is right on squares, and only there."""
    problem, puzzle, passes = examiner.problem, failure.puzzle, _passes(examiner)
    if puzzle.world or len(puzzle.table) == puzzle.table.shape[1] or not is_small(puzzle):
        return False
    squares = itertools.islice(_probes(problem, failure, square=True), 5 * SEVERAL)
    if not all(map(passes, itertools.chain([_squared(puzzle)], squares))):
        return False
    oblongs = itertools.islice(_probes(problem, failure, square=False), 15 * SEVERAL)
    return _several(itertools.filterfalse(passes, oblongs), lambda p: passes(_squared(p)))


def _years(problem: Problem, puzzle: Puzzle) -> int:
    """How many years a simulation runs for."""
    if (answer := problem.answer(puzzle)) or puzzle.world:
        return answer
    return erode(puzzle.table[ice_window(puzzle.table)]).gone_year or 0


def _caps_years(examiner: Examiner, failure: Attempt) -> bool:
    """Whether every run past some year gives one answer, and runs that end sooner are right."""
    problem, puzzle, passes = examiner.problem, failure.puzzle, _passes(examiner)
    if problem.name == "piper":
        return False
    years = _years(problem, puzzle)
    # Brief runs in as large a grid tell a cap on the years from an array that is too small.
    if puzzle.world:
        slow = (Case("corners", side, 0) for side in range(years + 2, 2001))
        far = max(puzzle.world, 5)
        brief = [Puzzle(np.array([(far, far), (far - gap, far)]), far) for gap in (2, 4)]
    else:
        slow = (Case("late-split", side, 0) for side in range(max(5, years // 5), 103))
        rows, cols = puzzle.table.shape
        brief = [Case(name, (rows, cols), 0).puzzle(problem) for name in ("three-way", "ring")]
    longer = (case.puzzle(problem) for case in slow)
    longer = (p for p in longer if (n := problem.answer(p)) > years and str(n) != failure.got)
    shorter = (p for p in _probes(problem, failure) if 0 < problem.answer(p) < years)
    return (
        _several(shorter, passes)
        and all(map(passes, brief))
        and _several(longer, lambda p: examiner.attempt(p).got == failure.got)
        and _is_cut_off(examiner, failure)
    )


def _is_cut_off(examiner: Examiner, failure: Attempt) -> bool:
    """Whether all the latest runs are right up to some year, and give one answer after it."""
    runs = [(_years(examiner.problem, a.puzzle), a) for a in (*examiner.history, failure)]
    cap = min(years for years, attempt in runs if attempt.verdict != "AC")
    return all(attempt.got == failure.got for years, attempt in runs if years >= cap)


def _overflows(examiner: Examiner, failure: Attempt) -> bool:
    """Whether the stack overflowed. A large one ends in MLE instead, so that is run again."""
    run = failure.run
    if _crashes.names_overflow(run.errors):
        return True
    if failure.verdict == "WA" or run.megabytes < examiner.limits.megabytes / 2:
        return False
    again = examiner.attempt(failure.puzzle, stack=USUAL_STACK).run
    crashed_sooner = again.exit_code == -signal.SIGSEGV and again.megabytes < run.megabytes * 0.8
    return crashed_sooner or _crashes.names_overflow(again.errors)


def _is_slow(examiner: Examiner, failure: Attempt, shape: str) -> bool:
    """Slow rather than endless: it takes a large input, and small ones of the kind are right."""
    if failure.run.stalled or is_small(failure.puzzle):
        return False
    smaller = (Case(shape, side, side).puzzle(examiner.problem) for side in (7, 12, 19, 30))
    return _several(smaller, _passes(examiner))
