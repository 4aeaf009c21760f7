"""Read grids, points and places from files, and write results that lie in the right place."""

from gridfate._base.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
