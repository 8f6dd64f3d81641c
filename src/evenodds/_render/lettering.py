"""A canvas that sets each piece of text only once.

Setting text is the largest part of drawing a figure, and figures repeat their ticks and labels.
"""

# The Agg backend has no type annotations.
# mypy: disable-error-code="no-untyped-call, no-any-return"

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from numpy.typing import NDArray


class Stamp(NamedTuple):
    """The opacity of a text's pixels, bottom row first, and the pixel where its baseline starts."""

    opacity: NDArray[np.uint8]
    left: int
    bottom: int


@lru_cache(maxsize=4096)
def _measure(text: str, font: FontProperties, dpi: float) -> tuple[float, float, float]:
    return RendererAgg(1, 1, dpi).get_text_width_height_descent(text, font, False)


@lru_cache(maxsize=4096)
def _make_stamp(text: str, font: FontProperties, dpi: float) -> Stamp:
    width, height, descent = map(math.ceil, _measure(text, font, dpi))
    margin = math.ceil(font.get_size_in_points() * dpi / 72)  # glyphs may reach out of their box
    sheet = RendererAgg(width + 2 * margin, height + 2 * margin, dpi)
    sheet.draw_text(sheet.new_gc(), margin, margin + height - descent, text, font, 0)
    return Stamp(np.asarray(sheet.buffer_rgba())[::-1, :, 3].copy(), margin, margin + descent)


class StampingRenderer(RendererAgg):
    """Level and upright text is stamped at the nearest whole pixel."""

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        if ismath:
            return super().get_text_width_height_descent(s, prop, ismath)
        return _measure(s, prop.copy(), self.dpi)

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        if ismath or angle not in (0, 90):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        opacity, left, bottom = _make_stamp(s, prop.copy(), self.dpi)
        if angle:
            opacity, left, bottom = opacity[::-1].T, len(opacity) - bottom, left
        pixels = np.empty((*opacity.shape, 4), np.uint8)
        pixels[..., :3] = [round(255 * share) for share in gc.get_rgb()[:3]]
        pixels[..., 3] = opacity
        # Text is placed from the top of the figure, and images from the bottom.
        self.draw_image(gc, round(x) - left, round(self.height - y) - bottom, pixels)


class Canvas(FigureCanvasAgg):
    """For a figure that keeps its size."""

    def __init__(self, figure: Figure) -> None:
        super().__init__(figure)
        self.renderer = StampingRenderer(*self.get_width_height(physical=True), figure.dpi)

    def get_renderer(self) -> RendererAgg:
        return self.renderer
