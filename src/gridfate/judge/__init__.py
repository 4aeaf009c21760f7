"""The three contest problems, in the judge's own formats: solve, explain, generate and check."""

from gridfate._base.exports import from_stub

__getattr__, __dir__, __all__ = from_stub(__name__, __file__)
