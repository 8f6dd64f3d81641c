"""Each job's reliability curves. Jobs share the axes, and only their curves are drawn afresh."""

import io
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from evenodds._core import Floats
from evenodds._render import GREY, MARKERS, Figure, frame, png, styled, wrap_panels, zoom_in
from evenodds.pipeline.settings import RAW

MOST_COLUMNS = 3
ZOOMS = (0.01, 0.04, 0.2, 1.0)  # with rare positives every point lies near zero


class Backdrop(NamedTuple):
    """All that a model's panel shows besides its curves."""

    title: str
    colour: str
    methods: tuple[str, ...]
    top: float

    @classmethod
    def of(cls, title: str, colour: str, curves: dict[str, Floats]) -> "Backdrop":
        most = max((curve[:2].max() for curve in curves.values()), default=1.0)
        return cls(title, colour, tuple(curves), next((z for z in ZOOMS if most <= z), 1.0))


def draw_job(panels: tuple[Backdrop, ...], curves: list[Floats]) -> bytes:
    """A PNG file. `curves` has one for each panel and method, as `Measurement` holds them."""
    canvas, background, artists = _prepare(panels)
    canvas.restore_region(background)
    for (line, marks), (forecast, rate, rows) in zip(artists, curves, strict=True):
        line.set_data(forecast, rate)
        marks.set_offsets(np.column_stack([forecast, rate]))
        marks.set_sizes(2 + 90 * np.sqrt(rows / rows.sum()))
        line.axes.draw_artist(line)
        line.axes.draw_artist(marks)
    stream = io.BytesIO()
    image = Image.fromarray(np.asarray(canvas.buffer_rgba()))
    image.quantize(256, Image.Quantize.FASTOCTREE).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


@lru_cache(maxsize=8)
def _prepare(panels: tuple[Backdrop, ...]) -> tuple[Any, Any, list[tuple[Any, Any]]]:
    artists: list[tuple[Any, Any]] = []
    figure = _draw_axes(panels, artists)
    png(figure)  # which draws it
    canvas: Any = figure.canvas
    return canvas, canvas.copy_from_bbox(figure.bbox), artists


@styled
def _draw_axes(panels: tuple[Backdrop, ...], artists: list[tuple[Any, Any]]) -> Figure:
    """Add to `artists` an empty line, and marks, for each curve."""
    figure, axes = wrap_panels(len(panels), min(len(panels), MOST_COLUMNS), gap=(0.8, 0.85))
    for ax, panel in zip(axes, panels, strict=True):
        frame(ax)
        zoom_in(ax, panel.top)
        ax.set_title(panel.title)
        for method, marker, dashes in zip(panel.methods, MARKERS, ("-", "--", ":"), strict=False):
            look = {"color": GREY if method == RAW else panel.colour, "marker": marker}
            (line,) = ax.plot([], [], linestyle=dashes, label=method, **look)
            artists.append((line, ax.scatter([], [], linewidth=0, **look)))
        if panel.methods:
            ax.legend(loc="upper left")
    for line, _ in artists:
        line.set_marker("")  # the legend has its copy
    return figure
