"""What we tell a learner, in English and in Korean. A language model wrote the Korean."""

from typing import NamedTuple

from gridfate.errors import InputError, Parameter, quote


class Words(NamedTuple):
    """One message in English and in Korean, side by side so that neither can be forgotten."""

    en: str
    ko: str

    def into(self, lang: str) -> str:
        return self.ko if lang == "ko" else self.en


def check_lang(lang: str) -> None:
    if lang not in Words._fields:
        raise InputError(Parameter("lang"), f" must be 'en' or 'ko', not {quote(str(lang))}")


def worded_in(lang: str, line: Words | str) -> str:
    """A plain string, such as a row of a grid, is the same in every language."""
    return line if isinstance(line, str) else line.into(lang)
