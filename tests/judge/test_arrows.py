"""The way of solving piper without NumPy gives what the general one does, or nothing."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridfate import judge
from gridfate.judge import _arrows
from gridfate.judge._rules import as_problem, read_checked

PIPER = as_problem("piper")


def by_draining(data):
    return PIPER.answer(read_checked(PIPER, data, strict=True))


@pytest.mark.parametrize("shape", judge.list_shapes("piper"))
@pytest.mark.parametrize("rounds", [0, 1, _arrows.ROUNDS])
def test_every_shape(shape, rounds, monkeypatch):
    monkeypatch.setattr(_arrows, "ROUNDS", rounds)
    for seed, size in enumerate([(1, 9), (8, 1), (2, 2), (5, 7), (30, 41)]):
        text = judge.generate("piper", seed=seed, size=size, shape=shape)
        assert _arrows.count_loops(text) == by_draining(text)


@settings(max_examples=500)
@given(st.integers(0, 24), st.integers(0, 2), st.text("UDLRr019+ \t\n\r\v\x1c\x85\xa0", max_size=2))
def test_an_edited_input_is_answered_only_if_it_keeps_every_promise(at, cut, added):
    text = "3 4\nDLLL\nDRLU\nRRRU\n"
    edited = text[:at] + added + text[at + cut :]
    for data in (edited, edited.encode()):
        if (loops := _arrows.count_loops(data)) is not None:
            assert loops == by_draining(data)


@pytest.mark.parametrize(
    "text",
    [
        *("", "\n", "0 0", "1 0\n\n", "2 2\nRL RL", "2 2\nRL\n", "1 2\nRX"),
        *("2 2\nUL\nRL", "2 2\nRL\nDL", "2 2\nRL\nLL", "2 2\nRR\nRL"),  # Each leaves the map.
        "1 1002\n" + "RL" * 501,
        "1002 1\n" + "D\nU\n" * 501,
    ],
    ids=lambda text: repr(text[:12]),
)
def test_other_inputs_are_left_to_the_general_way(text):
    assert _arrows.count_loops(text) is None


def test_the_largest_input_with_windows_line_ends_is_answered():
    assert _arrows.count_loops(b"1000 1000\r\n" + (b"RL" * 500 + b" \r\n") * 1000) == 500_000
