"""Pictures of results. Reach them through ``result.plot()`` and ``result.animate()``."""

from gridfate.errors import require

require("matplotlib", "plot", "drawing")
