"""Figures of curves and scores."""

from itertools import cycle
from typing import Any

import numpy as np

from evenodds._core import Floats
from evenodds._render import GREY, MARKERS, Figure, draw_curve, frame, grid, styled
from evenodds.pipeline.results.evaluation import ModelResult

Models = dict[str, ModelResult]


def _bars(ax: Any, counts: Any, **style: Any) -> None:
    ax.stairs(counts, np.linspace(0, 1, len(counts) + 1), **style)


def count_axis(ax: Any, most: float) -> None:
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
                label = f"{model.title}: {metrics[name][method]['brier']:.4f}"
                curve = details.curve
                draw_curve(
                    above,
                    curve,
                    band=False,
                    counts="size",
                    linewidth=1,
                    color=model.colour,
                    marker=marker,
                    label=label,
                )
                counts = np.sum(details.histogram, axis=0)
                _bars(below, counts, color=model.colour, linewidth=1.2, baseline=None)
                most = max(most, counts.sum())
        count_axis(below, most)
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
    figure, axes = grid(max(1, len(maps)), 3, width=2.5, gap=(0.65, 0.95), top=0.55)
    colour, raw = model.colour, model.calibration_curve
    frame(axes[0, 0])
    draw_curve(axes[0, 0], raw, color=colour)
    axes[0, 0].set_title(f"{model.title}, as trained\ncalibration rows")
    for unused in [*axes[1:, 0], *([] if maps else axes[0, 1:])]:
        unused.remove()
    for (fit, after), (method, y) in zip(axes[:, 1:], maps.items(), strict=False):
        frame(fit)
        draw_curve(fit, raw, band=False, counts=False, color=colour, linestyle="none")
        fit.plot(x, y, color="black")
        fit.set_title(f"The fit of {method}\ncalibration rows")
        frame(after)
        draw_curve(after, model.methods[method].curve, color=colour)
        after.set_title(f"After {method}\nvalidation rows, Brier {metrics[method]['brier']:.4f}")
    return figure


def each_model(titles: dict[str, str]) -> tuple[Figure, list[tuple[Any, str]]]:
    """A panel for each model, three to a row."""
    columns = 2 if len(titles) == 4 else min(3, len(titles))
    figure, axes = grid(-(-len(titles) // columns), columns, width=2.3, gap=(0.8, 0.8))
    for unused in axes.flat[len(titles) :]:
        unused.remove()
    for ax, title in zip(axes.flat, titles.values(), strict=False):
        ax.set_title(title)
    return figure, list(zip(axes.flat, titles, strict=False))


def arrange(panels: int, *, narrow: bool = False) -> tuple[int, int]:
    """Rows and columns: at most five to a row, or two for a phone, and as even as can be."""
    rows = -(-panels // (2 if narrow else 5))
    return rows, -(-panels // rows)


def fit_title(title: str, letters: int) -> str:
    return title if len(title) <= letters else title[: letters - 1] + "\N{HORIZONTAL ELLIPSIS}"


def titles_of(models: Models) -> dict[str, str]:
    return {name: model.title for name, model in models.items()}


@styled
def draw_corp(models: Models) -> Figure:
    figure, axes = each_model(titles_of(models))
    for ax, name in axes:
        frame(ax, "log_odds")
        draw_curve(ax, models[name].corp, color=models[name].colour)
    return figure


@styled
def draw_scores(models: Models, method: str) -> Figure:
    figure, axes = each_model(titles_of(models))
    for ax, name in axes:
        if details := models[name].methods.get(method):
            negatives, positives = details.histogram
            _bars(
                ax,
                positives,
                color=models[name].colour,
                fill=True,
                alpha=0.6,
                label="positive rows",
            )
            _bars(ax, negatives, color="black", label="negative rows")
            count_axis(ax, max(*negatives, *positives) ** 1.2)
            ax.legend(loc="upper center")
    return figure


@styled
def draw_roc(models: Models) -> Figure:
    figure, ((ax,),) = grid(1, 1, width=3.6, top=0.15)
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for model, marker in zip(models.values(), cycle(MARKERS)):
        ax.plot(
            *model.roc,
            color=model.colour,
            label=model.title,
            marker=marker,
            markevery=0.25,
        )
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    ax.legend(loc="lower right")
    return figure
