"""`Georef` lies below the jobs, so that results can carry one. This import path is public."""

from gridfate._geo.georef import Georef

__all__ = ["Georef"]
