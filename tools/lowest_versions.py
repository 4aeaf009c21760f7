"""Print constraints for pip that hold each library at the lowest version that gridfate declares."""

import re
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
extras = [project["optional-dependencies"][name] for name in ("geo", "plot", "dask", "volumes")]
for requirements in (project["dependencies"], *extras):
    for requirement in requirements:
        print(re.sub(r"(\[.*\])?>=", "==", requirement))
