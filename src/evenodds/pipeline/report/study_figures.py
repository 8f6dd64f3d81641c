"""Figures of curves and scores."""

import math
from itertools import cycle
from typing import Any

import numpy as np

from evenodds._core import Floats
from evenodds._render import (
    GREY,
    MARKERS,
    Figure,
    draw_curve,
    frame,
    grid,
    styled,
    word_score,
    wrap_panels,
)
from evenodds.pipeline.results.evaluation import ModelResult

Models = dict[str, ModelResult]


def _draw_bars(ax: Any, counts: Any, **style: Any) -> None:
    ax.stairs(counts, np.linspace(0, 1, len(counts) + 1), **style)


def _frame_counts(ax: Any, most: float) -> None:
    """A log axis of rows, with plain numbers."""
    ax.set(yscale="log", ylim=(0.7, most * 2), xlim=(-0.04, 1.04), ylabel="Rows")
    ticks = [10**power for power in range(0, len(f"{most:.0f}"), 1 + (most > 3e4))]
    ax.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.minorticks_off()
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
    ax.set_xlabel("Predicted probability")


@styled
def draw_reliability(models: Models, metrics: dict[str, Any], methods: list[str]) -> Figure:
    legend = 0.17 * len(models) + 0.45
    figure, axes = grid(2, len(methods), heights=(2.5, 1.1), gap=(0.55, 0.3), top=legend)
    for column, ((above, below), method) in enumerate(zip(axes.T, methods, strict=True)):
        frame(above)
        most = 1
        for (name, model), marker in zip(models.items(), cycle(MARKERS)):
            if details := model.methods.get(method):
                label = f"{model.title}: {word_score(metrics[name][method]['brier'])}"
                draw_curve(
                    above,
                    details.curve,
                    band=False,
                    counts="size",
                    linewidth=1,
                    color=model.colour,
                    marker=marker,
                    label=label,
                )
                counts = np.sum(details.histogram, axis=0)
                _draw_bars(below, counts, color=model.colour, linewidth=1.2, baseline=None)
                most = max(most, counts.sum())
        _frame_counts(below, most)
        above.set_xlabel("")
        if most > 1:
            above.legend(
                loc="lower left",
                bbox_to_anchor=(0, 1),
                title=f"{method}: validation Brier score",
                alignment="left",
                borderpad=0,
                title_fontproperties={"weight": "bold", "size": 8},
            )
        if column:
            above.set_ylabel("")
            below.set_ylabel("")
    return figure


@styled
def draw_panels(
    model: ModelResult, metrics: dict[str, Any], x: Floats, maps: dict[str, Floats]
) -> Figure:
    """The raw curve; then for each method, its fit over that curve and the curve afterwards."""
    rows = max(1, len(maps))
    empty = range(3, 3 * rows, 3) if maps else (1, 2)  # the raw curve is drawn only once
    figure, axes = grid(rows, 3, width=2.5, gap=(0.65, 0.95), top=0.55, empty=empty)
    colour, raw = model.colour, model.calibration_curve
    frame(axes[0, 0])
    draw_curve(axes[0, 0], raw, color=colour)
    axes[0, 0].set_title(f"{model.title}, as trained\ncalibration rows")
    for (fit, after), (method, y) in zip(axes[:, 1:], maps.items(), strict=False):
        frame(fit)
        draw_curve(fit, raw, band=False, counts=False, color=colour, linestyle="none")
        fit.plot(x, y, color="black")
        fit.set_title(f"The fit of {method}\ncalibration rows")
        frame(after)
        draw_curve(after, model.methods[method].curve, color=colour)
        brier = word_score(metrics[method]["brier"])
        after.set_title(f"After {method}\nvalidation rows, Brier {brier}")
    return figure


def _lay_out(models: Models) -> tuple[Figure, list[tuple[Any, ModelResult]]]:
    """A panel for each model, three to a row."""
    columns = 2 if len(models) == 4 else min(3, len(models))
    figure, axes = wrap_panels(len(models), columns, width=2.3, gap=(0.8, 0.8))
    panels = list(zip(axes, models.values(), strict=True))
    for ax, model in panels:
        ax.set_title(model.title)
    return figure, panels


def count_columns(panels: int, *, narrow: bool = False) -> int:
    """At most five, or two for a phone, in rows that are as even as can be."""
    rows = math.ceil(panels / (2 if narrow else 5))
    return math.ceil(panels / rows)


@styled
def draw_corp(models: Models) -> Figure:
    figure, panels = _lay_out(models)
    for ax, model in panels:
        frame(ax, "log_odds")
        draw_curve(ax, model.corp, color=model.colour)
    return figure


@styled
def draw_scores(models: Models, method: str) -> Figure:
    figure, panels = _lay_out(models)
    for ax, model in panels:
        if details := model.methods.get(method):
            negatives, positives = details.histogram
            _draw_bars(
                ax, positives, color=model.colour, fill=True, alpha=0.6, label="positive rows"
            )
            _draw_bars(ax, negatives, color="black", label="negative rows")
            _frame_counts(ax, max(*negatives, *positives) ** 1.2)
            ax.legend(loc="upper center")
    return figure


@styled
def draw_roc(models: Models) -> Figure:
    figure, ((ax,),) = grid(1, 1, width=3.6, top=0.15)
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for model, marker in zip(models.values(), cycle(MARKERS)):
        ax.plot(*model.roc, color=model.colour, label=model.title, marker=marker, markevery=0.25)
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    ax.legend(loc="lower right")
    return figure
