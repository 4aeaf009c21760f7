"""An explanation as a web page, alone or beside what a program printed."""

from gridfate._base.files import PathName
from gridfate._scenes.reels.reel import Lesson, Step
from gridfate.errors import InputError
from gridfate.judge._board import Board, Drawn
from gridfate.judge._names import problem_name
from gridfate.judge._wording import Words, check_lang, worded_in
from gridfate.judge.checking import Report
from gridfate.judge.explanations import Remark, parts_of
from gridfate.page import write_lesson

ARROWS = str.maketrans("^v<>", "↑↓←→")
LONGEST_SHOWN = 3000  # Characters of an input.
# Each problem's name, and what it counts.
PROBLEMS = {
    "iceberg": (Words("Iceberg", "빙산"), Words("pieces of ice", "덩어리")),
    "civilization": (Words("Civilization", "문명"), Words("civilizations", "문명")),
    "piper": (Words("Piper", "피리 부는 사나이"), Words("zones", "구역")),
}
CONTROLS = {
    "step": Words("Step", "단계"),
    "previous": Words("Previous step", "이전 단계"),
    "next": Words("Next step", "다음 단계"),
    "play": Words("Play", "재생"),
    "pause": Words("Pause", "멈춤"),
}


def save_page(
    problem: str | int,
    given: bytes | str | Report,
    path: PathName,
    *,
    lang: str = "en",
    overwrite: bool = False,
) -> None:
    """Write a web page that steps through `explain`, with the same sentences.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.
    given : bytes, str or Report
        The text of an input. Or a report from `check` that has a counterexample, which is then
        shown beside what the program printed, and the hints.
    path : str or path-like
        The file, whose name ends in ``.html``. It needs no server and no network.
    lang : {"en", "ko"}, default "en"
        English or Korean. A language model wrote the Korean.
    overwrite : bool, default False
        Replace the file if it exists.
    """
    check_lang(lang)
    if not isinstance(given, Report):
        lesson = _lesson(problem, given, lang)
    elif given.counterexample is None:
        raise InputError(f"the verdict is {given.verdict}, so there is no counterexample to show")
    else:
        lesson = _with_report(_lesson(problem, given.counterexample, lang), given)
    write_lesson(path, lesson, overwrite)


def _lesson(problem: str | int, data: bytes | str, lang: str) -> Lesson:
    name = problem_name(problem)
    parts = list(parts_of(problem, data, Board(colour=False)))
    start = parts.index("")
    opening = [worded_in(lang, part) for part in parts[:start] if isinstance(part, Words)]
    said: list[str] = []
    steps: list[Step] = []
    rows = cols = range(0)
    for part in parts[start + 1 :]:
        if isinstance(part, Drawn):
            cells = [[(_shown(name, text), piece) for text, piece in line] for line in part.cells]
            steps.append(Step(said, cells, part.pieces))
            said, rows, cols = [], part.rows, part.cols
        elif isinstance(part, Remark):
            steps.append(steps[-1]._replace(sentences=[part.words.into(lang)], chosen=part.piece))
        else:
            said.append(worded_in(lang, part))
    title, counted = (words.into(lang) for words in PROBLEMS[name])
    words = {key: control.into(lang) for key, control in CONTROLS.items()} | {"count": counted}
    rulers = ([at + 1 for at in span] for span in (rows, cols))
    return Lesson(
        f"{title}. {said[-1]}", lang, opening, next(rulers), next(rulers), steps, said, words
    )


def _shown(problem: str, text: str) -> str:
    """The letter v may name a piece too, so only an arrow's own place is changed."""
    return text[0].translate(ARROWS) + text[1:].rstrip() if problem == "piper" else text


def _with_report(lesson: Lesson, report: Report) -> Lesson:
    text, lang = report.counterexample or "", lesson.lang
    shown = {
        Words("Expected", "정답"): report.expected,
        Words("Your program printed", "프로그램의 출력"): report.got
        or Words("(nothing)", "(없음)").into(lang),
        Words("Its error output", "오류 출력"): report.stderr,
        Words("Input", "입력"): text
        if len(text) <= LONGEST_SHOWN
        else text[:LONGEST_SHOWN] + "...",
    }
    hints = [Words(f"This is what comes of {hint}", hint).into(lang) for hint in report.hints]
    return lesson._replace(
        title=f"{report.verdict}: {report.reason}",
        beside=[(heading.into(lang), said) for heading, said in shown.items() if said],
        advice=[*hints, *report.notes],
    )
