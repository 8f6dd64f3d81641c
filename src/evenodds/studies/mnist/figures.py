"""The figures of the two discoveries, and the article's own of how its sigmoid is fitted."""

from typing import Any

import numpy as np

from evenodds._core import Floats, logit
from evenodds._render import GREY, PALETTE, Figure, draw_curve, frame, grid, styled
from evenodds.pipeline import ModelResult, draw_changes, frame_odds, pool_curve
from evenodds.studies.mnist.claims import BAYES, PUBLISHED_ACCURACY, SECOND_RUN
from evenodds.studies.mnist.naive_bayes import BayesRun
from evenodds.studies.mnist.sigmoid_form import VARIANTS, Fits, Forms

BLUE, RED = PALETTE[:2]
FORMS = ("As in\nthe article", "Fitted to\nthe rows", "On\nlog-odds", "Both: Platt\nscaling")
EDGE = 1e-4


def _panels(count: int, *, narrow: bool, width: float) -> tuple[Figure, Any]:
    """Side by side, or for a phone one under another."""
    if narrow:
        figure, axes = grid(count, 1, width=3.2, heights=(2.3,) * count, gap=(0, 0.9))
    else:
        figure, axes = grid(1, count, width=width, heights=(2.4,), gap=(0.9, 0))
    return figure, axes.ravel()


def _title(ax: Any, text: str) -> None:
    ax.set_title(text, loc="left", weight="bold", size=9)


@styled
def draw_sigmoid(fits: Fits, forms: Forms, *, narrow: bool = False) -> Figure:
    figure, (fit, reach, undone) = _panels(3, narrow=narrow, width=2.55)
    x = np.linspace(0, 1, 200)
    frame(fit)
    draw_curve(fit, fits.points(), band=False, color="black", linestyle="none")
    fit.plot(x, fits.study.predict(x), color=RED)
    fit.set(xlabel="The model's probability", ylabel="Observed share")
    _title(fit, "1. Each point counts the same")

    frame_odds(reach)
    curve = pool_curve(fits.held.valid)
    study = curve.mean(fits.study.predict(fits.held.valid.scores.score))
    platt = curve.mean(fits.platt.predict(fits.finest.valid.scores.score))
    across, up, low, high, study, platt = (
        logit(values.clip(EDGE, 1 - EDGE)) for values in (*curve[:4], study, platt)
    )
    reach.plot(across, study, color=RED, label="the article's sigmoid")
    reach.plot(across, platt, "--", color=BLUE, label="Platt scaling")
    reach.vlines(across, low, high, color="black", linewidth=0.7)
    areas = 3 + 75 * np.sqrt(curve.rows / curve.rows.sum())
    reach.scatter(across, up, areas, color="black", linewidth=0, zorder=3, label="observed share")
    reach.set(xlabel="The model's probability, %", ylabel="Calibrated probability, %")
    reach.legend(loc="upper left", borderaxespad=0.2)
    _title(reach, "2. A floor and a ceiling")

    draw_changes(undone, [forms.changes[variant] for variant in VARIANTS])
    undone.set_yticks(range(len(FORMS)), FORMS, size=8)
    undone.set_xlabel("Change in Brier score")
    _title(undone, "3. Undoing each difference")
    return figure


@styled
def draw_bayes(runs: list[BayesRun], *, narrow: bool = False) -> Figure:
    figure, (shifts, scores) = _panels(2, narrow=narrow, width=3.3)
    implied = [each.implied_shift for each in runs]
    shifts.axline((0, 0), slope=1, color=GREY, linewidth=0.9, linestyle=":")
    shifts.plot(implied, [each.seen_shift for each in runs], "o", color=RED, markersize=6)
    shifts.set_ylabel("Median shift seen")
    _title(shifts, "1. The shift, implied and seen")

    before, after = ([100 * e.accuracy[name] for e in runs] for name in ("standardised", "floored"))
    scores.vlines(implied, before, after, color=GREY, linewidth=0.7)
    scores.plot(implied, before, "o", color=RED, markersize=6, label="as in the article")
    scores.plot(implied, after, "s", color=BLUE, markersize=5, label="without the rounding error")
    published = 100 * np.array([PUBLISHED_ACCURACY[BAYES][0], SECOND_RUN[BAYES]])
    where = scores.get_yaxis_transform()
    style: dict[str, Any] = {"colors": "black", "linewidth": 0.8, "linestyles": ":"}
    scores.hlines(published, 0, 1, transform=where, label="two runs of the author's", **style)
    values = [*before, *after, *published]
    scores.set(ylabel="Accuracy, %", ylim=(min(values) - 0.3 * np.ptp(values), max(values) + 1))
    scores.legend(loc="lower left", borderaxespad=0.2)
    _title(scores, "2. What it does to accuracy")
    for ax in (shifts, scores):
        ax.set_xlabel("Implied shift towards even, in log-odds")
    return figure


@styled
def draw_sigmoid_fit(model: ModelResult, fits: Fits, x: Floats) -> Figure:
    figure, ((points, line, back),) = grid(1, 3, gap=(0.7, 0))
    colour, curve, y = model.colour, fits.points(), fits.study.predict(x)
    for ax in (points, back):
        frame(ax)
        draw_curve(ax, curve, band=False, counts=ax is points, color=colour, linestyle="none")
    usable = (curve.rate > 0) & (curve.rate < 1)
    line.plot(curve.forecast[usable], logit(curve.rate[usable]), "o", color=colour)
    line.plot(x, logit(y), color="black")
    line.set(xlabel="Predicted probability", ylabel="Log-odds of the share of positives")
    back.plot(x, y, color="black")
    points.set_title(f"1. {model.title}: curve points")
    line.set_title("2. A line through their log-odds")
    back.set_title("3. The line mapped back")
    return figure
