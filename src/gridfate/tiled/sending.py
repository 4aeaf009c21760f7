"""Let a cluster send masked blocks of narrow integers.

NumPy gives those a fill value of 999999. Dask sends it as it is, the receiver refuses it, and the
transfer is tried again for ever. Any task of a caller's graph may make such a block, so the only
place to mend it is where it is sent.
"""

from typing import Any

import numpy as np
from distributed import WorkerPlugin
from distributed.protocol.numpy import serialize_numpy_maskedarray
from distributed.protocol.serialize import dask_serialize


def _serialize(block: Any, context: Any = None) -> Any:
    if block.dtype.kind in "iu":
        block = np.ma.MaskedArray(block, fill_value=block.fill_value.astype(block.dtype))
    return serialize_numpy_maskedarray(block, context)


class FitFillValues(WorkerPlugin):
    """Makes each worker cast a masked block's fill value to the block's type, as it sends it."""

    name, idempotent = "gridfate-fill-values", True

    def setup(self, worker: Any) -> None:
        dask_serialize.register(np.ma.MaskedArray)(_serialize)
