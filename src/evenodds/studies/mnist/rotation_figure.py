"""The figure of calibration error against the angle of rotation."""

from evenodds._render import PALETTE, Figure, styled, wrap_panels
from evenodds.pipeline import RAW, Settings
from evenodds.studies.mnist.rotation import RotationRun

NAMED = {
    RAW: {"label": "as trained", "color": "black", "linestyle": "--", "marker": "s"},
    "auto": {"label": "auto", "color": PALETTE[0], "marker": "o"},
}
OTHER = {"label": "other calibrators", "color": "#BBBBBB", "linewidth": 0.9, "zorder": 1}


@styled
def draw_rotation(settings: Settings, runs: list[RotationRun], *, narrow: bool = False) -> Figure:
    models, angles = runs[0].scores, [each.angle for each in runs]
    columns = min(len(models), 2 if narrow else 5)
    figure, axes = wrap_panels(len(models), columns, width=1.5, gap=(0.45, 0.75), top=0.65)
    top = max(
        score.ece for each in runs for model in each.scores.values() for score in model.values()
    )
    lines = {}
    for ax, (model, methods) in zip(axes, models.items(), strict=True):
        for method in methods:
            style = NAMED.get(method, OTHER)
            errors = [each.scores[model][method].ece for each in runs]
            (lines[style["label"]],) = ax.plot(angles, errors, **style)
        ax.set(xlabel="Rotation, degrees", xticks=angles, ylim=(0, 1.05 * top))
        ax.set_title(settings.title(model))
    for ax in axes[::columns]:
        ax.set_ylabel("ECE")
    figure.legend(handles=list(lines.values()), loc="upper center", ncols=3)
    return figure
