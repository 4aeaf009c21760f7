"""``gridfate shrink``."""

import re
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated, NamedTuple

import click
import numpy as np
from click import Option

import gridfate as gf
from gridfate import io
from gridfate.cli import memory
from gridfate.cli.job import Job, running
from gridfate.cli.options.common import Answering, MinSize, Questions, Reading
from gridfate.cli.options.kinds import classes, layers, number, parsed, switch
from gridfate.cli.options.places import files_among
from gridfate.cli.options.typed import typed_command
from gridfate.cli.options.wrap import Wrapping, axes_option, wrapped_axes
from gridfate.cli.outputs import Layer
from gridfate.cli.reports.pores import LAYERS, PoreOptions, PoreReport
from gridfate.cli.reports.timeline import Account, Timeline
from gridfate.errors import plural, warn
from gridfate.grid import Array, Masked, cast
from gridfate.history import RADII


class CellSides(NamedTuple):
    lengths: list[float]
    unit: str | None

    @classmethod
    def parse(cls, text: str) -> "CellSides":
        numbers, unit, _ = re.split(r"\s*([^\W\d]*)$", text.strip(), maxsplit=1)
        return cls([*map(float, numbers.split(","))], {"um": "µm"}.get(unit, unit or None))


@dataclass(frozen=True)
class Options:
    select: Annotated[list[float] | None, classes("--select", "Shrink the cells of these classes.")]
    below: Annotated[float | None, number("--below", "V", "Shrink the cells below this value.")]
    above: Annotated[float | None, number("--above", "V", "Shrink the cells above this value.")]
    sides: Annotated[
        CellSides | None,
        Option(
            ["--spacing"],
            metavar="S",
            callback=parsed(CellSides.parse, "a size such as 1.3, 1.3um or 2,1,1"),
            help="A cell's side, or one for each axis, perhaps with a unit. Default: the file's.",
        ),
    ]
    sealed: Annotated[
        tuple[str, ...],
        axes_option("--sealed", "Solid lies beyond an axis, or in nodata.", "nodata"),
    ]
    core: Annotated[bool, switch("--core", "Seal a round core, and leave out what lies round it.")]


@typed_command("shrink")
def command(
    reading: Reading,
    given: Options,
    sizes: PoreOptions,
    min_size: MinSize,
    wrap: Wrapping,
    asked: Questions,
    layer: Annotated[str | None, layers("clearance", "labels", "critical", *LAYERS)],
    answering: Answering,
) -> None:
    """Wear pores or habitat back: how narrow is the way through?

    \b
    Examples:
      gridfate shrink scan.tif --volume --below 90 --spacing 1.3um --between front back
      gridfate shrink scan.tif --volume --below 90 --sealed x,y --from front --plot sizes.pdf \\
          --size-curve mercury.csv --tension 0.485 --contact-angle 140
      gridfate shrink cover.tif --select 3 --between reserve_a.gpkg reserve_b.gpkg
      gridfate shrink cover.tif --select 3 --at 100 --polygons cores.gpkg
    """
    if given.select and (given.below, given.above) != (None, None):
        raise click.UsageError("--select goes with neither --below nor --above")
    inputs = files_among(asked.typed_places())
    sized = sizes.wanted(answering.layers(layer), bool(asked.origin))
    if sized and answering.zoom:
        raise click.UsageError("--zoom is not for the picture of pore sizes")
    outputs = asked.outputs() | sizes.outputs()
    with running(reading, answering, layer, outputs, inputs, volumes=True) as job:
        sealed: list[int | str] = [*wrapped_axes(given.sealed, job.reading.volume, "--sealed")]
        sealed += ["nodata"] * ("nodata" in given.sealed)
        timeline = Timeline(job, asked, RADII, layer, "clearance", wrap)
        raster = timeline.read(memory.SHRINK, memory.PORE_SIZES * sized)
        spacing = _spacing(job, given.sides)
        result = gf.shrink(
            job.with_values(_mask(job, given)),
            spacing=spacing,
            connectivity=asked.connectivity,
            min_size=min_size,
            wrap=timeline.wrap,
            sealed=sealed,
            core=given.core,
        )
        timeline.unit = "m" if raster.georef and raster.georef.unit else job.raster.unit
        if sealed:
            job.assumed.append(f"sealed by solid: {', '.join(given.sealed)}")
        if given.core:
            job.assumed.append(
                "all outside one circle round the core's solid is left out, and seals it"
            )
        pores = PoreReport(result, timeline, sizes)
        account = Account(
            lines=pores.porosity() + (pores.sizes() if sized else []) + _describe(result, timeline),
            facts={"unit": timeline.unit},
            nodata="in no piece" + ("" if "nodata" in result.sealed else ", and wearing none back"),
            never="no cell is outside the mask, so nothing wears it back",
            layers={"clearance": lambda: Layer("clearance", _clearance(result, raster))}
            | pores.layers(),
            plot=pores.plot if sized else None,
            parting=partial(_widest_way, timeline),
        )
        timeline.answer(result, account)


def _mask(job: Job, given: Options) -> Masked:
    raster, values = job.raster, job.raster.values
    if given.select:
        inside, what = raster.holds(given.select), "the selected cells"
    elif (given.below, given.above) == (None, None):
        inside, what = values.data != 0, "the non-zero cells"
        if np.ma.any(inside & (values != values.max())):
            warn("its non-zero cells differ, yet all are shrunk. Is --select or --below meant?")
    else:
        inside, words = np.ones(values.shape, np.bool_), []
        for word, limit in (("above", given.above), ("below", given.below)):
            if limit is not None:
                exact = cast(limit, values.dtype) if values.dtype.kind == "f" else limit
                inside &= values.data > exact if word == "above" else values.data < exact
                words.append(f"{word} {limit}")
        what = f"the cells {' and '.join(words)}"
    mask = np.ma.MaskedArray(inside, np.ma.getmask(values))
    share = np.count_nonzero(mask.filled(False)) / max(mask.count(), 1)
    if not share and (np.ma.getmask(mask) & inside).any():
        warn("all the cells to shrink are nodata. If pores and padding are alike, use --core.")
    job.facts["share"] = share
    job.assumed.append(f"{what}, {share:.1%} of all, are shrunk")
    return mask


def _spacing(job: Job, sides: CellSides | None) -> tuple[float, ...] | None:
    """It becomes the raster's own, so that pictures and stacks that are written have it too."""
    raster = job.raster
    if sides:
        lengths = tuple(sides.lengths * (raster.values.ndim if len(sides.lengths) == 1 else 1))
        if raster.georef and sides.unit not in (None, "m"):
            raise click.UsageError("on a map, --spacing is in metres")
        job.raster = raster = replace(raster, spacing=lengths, unit=sides.unit)
        job.write.voxel = lengths, sides.unit
    if sides or (raster.spacing and not raster.georef):
        size = " by ".join(f"{length:g}" for length in raster.spacing or ())
        job.assumed.append(f"radii take cells for {size} {raster.unit or ''}".rstrip())
    elif not raster.georef:
        job.assumed.append("radii are in cells")
    job.assumed.append("distances run from centre to centre")
    return raster.spacing if sides and raster.georef else None


def _clearance(result: gf.Shrinking, raster: io.Raster) -> Array:
    return np.ma.MaskedArray(result.clearance, np.ma.getmask(raster.values))


def _widest_way(timeline: Timeline, radius: float) -> str:
    width = float(f"{2 * radius:.4g}")
    return f"The widest way is {timeline.with_unit(f'{width:,.15g}')} across there."


def _describe(result: gf.Shrinking, timeline: Timeline) -> list[str]:
    start, times = f"{plural(result.initial_count, 'piece')} at radius 0", result.events["time"]
    if not len(times):
        return [f"{start}, and none ever splits."]
    first, last = timeline.figure(result, times[0]), timeline.figure(result, times[-1])
    return [f"{start}; {plural(len(times), 'split')} in all, from radius {first} to {last}."]
