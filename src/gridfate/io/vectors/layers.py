"""Find one layer of a vector file, under a name by which GDAL opens just that."""

import re
import tempfile
import threading
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from gridfate.errors import InputError, quote
from gridfate.io.vectors.names import zipped

# What pyogrio or GDAL would read as the syntax of an address, and bytes that are not UTF-8.
_SYNTAX = re.compile(r"[!;?{}\t\n\r\ud800-\udfff]")
_GPX_VERTICES = "route_points", "track_points"  # These repeat the routes and the tracks.
_SETTINGS = {
    "OGR_GEOJSON_ARRAY_AS_STRING": "YES",
    "OGR_GEOJSON_DATE_AS_STRING": "YES",
    # A file may link to its schema or its system. GDAL has no switch for all such downloads, but
    # curl gives up on a proxy that is no address before it connects to anything.
    "GML_DOWNLOAD_SCHEMA": "NO",
    "GDAL_HTTP_PROXY": "offline://",
    "GDAL_HTTPS_PROXY": "offline://",
}
_CONFIGURING = threading.Lock()  # The settings are the whole program's.


class Layer(NamedTuple):
    dataset: str  # GDAL's name for the file.
    name: str | None  # None in a file that has only one.
    file: Path | zipfile.Path

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.file.name).suffix.lower()

    @property
    def is_at_top(self) -> bool:
        """Whether it lies in a zip but in none of its folders, which may hold older versions."""
        return isinstance(self.file, zipfile.Path) and "/" not in self.file.at.replace("\\", "/")

    def beside(self, suffix: str, size: int = -1) -> bytes:
        """The start of the file of the same name with another suffix, if there is one."""
        folder: Any = self.file.parent
        for ending in (suffix, suffix.upper()):
            other = folder / (PurePosixPath(self.file.name).stem + ending)
            if other.is_file():
                with other.open("rb") as stream:
                    return bytes(stream.read(size))
        return b""


@contextmanager
def opened_layer(pyogrio: Any, path: Path, choice: str | None) -> Iterator[Layer]:
    """The chosen layer, or the only one with anything in it. It can be read within the block."""
    with _configured(pyogrio), _plain_name(path.absolute()) as name:
        yield _choose(pyogrio, _layers(pyogrio, path, name), choice, path)


@contextmanager
def _configured(pyogrio: Any) -> Iterator[None]:
    with _CONFIGURING:
        before = {key: pyogrio.get_gdal_config_option(key) for key in _SETTINGS}
        pyogrio.set_gdal_config_options(_SETTINGS)
        try:
            yield
        finally:
            pyogrio.set_gdal_config_options(before)


@contextmanager
def _plain_name(path: Path) -> Iterator[str]:
    """The file's own name if that is safe, or else a link among links to its sidecars.

    GML always gets a link, since GDAL writes a ``.gfs`` beside it.
    """
    if not _SYNTAX.search(str(path)) and path.suffix.lower() != ".gml":
        yield str(path)
        return
    with tempfile.TemporaryDirectory() as folder:

        def link(file: Path) -> Path:
            return Path(folder, _SYNTAX.sub(lambda odd: f"%{ord(odd[0]):02X}", file.name))

        for file in path.parent.iterdir():
            if file.name.startswith(f"{path.stem}."):
                link(file).symlink_to(file)
        yield str(link(path))


def _layers(pyogrio: Any, path: Path, name: str) -> dict[str, Layer]:
    """The layers of shapes, by the names that choose them."""
    suffix = path.suffix.lower()
    if suffix == ".zip":
        members = {member: member.replace("\\", "/") for member in zipped(path, ".shp")}
        stems = Counter(PurePosixPath(plain).stem for plain in members.values())
        layers = {}
        for member, plain in members.items():
            stem = PurePosixPath(plain).stem
            title = stem if stems[stem] == 1 else plain[: -len(".shp")]
            layers[title] = Layer(f"/vsizip/{{{name}}}/{plain}", None, zipfile.Path(path, member))
        return layers
    # Some builds of GDAL have only the plainer driver for KML, which does not unpack.
    if suffix == ".kmz" and "LIBKML" not in pyogrio.list_drivers():
        name = next((f"/vsizip/{{{name}}}/{member}" for member in zipped(path, ".kml")), name)
    return {title: Layer(name, title, path) for title, kind in pyogrio.list_layers(name) if kind}


def _choose(pyogrio: Any, layers: dict[str, Layer], choice: str | None, path: Path) -> Layer:
    def is_filled(title: str) -> bool:
        dataset, name, _ = layers[title]
        if path.suffix.lower() == ".gpx" and name in _GPX_VERTICES:
            return False
        about = pyogrio.read_info(dataset, name, encoding="ISO-8859-1", force_feature_count=True)
        return bool(about["features"])

    if not layers:
        raise InputError("it has no layer of points, lines or polygons")
    if choice in layers:
        return layers[choice]
    if choice is None and len(at_top := [one for one in layers.values() if one.is_at_top]) == 1:
        return at_top[0]
    filled = [*islice(filter(is_filled, layers), 2)] if len(layers) > 1 else []
    first = next(iter(filled or layers))
    if choice is None and len(filled) < 2:
        return layers[first]
    fault = "it has several layers" if choice is None else f"{quote(choice)} is none of its layers"
    listed = ", ".join(quote(title, 80) for title in layers)
    raise InputError(f"{fault}: {listed}. Name one after a colon, as {path.name}:{first}")
