"""Say what a file is, when it is not the kind that was wanted."""

import re

from gridfate.errors import InputError, Parameter, quote
from gridfate.io._source import Request

SHAPES = "a file of shapes"
# By the first bytes, which outrank the name: a failed download is often a web page. No mark may
# fit a table that happens to begin with such a word.
NEVER_READ = {
    "a PDF document": rb"%PDF-",
    "an SVG drawing": rb"\s*(<\?xml.*)?<svg\b",
    "a web page": rb"\s*(<\?xml.*)?<(?i:!doctype html|html)\b",
    "a server's error message": rb"\s*(<\?xml.*)?<(Error|(\w+:)?(Service)?ExceptionReport)\b"
    rb'|\s*\{\s*"error"\s*:',
    "a Git LFS pointer": rb"version \S+git-lfs",
    "a Parquet table": rb"PAR1\x15",
    "a point cloud": rb"LASF.{0,20}[\0\1]",
    "a DICOM image": rb".{128}DICM(\x02\0|\Z)",
    "an archive that must be unpacked first": rb"7z\xbc\xaf|Rar!\x1a|BZh\d1AY|\xfd7zXZ"
    rb"|.{257}ustar *\0",
}
NO_RASTERS = NEVER_READ | {
    SHAPES: rb"\0\0\x27\x0a|fgb\x03"
    rb'|\s*\x1e?\{.*"type"\s*:\s*"(Feature|Topology|(Multi)?(Point|LineString|Polygon))'
    rb"|\s*(<\?xml.*)?<(kml|gpx|osm|(\w+:)?FeatureCollection)\b",
    "a database of shapes or tables": rb"SQLite format 3\0",
    "a Python pickle": rb"\x80[\x04\x05]\x95",
    "a MATLAB file": rb"MATLAB \d\.\d MAT-file",
    "a scan in NIfTI-2 (save it as NIfTI-1 or NRRD)": rb".{4}n[+i]2\0\r\n",
    "a VTK file (save it as NRRD)": rb"# vtk DataFile",
}
SUFFIXES = {
    (".kmz", ".gml", ".dxf", ".dwg", ".mif"): SHAPES,
    (".xlsx", ".xls", ".ods"): "a spreadsheet",
    (".dbf",): "a table",
    (".prj", ".tfw", ".pgw", ".jgw", ".wld"): "only the place of another file on a map",
    (".docx", ".doc", ".odt", ".pptx"): "a document",
}
_COORDINATES = re.compile(r"x|lon(g|gitude)?|lng|easting|row|wkt|geom(etry)?", re.IGNORECASE)


def wrong_kind(kind: str) -> InputError:
    return InputError(f"it is {kind}, where a raster was wanted")


def kind_of(start: bytes, marks: dict[str, bytes]) -> str | None:
    """The first of some kinds whose pattern a file's first bytes match."""
    start = start.removeprefix(b"\xef\xbb\xbf")
    return next((kind for kind, mark in marks.items() if re.match(mark, start, re.DOTALL)), None)


def check_kind(start: bytes, suffix: str = "") -> None:
    """Refuse a file whose first bytes or suffix show that it is no grid."""
    if kind := kind_of(start, NO_RASTERS):
        raise wrong_kind(kind)
    for suffixes, kind in SUFFIXES.items():
        if suffix in suffixes:
            raise wrong_kind(kind)


def as_table(text: str) -> str | None:
    """Words for a text whose first line names the columns of places or of costs."""
    heading = text.partition("\n")[0].strip()
    columns = [name.strip(' "') for name in re.split(r"[,;\t]", heading)]
    if len(columns) < 2 or not all(name[:1].isalpha() for name in columns[1:]):
        return None
    if any(_COORDINATES.fullmatch(name) or name.lower() in ("name", "cost") for name in columns):
        return f"a table with the columns {quote(heading, 40)}"
    return None


def check_flat(shape: tuple[int, ...], request: Request) -> None:
    """Refuse a volume of this shape, unless a volume or one of its planes was asked for."""
    if len(shape) == 3 and shape[0] > 1 and not request.volume and request.band is None:
        raise InputError(
            f"it is a volume of {' x '.join(map(str, shape))}, where a flat grid was wanted: pass ",
            Parameter("volume"),
            ", or choose one plane with ",
            Parameter("band"),
        )
