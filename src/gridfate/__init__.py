"""When does a grid split, when does it merge, where does it drain?"""

from typing import TYPE_CHECKING

from gridfate._base.exports import on_first_use

if TYPE_CHECKING:
    from gridfate import io as io
    from gridfate import judge as judge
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

_HOMES = {
    "drainage": "Drainage drain",
    "encodings": "ENCODINGS Encoding fitting_encodings",
    "erosion": "Erosion erode",
    "errors": "InputError InputWarning MissingExtraError",
    "flooding": "Flooding flood",
    "gauges": "Gauges",
    "grid": "NEVER",
    "growth": "Growth grow",
    "history": "History",
    "patches": "Patches PatchGraph connect",
    "points": "PointGrowth grow_points",
    "routing": "Routing route",
    "runtime": "get_threads set_threads watch",
    "shrinking": "Shrinking shrink",
    "streams": "Streams",
}
__getattr__ = on_first_use(__name__, _HOMES)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
