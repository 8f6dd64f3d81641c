"""Two runs' reliability curves in one figure."""

from matplotlib.lines import Line2D

from evenodds._render import GREY, Figure, draw_curve, frame, grid, styled
from evenodds.pipeline.report.study_figures import Models


@styled
def draw_overlay(sides: dict[str, Models], methods: list[str]) -> Figure:
    """Two runs' curves together: a column for each model, a row for each method."""
    before, after = sides.values()
    models = before | after
    figure, axes = grid(len(methods), len(models), width=2.0, gap=(0.55, 0.9), top=0.8)
    keys = {}
    for row, method in zip(axes, methods, strict=True):
        for ax, (name, model) in zip(row, models.items(), strict=True):
            frame(ax)
            ax.set(
                title=f"{model.title}\n{method}",
            )
            if ax is not row[0]:
                ax.set_ylabel("")
            for (label, side), look in zip(sides.items(), ("--", "-"), strict=True):
                if name in side and (details := side[name].methods.get(method)):
                    curve, is_before = details.curve, side is before
                    colour, marker = (GREY, "s") if is_before else (model.colour, "o")
                    draw_curve(
                        ax,
                        curve,
                        band=False,
                        counts="size",
                        color=colour,
                        marker=marker,
                        linestyle=look,
                    )
                    keys[label] = Line2D(
                        [], [], color=GREY if is_before else "black", marker=marker, ls=look
                    )
    figure.legend(keys.values(), keys.keys(), loc="upper center", ncols=2)
    return figure
