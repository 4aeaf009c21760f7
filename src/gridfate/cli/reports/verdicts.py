"""Print what ``gridfate check`` found, for a person."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import click

from gridfate import judge
from gridfate.cli.terminal import printable, wants_colour
from gridfate.errors import plural

MOST_LINES, MOST_CHARACTERS = 30, 1500  # A larger counterexample is saved, not printed.
ERROR_LINES, COMPILER_LINES = 12, 30
KOREAN = {
    "WA": "틀렸습니다",
    "RE": "런타임 에러",
    "TLE": "시간 초과",
    "MLE": "메모리 초과",
    "CE": "컴파일 에러",
}


class Both(NamedTuple):
    """A line in English and in Korean."""

    en: str
    ko: str


def size_name(sides: tuple[int, int]) -> str:
    """As ``--size`` takes it."""
    return str(sides[0]) if sides[0] == sides[1] else f"{sides[0]}x{sides[1]}"


def is_large(text: str) -> bool:
    return len(text) > MOST_CHARACTERS or text.count("\n") > MOST_LINES


def show(
    problem: str, report: judge.Report, saved: str | None, replay: str | None, lang: str
) -> None:
    def echo(lines: Iterable[Both | str]) -> None:
        for line in lines:
            click.echo(printable(line if isinstance(line, str) else getattr(line, lang)))

    echo(_describe(report, saved))
    if report.counterexample:
        answer = report.expected
        echo(["", Both(f"Why the answer is {answer}:", f"정답이 {answer}인 이유:"), ""])
        click.echo(judge.explain(problem, report.counterexample, colour=wants_colour(), lang=lang))
        echo(["", Both(f"Replay it: {replay}", f"다시 실행하기: {replay}")])


def _describe(report: judge.Report, saved: str | None) -> Iterator[Both | str]:
    if report.verdict == "AC":
        yield _accepted(report)
    else:
        code, reason = report.verdict, report.reason
        yield Both(f"{code}: {reason}.", f"{code}: {KOREAN[code]}. {reason}.")
    if report.verdict == "CE":
        lines = (report.stderr or "").splitlines()
        shown = [*lines[:COMPILER_LINES], "..."] if len(lines) > COMPILER_LINES else lines
        yield from ("", *_quoted(shown))
    if report.counterexample:
        yield from _failure(report, report.counterexample, saved)
    for hint in report.hints:
        what = "this answer" if report.verdict == "WA" else "this"
        yield from ("", Both(f"Hint: {what} is what comes of {hint}", f"힌트: {hint}"))
    for note in report.notes:
        yield from ("", Both(f"Note: {note}", f"참고: {note}"))


def _accepted(report: judge.Report) -> Both:
    slowest, peak = f"{report.slowest:.2f}", f"{report.peak_memory:.0f} MB"
    seconds, memory = f"{report.time_limit:g}", f"{report.memory_limit:g} MB"
    return Both(
        f"AC: {plural(report.passed, 'case')} passed; the slowest took {slowest} s of {seconds} s, "
        f"and the largest {peak} of {memory}.",
        f"AC: 맞았습니다. 입력 {report.passed:,}개를 통과했습니다. "
        f"최대 시간 {slowest}초(제한 {seconds}초), 최대 메모리 {peak}(제한 {memory}).",
    )


def _failure(report: judge.Report, text: str, saved: str | None) -> Iterator[Both | str]:
    if report.sides:
        number, shape, size = report.passed + 1, report.shape, size_name(report.sides)
        yield Both(
            f"Shrunk from case {number} (shape {shape}, size {size}).",
            f"{number}번째 입력(모양 {shape}, 크기 {size})을 줄인 반례입니다.",
        )
    if report.verdict == "MLE":
        peak = f"{report.peak_memory:.0f} MB"
        yield Both(f"It had reached {peak}.", f"측정된 최대 메모리는 {peak}입니다.")
    yield ""
    lines = text.splitlines()
    if is_large(text):
        yield Both(
            f"Input: {plural(len(lines), 'line')}, beginning {lines[0]!r}.",
            f"입력: 모두 {len(lines):,}줄이고, 첫 줄은 {lines[0]!r}입니다.",
        )
    else:
        yield Both("Input:", "입력:")
        yield from (f"  {line}" for line in lines)
    if saved:
        yield Both(f"Saved to {saved}.", f"저장한 파일: {saved}")
    yield Both(f"Expected: {report.expected}", f"정답: {report.expected}")
    if report.verdict not in ("TLE", "MLE"):  # Past a limit, even the right answer does not count.
        yield Both(f"Got:      {report.got or '(nothing)'}", f"출력: {report.got or '(없음)'}")
    if report.error:
        yield Both(f"Error:    {report.error}", f"오류: {report.error}")
    if errors := (report.stderr or "").splitlines()[-ERROR_LINES:]:
        yield from ("", Both("Its error output ends:", "오류 출력의 마지막 부분:"))
        yield from _quoted(errors)


def _quoted(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line[:200].expandtabs()}" for line in lines)
