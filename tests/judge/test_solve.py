import contextlib
import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gridfate as gf
from gridfate import judge
from gridfate._base import text as text_module

ICE = "3 5\n0 0 0 0 0\n0 9 2 9 0\n0 0 0 0 0\n"
INPUTS = {
    "iceberg": (ICE, 1),
    "14868": ("9 2\n1 1\n9 9\n", 8),
    "Piper": ("2 4\nRLRL\nUURL\n", 3),
}
SAVINGS = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "utf-16 with no mark": lambda text: text.encode("utf-16-le"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "blank lines": lambda text: "\n \n" + text.replace("\n", "  \n\n"),
    "lower case": str.lower,
    "no last newline": str.rstrip,
}


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("problem", INPUTS)
def test_files_as_people_save_them(run, problem, save, monkeypatch):
    monkeypatch.setattr(text_module, "BLOCK", 7)
    text, answer = INPUTS[problem]
    result = run("solve", problem, "--strict", stdin=save(text))
    assert (result.exit_code, result.stdout) == (0, f"{answer}\n")


def test_the_shared_cases(run, shared, mode):
    cases = sorted(shared.glob("cases/*/*.in"))
    assert len(cases) >= 9
    for case in cases:
        result = run("solve", case.parent.name, case, "--strict")
        assert result.stdout.split() == case.with_suffix(".out").read_text().split(), case


@pytest.mark.parametrize(
    ("problem", "text", "message"),
    [
        ("iceberg", " \n", "the input is empty"),
        ("iceberg", "\n3\n", "line 2: expected 'N M'"),
        ("iceberg", "0 3\n", "line 1: expected 'N M'"),
        ("iceberg", "2 2\n0 0\n\n0\n", "line 4: expected 2, but found 1 height"),
        ("iceberg", "2 2\n0 0 0\n0\n", "line 2: expected 2, but found 3 heights"),
        ("iceberg", "2 2\n0 0\n0 1.5\n", "line 3, item 2: '1.5' is not a whole number"),
        ("iceberg", "1 2\n0 -\n", "'-' is not a whole number"),
        ("iceberg", "1 2\n0 \x1b[2J\n", r"'\x1b[2J' is not"),
        ("iceberg", "1 1\n" + "9" * 30, "has over 18 digits"),
        ("iceberg", "2 2\n0 0\n-3 0\n", "line 3, item 1: height -3 is negative"),
        ("iceberg", "1 2\n0 0\n0 0\n", "line 3: too many lines"),
        ("iceberg", "9000 9000\n", "too few lines: the header promises 9,000"),
        ("iceberg", "100000 100000\n", "over the limit of 100,000,000"),
        ("civilization", "5 2\n1 1\n6 1\n", "line 3: point 6 1 is outside the world"),
        ("civilization", "5 2\n0 1\n1 1\n", "line 2: point 0 1 is outside the world"),
        ("civilization", "5 3\n1 1\n2 1\n", "ends after 2, at line 3"),
        ("civilization", "5 99999999999\n", "over the limit"),
        ("piper", "2 2\nRL\nRé\n", "line 3, column 2: 'é' is not one of U, D, L and R"),
        ("piper", "2 2\nRL\nRLL\n", "line 3: expected 2, but found 3 letters"),
        ("piper", b"\x89PNG\0\0", "line 1: expected 'N M'"),
        ("chess", "", "unknown problem 'chess'"),
    ],
)
def test_bad_input_gets_one_line(refused, problem, text, message):
    assert message in refused("solve", problem, stdin=text)


def test_a_missing_file(refused):
    assert refused("solve", "piper", "absent.txt") == "error: absent.txt: No such file or directory"


@pytest.mark.parametrize(
    ("problem", "text", "answer", "warning"),
    [
        ("iceberg", ICE.replace("2", "0"), 0, "one piece, not 2"),
        ("iceberg", "3 3\n0 0 0\n9 2 9\n0 0 0\n", 1, "border"),
        ("iceberg", ICE.replace("9", "9000"), 1, None),
        ("civilization", "5 1\n2 2\n", 0, "one origin"),
        ("civilization", "5 3\n1 1\n5 5\n1 1\n", 4, "line 4: point 1 1 is repeated"),
        ("civilization", "1000000000 2\n1 1\n1000000000 1000000000\n", 999_999_999, None),
        ("piper", "1 3\nLRL\n", 2, "line 2, column 1: no arrow should leave"),
    ],
)
def test_broken_promises(run, refused, problem, text, answer, warning):
    result = run("solve", problem, stdin=text)
    assert (result.exit_code, result.stdout) == (0, f"{answer}\n")
    assert warning in result.stderr if warning else "warning" not in result.stderr
    assert "should" in refused("solve", problem, "--strict", stdin=text)


@given(
    st.sampled_from(sorted(INPUTS)),
    st.binary(max_size=20) | st.text("012 \n\r-+RLud.", max_size=20).map(str.encode),
    st.sampled_from([b"", b"1 2\n", b"2 2\n"]),
)
def test_any_bytes_give_an_answer_or_an_input_error(problem, data, header):
    with warnings.catch_warnings(), contextlib.suppress(gf.InputError):
        warnings.simplefilter("ignore", gf.InputWarning)
        answer = judge.solve(problem, header + data)
        assert judge.explain(problem, header + data).endswith(f"Answer: {answer}")
