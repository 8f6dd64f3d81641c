"""The reliability diagram."""

from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FixedLocator, FuncFormatter, NullLocator

from evenodds._core import unknown
from evenodds._render.canvas import GREY
from evenodds.metrics import Audit, Reliability

Scale = Literal["linear", "log_odds"]

EDGE = 1e-4  # a log-odds axis ends here, and draws what lies beyond on its border
DIAGONAL = "diagonal"
ZOOMS = (0.004, 0.01, 0.02, 0.04, 0.1, 0.2)
LEAST_GAP = 0.03  # of the axis, between points that each get a number


def frame(ax: Axes, scale: Scale = "linear") -> None:
    """Square probability axes with the diagonal."""
    if scale not in ("linear", "log_odds"):
        raise unknown("scale", scale, ["linear", "log_odds"])
    limits, ticks = (-0.04, 1.04), [0, 0.25, 0.5, 0.75, 1]
    if scale == "log_odds":
        limits, ticks = (EDGE / 2, 1 - EDGE / 2), [0.001, 0.05, 0.5, 0.95, 0.999]
        ax.set(xscale="logit", yscale="logit")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(FixedLocator(ticks))
        axis.set_minor_locator(NullLocator())
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    ax.plot(
        [EDGE, 1 - EDGE], [EDGE, 1 - EDGE], color=GREY, linewidth=0.8, linestyle=":", gid=DIAGONAL
    )
    ax.set(xlim=limits, ylim=limits, xlabel="Predicted probability", ylabel="Share of positives")


def zoom_in(ax: Axes, top: float) -> None:
    """Show the corner of a `frame` from 0 to `top`."""
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(FixedLocator(np.linspace(0, top, 5).tolist()))
    ax.set_xlim(-0.04 * top, 1.04 * top)
    ax.set_ylim(-0.04 * top, 1.04 * top)


def _fit_view(ax: Axes) -> None:
    """With rare positives every point lies near zero, so show only that corner."""
    most = max(np.max(line.get_xydata()) for line in ax.lines if line.get_gid() != DIAGONAL)
    zoom_in(ax, next((zoom for zoom in ZOOMS if most <= zoom), 1))


def draw_curve(
    ax: Axes,
    curve: Reliability,
    *,
    band: bool = True,
    counts: bool | Literal["size"] = True,
    **style: Any,
) -> None:
    """Counts stand beside the points of a binned curve; without room, marker sizes show them."""
    edge = EDGE if ax.get_xscale() == "logit" else 0

    def inside(values: np.ndarray) -> np.ndarray:
        return values.clip(edge, 1 - edge)

    x, y = inside(curve.forecast), inside(curve.rate)
    is_binned = curve.kind == "binned"
    style.setdefault("marker", "o" if is_binned else "")
    (line,) = ax.plot(x, y, **style)
    if not edge:
        _fit_view(ax)
    places = ax.transLimits.transform(ax.transScale.transform(np.column_stack([x, y])))[:, 0]
    is_crowded = (np.diff(places) < LEAST_GAP).any()
    is_sized = counts and (counts == "size" or is_crowded or not is_binned)
    colour = line.get_color()
    if band:
        over, low, high = map(inside, (curve.band_forecast, curve.band_low, curve.band_high))
        ax.fill_between(over, low, high, color=colour, alpha=0.16, linewidth=0)
    if is_sized:
        line.set_markevery([])
        areas = 2 + 90 * np.sqrt(curve.weight / curve.weight.sum())
        ax.scatter(x, y, areas, color=colour, marker=style["marker"] or "o", linewidth=0, zorder=3)
    elif counts:
        for across, up, weight in zip(x, y, curve.weight, strict=True):
            is_high = up > min(0.5, ax.get_ylim()[1] / 2)
            ax.annotate(
                f"{weight:,.0f}",
                (across, up),
                (0, -5 if is_high else 5),
                textcoords="offset points",
                rotation=90,
                ha="center",
                va="top" if is_high else "bottom",
                fontsize=6.5,
                bbox={"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.3},
            )


def plot_reliability(
    audit: Audit,
    *,
    kind: Literal["binned", "corp", "smooth"] = "binned",
    scale: Scale = "linear",
    band: bool = True,
    counts: bool = True,
    ax: Axes | None = None,
    **style: Any,
) -> Axes:
    """Draw the share of positives against the predicted probability.

    Parameters
    ----------
    audit : Audit
        From `evenodds.audit`, whose bins the binned curve uses.
    kind : {"binned", "corp", "smooth"}
        One point for each bin; or the isotonic curve or a spline, which need no bins.
    scale : {"linear", "log_odds"}
        Log-odds spread out the predictions of a confident model, from 0.0001 to 0.9999.
    band : bool
        Shade where the curve would lie 95% of the time if the probabilities were calibrated.
        For the spline, shade its 95% confidence band.
    counts : bool
        Show how many rows are behind each bin, or behind each level of the isotonic curve.
    ax : matplotlib Axes
        By default, pyplot's current axes.
    **style
        Passed to `Axes.plot`, such as `label` and `color`.
    """
    if ax is None:
        from matplotlib import pyplot

        ax = pyplot.gca()
    curve = audit.reliability(kind)
    frame(ax, scale)
    draw_curve(ax, curve, band=band, counts=counts and kind != "smooth", **style)
    return ax
