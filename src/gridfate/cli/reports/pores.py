"""What ``gridfate shrink`` says of a scan: its porosity, its throats and the sizes of its pores."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import click
import numpy as np

import gridfate as gf
from gridfate.cli.options.kinds import file, number, switch
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.timeline import Timeline
from gridfate.grid import Array, by_axis, finite

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FACES = {"z": ("front", "back"), "y": ("top", "bottom"), "x": ("left", "right")}
LAYERS = ("thickness", "intrusion")


@dataclass(frozen=True)
class PoreOptions:
    pores: Annotated[
        bool,
        switch("--pores", "Give the throat on each axis and the pores' sizes, and --plot them."),
    ]
    size_curve: Annotated[
        str | None,
        file("--size-curve", "Write the share at each radius, with --from by intrusion."),
    ]
    distribution: Annotated[
        str | None, file("--distribution", "Write that of local thickness, even with --from.")
    ]
    tension: Annotated[float | None, number("--tension", "N/M", "For pressures. Mercury: 0.485.")]
    contact_angle: Annotated[
        float | None, number("--contact-angle", "DEGREES", "For pressures. Mercury: 140.")
    ]

    def outputs(self) -> dict[str, str | None]:
        return {"--size-curve": self.size_curve, "--distribution": self.distribution}

    def wanted(self, layers: dict[str, str], has_inlet: bool) -> bool:
        """Whether any option asks for sizes. `layers` are those that are written."""
        if "intrusion" in layers and not has_inlet:
            raise click.UsageError(f"{layers['intrusion']} needs --from, the inlet")
        if (self.tension is None) != (self.contact_angle is None):
            raise click.UsageError("--tension and --contact-angle go together")
        asked = self.pores, self.size_curve, self.distribution, layers.keys() & LAYERS
        return any(asked) or self.tension is not None


def _in_pascals(pressure: float) -> str:
    return f"{pressure / 1e3:.4g} kPa" if pressure < 1e6 else f"{pressure / 1e6:,.4g} MPa"


class PoreReport:
    def __init__(self, result: gf.Shrinking, timeline: Timeline, given: PoreOptions) -> None:
        self._result, self._timeline, self._job, self._given = result, timeline, timeline.job, given
        self._names = list(FACES)[-len(result.shape) :]
        self._fluid: dict[str, Any] = {
            "tension": given.tension,
            "contact_angle": given.contact_angle,
        }

    def porosity(self) -> list[str]:
        found = self._result.porosity
        self._job.facts |= {"porosity": asdict(found), "share": found.total}
        if self._job.raster.georef:
            return []
        if "nodata" not in self._result.sealed and np.ma.is_masked(self._job.raster.values):
            self._job.assumed.append("nodata is no open face, nor an inlet unless --from names it")
        line = f"Porosity {found.total:.2%}: {found.open:.2%} open and {found.closed:.2%} closed."
        spans = [
            f"{share:.2%} {self._names[axis]}"
            for axis, share in enumerate(found.spanning)
            if axis not in self._result.sealed
        ]
        return [f"{line} Spanning: {', '.join(spans)}." if spans else line]

    def sizes(self) -> list[str]:
        """The lines of the summary. It writes the curves too."""
        result, job, inlet = self._result, self._job, self._timeline.origin
        thickness = result.size_curve(**self._fluid)
        curve = thickness if inlet is None else result.size_curve(inlet, **self._fluid)
        lines = self._throats() + self._thickness(thickness)
        if inlet is not None:
            lines += self._intrusion(curve, inlet.names[0])
        job.write.for_imagej = True
        job.write.table(self._given.size_curve, lambda: curve)
        job.write.table(self._given.distribution, lambda: thickness)
        if unsealed := [
            n for at, n in enumerate(self._names) if at not in result.sealed + result.wrap
        ]:
            job.assumed.append(
                f"balls may reach beyond the ends of {', '.join(unsealed)} (--sealed)"
            )
        return lines

    def _radius(self, radius: float) -> str:
        return self._timeline.with_unit(f"{radius:.4g}") if radius < np.inf else "unbounded"

    def _throats(self) -> list[str]:
        result, words = self._result, []
        self._job.facts["throats"] = throats = {}
        for axis, name in enumerate(self._names):
            if result.shape[axis] < 2 or axis in result.sealed:
                continue
            wraps, faces = axis in result.wrap, FACES[name]
            radius = result.wrapping_time(axis) if wraps else result.critical_time(*faces)
            neck = None if wraps else result.neck(*faces)
            throats[name] = {"radius": finite(radius), "neck": neck and by_axis(neck)}
            size = "unbounded" if radius is None else self._radius(radius) if radius else "no way"
            words.append(f"{size} along {name}")
        return [f"Critical throats, as radii: {', '.join(words)}."] if words else []

    def _thickness(self, curve: Array) -> list[str]:
        if not len(curve):
            return []
        radii, shares = curve["radius"], curve["share"]
        figures = {
            "median": radii[np.argmax(shares >= 0.5)],
            "mean": radii @ np.diff(shares, prepend=0),
            "largest": radii[0],
        }
        self._job.facts["thickness"] = {name: finite(value) for name, value in figures.items()}
        listed = ", ".join(f"{name} {self._radius(value)}" for name, value in figures.items())
        return [f"Local thickness, as a radius: {listed}."]

    def _intrusion(self, curve: Array, inlet: str) -> list[str]:
        """It breaks through at the face opposite the inlet, if there is one."""
        filled = float(curve["share"].max(initial=0))
        self._job.facts["intrusion"] = facts = {"share": filled}
        lines = [f"Intrusion from {inlet} fills {filled:.2%} of the pores in the end."]
        axis = next((name for name, faces in FACES.items() if inlet.lower() in faces), None)
        throat = self._job.facts["throats"].get(axis, {})
        if throat.get("neck"):
            [row] = curve[curve["radius"] >= throat["radius"]][-1:]
            at = dict(zip(curve.dtype.names or (), row.item(), strict=True))
            self._job.facts["intrusion"] = facts | {"breakthrough": at}
            pressure = f" and {_in_pascals(at['pressure'])}" if "pressure" in at else ""
            lines.append(
                f"It breaks through at {self._radius(at['radius'])}{pressure}, "
                f"with {at['share']:.2%} filled."
            )
        return lines

    def layer(self, name: str) -> Layer:
        """In 32 bits, the most that ImageJ opens."""
        inlet = self._timeline.origin if name == "intrusion" else None
        radii = self._result.thickness if inlet is None else self._result.intrusion(inlet)
        missing = np.ma.getmask(self._job.raster.values)
        what = "local thickness, as a radius" if inlet is None else "the radius of intrusion"
        return Layer(what, np.ma.MaskedArray(radii.astype(np.float32), missing))

    def layers(self) -> dict[str, "partial[Layer]"]:
        return {name: partial(self.layer, name) for name in LAYERS}

    def plot(self, **_: Any) -> "Figure":
        return self._result.plot_sizes(inlet=self._timeline.origin, **self._fluid)
