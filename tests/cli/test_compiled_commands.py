"""Each command says the same whether its kernels are compiled or interpreted."""

from pathlib import Path

import numpy as np
import pytest

from gridfate._compile import jit

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    "command",
    [
        "erode heights.tif --between 3,3 6,6",
        "grow heights.tif --select 0",
        "flood heights.tif --sea left --at 4",
        "shrink heights.tif --between left right",
        "connect heights.tif --select 0 --within 300",
        "drain arrows.tif --encoding ldd --catchment 4,4",
        "route heights.tif --stream-cells 3",
        "solve iceberg iceberg.txt",
        "solve civilization civilization.txt",
        "explain piper piper.txt",
        "explain iceberg iceberg.txt",
    ],
)
@pytest.mark.slow
def test_compiled_and_interpreted_agree(save, run, monkeypatch, command):
    heights = np.random.default_rng(0).integers(0, 9, (10, 11), np.uint8)
    save("heights.tif", heights)
    save("arrows.tif", heights + 1)
    words = [EXAMPLES / word if word.endswith(".txt") else word for word in command.split()]

    def printed(mode):
        monkeypatch.setattr(jit, "mode", mode)
        result = run(*words)
        assert result.exit_code == 0, result.stderr
        return result.stdout

    assert printed("always") == printed("never") != ""
