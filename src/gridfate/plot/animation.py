"""A history as an animated GIF."""

from typing import Any

import numpy as np
from PIL import Image

from gridfate import runtime
from gridfate._files import PathName, replacing
from gridfate.errors import InputError, plural
from gridfate.grid import NEVER
from gridfate.history import History, YearlyHistory
from gridfate.io.georef import Georef
from gridfate.plot import canvas, colours
from gridfate.plot.histories import Moment, answer, deciding_time, when

MOST_FRAMES = 200
RUN_MILLISECONDS, PAUSE_MILLISECONDS = 6000, 2000


def frame_times(result: History, frames: int) -> list[Any]:
    """At most `frames` times from start to end, with the deciding one among them."""
    keys = result._key[result._key != result._scale.absent]
    if isinstance(result, YearlyHistory):
        last = np.abs(keys).max(initial=0, where=keys != -NEVER)
        spread = np.linspace(0, last, frames - 1).round().astype(int)
    elif len(keys):  # Quantiles, so that each frame floods about as much as the next.
        sample = np.append(keys[:: max(1, len(keys) // 100_000)], [keys.min(), keys.max()])
        levels = np.unique(result._scale.times(sample))
        spread = levels[np.linspace(0, len(levels) - 1, frames - 2).round().astype(int)]
    else:
        spread = np.zeros(0)
    start = 0 if isinstance(result, YearlyHistory) else -np.inf
    return sorted({start, *spread.tolist(), np.asarray(deciding_time(result)).item()})


def animate_history(
    result: History, path: PathName, frames: int, georef: Georef | None, overwrite: bool
) -> list[Any]:
    if not hasattr(frames, "__index__") or not 3 <= frames <= MOST_FRAMES:
        raise InputError(f"frames must be a whole number from 3 to {MOST_FRAMES}, not {frames!r}")
    with replacing(path, overwrite, (".gif",)) as partial:
        times, deciding = frame_times(result, frames), deciding_time(result)
        lineage, step = colours.Lineage(), canvas.thinning(result.shape)
        figure = canvas.Picture(9, canvas.map_height(result.shape, 4.6) + 0.2)
        figure.set_dpi(100)
        figure.set_layout_engine("none")  # So that nothing moves between frames.
        margin = 1.05 / figure.get_figheight()
        map_axes = figure.add_axes((0.105, margin, 0.52, 1 - 1.45 * margin))
        curve_axes = figure.add_axes((0.71, margin, 0.27, 1 - 1.45 * margin))
        images = []
        for time in runtime.in_turn("drawing frames", times):
            moment = Moment(result, time)
            moment.colours = lineage.colours(moment.labels[::step, ::step].copy(), moment.sizes)
            title = f"{plural(result.count_at(time), 'piece')} {when(result, time)}"
            if time != deciding:
                moment.event = None
            elif len(result.events):
                title = answer(result)
            for axes in (map_axes, curve_axes):
                axes.clear()
            moment.draw_map(map_axes, georef, title)
            canvas.draw_curve(curve_axes, result, time, isinstance(result, YearlyHistory), times)
            images.append(_snapshot(figure))
        pace = int(np.clip(RUN_MILLISECONDS / len(times), 100, 800))
        delays = [PAUSE_MILLISECONDS if time == deciding else pace for time in times]
        images[0].save(
            partial, "GIF", save_all=True, append_images=images[1:], duration=delays, loop=0
        )
    return times


def _snapshot(figure: Any) -> Image.Image:
    figure.canvas.draw()
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())[..., :3])
    # Maximum coverage keeps the few flat colours exact, so that no piece flickers.
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
