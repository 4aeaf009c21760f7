import re

import pytest

from gridfate import InputError, judge


def test_ice_year_by_year(run):
    text = run("explain", "iceberg", stdin="3 5\n0 0 0 0 0\n0 9 3 9 0\n0 0 0 0 0\n").stdout
    assert re.findall(r"^  2 \| (.*)", text, re.MULTILINE) == [
        " . 9a 3a 9a  .",
        " . 6a 1a 6a  .",
        " . 3a  ~ 3b  .",
    ]
    assert "Year 2: 1 cell melted. The ice has split into 2 pieces." in text
    assert text.endswith("row 2, column 3.\nAnswer: 2\n")
    assert text.isascii()
    assert "\x1b" not in text


def test_civilizations_and_loops():
    text = judge.explain("civilization", "4 2\n1 1\n4 1\n")
    assert re.findall(r"^  1 \| (.*)", text, re.MULTILINE) == ["A . . B", "A a a A"]
    assert "from (1, 1) and (4, 1), 3 steps apart" in text
    text = judge.explain("piper", "1 5\nRRLRL\n")
    assert "  1 | >a  >A* <A  >B* <B\n" in text
    assert "Zone a: walks from 3 cells end in a loop of 2. Make row 1, column 2 safe." in text
    assert "\x1b[" in judge.explain("piper", "1 2\nRL\n", colour=True)


@pytest.mark.parametrize("problem", ["iceberg", "civilization", "piper"])
def test_every_shape_ends_in_the_answer_and_large_ones_stay_short(problem):
    for shape in judge.list_shapes(problem):
        for size in (5, 300):
            text = judge.generate(problem, shape=shape, size=size)
            lines = judge.explain(problem, text).splitlines()
            assert lines[-1] == f"Answer: {judge.solve(problem, text)}"
            assert size == 5 or len(lines) < 50


@pytest.mark.filterwarnings("ignore::gridfate.InputWarning")
@pytest.mark.parametrize(
    ("problem", "text", "answer"),
    [
        ("iceberg", "1 1\n0", 0),
        ("iceberg", "1 3\n5 0 5", 0),
        ("iceberg", "1 3\n9000 5000 9000", 2500),
        ("civilization", "3 1\n2 2", 0),
        ("civilization", "1000000000 2\n1 1\n1000000000 7", 500_000_002),
        ("piper", "1 2\nLR", 2),
    ],
)
def test_inputs_beyond_the_promises(problem, text, answer):
    assert judge.explain(problem, text).endswith(f"Answer: {answer}")


@pytest.mark.parametrize(
    ("problem", "name"), [("iceberg", "빙산"), ("civilization", "문명"), ("piper", "피리")]
)
def test_korean_has_the_same_grids_and_numbers_and_no_english(problem, name):
    for shape in judge.list_shapes(problem):
        for size in ((5, 7), 60):
            text = judge.generate(problem, shape=shape, size=size)
            english = judge.explain(problem, text).splitlines()
            korean = judge.explain(name, text, lang="ko").splitlines()
            for en, ko in zip(english, korean, strict=True):
                if re.match("[A-Zx]", en):
                    assert re.search("[가-힣]", ko)
                    assert not re.search("[a-z]{4}", ko)
                    assert set(re.findall(r"\d+", ko)) <= set(re.findall(r"\d+", en))
                else:
                    assert ko == en


def test_choosing_korean(run, monkeypatch):
    assert run("explain", "피리", "--lang", "ko", stdin="1 2\nRL").stdout.endswith("답: 1\n")
    monkeypatch.setenv("GRIDFATE_LANG", "ko")
    assert run("explain", "piper", stdin="1 2\nRL").stdout.endswith("답: 1\n")
    with pytest.raises(InputError, match="'en' or 'ko'"):
        judge.explain("piper", "1 2\nRL", lang="fr")
