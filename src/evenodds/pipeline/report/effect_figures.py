"""The two main figures: curves before and after calibration, and each method's effect."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from evenodds._core import logit, sigmoid
from evenodds._render import GREY, PALETTE, Figure, grid, shorten, styled, word_score, wrap_panels
from evenodds.metrics import Interval, direction
from evenodds.pipeline.report.pooling import EDGE, Pooled
from evenodds.pipeline.report.study_figures import Models, count_columns

TICKS = (50, 1, 99, 10, 90, 0.1, 99.9, 0.01, 99.99, 30, 70, 3, 97, 0.3, 99.7, 20, 80, 40, 60, 5, 95)
# By the direction of a change: its meaning, and a look that also differs without colour.
LOOKS: dict[int, tuple[str, dict[str, Any]]] = {
    -1: ("clearly better", {"color": PALETTE[0], "marker": "o"}),
    0: ("unclear", {"color": GREY, "marker": "o", "markerfacecolor": "white"}),
    1: ("clearly worse", {"color": PALETTE[1], "marker": "s"}),
}


class Reading(NamedTuple):
    """A model before calibration, or after it."""

    curve: Pooled
    brier: float


def _choose_ticks(low: float, high: float) -> list[float]:
    """Round percentages between two log-odds, the roundest first, that leave room for labels."""
    ticks: list[float] = []
    for tick in TICKS:
        places = logit(np.array([tick, *ticks]) / 100)
        if low <= places[0] <= high and all(abs(places[1:] - places[0]) > (high - low) / 4.8):
            ticks.append(tick)
    return sorted(ticks)


def frame_odds(ax: Any, least: float = EDGE, most: float = 1 - EDGE) -> None:
    """Axes that take log-odds and show percentages, with the diagonal."""
    low, high = logit(np.array([least, most]))
    margin = 0.05 * (high - low)
    is_whole = (least, most) == (EDGE, 1 - EDGE)
    ticks = [0.1, 5, 50, 95, 99.9] if is_whole else _choose_ticks(low - margin, high + margin)
    places, labels = logit(np.array(ticks) / 100), [f"{tick:g}" for tick in ticks]
    ax.set_xticks(places, labels)
    ax.set_yticks(places, labels)
    ax.set(xlim=(low - margin, high + margin), ylim=(low - margin, high + margin))
    ax.plot([low, high], [low, high], color=GREY, linewidth=0.9, linestyle=":")


def _draw_pooled(ax: Any, curve: Pooled, colour: str, ends: tuple[float, float]) -> None:
    x, y, low, high = (logit(values.clip(*ends)) for values in curve[:4])
    ax.fill_between(x, low, high, color=colour, alpha=0.22, linewidth=0)
    ax.vlines(x, low, high, color=colour, alpha=0.45, linewidth=0.8)
    ax.plot(x, y, color=colour, linewidth=1.2)
    areas = 3 + 75 * np.sqrt(curve.rows / curve.rows.sum())
    ax.scatter(x, y, areas, color=colour, linewidth=0, zorder=3, clip_on=False)


def _name_panel(ax: Any, name: str, across: float = 0.5) -> None:
    """In bold, above its title."""
    place = ((across, 1), (0, 16), "axes fraction", "offset points")
    ax.annotate(name, *place, ha="center", weight="bold")


def _find_ends(curves: list[Pooled]) -> tuple[float, float]:
    """A view that holds every point, though not a share of exactly 0 or 1."""
    rates = (each.rate[(each.rate > 0) & (each.rate < 1)] for each in curves)
    values = logit(np.concatenate([*rates, *(c.forecast for c in curves)]).clip(EDGE, 1 - EDGE))
    least, most = sigmoid(np.array([values.min() - 0.5, values.max() + 0.5])).clip(EDGE, 1 - EDGE)
    # Confident models all get the whole range, so that they can be compared.
    return (EDGE, 1 - EDGE) if least < 0.01 and most > 0.99 else (least, most)


@styled
def draw_before_after(
    models: Models,
    readings: dict[str, dict[str, Reading]],
    rows_shown: str,
    *,
    narrow: bool = False,
) -> Figure:
    """`readings` holds "Before" and perhaps "After ...", each by model."""
    steps = len(readings)
    if narrow:
        figure, axes = grid(len(models), steps, width=1.6, gap=(0.45, 0.7), top=0.5, left=0.65)
        panels = list(axes)
    else:
        columns = count_columns(len(models))
        rows = math.ceil(len(models) / columns)
        width = 1.62 if columns > 3 else 2.1
        figure, axes = grid(
            rows * steps, columns, width=width, gap=(0.42, 0.55 if rows == 1 else 0.7), top=0.5
        )
        panels = [each for block in np.split(axes, rows) for each in block.T]
    for (name, model), own in zip(models.items(), panels, strict=False):
        ends = _find_ends([reading[name].curve for reading in readings.values() if name in reading])
        for ax, (step, reading) in zip(own, readings.items(), strict=True):
            frame_odds(ax, *ends)
            if name in reading:
                _draw_pooled(ax, reading[name].curve, model.colour, ends)
            score = f"Brier {word_score(reading[name].brier)}" if name in reading else "no fit"
            ax.set_title(f"{step if len(step) < 15 else step.split()[0]}: {score}", size=8.5, pad=3)
            ax.tick_params(labelsize=8)
        across = 1.14 if narrow and steps > 1 else 0.5
        _name_panel(own[0], shorten(model.title, 40 if narrow else 22), across)
    for own in panels[len(models) :]:
        for unused in own:
            unused.remove()
    for ax in axes[:, 0]:
        ax.set_ylabel("Observed share, %")
    figure.supxlabel(
        f"Predicted probability, % ({rows_shown})", size=9, y=0.1 / figure.get_figheight()
    )
    return figure


def draw_changes(ax: Any, changes: Sequence[Interval | None]) -> None:
    """A forest plot, from the top down."""
    ax.axvline(0, color="black", linewidth=0.8)
    across = ax.get_yaxis_transform()  # x as a share of the panel's width
    stripes = [
        [(0, place - 0.5), (1, place - 0.5), (1, place + 0.5), (0, place + 0.5)]
        for place in range(0, len(changes), 2)
    ]
    shading = PolyCollection(stripes, transform=across, color="#f3f3f3", linewidth=0, zorder=0)
    ax.add_collection(shading, autolim=False)
    by_side: dict[int, dict[int, Interval]] = {}
    for place, change in enumerate(changes):
        if change is None:
            ax.text(0.03, place, "no fit", transform=across, va="center", size=7.5, color=GREY)
        else:
            by_side.setdefault(direction(change), {})[place] = change
    for side, found in by_side.items():
        look, (estimate, low, high) = LOOKS[side][1], np.array(list(found.values()), float).T
        ax.hlines(list(found), low, high, color=look["color"], capstyle="projecting")
        ax.plot(estimate, list(found), linestyle="none", markersize=4.5, zorder=3, **look)
    ax.set_ylim(len(changes) - 0.5, -0.5)
    ax.margins(x=0.08)
    ax.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 4, 5, 10]))
    ax.xaxis.set_major_formatter(FuncFormatter(_word_tick))
    ax.tick_params(axis="y", length=0)
    ax.tick_params(axis="x", labelsize=8)
    ax.spines["left"].set_visible(False)


def _word_tick(value: float, _: object) -> str:
    digits = f"{value:+.8f}".rstrip("0").rstrip(".").replace("-", "\N{MINUS SIGN}")
    return digits if round(value, 8) else "0"


@styled
def draw_methods(
    models: Models,
    methods: list[str],
    changes: dict[str, dict[str, Interval]],
    before: dict[str, float],
    *,
    narrow: bool = False,
) -> Figure:
    columns = count_columns(len(models), narrow=narrow)
    labels = [shorten(method, 22) for method in methods]
    figure, axes = wrap_panels(
        len(models),
        columns,
        width=2.6 if columns == 1 else 1.4 if narrow else 1.6 if columns > 3 else 2.2,
        height=0.19 * len(methods) + 0.1,
        gap=(0.3, 0.85),
        top=0.8,
        left=0.3 + 0.065 * max(map(len, labels)),
    )
    for place, (ax, (name, model)) in enumerate(zip(axes, models.items(), strict=True)):
        draw_changes(ax, [changes[name].get(method) for method in methods])
        if place % columns:
            ax.yaxis.set_visible(False)
        else:
            ax.set_yticks(range(len(methods)), labels)
        ax.set_title(f"from {word_score(before[name])}", size=8.5, pad=3)
        _name_panel(ax, shorten(model.title, 20))
    keys = [Line2D([], [], label=meaning, **look) for meaning, look in LOOKS.values()]
    figure.legend(handles=keys, loc="upper center", ncols=3, columnspacing=1.2)
    figure.supxlabel("Change in Brier score", size=9, y=0.1 / figure.get_figheight())
    return figure
