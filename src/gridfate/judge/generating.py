"""Generate test cases: a shape (a family of inputs), a size and a seed give one legal input."""

import numbers
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gridfate._base.files import PathName, check_writable, replacing
from gridfate.errors import InputError, quote
from gridfate.judge import _formats
from gridfate.judge._formats import Puzzle
from gridfate.judge._rules import Problem, as_problem
from gridfate.judge.shapes.civilization import CIVILIZATION
from gridfate.judge.shapes.iceberg import ICEBERG
from gridfate.judge.shapes.piper import PIPER
from gridfate.judge.shapes.shape import Shape, Size, sides_of

SHAPES = {"iceberg": ICEBERG, "civilization": CIVILIZATION, "piper": PIPER}
SIZES = {"iceberg": (3, 300), "civilization": (2, 2000), "piper": (2, 1000)}
THINNEST = {"iceberg": 3, "civilization": 1, "piper": 1}  # The short side of a single row.
SMALL_SIZE = 10
RUNS = 100
# A seed keeps its suite of one square size, so such a suite takes these shapes only if asked.
_NOT_IN_SQUARE_SUITES = ("ring", "crumb", "borders", "any-corners")


class Case(NamedTuple):
    """The recipe for one input."""

    shape: str
    size: Size
    seed: int

    def puzzle(self, problem: Problem) -> Puzzle:
        random = np.random.RandomState(np.random.MT19937(self.seed))
        return SHAPES[problem.name][self.shape].draw(random, *sides_of(self.size))


def size_name(size: Size) -> str:
    """``10`` or ``5x7``."""
    rows, cols = sides_of(size)
    return str(rows) if rows == cols else f"{rows}x{cols}"


def list_shapes(problem: str | int) -> dict[str, str]:
    """List the families of input that `generate` can make for a problem.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.

    Returns
    -------
    dict
        A short description of each shape, by its name.
    """
    return {name: shape.about for name, shape in SHAPES[as_problem(problem).name].items()}


def _as_shape(problem: Problem, name: str) -> Shape:
    known = SHAPES[problem.name]
    if name not in known:
        raise InputError(
            f"{problem.name} has no shape {quote(name)}: choose from {', '.join(known)}"
        )
    return known[name]


def _check_whole(name: str, value: int, least: int, most: float = np.inf) -> None:
    if not isinstance(value, numbers.Integral) or not least <= value <= most:
        limit = f" to {most:,}" if most < np.inf else ""
        raise InputError(f"{name} must be a whole number from {least}{limit}, not {value!r}")


def _check_size(problem: Problem, size: Size) -> None:
    least, most = SIZES[problem.name]
    if not isinstance(size, tuple):
        _check_whole("size", size, least, most)
        return
    if len(size) != 2:
        raise InputError(f"size must be one number, or rows and columns, not {size!r}")
    for side in size:
        _check_whole("each side", side, THINNEST[problem.name], most)
    if max(size) < least:
        raise InputError(f"{problem.name} has no legal input of one cell")


def generate(
    problem: str | int, *, seed: int = 0, size: Size | None = None, shape: str = "random"
) -> str:
    """Make a legal input for a contest problem, the same for the same arguments.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.
    seed : int, default 0
        The random seed, from 0.
    size : int or (int, int), optional
        The side of the grid, or its rows and columns. By default it is 10, or the judge's limit for
        a shape that is about size. The world of civilization is square: it takes the longer side,
        and its origins keep to a box of those rows and columns.
    shape : str, default "random"
        A name from `list_shapes`.

    Returns
    -------
    str
        The input, as the judge would give it.

    Examples
    --------
    >>> generate("piper", shape="tiny-loops", size=(1, 4))
    '1 4\\nRLRL\\n'
    """
    chosen = as_problem(problem)
    _, most = SIZES[chosen.name]
    if size is None:
        size = most if _as_shape(chosen, shape).large else SMALL_SIZE
    [case] = plan(chosen, seed, 1, [shape], size)
    return _formats.write(case.puzzle(chosen))


def plan(
    problem: Problem, seed: int, runs: int, names: Sequence[str] = (), size: Size | None = None
) -> list[Case]:
    """Cases that take the shapes in turn: small ones, then lopsided ones, and the largest last."""
    _, most = SIZES[problem.name]
    _check_whole("seed", seed, 0)
    _check_whole("runs", runs, 1)
    chosen = {name: _as_shape(problem, name) for name in names or SHAPES[problem.name]}
    if size is not None:
        _check_size(problem, size)
        return [Case([*chosen][run % len(chosen)], size, seed + run) for run in range(runs)]

    # A shape gets its full size only once all have had a small turn, unless it was asked for.
    large = [Case(name, most, seed) for name, shape in chosen.items() if shape.large or names]
    large = large[: runs if names else max(0, runs - len(chosen))]
    lopsided = _lopsided(problem, [*chosen], seed)[: max(0, runs - len(chosen) - len(large)) // 3]
    return _small(problem, [*chosen], seed, runs - len(lopsided) - len(large)) + lopsided + large


def _small(problem: Problem, names: list[str], seed: int, runs: int) -> list[Case]:
    """Each shape in each proportion, at sizes that grow."""
    (least, _), thinnest = SIZES[problem.name], THINNEST[problem.name]
    smallest: list[Size] = [least, (thinnest, thinnest + 1), (thinnest + 1, thinnest)]
    cases = []
    for run in range(runs):
        turn, at = divmod(run, len(names))
        progress = run / runs  # Most stay small enough to read; the last tenth reach 40.
        side = least + 2 + int(8 * progress + 300 * max(0, progress - 0.9))
        wide = (side - run % 2, side + 2)
        tall = wide[::-1]
        sizes: list[Size] = [side, wide, tall]
        if progress <= 0.9 and turn % 10 < 5:  # Five turns give a shape all of these.
            sizes = [wide, smallest[(seed + run) % 3], (thinnest, side), tall, (side, thinnest)]
        cases.append(Case(names[at], sizes[(turn + at) % len(sizes)], seed * 100_000 + run))
    return cases


def _lopsided(problem: Problem, names: list[str], seed: int) -> list[Case]:
    """Each shape wide and tall, with its long side at the judge's limit."""
    (_, most), thinnest = SIZES[problem.name], THINNEST[problem.name]
    cases = []
    for at, name in enumerate(names):
        # A ninth is where a block of ice has all its 10,000 cells.
        rows, cols = (most // 9, thinnest) if at % 2 else (thinnest, most // 9)
        cases += [Case(name, (rows, most), seed + at), Case(name, (most, cols), seed + at)]
    return cases


def write_suite(
    problem: str | int,
    folder: PathName,
    *,
    seed: int = 0,
    runs: int = 30,
    shapes: Sequence[str] = (),
    size: Size | None = None,
    overwrite: bool = False,
) -> list[str]:
    """Write generated inputs and their answers, as ``NAME.in`` and ``NAME.out``.

    Parameters
    ----------
    problem : str or int
        The problem's name or number, as for `solve`.
    folder : str or path-like
        Where to write. It is made if it is missing.
    seed, runs : int, default 0 and 30
        The random seed, and the number of cases.
    shapes : sequence of str, optional
        Names from `list_shapes`, to take in turn. By default all are, except that a `size` of one
        number leaves out "ring", "crumb", "borders" and "any-corners".
    size : int or (int, int), optional
        The size of every case, as for `generate`. By default sizes grow up to the judge's limit.
    overwrite : bool, default False
        Whether to replace files that exist. Otherwise, if any does, nothing is written.

    Returns
    -------
    list of str
        The names, without their endings.
    """
    chosen, root = as_problem(problem), Path(folder)
    if isinstance(size, numbers.Integral) and not shapes:
        shapes = [name for name in SHAPES[chosen.name] if name not in _NOT_IN_SQUARE_SUITES]
    cases = plan(chosen, seed, runs, shapes, size)
    digits = max(2, len(str(runs)))
    names = [
        f"{number:0{digits}}-{case.shape}-{size_name(case.size)}"
        for number, case in enumerate(cases, 1)
    ]
    root.mkdir(parents=True, exist_ok=True)
    for name in names:
        for ending in ("in", "out"):
            check_writable(root / f"{name}.{ending}", overwrite)
    for name, case in zip(names, cases, strict=True):
        puzzle = case.puzzle(chosen)
        for ending, text in (("out", f"{chosen.answer(puzzle)}\n"), ("in", _formats.write(puzzle))):
            with replacing(root / f"{name}.{ending}", overwrite=overwrite) as partial:
                partial.write_bytes(text.encode())
    return names
