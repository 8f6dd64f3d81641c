"""The studies' figures of curves. `models` is that entry of evaluation.json."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.lines import Line2D

from evenodds._core import Floats, logit
from evenodds._render import GREY, MARKERS, Figure, draw_curve, frame, grid, styled
from evenodds.metrics import Reliability

Models = dict[str, dict[str, Any]]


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
def reliability(models: Models, metrics: dict[str, Any], methods: list[str]) -> Figure:
    legend = 0.17 * len(models) + 0.45
    figure, axes = grid(2, len(methods), heights=(2.5, 1.1), gap=(0.55, 0.3), top=legend)
    for column, ((above, below), method) in enumerate(zip(axes.T, methods, strict=True)):
        frame(above)
        most = 1
        for (name, model), marker in zip(models.items(), cycle(MARKERS)):
            if details := model["methods"].get(method):
                label = f"{model['title']}: {metrics[name][method]['brier']:.4f}"
                curve = Reliability.from_dict(details["curve"])
                draw_curve(
                    above,
                    curve,
                    band=False,
                    counts="size",
                    linewidth=1,
                    color=model["colour"],
                    marker=marker,
                    label=label,
                )
                counts = np.sum(details["histogram"], axis=0)
                _bars(below, counts, color=model["colour"], linewidth=1.2, baseline=None)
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
def panels(
    model: dict[str, Any], metrics: dict[str, Any], x: Floats, maps: dict[str, Floats]
) -> Figure:
    """The raw curve; then for each method, its fit over that curve and the curve afterwards."""
    figure, axes = grid(max(1, len(maps)), 3, width=2.5, gap=(0.65, 0.95), top=0.55)
    colour, raw = model["colour"], Reliability.from_dict(model["calibration_curve"])
    frame(axes[0, 0])
    draw_curve(axes[0, 0], raw, color=colour)
    axes[0, 0].set_title(f"{model['title']}, as trained\ncalibration rows")
    for unused in [*axes[1:, 0], *([] if maps else axes[0, 1:])]:
        unused.remove()
    for (fit, after), (method, y) in zip(axes[:, 1:], maps.items(), strict=False):
        frame(fit)
        draw_curve(fit, raw, band=False, counts=False, color=colour, linestyle="none")
        fit.plot(x, y, color="black")
        fit.set_title(f"The fit of {method}\ncalibration rows")
        frame(after)
        draw_curve(after, Reliability.from_dict(model["methods"][method]["curve"]), color=colour)
        after.set_title(f"After {method}\nvalidation rows, Brier {metrics[method]['brier']:.4f}")
    return figure


@styled
def sigmoid_fit(model: dict[str, Any], x: Floats, y: Floats) -> Figure:
    figure, ((points, line, back),) = grid(1, 3, gap=(0.7, 0))
    colour, curve = model["colour"], Reliability.from_dict(model["calibration_curve"])
    for ax in (points, back):
        frame(ax)
        draw_curve(ax, curve, band=False, counts=ax is points, color=colour, linestyle="none")
    usable = (curve.rate > 0) & (curve.rate < 1)
    line.plot(curve.forecast[usable], logit(curve.rate[usable]), "o", color=colour)
    line.plot(x, logit(y), color="black")
    line.set(xlabel="Predicted probability", ylabel="Log-odds of the share of positives")
    back.plot(x, y, color="black")
    points.set_title(f"1. {model['title']}: curve points")
    line.set_title("2. A line through their log-odds")
    back.set_title("3. The line mapped back")
    return figure


def each_model(models: Models) -> tuple[Figure, list[tuple[Any, str]]]:
    """A panel for each model, three to a row."""
    columns = 2 if len(models) == 4 else min(3, len(models))
    figure, axes = grid(-(-len(models) // columns), columns, width=2.3, gap=(0.8, 0.8))
    for unused in axes.flat[len(models) :]:
        unused.remove()
    for ax, model in zip(axes.flat, models.values(), strict=False):
        ax.set_title(model["title"])
    return figure, list(zip(axes.flat, models, strict=False))


@styled
def corp(models: Models) -> Figure:
    figure, axes = each_model(models)
    for ax, name in axes:
        frame(ax, "log_odds")
        draw_curve(ax, Reliability.from_dict(models[name]["corp"]), color=models[name]["colour"])
    return figure


@styled
def scores(models: Models, method: str) -> Figure:
    figure, axes = each_model(models)
    for ax, name in axes:
        if details := models[name]["methods"].get(method):
            negatives, positives = details["histogram"]
            _bars(
                ax,
                positives,
                color=models[name]["colour"],
                fill=True,
                alpha=0.6,
                label="positive rows",
            )
            _bars(ax, negatives, color="black", label="negative rows")
            count_axis(ax, max(*negatives, *positives) ** 1.2)
            ax.legend(loc="upper center")
    return figure


@styled
def roc(models: Models) -> Figure:
    figure, ((ax,),) = grid(1, 1, width=3.6, top=0.15)
    ax.plot([0, 1], [0, 1], color=GREY, linewidth=0.8, linestyle=":")
    for model, marker in zip(models.values(), cycle(MARKERS)):
        ax.plot(
            *model["roc"],
            color=model["colour"],
            label=model["title"],
            marker=marker,
            markevery=0.25,
        )
    ax.set(xlabel="False positive rate", ylabel="True positive rate")
    ax.legend(loc="lower right")
    return figure


@styled
def overlay(sides: dict[str, Models], methods: list[str]) -> Figure:
    """Two runs' curves together: a column for each model, a row for each method."""
    before, after = sides.values()
    models = before | after
    figure, axes = grid(len(methods), len(models), width=2.0, gap=(0.55, 0.9), top=0.8)
    keys = {}
    for row, method in zip(axes, methods, strict=True):
        for ax, (name, model) in zip(row, models.items(), strict=True):
            frame(ax)
            ax.set(title=f"{model['title']}\n{method}", ylabel=ax.get_ylabel() * (ax is row[0]))
            for (label, side), look in zip(sides.items(), ("--", "-"), strict=True):
                if details := side.get(name, {}).get("methods", {}).get(method):
                    curve, is_before = Reliability.from_dict(details["curve"]), side is before
                    colour, marker = (GREY, "s") if is_before else (model["colour"], "o")
                    draw_curve(
                        ax,
                        curve,
                        band=False,
                        counts="size",
                        color=colour,
                        marker=marker,
                        linestyle=look,
                    )
                    keys[label] = Line2D(
                        [], [], color=GREY if is_before else "black", marker=marker, ls=look
                    )
    figure.legend(keys.values(), keys.keys(), loc="upper center", ncols=2)
    return figure
