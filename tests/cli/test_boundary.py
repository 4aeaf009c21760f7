"""The command line uses what a library user could. import-linter holds its imports to that."""

import re
from pathlib import Path

import pytest

import gridfate as gf
from gridfate.cli import COMMANDS, cli


@pytest.mark.parametrize(("alias", "package"), [("gf", gf), ("io", gf.io), ("judge", gf.judge)])
def test_only_public_names_are_reached_through_a_package(alias, package):
    sources = (file.read_text("utf-8") for file in Path(gf.cli.__file__).parent.rglob("*.py"))
    used = set(re.findall(rf"(?<![\w.]){alias}\.(\w+)", "".join(sources)))
    assert len(used) > 5
    assert used <= set(package.__all__)


def test_each_commands_line_in_the_help_is_whole(run):
    lines = run("--help").stdout.partition("Commands:\n")[2].splitlines()
    summaries = {name: cli.get_command(None, name).help.splitlines()[0] for name in COMMANDS}
    assert dict(line.split(maxsplit=1) for line in lines) == summaries


@pytest.mark.parametrize(
    ("command", "function"), [("check", gf.judge.check), ("generate", gf.judge.write_suite)]
)
def test_the_default_number_of_runs_is_the_librarys(command, function):
    [option] = [option for option in cli.get_command(None, command).params if option.name == "runs"]
    assert option.default == function.__kwdefaults__["runs"]
    assert f"Default: {option.default}." in option.help
