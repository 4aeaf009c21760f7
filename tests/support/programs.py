"""Programs for the judge to check."""

import sys
from pathlib import Path

PYTHON = [sys.executable, "-S"]
LEARNER = [*PYTHON, str(Path(__file__).parents[1] / "judge/learner.py")]
