"""`generate`: every input is legal, and a seed names it for good."""

import hashlib
import subprocess
from pathlib import Path

import pytest

import gridfate as gf
from gridfate import judge
from gridfate.judge._rules import as_problem
from gridfate.judge.generating import RUNS, plan
from gridfate.judge.shapes.shape import sides_of

from support.programs import LEARNER

PROBLEMS = {"iceberg": (3, 300), "civilization": (2, 2000), "piper": (2, 1000)}
THINNEST = {"iceberg": 3, "civilization": 1, "piper": 1}
SHAPES = [(name, shape) for name in PROBLEMS for shape in judge.list_shapes(name)]

# Digests of what the first release generated. A seed names an input for good.
RELEASED = {
    "iceberg": {
        "random": "4602c87bc1ea",
        "lakes": "ed1d0cf97c97",
        "neck": "e798410cd99c",
        "three-way": "17d92d60f709",
        "corners": "1ddcd68ea5c6",
        "never": "6e18adc82f25",
        "winding": "215f119b17a5",
        "late-split": "b3768d290d25",
        "slowest": "53123096ccc9",
    },
    "civilization": {
        "random": "3606da0182a4",
        "touching": "e36a841504a8",
        "odd": "24f017ce8c6c",
        "even": "a660bfc7da7b",
        "clusters": "eec020bf8770",
        "chain": "e18256715d1c",
        "chain-reversed": "c8128c5c5600",
        "chain-alternate": "2061a55ca9e3",
        "corners": "013bceb62ecd",
        "full": "6d83662ebc93",
    },
    "piper": {
        "random": "81992d104c97",
        "funnel": "08023bea9b3b",
        "tail": "5271631584d0",
        "huge-loop": "4d8efd19a373",
        "tiny-loops": "c9e480741776",
        "full": "3718989a3ec4",
    },
}

RELEASED_SUITES = {
    "iceberg": "1c1ed6262167",
    "civilization": "d21635a72094",
    "piper": "104482d06d2f",
}


def digest(texts):
    return hashlib.sha256("".join(texts).encode()).hexdigest()[:12]


def table(text):
    return [[*map(int, line.split())] for line in text.splitlines()[1:]]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_squares_are_what_was_released(problem, tmp_path):
    sizes = [*range(PROBLEMS[problem][0], 14)] * 2 + [57, 103, None]
    for shape, released in RELEASED[problem].items():
        texts = (judge.generate(problem, shape=shape, size=n, seed=s) for s, n in enumerate(sizes))
        assert digest(texts) == released, shape
    judge.write_suite(problem, tmp_path, size=7, seed=3)
    files = (path.name + path.read_text() for path in sorted(tmp_path.iterdir()))
    assert digest(files) == RELEASED_SUITES[problem]


@pytest.mark.slow
@pytest.mark.parametrize(("problem", "shape"), SHAPES)
def test_every_shape_is_legal_at_every_size(problem, shape):
    (least, most), thin = PROBLEMS[problem], THINNEST[problem]
    oblongs = [(r, c) for r in range(thin, 8) for c in range(thin, 8) if r * c > 1]
    lopsided = [(thin, most), (most, thin + 1), (most // 9, most), (most, 150)]
    for seed, size in enumerate([*range(least, 14), *oblongs, *lopsided, 57, most - 1]):
        text = judge.generate(problem, shape=shape, size=size, seed=seed)
        judge.solve(problem, text, strict=True)  # It raises at any broken promise.
        rows, cols = sides_of(size)
        if problem == "civilization":
            xs, ys = zip(*table(text), strict=True)
            assert text.startswith(f"{max(rows, cols)} ")
            assert max(xs) - min(xs) < cols
            assert max(ys) - min(ys) < rows
        else:
            assert text.startswith(f"{rows} {cols}\n")


@pytest.mark.parametrize(("problem", "shape"), SHAPES)
def test_the_default_cases_have_every_shape_in_every_proportion(problem, shape):
    (least, most), thin = PROBLEMS[problem], THINNEST[problem]
    cases = plan(as_problem(problem), 0, RUNS)
    sizes = [sides_of(case.size) for case in cases if case.shape == shape]
    kinds = {
        "wide": lambda r, c: least < r < c < most,
        "tall": lambda r, c: least < c < r < most,
        "smallest": lambda r, c: max(r, c) <= thin + 1,
        "a row": lambda r, c: r == thin and thin + 1 < c < most,
        "a column": lambda r, c: c == thin and thin + 1 < r < most,
        "wide at full size": lambda r, c: r < c == most,
        "tall at full size": lambda r, c: c < r == most,
    }
    assert [kind for kind, test in kinds.items() if not any(test(*s) for s in sizes)] == []


@pytest.mark.parametrize("problem", PROBLEMS)
def test_there_are_as_many_cases_as_runs(problem):
    for runs in range(1, 130):
        assert len(plan(as_problem(problem), 0, runs)) == runs
        assert len(plan(as_problem(problem), 0, runs, ["random"])) == runs


def test_origins_on_borders_and_in_corners():
    def origins(shape):
        texts = (judge.generate("문명", shape=shape, size=9, seed=seed) for seed in range(9))
        return {tuple(point) for text in texts for point in table(text)}

    assert origins("any-corners") == {(1, 1), (1, 9), (9, 1), (9, 9)}
    assert all({1, 9} & {*point} for point in origins("borders"))
    assert len(origins("borders")) > 16


def test_rows_and_columns_on_the_command_line(run, refused):
    assert run("generate", "빙산", "--size", "5x7").stdout == judge.generate(2573, size=(5, 7))
    assert run("generate", "피리", "--size", "6X6").stdout == judge.generate(16724, size=6)
    assert "such as 10 or 5x7" in refused("generate", "piper", "--size", "5x")
    assert "from 3 to 300, not 2" in refused("generate", "iceberg", "--size", "2x9")
    assert "one cell" in refused("generate", "piper", "--size", "1x1")
    assert "from 3 to 300" in refused("generate", "iceberg", "--size", 301)
    assert "choose from random" in refused("generate", "piper", "--shape", "x")


def test_a_seed_fixes_the_input(run):
    first, again, other = (run("generate", 2573, "--seed", seed).stdout for seed in (7, 7, 8))
    assert first == again != other


@pytest.mark.slow
def test_shapes_are_what_they_say():
    def made(problem, shape):
        text = judge.generate(problem, shape=shape)
        return judge.solve(problem, text), text

    def heights(shape):
        return [[*map(int, line.split())] for line in made("iceberg", shape)[1].splitlines()[1:]]

    assert gf.erode(heights("three-way")).events["parts"][0] == 3
    assert gf.flood(heights("lakes"), track="water").count_at(0) > 1
    assert made("iceberg", "never")[0] == made("civilization", "touching")[0] == 0
    assert made("iceberg", "late-split")[0] > 300
    assert gf.erode(heights("slowest")).gone_year > 450
    assert made("civilization", "corners")[0] == 1999
    assert (gf.erode(heights("crumb")).heights_at(1) == 1).sum() == made("iceberg", "crumb")[0] == 1
    assert made("civilization", "full")[1].startswith("2000 100000\n")
    assert made("civilization", "chain")[1].startswith("2000 3997\n")
    assert made("piper", "tiny-loops")[0] == 500_000
    assert gf.drain(made("piper", "huge-loop")[1].split()[2:]).sinks["loop_length"] == [10**6]
    assert gf.drain(made("piper", "tail")[1].split()[2:]).longest_path > 997_000


def test_a_suite(run, refused):
    assert run("generate", "piper", "--suite", "suite", "--runs", 8).exit_code == 0
    inputs = sorted(Path("suite").glob("*.in"))
    assert (len(inputs), len(list(Path("suite").iterdir()))) == (8, 16)
    for path in inputs:
        answer = subprocess.check_output([*LEARNER, "piper"], input=path.read_bytes())
        assert answer == path.with_suffix(".out").read_bytes()
    assert "--overwrite" in refused("generate", "piper", "--suite", "suite", "--runs", 8)
