"""A wheel packs what the jobs use. `only_packed_kernels` holds every other test to that too."""

import importlib
import pkgutil
import subprocess
import sys

import pytest

from gridfate import _kernels

from pack_kernels import LISTED, line_of, listed_lines, parse


@pytest.mark.slow
def test_the_list_is_what_the_jobs_use_today(tmp_path):
    subprocess.run(
        [sys.executable, LISTED.with_name("find_kernels.py"), tmp_path / "list"], check=True
    )
    assert (tmp_path / "list").read_text() == LISTED.read_text(), "Run `make kernels`."


def test_each_line_is_read_as_it_was_written():
    assert [line_of(*parse(line)) for line in listed_lines()] == listed_lines()


def test_no_kernel_is_left_out():
    modules = pkgutil.walk_packages(_kernels.__path__, "gridfate._kernels.")
    members = [vars(importlib.import_module(module.name)).values() for module in modules]
    kernels = {own.__wrapped__ for some in members for own in some if hasattr(own, "__wrapped__")}
    assert kernels == {parse(line)[0] for line in listed_lines()}
