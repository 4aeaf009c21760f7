"""Why values are not directions: they may be heights, tied sinks, or a marker."""

import numpy as np

from gridfate.encodings.known import (
    ENCODINGS,
    NODATA,
    POWERS,
    UNKNOWN,
    Encoding,
    as_encoding,
    meanings_of,
)
from gridfate.errors import Parameter
from gridfate.grid import Array, nodata_advice

HEIGHTS = "The values look like heights, which are for route: drain needs flow directions."


def look_like_heights(values: Array) -> bool:
    """Whether most cells but a sea of zeros are no encoding's codes, and too varied for markers."""
    sample = values.ravel()[:: max(1, values.size // 100_000)]
    codes = [code for known in ENCODINGS.values() for code in meanings_of(known, values.dtype)]
    strange = sample[~np.isin(sample, codes)]
    return bool(2 * len(strange) > np.count_nonzero(sample) and len(np.unique(strange)) > 2)


def likely_cause(values: Array, code: Array, encoding: str | Encoding | None) -> tuple[object, ...]:
    faulty, cells = values[code == UNKNOWN], values[code != NODATA]
    if look_like_heights(cells):
        return (HEIGHTS,)
    sums = np.isin(faulty, np.setdiff1d(range(255), 247)).all()  # 247 and 255 are usual markers.
    if sums and as_encoding(encoding).directions == POWERS and 2 * len(faulty) <= len(cells):
        tied = "ArcGIS gives a tied sink the sum of its directions. To make those pits, pass "
        return tied, Parameter("tied_sinks", True), "."
    return nodata_advice(faulty[0])
