"""Metrics over commits, with their intervals and the settings that changed."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evenodds._render import GREY, MARKERS, PALETTE, Figure, grid, shorten, styled
from evenodds.pipeline.compare.comparison import BETTER, OTHER_BINS, WORSE
from evenodds.pipeline.compare.history import Entry, History
from evenodds.pipeline.compare.page import show_value
from evenodds.pipeline.compare.recipes import Series

MOST_LABELS = 50
LONGEST_LABEL = 30
RING = {"marker": "o", "markersize": 9, "color": "black", "mfc": "none", "mew": 0.9, "ls": ""}


@styled
def draw_history(history: History) -> Figure:
    """A panel for each metric and model, with a line for each method."""
    entries, series = history.entries, history.series
    models = list(dict.fromkeys(each.model for each in series))
    methods = list(dict.fromkeys(each.method for each in series))
    looks = {
        method: {"color": PALETTE[at % len(PALETTE)], "marker": MARKERS[at % len(MARKERS)]}
        for at, method in enumerate(methods)
    }
    panels = [(metric, model) for metric in history.metrics for model in models]
    labels = {at: text for at, entry in enumerate(entries) if (text := _label(entry))}
    every = math.ceil(len(entries) / MOST_LABELS)
    figure, axes = grid(
        len(panels),
        1,
        width=float(np.clip(0.5 * len(entries), 5, 8.5)),
        heights=(1.25,) * len(panels),
        gap=(0, 0.4),
        top=0.7 + 0.062 * max(map(len, labels.values()), default=0),
    )
    for ax, (metric, model) in zip(axes[:, 0], panels, strict=True):
        for at in labels:
            ax.axvline(at, color=GREY, linewidth=0.6, linestyle=":")
        for place, method in enumerate(methods):
            aside = 0.3 * (place - (len(methods) - 1) / 2) / len(methods)
            _draw_series(ax, entries, (Series(model, method), metric), aside, looks[method])
        ax.set(ylabel=metric, xlim=(-0.5, len(entries) - 0.5), xticks=[])
        ax.set_title(model, loc="left", pad=3)
        ax.ticklabel_format(axis="y", useOffset=False)
    ticks = range(0, len(entries), every)
    hashes = [entries[at].commit.short[:7] for at in ticks]
    axes[-1, 0].set_xticks(ticks, hashes, rotation=90, fontsize=6.5, family="monospace")
    _write_labels(axes[0, 0], labels, every)
    keys = {method: Line2D([], [], **look) for method, look in looks.items()}  # type: ignore[arg-type]
    keys["moved beyond noise"] = Line2D([], [], **RING)  # type: ignore[arg-type]
    figure.legend(keys.values(), keys.keys(), loc="upper center", ncols=4)
    return figure


def _draw_series(
    ax: Axes, entries: list[Entry], key: tuple[Series, str], aside: float, look: dict[str, str]
) -> None:
    """The line breaks where a commit lacks the value, or its ECE has other bins."""
    found = {at: entry.points[key] for at, entry in enumerate(entries) if key in entry.points}
    if not found:
        return
    places = np.array(list(found)) + aside
    value, low, high = np.array([point.value for point in found.values()], dtype=float).T
    verdicts = np.array([point.verdict for point in found.values()])
    breaks = np.flatnonzero((verdicts[1:] == OTHER_BINS) | (np.diff(list(found)) > 1)) + 1
    ax.vlines(places, low, high, color=look["color"], linewidth=1, alpha=0.6)
    line = (np.insert(each, breaks, np.nan) for each in (places, value))
    ax.plot(*line, color=look["color"], marker=look["marker"], linewidth=1, markersize=3.5)
    is_real = np.isin(verdicts, (WORSE, BETTER))
    ax.plot(places[is_real], value[is_real], **RING)  # type: ignore[arg-type]


def _write_labels(ax: Axes, labels: dict[int, str], least_gap: int) -> None:
    last = -least_gap
    for at, text in labels.items():
        if at - last >= least_gap:
            place = {"xycoords": ("data", "axes fraction"), "textcoords": "offset points"}
            ax.annotate(text, (at, 1), (0, 16), rotation=90, ha="center", fontsize=7.5, **place)  # type: ignore[arg-type]
            last = at


def _label(entry: Entry) -> str:
    """The first change, by the end of its name. Other code or data counts if a value moved."""
    notes = [f"{name.rpartition('.')[2]}={show_value(after)}" for name, _, after in entry.settings]
    notes += entry.members
    if not notes and any(point.verdict for point in entry.points.values()):
        notes = entry.inputs
    if not notes:
        return ""
    first = shorten(notes[0], LONGEST_LABEL)
    return f"{first} +{len(notes) - 1}" if len(notes) > 1 else first
