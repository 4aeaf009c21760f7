"""The three contest problems, in the judge's own formats."""

from gridfate.judge.formats import MOST_BYTES
from gridfate.judge.problems import problem_name, solve

__all__ = ["MOST_BYTES", "problem_name", "solve"]
