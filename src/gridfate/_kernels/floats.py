"""Floats as integers that sort the same way."""

from gridfate._compile.jit import kernel
from gridfate._kernels.buffers import Keys


@kernel
def frame_floats(bits: Keys, rows: int, cols: int, sign: int, absent: int, keys: Keys) -> None:
    """Turn the bits of floats into keys, times a `sign`, and leave room for a border.

    The bits are a sign and a magnitude, which `absent` masks. Each plane has so many `rows`.
    """
    for row in range(len(bits) // cols):
        own, framed = bits[row * cols :], keys[(row + 2 * (row // rows)) * (cols + 2) :]
        for col in range(cols):
            framed[col] = sign * (own[col] if own[col] >= 0 else -(own[col] & absent))
