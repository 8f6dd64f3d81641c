"""The figure of calibration error against the angle of rotation."""

from evenodds._render import PALETTE, Figure, grid, styled
from evenodds.pipeline import RAW

# By the model's title, then the calibrator, then the angle.
Errors = dict[str, dict[str, dict[int, float]]]

NAMED = {
    RAW: {"label": "as trained", "color": "black", "linestyle": "--", "marker": "s"},
    "auto": {"label": "auto", "color": PALETTE[0], "marker": "o"},
}
OTHER = {"label": "other calibrators", "color": "#BBBBBB", "linewidth": 0.9, "zorder": 1}


@styled
def draw_rotation(errors: Errors, columns: int) -> Figure:
    rows = -(-len(errors) // columns)
    figure, axes = grid(rows, columns, width=1.5, gap=(0.45, 0.75), top=0.65)
    for unused in axes.flat[len(errors) :]:
        unused.remove()
    top = max(max(line.values()) for each in errors.values() for line in each.values())
    lines = {}
    for ax, (title, methods) in zip(axes.flat, errors.items(), strict=False):
        for method, line in methods.items():
            style = NAMED.get(method, OTHER)
            (lines[style["label"]],) = ax.plot(list(line), list(line.values()), **style)
        ax.set(title=title, xlabel="Rotation, degrees", xticks=list(line), ylim=(0, 1.05 * top))
    for ax in axes[:, 0]:
        ax.set_ylabel("ECE")
    figure.legend(lines.values(), lines.keys(), loc="upper center", ncols=3)
    return figure
