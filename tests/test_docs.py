"""Every example in the README and the docs runs, and prints what the page says."""

import doctest
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from gridfate.cli import COMMANDS, cli
from gridfate.cli.terminal import COMPILING

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
SLOW_PAGES = ("README.md", "dask.md", "flooding.md")  # And every guide.
OWN_PAGES = {
    "flood": "flooding",
    "shrink": "shrinking",
    "connect": "patches",
    "drain": "routing",
    "route": "routing",
    "rain": "rain",
}


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def pages_with_examples():
    for page in PAGES:
        if blocks(page, "(?:pycon|console)"):
            slow = page.parent.name == "guides" or page.name in SLOW_PAGES
            yield pytest.param(page, id=page.name, marks=[pytest.mark.slow] if slow else [])


@pytest.fixture(scope="module")
def example_files(tmp_path_factory):
    """A folder with `examples/`, and with what its `make_data.py` writes."""
    folder = tmp_path_factory.mktemp("docs")
    shutil.copytree(ROOT / "examples", folder / "examples")
    runpy.run_path(str(folder / "examples/make_data.py"))["write_all"](folder)
    return folder


@pytest.mark.parametrize("page", list(pages_with_examples()))
def test_examples(page, run, example_files):
    shutil.copytree(example_files, ".", dirs_exist_ok=True)
    for diff in blocks(page, "diff"):
        old, new = (line[1:] for line in diff.splitlines())
        Path("main.py").write_text(Path("examples/wrong_iceberg.py").read_text().replace(old, new))

    for example in "".join(blocks(page, "console")).split("$ gridfate ")[1:]:
        command, _, expected = example.partition("\n")
        words = [sys.executable if word == "python" else word for word in shlex.split(command)]
        if words[0] == "check":  # A slow machine must shrink to the same case.
            words[1:1] = "--shrink-seconds", "0" if page.name == "README.md" else "200"
        printed = run(*words).output.replace(COMPILING + "\n", "")
        assert doctest.OutputChecker().check_output(expected, printed, doctest.ELLIPSIS), printed

    session = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, "", 0
    )
    assert doctest.DocTestRunner().run(session).failed == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_in_the_manual(name):
    pages = [page for page in ("cli", OWN_PAGES.get(name)) if page]
    manual = "".join((ROOT / f"docs/{page}.md").read_text("utf-8") for page in pages)
    documented = re.findall(r"(?<![\w-])--?\w[\w-]*", manual)
    options = cli.get_command(None, name).params
    words = [word for option in options for word in option.opts + option.secondary_opts]
    assert [word for word in words if word.startswith("-") and word not in documented] == []
