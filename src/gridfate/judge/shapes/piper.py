"""Inputs for piper. Each is drawn no taller than it is wide, and then turned to fit."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import RandomState

from gridfate.grid import Array
from gridfate.judge._formats import Puzzle
from gridfate.judge.shapes.shape import Shape

Draw = Callable[[RandomState, int, int], Array]


def turned_inward(letters: Array) -> Puzzle:
    """Arrows with each one that would leave the map turned to stay on it."""
    letters = letters.astype("S1")
    for view, (before, after), across in ((letters, "UD", "R"), (letters.T, "LR", "D")):
        for rim, outward, inward in ((view[0], before, after), (view[-1], after, before)):
            rim[rim == outward.encode()] = inward if len(view) > 1 else across
    if letters.shape[1] == 1:
        letters[-1, -1] = b"U"
    return Puzzle(letters)


def _renamed(letters: Array, names: bytes) -> Array:
    """The same grid, with U, D, L and R replaced by those four letters."""
    text = letters.tobytes().translate(bytes.maketrans(b"UDLR", names))
    return np.frombuffer(text, "S1").reshape(letters.shape)


def _fitted(draw: Draw, random: RandomState, rows: int, cols: int) -> Puzzle:
    letters = turned_inward(draw(random, *sorted((rows, cols)))).table
    if rows != cols and random.randint(2):  # So that long walks run both ways.
        letters = _renamed(letters[::-1, ::-1], b"DURL")
    return Puzzle(_renamed(letters.T, b"LRUD") if rows > cols else letters)


def _snake(_: RandomState, rows: int, cols: int) -> Array:
    letters = np.full((rows, cols), "R")
    letters[1::2] = "L"
    letters[::2, -1] = letters[1::2, 0] = "D"
    return letters


def _huge_loop(random: RandomState, rows: int, cols: int) -> Array:
    if rows == 1:  # One row has no loop of more than two cells.
        return _snake(random, rows, cols)
    letters, even = np.full((rows, cols), "U"), rows - rows % 2
    letters[:even, 1:] = _snake(random, even, cols - 1)
    letters[0, 0], letters[even - 1, 1] = "R", "L"
    return letters


def _tiny_loops(_: RandomState, rows: int, cols: int) -> Array:
    return np.tile(np.resize(["R", "L"], cols), (rows, 1))


def _funnel(random: RandomState, rows: int, cols: int) -> Array:
    return random.choice(["U", "L"], (rows, cols))


def _any_arrows(random: RandomState, rows: int, cols: int) -> Array:
    return random.choice(list("UDLR"), (rows, cols))


PIPER = {
    "random": Shape(partial(_fitted, _any_arrows), "random arrows"),
    "funnel": Shape(partial(_fitted, _funnel), "many walks that join earlier ones"),
    "tail": Shape(partial(_fitted, _snake), "one long tail into a loop", large=True, harsh=True),
    "huge-loop": Shape(
        partial(_fitted, _huge_loop), "one loop through every cell", large=True, harsh=True
    ),
    "tiny-loops": Shape(partial(_fitted, _tiny_loops), "500,000 loops of two cells", large=True),
    "full": Shape(partial(_fitted, _any_arrows), "a million random arrows", large=True),
}
