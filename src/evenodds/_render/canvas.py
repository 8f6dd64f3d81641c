"""The look of every figure, and figures as bytes."""

import io
import math
import warnings
from collections.abc import Callable, Container
from functools import wraps
from typing import Any, ParamSpec

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import NDArray
from PIL import Image

from evenodds._core import run_starts
from evenodds._render.glyphs import supply_glyphs
from evenodds._render.lettering import Canvas

__all__ = ["Figure", "grid", "png", "styled", "wrap_panels"]

Arguments = ParamSpec("Arguments")

GREY = "#777777"
# Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^DvPX"
STYLE = {
    "figure.dpi": 130,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "lines.linewidth": 1.4,
    "lines.markersize": 4,
    "text.parse_math": False,  # a "$" in a user's column name is only a dollar sign
}


class Panel(Axes):
    """Axes whose legend keeps a line that a user has named `_baseline`."""

    def add_line(self, line: Line2D) -> Line2D:
        if (label := str(line.get_label())).startswith("_") and label != "_nolegend_":
            line.set_label(f"\N{ZERO WIDTH SPACE}{label}")
        return super().add_line(line)


def styled(draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Draw in our style, whatever the user's matplotlibrc says."""

    @wraps(draw)
    def wrapper(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Figure:
        with matplotlib.style.context(["default", STYLE]):
            return draw(*args, **kwargs)

    return wrapper


def grid(
    rows: int,
    columns: int,
    *,
    width: float = 2.5,
    heights: tuple[float, ...] | None = None,
    gap: tuple[float, float] = (0.6, 0.7),
    top: float = 0.35,
    left: float = 0.8,
    bottom: float = 0.55,
    empty: Container[int] = (),
) -> tuple[Figure, Any]:
    """Panels with fixed margins, in inches: an automatic layout would double the drawing time.

    The places in `empty`, counted row by row, hold None.
    """
    heights = heights or (width,) * rows
    right = 0.2
    across = left + columns * width + (columns - 1) * gap[0] + right
    down = top + sum(heights) + (rows - 1) * gap[1] + bottom
    figure = Figure(figsize=(across, down))
    cells = figure.add_gridspec(
        rows,
        columns,
        height_ratios=heights,
        left=left / across,
        right=1 - right / across,
        bottom=bottom / down,
        top=1 - top / down,
        wspace=gap[0] / width,
        hspace=gap[1] * rows / sum(heights),
    )
    axes = np.full((rows, columns), None)
    for place in range(axes.size):
        if place not in empty:
            axes.flat[place] = figure.add_subplot(cells[place], axes_class=Panel)
    return figure, axes


def wrap_panels(
    count: int, columns: int, *, height: float | None = None, **margins: Any
) -> tuple[Figure, list[Any]]:
    """That many panels of a `grid`, row by row. The last row may be short."""
    rows = math.ceil(count / columns)
    heights = (height,) * rows if height else None
    empty = range(count, rows * columns)
    figure, axes = grid(rows, columns, heights=heights, empty=empty, **margins)
    return figure, list(axes.flat[:count])


def png(figure: Figure) -> bytes:
    """With a palette, a third of the size; and with no date or version, the same on every run."""
    canvas = Canvas(figure)
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        supply_glyphs(figure)
        canvas.draw()  # type: ignore[no-untyped-call]
    stream = io.BytesIO()
    _reduce_colours(np.asarray(canvas.buffer_rgba())).save(stream, "PNG")  # type: ignore[no-untyped-call]
    return stream.getvalue()


def _reduce_colours(rgba: NDArray[np.uint8]) -> Image.Image:
    """To 256. Most pixels repeat their neighbour, so only the first of each run is looked at."""
    pixels = rgba.view(np.uint32).ravel()
    starts = run_starts(pixels)  # type: ignore[arg-type]
    firsts = Image.fromarray(rgba.reshape(1, -1, 4)[:, starts, :3])
    reduced = firsts.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    numbers = np.asarray(reduced)[0].repeat(np.diff(starts, append=len(pixels)))
    image = Image.fromarray(numbers.reshape(rgba.shape[:2]))
    image.putpalette(reduced.getpalette() or [])
    return image
