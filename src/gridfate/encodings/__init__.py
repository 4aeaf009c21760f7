"""Flow directions as tools write them, and as one byte a cell."""

from gridfate.encodings._writing import storage
from gridfate.encodings.fitting import fitting_encodings
from gridfate.encodings.known import (
    EDGE,
    ENCODINGS,
    INTO_NODATA,
    LETTERS,
    NODATA,
    PIT,
    STEPS,
    Encoding,
    pit_code,
)

__all__ = [
    "EDGE",
    "ENCODINGS",
    "INTO_NODATA",
    "LETTERS",
    "NODATA",
    "PIT",
    "STEPS",
    "Encoding",
    "fitting_encodings",
    "pit_code",
    "storage",
]
