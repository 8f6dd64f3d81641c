"""The figures of a sweep."""

from itertools import cycle

import polars as pl

from evenodds._render import GREY, MARKERS, PALETTE, Figure, draw_curve, frame, grid, styled
from evenodds.metrics import Reliability
from evenodds.pipeline.report.study_figures import each_model
from evenodds.pipeline.settings import Settings

METRICS = ("brier", "ece")


@styled
def draw_job(settings: Settings, curves: dict[str, dict[str, Reliability]]) -> Figure:
    figure, axes = each_model({name: settings.title(name) for name in curves})
    for ax, name in axes:
        frame(ax)
        for (method, curve), marker, dashes in zip(
            curves[name].items(), MARKERS, ("-", "--", ":"), strict=False
        ):
            colour = GREY if method == "uncalibrated" else settings.colour(name)
            draw_curve(
                ax,
                curve,
                band=False,
                counts="size",
                color=colour,
                marker=marker,
                linestyle=dashes,
                label=method,
            )
        if curves[name]:
            ax.legend(loc="upper left")
    return figure


@styled
def draw_against(table: pl.DataFrame, key: str, titles: dict[str, str]) -> Figure:
    """A row for each model and a line for each method, averaged over the other swept settings."""
    values = table[key].unique(maintain_order=True).to_list()
    models, methods = (
        table[name].unique(maintain_order=True).to_list() for name in ("model", "method")
    )
    top = 0.65 + 0.18 * (len(methods) // 4)
    figure, axes = grid(
        len(models), len(METRICS), width=3.2, heights=(2.0,) * len(models), gap=(0.9, 0.85), top=top
    )
    lines = {}
    for row, model in zip(axes, models, strict=True):
        for ax, metric in zip(row, METRICS, strict=True):
            for index, (method, colour, marker) in enumerate(
                zip(methods, cycle(PALETTE), cycle(MARKERS))
            ):
                part = (
                    table.filter(model=model, method=method)
                    .group_by(key)
                    .agg(pl.col(metric).mean())
                )
                points = sorted((values.index(value), y) for value, y in part.rows())
                if points:
                    dashes = "-" if index < len(PALETTE) else "--"
                    (lines[method],) = ax.plot(
                        *zip(*points, strict=True), dashes, color=colour, marker=marker
                    )
            ax.set_xticks(
                range(len(values)), values, rotation=90 if sum(map(len, values)) > 45 else 0
            )
            ax.set(title=titles[model], xlabel=key, ylabel=f"Validation {metric}")
    figure.legend(lines.values(), lines.keys(), loc="upper center", ncols=4)
    return figure
