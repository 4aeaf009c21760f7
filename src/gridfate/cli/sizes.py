"""The unit of a drainage's lengths and areas, and both in words."""

from gridfate import io
from gridfate.cli import summary
from gridfate.errors import warn

KM2 = 1e6


class Sizes:
    """Metres if the file has a coordinate system or ``--spacing`` is given; else its own units."""

    def __init__(self, georef: io.Georef | None, spacing: tuple[float, float] | None) -> None:
        self._georef, self._spacing = georef, spacing
        self.known = bool(georef or spacing)
        self.in_metres = bool(spacing or (georef and georef.unit))

    def area(self, size: float) -> str:
        return summary.area(size, None if self._spacing else self._georef)

    def volume(self, size: float, whole: float = 0) -> str:
        return summary.volume(size, self.in_metres, whole)

    def length(self, size: float) -> str:
        if not self.in_metres:
            return f"{size:,.4g}" if size < 1000 else f"{size:,.0f}"
        return f"{size / 1000:,.0f} km" if size >= 1e5 else f"{size:,.0f} m"

    def notes(self) -> list[str]:
        if self._spacing:
            return ["cells {:g} m high and {:g} m wide".format(*self._spacing)]
        return summary.area_note(self._georef)

    def need_metres(self, flag: str) -> None:
        if not self.in_metres:
            unit = "map's unit" if self._georef else "side of a cell"
            advice = "--crs or --spacing" if self._georef else "--spacing"
            warn(f"for {flag}, the {unit} is taken as 1 m. If it is not, pass {advice}.")
