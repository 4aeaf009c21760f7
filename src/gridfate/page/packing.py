"""Plain data as JSON that may stand in a page, with arrays compressed. `unpack.js` undoes it."""

import base64
import json
import math
import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from gridfate._scenes.reels.reel import Reel
from gridfate.grid import Array

SAMPLE = 1 << 17  # Items on which both ways of packing are tried.


def as_json(data: Any) -> str:
    """With no ``<``, so that no text can end the element or start a comment."""
    return json.dumps(_plain(data), separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def with_differences(reel: Reel) -> Reel:
    """The rasters of the run before as they differ from today's, which is seldom by much."""
    if len(reel.takes) == 1:
        return reel
    now, before = reel.takes
    if now.changes is not None and before.changes is not None:
        before = before._replace(changes=before.changes ^ now.changes)
    old, new = before.heights, now.heights
    if old and new and old.steps is not None and new.steps is not None:
        before = before._replace(heights=old._replace(steps=old.steps - new.steps))
    return reel._replace(takes=[now, before])


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return _packed(value)
    if hasattr(value, "_asdict"):
        return {"type": type(value).__name__} | _plain(value._asdict())
    if isinstance(value, Mapping):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [item if isinstance(item, str) else _plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _packed(array: Array) -> dict[str, Any]:
    """Deflated, a plane of bytes at a time. Smooth integers go as steps from one to the next."""
    kind = {"b": "u1", "i": "i4"}.get(array.dtype.kind, f"{array.dtype.kind}{array.itemsize}")
    flat = np.ascontiguousarray(array, f"<{kind}").ravel()
    sample = flat[len(flat) // 2 :][:SAMPLE]
    stepped = kind == "u2" and len(_deflated(_steps(sample))) < len(_deflated(sample))
    packed = _deflated(_steps(flat) if stepped else flat)
    return {"array": kind, "stepped": stepped, "bytes": base64.b64encode(packed).decode()}


def _steps(values: Array) -> Array:
    """Zigzag coded, so that small steps of either sign have a high byte of 0."""
    steps = np.diff(values, prepend=np.uint16(0)).view("<i2")
    return np.asarray(steps << 1 ^ steps >> 15)


def _deflated(values: Array) -> bytes:
    planes = values.view(np.uint8).reshape(-1, values.itemsize).T.tobytes()
    packer = zlib.compressobj(6, strategy=zlib.Z_RLE)  # On rasters, smaller and much quicker.
    return packer.compress(planes) + packer.flush()
