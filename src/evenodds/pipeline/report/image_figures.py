"""Figures of the images themselves."""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
from matplotlib.patches import Rectangle

from evenodds._render import GREY, Figure, shorten, styled
from evenodds.pipeline.report.study_figures import Models

SIDE, MARGIN = 0.62, 1.5  # inches


def _make_sheet(rows: int, columns: int, pitch: float, top: float = 0.0) -> tuple[Figure, Any]:
    """One axes in which an image is a unit square and rows are `pitch` apart."""
    figure = Figure(figsize=(MARGIN + columns * SIDE, (rows * pitch + top) * SIDE))
    ax = figure.add_axes((0, 0, 1, 1))
    ax.set(xlim=(-MARGIN / SIDE, columns), ylim=(rows * pitch, -top))
    ax.set_axis_off()
    return figure, ax


def _draw_row(
    ax: Any, images: np.ndarray, bottom: float, title: str, colour: str = "black"
) -> None:
    ax.text(-0.4, bottom - 0.5, title, ha="right", va="center")
    ax.plot([-0.2, -0.2], [bottom - 0.85, bottom - 0.15], color=colour, linewidth=4)
    for column, pixels in enumerate(images):
        extent = (column + 0.05, column + 0.95, bottom - 0.05, bottom - 0.95)
        square = pixels.reshape(isqrt(len(pixels)), -1)
        ax.imshow(square, cmap="gray_r", vmin=0, vmax=255, extent=extent, aspect="auto")


@styled
def draw_samples(images: dict[str, np.ndarray]) -> Figure:
    figure, ax = _make_sheet(len(images), max(map(len, images.values())), pitch=1.1)
    for row, (name, pixels) in enumerate(images.items()):
        _draw_row(ax, pixels, 1.1 * row + 1.05, name)
    return figure


@styled
def draw_predictions(
    images: np.ndarray,
    labels: np.ndarray,
    chances: dict[str, np.ndarray],
    models: Models,
    positive: str,
) -> Figure:
    figure, ax = _make_sheet(len(models), len(images), pitch=1.45, top=0.5)
    heading = f"Predicted chance of {positive}; bold where it is on the wrong side"
    ax.text(len(images) / 2, -0.2, heading, ha="center")
    for row, (name, model) in enumerate(models.items()):
        bottom = 1.45 * (row + 1)
        _draw_row(ax, images, bottom, model.title, model.colour)
        for column, (chance, label) in enumerate(zip(chances[name], labels, strict=True)):
            weight = "normal" if (chance >= 0.5) == label else "bold"
            ax.text(
                column + 0.5, bottom - 1.03, f"{chance:.1%}", ha="center", size=8, weight=weight
            )
    return figure


class Errors(NamedTuple):
    """Images that a model got wrong, their true classes, and its belief in the wrong one."""

    images: np.ndarray
    truths: list[str]
    before: np.ndarray
    after: np.ndarray | None


@styled
def draw_errors(models: Models, errors: dict[str, Errors], *, narrow: bool = False) -> Figure:
    columns, pitch = (4 if narrow else max(len(each.truths) for each in errors.values())), 1.7
    figure, ax = _make_sheet(len(models), max(columns, 1), pitch, top=0.1)
    for row, (name, model) in enumerate(models.items()):
        found, bottom = errors[name], pitch * row + 1
        _draw_row(ax, found.images[:columns], bottom, shorten(model.title, 19), model.colour)
        for column, truth in enumerate(found.truths[:columns]):
            corner = (column + 0.05, bottom - 0.95)
            ax.add_patch(Rectangle(corner, 0.9, 0.9, fill=False, edgecolor="#dddddd"))
            label = shorten(truth, 9)
            ax.text(column + 0.08, bottom - 0.77, label, size=7, color=model.colour, weight="bold")
        lines = {"before": found.before, "after": found.after}
        for line, (step, chances) in enumerate(lines.items()):
            if chances is not None and len(chances):
                place = bottom + 0.16 + 0.27 * line
                style = {"size": 7, "color": "black" if line else GREY}
                ax.text(-0.15, place, step, ha="right", **style)
                for column, chance in enumerate(chances[:columns]):
                    ax.text(column + 0.5, place, _word_chance(chance), ha="center", **style)
    return figure


def _word_chance(chance: float) -> str:
    """With enough digits to tell it from certainty."""
    for digits in (1, 2, 3):
        if chance <= 1 - 10.0 ** -(digits + 2):
            return f"{chance:.{digits}%}"
    return ">99.999%"
