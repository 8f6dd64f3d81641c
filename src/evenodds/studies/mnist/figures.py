"""The study's own figure of how its sigmoid is fitted."""

from evenodds._core import Floats, logit
from evenodds._render import Figure, draw_curve, frame, grid, styled
from evenodds.pipeline import ModelResult


@styled
def draw_sigmoid_fit(model: ModelResult, x: Floats, y: Floats) -> Figure:
    figure, ((points, line, back),) = grid(1, 3, gap=(0.7, 0))
    colour, curve = model.colour, model.calibration_curve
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
