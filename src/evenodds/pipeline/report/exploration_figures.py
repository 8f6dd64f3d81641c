"""Figures of what the number of bins and of calibration rows do."""

from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator

from evenodds._render import MARKERS, Figure, grid, styled
from evenodds.pipeline.report.study_figures import Models, each_model, titles_of
from evenodds.pipeline.results.exploring import Exploration


def _log_x(ax: Any, ticks: list[int], label: str) -> None:
    ax.set(xscale="log", xlabel=label)
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.minorticks_off()


@styled
def draw_bins(models: Models, explorations: dict[str, Exploration]) -> Figure:
    figure, (axes,) = grid(1, 3, gap=(0.7, 0), top=0.85)
    titles = {
        "binned_sigmoid": "Brier score after binned_sigmoid",
        "binned_isotonic": "Brier score after binned_isotonic",
        "ece": "ECE of the model as trained",
    }
    for ax, (key, title) in zip(axes, titles.items(), strict=True):
        for (name, model), marker in zip(models.items(), cycle(MARKERS)):
            for strategy, dashes in (("uniform", "-"), ("quantile", "--")):
                entries = [e for e in explorations[name].bins if e.strategy == strategy]
                counts = [entry.bins for entry in entries]
                values = np.array([getattr(entry, key) or np.nan for entry in entries])
                label = model.title if ax is axes[0] and dashes == "-" else None
                ax.plot(
                    counts,
                    values,
                    dashes,
                    marker=marker,
                    color=model.colour,
                    label=label,
                    markerfacecolor=None if dashes == "-" else "white",
                )
        ax.set(yscale="log", title=title)
        ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        _log_x(ax, counts, "Bins")
    figure.legend(
        loc="upper center", ncols=5, title="solid: equal-width bins; dashed: equal-count bins"
    )
    return figure


@styled
def draw_learning(models: Models, explorations: dict[str, Exploration]) -> Figure:
    figure, axes = each_model(titles_of(models))
    for ax, name in axes:
        entries, colour = explorations[name].learning, models[name].colour
        sizes = [entry.rows for entry in entries]
        ax.plot(sizes, [e.platt for e in entries], "o-", color=colour, label="platt")
        ax.plot(
            sizes,
            [e.isotonic for e in entries],
            "s--",
            color=colour,
            markerfacecolor="white",
            label="isotonic",
        )
        _log_x(ax, sizes[::2], "Calibration rows")
        ax.set_ylabel("Validation Brier score")
        ax.legend(loc="upper right")
    return figure
