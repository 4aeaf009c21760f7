"""What a Matplotlib figure shows."""

import numpy as np


def drawn(figure, name):
    [artist] = figure.findobj(lambda artist: artist.get_gid() == name)
    return artist


def title(figure):
    return figure.axes[0].get_title("left")


def pixels(figure):
    return np.asarray(figure.axes[0].images[0].get_array())


def legend(figure):
    box = figure.axes[0].get_legend()
    return dict(zip((text.get_text() for text in box.texts), box.legend_handles, strict=True))
