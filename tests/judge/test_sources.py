"""`check` on source files."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gridfate import judge

from support.marks import slow_cases

pytestmark = pytest.mark.usefixtures("in_empty_folder")


SOLUTIONS = Path(__file__).with_name("solutions")

TOOLS = {
    "c": "gcc",
    "cpp": "g++",
    "java": "javac",
    "js": "node",
    "rs": "rustc",
    "py": sys.executable,
}

ONE = {"data": "1 2\nRL\n", "seconds": 120}  # A piper input whose answer is 1.
DEEPEST = {"shapes": ["huge-loop"], "runs": 1, "seconds": 120, "shrink_seconds": 0}


def needs(ending):
    if not shutil.which(TOOLS[ending]):
        pytest.skip(f"{TOOLS[ending]} is not installed")


@pytest.mark.slow
@pytest.mark.parametrize("problem", ["iceberg", "civilization", "piper"])
def test_right_solutions_pass_every_default_case(problem):
    needs("c")
    report = judge.check(problem, SOLUTIONS / f"{problem}.c", seconds=120)
    assert (report.verdict, report.passed, report.language) == ("AC", 100, "C")


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["cpp", "java", "js", "rs"])
def test_a_million_calls_deep_under_an_odd_name(ending):
    needs(ending)
    name = f"-내 @풀이 $(1).{ending}"
    shutil.copy(SOLUTIONS / f"piper.{ending}", name)
    report = judge.check("piper", [name], **DEEPEST)
    assert (report.verdict, report.notes) == ("AC", ())
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    ("ending", "limits"),
    [
        ("c", (2, 512)),
        ("py", (8, 1056)),
        *slow_cases(("cpp", (2, 512)), ("rs", (2, 528)), ("java", (5, 1040)), ("js", (8, 1024))),
    ],
)
def test_compile_errors_and_allowances(ending, limits):
    needs(ending)
    Path(f"mine.{ending}").write_text("\nnot ) a program\n")
    report = judge.check("civilization", f"mine.{ending}")
    assert (report.verdict, report.passed, report.counterexample) == ("CE", 0, None)
    assert f"mine.{ending}" in report.stderr
    assert "not ) a program" in report.stderr
    assert (report.time_limit, report.memory_limit) == limits


def test_a_compilers_words_stay_text(run):
    Path("main.py").write_text("print('\x1b[2J'")
    result = run("check", "piper", "main.py", "--lang", "ko")
    assert (result.exit_code, result.stdout[:10]) == (1, "CE: 컴파일 에러")
    assert "SyntaxError" in result.stdout
    assert r"\x1b[2J" in result.stdout


@pytest.mark.slow
def test_a_java_command_gets_the_stack_unless_it_sets_its_own(run):
    needs("java")
    shutil.copy(SOLUTIONS / "piper.java", "Main.java")
    subprocess.run(["javac", "Main.java"], check=True)
    assert judge.check("piper", ["java", "Main"], **DEEPEST).verdict == "AC"
    options = ["--shape", "tail", "--runs", 1, "-t", 120, "--shrink-seconds", 0]
    text = run("check", "piper", *options, "--", "java", "-Xss1m", "Main").stdout
    assert 'Error:    Exception in thread "main" java.lang.StackOverflowError\n' in text
    assert "deep recursion" in text


@pytest.mark.slow
def test_java_in_a_package_under_any_class_name():
    needs("java")
    Path("a.java").write_text("""
        package week.one;  // public class Wrong {
        class Helper { public class Inner {} String text = "} public class Wrong"; }
        public final class Piper { public static void main(String[] a) { System.out.println(1); } }
    """)
    report = judge.check("piper", "a.java", **ONE)
    assert report.verdict == "AC"
    assert report.notes == ("The judge ran only a class named Main, in no package.",)


@pytest.mark.slow
def test_recursion_that_fills_the_memory_is_named():
    needs("cpp")
    Path("main.cpp").write_text(
        (SOLUTIONS / "piper.cpp").read_text().replace("state[cell] = 1;", "")
    )
    report = judge.check("piper", "main.cpp", memory=48, **ONE)
    assert report.verdict == "MLE"
    [hint] = report.hints
    assert hint.startswith("recursion that never ends")


def test_what_is_missing_is_an_error(refused, monkeypatch, tmp_path):
    assert refused("check", "piper", "absent.cpp") == "error: absent.cpp: No such file or directory"
    Path("main.rs").write_text("fn main() {}")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "Rust needs rustc, which is not on PATH" in refused("check", "piper", "main.rs")
    Path("rustc").write_text("#!/bin/sh\necho no toolchain; exit 1")
    Path("rustc").chmod(0o755)
    assert "rustc does not work: no toolchain" in refused("check", "piper", "main.rs")


def test_a_script_that_starts_itself_is_still_a_command():
    Path("main.py").write_text("#!/bin/sh\necho 1")
    Path("main.py").chmod(0o755)
    report = judge.check("piper", ["./main.py"], **ONE)
    assert (report.verdict, report.language) == ("AC", None)


def test_a_source_file_replays(run, tmp_path):
    Path("-it's.py").write_text("import os\nprint(os.listdir(0.5))")
    text = run("check", "piper", "--memory", 99, "--shrink-seconds", 0, "--", "-it's.py").stdout
    assert 'File "-it\'s.py", line 2' in text
    replay = text.split("Replay it: ")[1]
    assert "--memory 99" in replay
    script = f'gridfate() {{ "$PYTHON" -m gridfate "$@"; }}; {replay}'
    settings = os.environ | {"PYTHON": sys.executable}
    again = subprocess.run(script, shell=True, env=settings, capture_output=True, text=True)
    assert again.stdout.startswith("RE: ")
    assert again.stdout.split("Input:")[1] == text.split("Input:")[1]
