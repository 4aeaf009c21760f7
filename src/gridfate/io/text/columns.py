"""The columns of a table that someone chose, by name or by number."""

from collections.abc import Sequence

from gridfate.errors import InputError, quote


def choices(titles: Sequence[str], width: int) -> str:
    return ", ".join(map(quote, titles)) or f"1 to {width}"


def find_columns(wanted: Sequence[str], titles: Sequence[str], width: int) -> list[int]:
    """Where some case-folded names, or numbers from 1, stand. A title wins over a number."""
    folded, found = [title.casefold() for title in titles], []
    for name in wanted:
        if folded.count(name) > 1:
            raise InputError(f"several columns are named {quote(name)}: choose by number")
        if name not in folded and name not in map(str, range(1, width + 1)):
            among = choices(titles, width)
            raise InputError(f"there is no column {quote(name)}: choose from {among}")
        found.append(folded.index(name) if name in folded else int(name) - 1)
    return found
