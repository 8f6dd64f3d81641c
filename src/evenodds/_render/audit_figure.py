"""The figures of an audit's report."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullLocator

from evenodds._core import Floats, logit, sigmoid
from evenodds._render.canvas import GREY, PALETTE, Figure, grid, styled, wrap_panels
from evenodds._render.wording import shorten
from evenodds.metrics import Audit, Interval, Reliability, has_grades

GRADE_BINS = 10_000  # so many that each grade has its own
TRIM = 0.005  # of the rows at each end, which may lie outside the view
EDGE = 1e-7  # a log-odds axis ends here, and draws what lies beyond on its border
LONGEST_NAME = 35
LOOKS = {
    "miscalibrated": (PALETTE[1], "D"),
    "undecided": (GREY, "o"),
    "calibrated": (PALETTE[2], "s"),
}


def _log_odds_view(values: Floats) -> tuple[float, float, bool]:
    ends = logit(values.clip(EDGE, 1 - EDGE))
    low, high = sigmoid(np.array([ends.min() - 0.5, ends.max() + 0.5]))
    return low, high, True


def _choose_view(points: Reliability, curve: Reliability) -> tuple[float, float, bool]:
    """The range that holds the data, and whether they crowd its ends so as to need log-odds."""
    shares = np.cumsum(curve.weight) / curve.weight.sum()
    first, last = np.searchsorted(shares, [TRIM, 1 - TRIM])
    shown = [values[first : last + 1] for values in (curve.forecast, curve.rate)]
    values = np.concatenate([*shown, points.forecast, points.rate])
    low, high = float(values.min()), float(values.max())
    margin = 0.04 * (high - low) or 0.2 * min(high, 1 - high) or 0.05
    at_ends = (curve.forecast < margin) | (curve.forecast > 1 - margin)
    if len(curve.weight) > 10 and curve.weight[at_ends].sum() > 0.7 * curve.weight.sum():
        # Where no mistake was seen the curve runs off, to rates that the rows could never show.
        least = min(0.01, 0.1 / curve.weight.sum())
        return _log_odds_view(np.append(shown[0], shown[1].clip(least, 1 - least)))
    return low - margin, high + margin, False


def _frame_square(ax: Axes, low: float, high: float, is_log_odds: bool) -> None:
    if is_log_odds:
        ax.set(xscale="logit", yscale="logit")
        powers = 10.0 ** -np.arange(1, 7)
        ticks = np.concatenate([powers[::-1], [0.5], 1 - powers])
        step = int(((ticks > low) & (ticks < high)).sum() // 5 + 1)
        ticks = ticks[6 % step :: step]
    else:
        ticks = np.asarray(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high))
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ticks[(ticks >= max(low, 0)) & (ticks <= min(high, 1 + 1e-9))])
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.7g}%"))
    ax.plot([low, high], [low, high], color=GREY, linewidth=0.8, linestyle=":")
    if is_log_odds:  # upright, a label as long as 99.9999% would push the axis's name out of view
        for label in ax.get_yticklabels():
            label.set(rotation=90, verticalalignment="center")
    scale = " (log-odds scale)" if is_log_odds else ""
    ax.set(xlim=(low, high), ylim=(low, high), ylabel="Observed rate")
    ax.set_xlabel(f"Predicted probability{scale}")


def plot_audit(audit: Audit, ax: Axes | None = None, **style: Any) -> Axes:
    """The smooth curve and its band, equal-count bins as points, and where the scores lie."""
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    is_graded = has_grades(audit)
    points = Audit(audit.rows, GRADE_BINS if is_graded else audit.bins, "quantile").reliability()
    curve = audit.reliability("smooth") if audit.rows.rarer_count else points
    low, high, is_log_odds = _choose_view(points, curve)
    if is_graded and 0 < 30 * points.forecast[0] < points.forecast[-1] < 1:  # as in a rating scale
        shown = np.append(points.forecast, points.rate[points.rate % 1 > 0])
        low, high, is_log_odds = _log_odds_view(shown)
    _frame_square(ax, low, high, is_log_odds)

    def inside(values: Floats) -> Floats:
        return values.clip(low, high) if is_log_odds else values

    colour = style.setdefault("color", PALETTE[0])
    if curve is not points and len(curve.band_forecast):
        x = curve.forecast.clip(1e-15, 1 - 1e-15)
        ax.plot(x, inside(curve.rate), **style)
        band = (inside(curve.band_low), inside(curve.band_high))
        ax.fill_between(x, *band, color=colour, alpha=0.18, linewidth=0)
    dots = (inside(points.forecast), inside(points.rate))
    ax.scatter(*dots, 16, color="black", linewidth=0, zorder=3, clip_on=False)

    edges = np.linspace(low, high, 41)
    if is_log_odds:
        first, last = logit(edges[[0, -1]])
        edges = sigmoid(np.linspace(first, last, len(edges)))
    scores = inside(audit.rows.scores.probability)
    heights = np.histogram(scores, edges, weights=audit.rows.mass)[0]
    bars = 0.1 * heights / (heights.max() or 1)
    ax.stairs(bars, edges, fill=True, transform=ax.get_xaxis_transform(), color=GREY, alpha=0.35)
    return ax


@styled
def draw_diagrams(audits: Mapping[str, Audit]) -> Figure:
    count = len(audits)
    width = 3.8 if count == 1 else 2.8
    figure, axes = wrap_panels(count, min(count, 3), width=width, gap=(0.95, 0.9))
    for ax, (name, audit) in zip(axes, audits.items(), strict=True):
        plot_audit(audit, ax).set_title(shorten(name, LONGEST_NAME))
    return figure


@styled
def draw_decision_curves(audits: Mapping[str, Audit], threshold: float | None) -> Figure:
    figure, axes = grid(1, 1, width=4.4, heights=(2.6,))
    ax = axes[0, 0]
    at = max((each.net_benefit().threshold for each in audits.values()), key=np.max)
    if threshold is not None:  # the thresholds near the chosen one are those that matter
        at = np.linspace(threshold / 10, min(4 * threshold, (1 + threshold) / 2), len(at))
    lines = []
    for index, audit in enumerate(audits.values()):
        benefit = audit.net_benefit(at)
        turn, colour = divmod(index, len(PALETTE))
        lines += ax.plot(at, benefit.model, color=PALETTE[colour], linestyle=("-", "-.")[turn % 2])
    lines += ax.plot(at, benefit.everyone, color=GREY, linestyle="--")
    lines += ax.plot(at, 0 * at, color=GREY, linestyle=":")
    if threshold is not None:
        ax.axvline(threshold, color="black", linewidth=0.8)
    top = max(np.max(line.get_ydata()) for line in lines) or 0.01
    # Low enough to show some of each model's line, even of one that does harm throughout.
    bottom = min(-0.15 * top, *(1.1 * np.quantile(line.get_ydata(), 0.7) for line in lines[:-2]))
    ax.set(ylim=(bottom, 1.1 * top), xlabel="Threshold", ylabel="Net benefit")
    names = [shorten(name, LONGEST_NAME) for name in audits]
    ax.legend(lines, [*names, "act on all", "act on none"], ncols=len(lines) // 8 + 1)
    return figure


@styled
def draw_groups(
    names: Sequence[str],
    statuses: Sequence[str],
    panels: Mapping[str, Sequence[Interval]],
    dates: Sequence[date | None] | None,
) -> Figure:
    """A forest plot of ratios that are ideally 1; or, given the groups' dates, their trend."""
    if dates is None:
        labels = [shorten(name, LONGEST_NAME) for name in names]
        height = 0.4 + 0.19 * len(names)
        left = max(0.8, 0.25 + 0.085 * max(map(len, labels)))  # enough for names in capitals
        figure, axes = grid(1, len(panels), heights=(height,), gap=(0.3, 0), top=0.5, left=left)
        for ax in axes.ravel():
            ax.set(yticks=[], ylim=(len(names) - 0.3, -0.7))
        places = np.arange(len(names), dtype=float)
        axes[0, 0].set_yticks(places, labels)
    else:
        figure, axes = grid(len(panels), 1, width=6, heights=(1.6,) * len(panels), top=0.5)
        places = np.array([np.nan if day is None else date2num(day) for day in dates])  # type: ignore[no-untyped-call]
        for ax in axes.ravel():
            ax.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2))  # type: ignore[no-untyped-call]
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    for ax, (title, intervals) in zip(axes.ravel(), panels.items(), strict=True):
        _draw_intervals(
            ax, places, np.array(intervals, float), statuses, is_trend=dates is not None
        )
        (ax.set_xlabel if dates is None else ax.set_ylabel)(title)
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="upper center", ncols=3)
    return figure


def _draw_intervals(
    ax: Axes, places: Floats, values: Floats, statuses: Sequence[str], *, is_trend: bool
) -> None:
    for status, (colour, marker) in LOOKS.items():
        if (chosen := np.array(statuses) == status).any():
            at, (estimate, low, high) = places[chosen], values[chosen].T
            (ax.vlines if is_trend else ax.hlines)(at, low, high, color=colour, linewidth=1.1)
            x, y = (at, estimate) if is_trend else (estimate, at)
            ax.plot(x, y, marker, c=colour, label=status)
            ax.plot(x[np.isnan(low)], y[np.isnan(low)], marker, c=colour, markerfacecolor="white")
    (ax.axhline if is_trend else ax.axvline)(1, color="black", linewidth=0.7, zorder=0)
    if is_trend:
        ax.plot(places, values[:, 0], color=GREY, linewidth=0.6, zorder=0)
    # One tiny group's wide interval must not flatten all the others.
    widths = (values[:, 2] - values[:, 1])[np.isfinite(values[:, 2])]
    if len(widths):
        room = 1.5 * np.median(widths)
        least = min(1, max(np.nanmin(values), np.nanmin(values[:, 0]) - room))
        most = max(1, min(np.nanmax(values), np.nanmax(values[:, 0]) + room))
        pad = 0.06 * (most - least) or 0.1
        (ax.set_ylim if is_trend else ax.set_xlim)(least - pad, most + pad)
