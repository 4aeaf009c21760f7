"""Hatchling, and compiled kernels in each wheel. An editable install neither packs nor waits."""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import Any

from hatchling import build
from hatchling.build import *  # noqa: F403 - the hooks that stay as they are
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).resolve().parents[1]
FOR_PACKING = "numpy", "numba", "lazy_loader"


def get_requires_for_build_wheel(config_settings: dict[str, Any] | None = None) -> list[str]:
    # No more than gridfate needs to run, so that packing never keeps it from being installed.
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = [name for name in project["dependencies"] if name.startswith(FOR_PACKING)]
    return [*build.get_requires_for_build_wheel(config_settings), *needed]


class PackKernels(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if version == "editable":
            return
        # The builder's own settings, such as bounds checks, must not reach the packed code.
        environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("NUMBA_", "GRIDFATE_"))
        }
        command = [sys.executable, ROOT / "tools/pack_kernels.py", self.scratch.name]
        if subprocess.run(command, env=environment).returncode:
            self.app.display_warning("Some kernels were not packed, and will compile on first use.")
        for file in sorted(Path(self.scratch.name).glob("gridfate/*.kernel")):
            build_data["force_include"][str(file)] = f"gridfate/_compile/packed/{file.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
