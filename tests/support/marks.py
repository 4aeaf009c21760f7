"""Ways to leave only some cases of a test to `make test-slow`."""

import pytest

# For a test with the `mode` fixture whose compiled run is slow: each type compiles kernels anew.
slow_if_compiled = pytest.mark.parametrize(
    "mode",
    [
        pytest.param("never", id="interpreted"),
        pytest.param("always", id="compiled", marks=pytest.mark.slow),
    ],
    indirect=True,
)


def slow_cases(*cases):
    """Cases for `parametrize`, marked slow. A tuple holds the arguments of one case."""
    rows = (case if isinstance(case, tuple) else (case,) for case in cases)
    return [pytest.param(*row, marks=pytest.mark.slow) for row in rows]
