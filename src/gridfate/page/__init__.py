"""Write a `Reel` or a `Lesson` as one HTML file, which needs no server and no network."""

import re
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

from gridfate._base.files import PathName, replacing
from gridfate._scenes.reels.reel import Detail, Lesson, Reel, Shoot
from gridfate.errors import InputError
from gridfate.grid import brief
from gridfate.page.packing import as_json, with_differences

MOST_BYTES = 9_500_000  # What most mail servers take.
SUFFIXES = (".html", ".htm")
# Each gives up some more. Times and heights go first, since the map's cells show most.
DETAILS = (
    Detail(),
    Detail(values=1000),
    Detail(cells=1500**2, values=1000),
    Detail(cells=1024**2, values=1000),
    Detail(cells=512**2, values=1000, rows=10_000),
)
NO_SCRIPT = {
    "en": "This page draws itself with JavaScript, which is turned off here, as it is in most "
    "previews of e-mail. Save the file, and open it in a browser.",
    "ko": "이 페이지는 JavaScript로 그려지는데, 지금은 꺼져 있습니다. 파일을 저장한 뒤 "
    "브라우저에서 여세요.",
}
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+)\.js";\n', re.MULTILINE)


def write_page(
    path: PathName, shoot: Shoot, title: str | None, notes: Sequence[str], overwrite: bool
) -> None:
    """Write the finest reel that is small enough to send."""
    if not isinstance(title, str | None):
        raise InputError(f"title must be text, not {brief(title)}")
    if not (isinstance(notes, list | tuple) and all(isinstance(note, str) for note in notes)):
        raise InputError(f"notes must be a list of texts, not {brief(notes)}")
    with replacing(path, overwrite=overwrite, suffixes=SUFFIXES) as partial:
        for detail in DETAILS:
            reel = shoot(detail)
            reel = reel._replace(title=title or reel.title, notes=[*_limits(reel), *notes])
            page = _page("reel", reel.title, "en", as_json(with_differences(reel)))
            if len(page) <= MOST_BYTES:
                break
        partial.write_bytes(page)


def write_lesson(path: PathName, lesson: Lesson, overwrite: bool) -> None:
    with replacing(path, overwrite=overwrite, suffixes=SUFFIXES) as partial:
        partial.write_bytes(_page("lesson", lesson.title, lesson.lang, as_json(lesson)))


def _limits(reel: Reel) -> list[str]:
    notes, dial = [], reel.dial
    if dial and not dial.exact:
        notes.append(
            f"The page holds {len(dial.moments):,} values of the {dial.name}. One that you type "
            "goes down to the nearest of those."
        )
    return notes


def _page(kind: str, title: str, lang: str, data: str) -> bytes:
    # One pass, so that nothing which is put in is taken for a field.
    page = Template(_read("markup/page.html").replace("$body", _read(f"markup/{kind}.html")))
    text = page.substitute(
        lang=lang,
        title=escape(title),
        no_script=NO_SCRIPT[lang],
        style=_read("markup/page.css"),
        script=_bundled(kind, set()),
        data=data,
    )
    return text.encode("utf-8", "replace")


def _bundled(name: str, done: set[str]) -> str:
    """A module after those that it imports, as one script. No two may declare the same name."""
    if name in done:
        return ""
    done.add(name)
    source = _read(f"script/{name}.js")
    imported = [_bundled(other, done) for other in _IMPORT.findall(source)]
    return "".join(imported) + re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE)


def _read(name: str) -> str:
    return files(__name__).joinpath(name).read_text("utf-8")
