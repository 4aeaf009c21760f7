"""Print what ``gridfate check`` found, for a person."""

from collections.abc import Iterable, Iterator

import click

from gridfate import judge
from gridfate.cli.terminal import printable, wants_colour
from gridfate.errors import plural
from gridfate.judge._wording import Words, worded_in
from gridfate.judge.generating import size_name

MOST_LINES, MOST_CHARACTERS = 30, 1500  # A larger counterexample is saved, not printed.
ERROR_LINES, COMPILER_LINES = 12, 30
KOREAN = {
    "WA": "틀렸습니다",
    "RE": "런타임 에러",
    "TLE": "시간 초과",
    "MLE": "메모리 초과",
    "CE": "컴파일 에러",
}


def is_large(text: str) -> bool:
    return len(text) > MOST_CHARACTERS or text.count("\n") > MOST_LINES


def show(
    problem: str, report: judge.Report, saved: str | None, replay: str | None, lang: str
) -> None:
    def echo(lines: Iterable[Words | str]) -> None:
        for line in lines:
            click.echo(printable(worded_in(lang, line)))

    echo(_describe(report, saved))
    if report.counterexample:
        answer = report.expected
        echo(["", Words(f"Why the answer is {answer}:", f"정답이 {answer}인 이유:"), ""])
        click.echo(judge.explain(problem, report.counterexample, colour=wants_colour(), lang=lang))
        echo(["", Words(f"Replay it: {replay}", f"다시 실행하기: {replay}")])


def _describe(report: judge.Report, saved: str | None) -> Iterator[Words | str]:
    if report.verdict == "AC":
        yield _accepted(report)
    else:
        code, reason = report.verdict, report.reason
        yield Words(f"{code}: {reason}.", f"{code}: {KOREAN[code]}. {reason}.")
    if report.verdict == "CE":
        lines = (report.stderr or "").splitlines()
        yield from ("", *_quoted(lines[:COMPILER_LINES] + ["..."] * (len(lines) > COMPILER_LINES)))
    if report.counterexample:
        yield from _failure(report, report.counterexample, saved)
    for hint in report.hints:
        what = "this answer" if report.verdict == "WA" else "this"
        yield from ("", Words(f"Hint: {what} is what comes of {hint}", f"힌트: {hint}"))
    for note in report.notes:
        yield from ("", Words(f"Note: {note}", f"참고: {note}"))


def _accepted(report: judge.Report) -> Words:
    slowest, peak = f"{report.slowest:.2f}", f"{report.peak_memory:.0f} MB"
    seconds, memory = f"{report.time_limit:g}", f"{report.memory_limit:g} MB"
    return Words(
        f"AC: {plural(report.passed, 'case')} passed; the slowest took {slowest} s of {seconds} s, "
        f"and the largest {peak} of {memory}.",
        f"AC: 맞았습니다. 입력 {report.passed:,}개를 통과했습니다. "
        f"최대 시간 {slowest}초(제한 {seconds}초), 최대 메모리 {peak}(제한 {memory}).",
    )


def _failure(report: judge.Report, text: str, saved: str | None) -> Iterator[Words | str]:
    if report.sides:
        number, shape, size = report.passed + 1, report.shape, size_name(report.sides)
        yield Words(
            f"Shrunk from case {number} (shape {shape}, size {size}).",
            f"{number}번째 입력(모양 {shape}, 크기 {size})을 줄인 반례입니다.",
        )
    if report.verdict == "MLE":
        peak = f"{report.peak_memory:.0f} MB"
        yield Words(f"It had reached {peak}.", f"측정된 최대 메모리는 {peak}입니다.")
    yield ""
    lines = text.splitlines()
    if is_large(text):
        yield Words(
            f"Input: {plural(len(lines), 'line')}, beginning {lines[0]!r}.",
            f"입력: 모두 {len(lines):,}줄이고, 첫 줄은 {lines[0]!r}입니다.",
        )
    else:
        yield Words("Input:", "입력:")
        yield from (f"  {line}" for line in lines)
    if saved:
        yield Words(f"Saved to {saved}.", f"저장한 파일: {saved}")
    yield Words(f"Expected: {report.expected}", f"정답: {report.expected}")
    if report.verdict not in ("TLE", "MLE"):  # Past a limit, even the right answer does not count.
        yield Words(f"Got:      {report.got or '(nothing)'}", f"출력: {report.got or '(없음)'}")
    if report.error:
        yield Words(f"Error:    {report.error}", f"오류: {report.error}")
    if errors := (report.stderr or "").splitlines()[-ERROR_LINES:]:
        yield from ("", Words("Its error output ends:", "오류 출력의 마지막 부분:"))
        yield from _quoted(errors)


def _quoted(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line[:200].expandtabs()}" for line in lines)
