"""Scenes as an animated GIF."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from gridfate._scenes.scene import Scene
from gridfate.plot.figures import Picture, draw, map_height

RUN_MILLISECONDS, PAUSE_MILLISECONDS = 6000, 2000


def write_gif(path: Path, scenes: Iterator[Scene], pause_at: int) -> None:
    """Draw maps of one shape beside their curves, and linger on the one numbered `pause_at`."""
    first = next(scenes)
    figure = Picture(9, 8.5 if first.slices else map_height(first, 4.6) + 0.2)
    figure.set_dpi(100)
    figure.set_layout_engine("none")  # So that nothing moves between frames.
    margin, images = 1.05 / figure.get_figheight(), []
    for scene in chain([first], scenes):
        figure.clear()
        if scene.slices:
            figure.subplots(2, 2, gridspec_kw={"top": 0.93, "bottom": margin, "hspace": 0.3})
        else:
            figure.add_axes((0.105, margin, 0.44 if scene.bar else 0.52, 1 - 1.45 * margin))
            figure.add_axes((0.71, margin, 0.27, 1 - 1.45 * margin))
        images.append(_snapshot(draw(scene, figure.axes)))
    delays = [int(np.clip(RUN_MILLISECONDS / len(images), 100, 800))] * len(images)
    delays[pause_at] = PAUSE_MILLISECONDS
    images[0].save(path, "GIF", save_all=True, append_images=images[1:], duration=delays, loop=0)


def _snapshot(figure: Any) -> Image.Image:
    figure.canvas.draw()
    image = Image.fromarray(np.asarray(figure.canvas.buffer_rgba())[..., :3])
    # Maximum coverage keeps the few flat colours exact, so that no piece flickers.
    return image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
