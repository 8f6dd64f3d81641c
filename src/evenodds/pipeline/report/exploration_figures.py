"""Figures of what the number of bins and of calibration rows do."""

import math
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from evenodds._render import MARKERS, PALETTE, Figure, grid, shorten, styled, wrap_panels
from evenodds.pipeline.report.study_figures import Models, count_columns
from evenodds.pipeline.results.exploring import Exploration, Learning


def _scale_by_log(ax: Any, ticks: list[int], label: str) -> None:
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
        _scale_by_log(ax, counts, "Bins")
    figure.legend(
        loc="upper center", ncols=5, title="solid: equal-width bins; dashed: equal-count bins"
    )
    return figure


@styled
def draw_learning(
    models: Models, curves: dict[str, list[Learning]], *, narrow: bool = False
) -> Figure:
    columns = count_columns(len(models), narrow=narrow)
    width = 1.5 if narrow or columns > 3 else 2.2
    figure, axes = wrap_panels(
        len(models), columns, width=width, height=1.6, gap=(0.58, 0.65), top=0.65
    )
    looks: dict[str, dict[str, Any]] = {
        "platt": {"color": PALETTE[0], "marker": "o"},
        "isotonic": {"color": PALETTE[1], "marker": "s", "markerfacecolor": "white"},
    }
    for ax, (name, model) in zip(axes, models.items(), strict=True):
        ax.set_title(shorten(model.title, 22), weight="bold", size=9)
        if not (entries := curves[name]):
            continue
        sizes = [entry.rows for entry in entries]
        for method, look in looks.items():
            low, high = np.transpose([getattr(entry, f"{method}_band") for entry in entries])
            ax.fill_between(sizes, low, high, color=look["color"], alpha=0.16, linewidth=0)
            ax.plot(sizes, [getattr(entry, method) for entry in entries], markersize=3, **look)
        ax.axhline(entries[0].as_trained, color="black", linestyle=":")
        _scale_by_log(ax, sizes[:: math.ceil(len(sizes) / 3)], "")
        ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.tick_params(labelsize=8)
    for ax in axes[::columns]:
        ax.set_ylabel("Brier score")
    keys = [Line2D([], [], label=method, **look) for method, look in looks.items()]
    keys.append(Line2D([], [], label="as trained", color="black", linestyle=":"))
    figure.legend(handles=keys, loc="upper center", ncols=3)
    figure.supxlabel("Calibration rows", size=9, y=0.1 / figure.get_figheight())
    return figure
