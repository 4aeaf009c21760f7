"""When does a grid split, when does it merge, where does it drain?"""

import importlib
from typing import TYPE_CHECKING, Any

from gridfate.drainage import Drainage, drain
from gridfate.encodings import ENCODINGS, Encoding, fitting_encodings
from gridfate.erosion import Erosion, erode
from gridfate.errors import InputError, InputWarning, MissingExtraError
from gridfate.flooding import Flooding, flood
from gridfate.gauges import Gauges
from gridfate.grid import NEVER
from gridfate.growth import Growth, grow
from gridfate.history import History
from gridfate.patches import Patches, PatchGraph, connect
from gridfate.points import PointGrowth, grow_points
from gridfate.routing import Routing, route
from gridfate.runtime import get_threads, set_threads, watch
from gridfate.shrinking import Shrinking, shrink
from gridfate.streams import Streams

if TYPE_CHECKING:
    from gridfate import io as io
    from gridfate import judge as judge

__version__ = "0.1.0"

__all__ = [
    "ENCODINGS",
    "NEVER",
    "Drainage",
    "Encoding",
    "Erosion",
    "Flooding",
    "Gauges",
    "Growth",
    "History",
    "InputError",
    "InputWarning",
    "MissingExtraError",
    "PatchGraph",
    "Patches",
    "PointGrowth",
    "Routing",
    "Shrinking",
    "Streams",
    "__version__",
    "connect",
    "drain",
    "erode",
    "fitting_encodings",
    "flood",
    "get_threads",
    "grow",
    "grow_points",
    "route",
    "set_threads",
    "shrink",
    "watch",
]


def __getattr__(name: str) -> Any:
    """Load ``gridfate.io`` and ``gridfate.judge`` on first use, which keeps start-up short."""
    if name in ("io", "judge"):
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
