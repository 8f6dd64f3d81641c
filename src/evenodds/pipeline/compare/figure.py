"""Two runs' reliability curves in one figure."""

from matplotlib.lines import Line2D

from evenodds._render import GREY, Figure, draw_curve, frame, grid, styled
from evenodds.pipeline.compare.comparison import Comparison


@styled
def draw_overlay(comparison: Comparison) -> Figure:
    """A column for each model that the runs share, and a row for each method that is shown."""
    methods = comparison.shown_methods()
    matches = {(match.model, match.method): match for match in comparison.matches}
    models = list(dict.fromkeys(model for model, _ in matches))
    width = 2.0 if len(models) > 1 else 3.6
    figure, axes = grid(len(methods), len(models), width=width, gap=(0.55, 0.9), top=0.95)
    for row, method in zip(axes, methods, strict=True):
        for ax, model in zip(row, models, strict=True):
            if (match := matches.get((model, method))) is None:
                ax.set_axis_off()
                continue
            frame(ax)
            ax.set_title(f"{model}\n{method}")
            if ax is not row[0]:
                ax.set_ylabel("")
            colour = comparison.after.results.evaluation.models[match.new.model].colour
            old, new = (side.results.details(*series).curve for side, series in match.ends())
            draw_curve(ax, old, band=False, counts="size", color=GREY, marker="s", linestyle="--")
            draw_curve(ax, new, band=False, counts="size", color=colour, marker="o", linestyle="-")
    keys = {
        f"Before: {comparison.before.name}": Line2D([], [], color=GREY, marker="s", ls="--"),
        f"After: {comparison.after.name}": Line2D([], [], color="black", marker="o"),
    }
    figure.legend(keys.values(), keys.keys(), loc="upper center")
    return figure
