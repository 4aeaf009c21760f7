"""Classes and an amount for each, such as its cost, as rows of delimited text."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridfate.errors import InputError, Parameter, quote
from gridfate.io.text.columns import choices, find_columns
from gridfate.io.text.delimited import Row, Table, count_numbers, notes_on
from gridfate.io.text.header import Header
from gridfate.io.text.numerals import Numbers, is_number
from gridfate.io.text.records import NOT_DATA, Records

BARRIERS = frozenset({"wall", "barrier", "impassable", "nodata", "∞"})  # And "inf", a number.
# An attribute table has several of these, and the earlier kind is then the class.
CLASS_NAMES = tuple(
    map(
        re.compile,
        ("[ck]las|code|cover|lulc|land.?use|categ", "^value$", r"(\b|_|^[of]|object)id$"),
    )
)
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")


class Measure(NamedTuple):
    """What a table gives each class, and how its column is told from the others."""

    noun: str
    plural: str
    titles: re.Pattern[str]
    reverse_titles: re.Pattern[str]  # Of the opposite measure,
    reverse_is_high: str  # and where that is high.
    advice: str  # On what a class may be given.

    @property
    def option(self) -> Parameter:
        return Parameter(f"{self.noun}_columns")

    def is_usual(self, title: str) -> bool:
        return any(name.search(title.casefold()) for name in (self.titles, *CLASS_NAMES))


COST = Measure(
    "cost",
    "costs",
    re.compile(r"cost|resist|friction|impedance|kosten|widerstand|co[uû]t"),
    re.compile(r"permeab|conduct|suitab|quality|preference"),
    "moving is easy",
    "a number, or 'wall' if it cannot be entered",
)
RUNOFF = Measure(
    "runoff",
    "shares of runoff",
    re.compile(r"run.?off|^[ck]oeff|^c$|^share$|imper[vm]|abfluss|avrinn|ruissel"),
    re.compile(r"infiltr|permeab|pervious|loss|retention"),
    "rain soaks in",
    "the share of the rain that runs off it, such as 0.3",
)


class Listing:
    """The classes of a table in ascending order, with their amounts and their lines."""

    def __init__(self, table: Table, wanted: Sequence[str], measure: Measure) -> None:
        self._table, self.measure, noun = table, measure, measure.noun
        rows = (row for row in table.rows() if not table.is_comment(row))
        listed = [row for row in rows if len(_amounts(row)) > 1]
        if not listed:
            last = quote(" ".join(table.sample[-1].cells))
            raise InputError(
                f"expected a class and its {noun} in a row, both numbers, not {last}"
                + (f". Give each class {measure.advice}." if "%" in last else "")
            )

        header = Header(table, wanted, self._usual_titles, sample=listed, is_value=_is_value)
        titles, self._numeric = header.titles, header.numeric
        width = max(len(titles), *(row.span.stop for row in listed))
        if wanted:
            self._columns = find_columns(wanted, titles, width)
        else:
            filled = {at for row in listed if row.line > header.line for at in _amounts(row)}
            self._columns = _usual_columns(titles, self._numeric, sorted(filled), measure)
        if not self._columns:
            raise InputError(
                f"choose the numeric columns of class and {noun} with ",
                measure.option,
                f", from {choices(titles, width)}",
            )
        self._width = len(titles) or max(*self._numeric, *self._columns) + 1
        self._read(Records(header, self._columns, keyed=True))
        kind, amount = (quote(titles[at]) if at < len(titles) else at + 1 for at in self._columns)
        self.notes.insert(0, f"classes in column {kind}, {measure.plural} in column {amount}")

    def _usual_titles(self, titles: list[str], typical: Row) -> list[str]:
        """The titles over the numbers, if any of them names a class or the measure."""
        over = [titles[at] for at in _amounts(typical) if at < len(titles)]
        fits = self._table.separator or len(titles) == len(typical.fields)  # Prose has blanks too.
        is_named = any(map(self.measure.is_usual, over))
        return over if fits and sum(map(bool, titles)) > 1 and is_named else []

    def _read(self, records: Records) -> None:
        numbers = Numbers(self._table.separator, self._columns)
        typed = {}  # The amount on each line, as it is written.
        for row in records:
            kind, amount = (row.fields[at] if at < len(row.fields) else "" for at in self._columns)
            kind = str(int(kind[1:], 16)) if _COLOUR.fullmatch(kind) else kind
            amount = "inf" if amount.casefold() in BARRIERS else amount
            # A class such as 23-25 goes on, to be refused by its line.
            is_class = re.search(r"\d", kind) and (is_number(kind) or _is_amount(amount))
            if not is_class:
                records.noted[NOT_DATA].append(row.line)
                continue
            self._check_width(row)
            numbers.add(row.line, [kind, amount or "nan"])
            typed[row.line] = amount
        if not typed:
            raise InputError(f"column {self._columns[0] + 1} holds no class: a class is a number")
        _refuse_thousands(typed, self._table.separator)
        # A note will do, since a class that the map needs cannot be lost without an error.
        self.notes = notes_on(self._table.lines, sorted(records.noted.pop(NOT_DATA)), "not a class")
        records.warn()
        classes, amounts = numbers.finish()[0].reshape(-1, 2).T
        order = np.lexsort((np.isnan(amounts), classes))
        self.classes, self.lines = classes[order], np.array(list(typed))[order]
        self.amounts = amounts[order].astype(np.float64)
        clashes = (np.diff(self.classes) == 0) & (self.amounts[1:] != self.amounts[:-1])
        clashes &= ~np.isnan(self.amounts[1:])
        if clashes.any():
            at = clashes.argmax()
            raise InputError(
                f"class {shown(self.classes[at])} has two {self.measure.plural}: "
                f"{shown(self.amounts[at])} on line {self.lines[at]}, "
                f"and {shown(self.amounts[at + 1])} on line {self.lines[at + 1]}"
            )

    def _check_width(self, row: Row) -> None:
        """A separator within a number or a name, or a gap between blanks, shifts the columns."""
        after, separator = self._columns[1] + 1, self._table.separator
        rest = row.fields[after] if after < len(row.fields) and after not in self._numeric else ""
        cut = separator in (",", None) and re.fullmatch(r"\d{3}", rest)
        short = separator is None and 1 < len(row.fields) <= max(self._numeric, default=0)
        if cut or short or count_numbers(row.fields[self._width :]):
            text = quote(self._table.text(row).strip())
            raise InputError(
                f"line {row.line} does not fit the columns: {text}. "
                "Write one class a row, with no separator inside a number or a name."
            )


def _refuse_thousands(amounts: dict[int, str], separator: str | None) -> None:
    """A warning will not do here: 1.000 taken as 1 makes a barrier the best of ground."""
    pointed = {line: amount for line, amount in amounts.items() if "." in amount}
    possible = separator == ";" or (separator != "," and len(pointed) < len(amounts))
    if possible and pointed and all(map(_THOUSANDS.fullmatch, pointed.values())):
        line, amount = next(iter(pointed.items()))
        raise InputError(
            f"line {line}: the point in {quote(amount)} could mark decimals or thousands. Write "
            "nothing between thousands, and decimals to fewer or more than three places."
        )


def _is_amount(field: str) -> bool:
    return is_number(field) or field.casefold() in BARRIERS


def _is_value(field: str) -> bool:
    """Whether a field could be a class or an amount."""
    return _is_amount(field) or _COLOUR.fullmatch(field) is not None


def _amounts(row: Row) -> list[int]:
    return [at for at, field in enumerate(row.fields) if _is_value(field)]


def _usual_columns(
    titles: list[str], numeric: list[int], filled: list[int], measure: Measure
) -> list[int]:
    """The columns of class and amount, if names or the lack of any other leave no doubt, or none.

    Most rows have numbers in the `numeric` columns, and some in the `filled` ones.
    """
    names = {at: titles[at].casefold() for at in filled if at < len(titles) and titles[at]}
    usable = [at for at in numeric if at in names] if titles else numeric
    amounts = [at for at in names if measure.titles.search(names[at])]
    others = [at for at in usable if at not in amounts]
    matches = ([at for at in others if name.search(names.get(at, ""))] for name in CLASS_NAMES)
    classes = next(filter(None, matches), others[:1] if len(usable) <= 2 else [])
    if not amounts and len(usable) == 2:
        classes = classes[:1]
        amounts = [at for at in usable if at not in classes]
        for at in amounts:
            if measure.reverse_titles.search(names.get(at, "")):
                raise InputError(
                    f"column {quote(titles[at])} seems to be high where {measure.reverse_is_high}, "
                    f"but a {measure.noun} is low there. Convert it or, if it holds "
                    f"{measure.plural}, name it with ",
                    measure.option,
                )
    return [*classes, *amounts] if len(classes) == len(amounts) == 1 else []


def shown(number: object) -> str:
    return str(number).removesuffix(".0")
