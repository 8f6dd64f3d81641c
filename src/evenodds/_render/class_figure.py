"""The figures of an audit of several classes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import FuncFormatter, NullLocator

from evenodds._core import Floats
from evenodds._render.audit_figure import LOOKS, draw_diagrams
from evenodds._render.canvas import Figure, grid, styled
from evenodds.metrics import ClassAudit

SMALLEST_CLASS = 0.01  # expected rows; a class with fewer is drawn here


@styled
def draw_top_label(audit: ClassAudit) -> Figure:
    figure = draw_diagrams({"Top label": audit.top_label})
    figure.axes[0].set_ylabel("Share of top labels that are right")
    return figure


@styled
def draw_funnels(expected: Floats, panels: Mapping[str, Floats], statuses: Sequence[str]) -> Figure:
    """Ratios that are ideally 1, against the classes' sizes: readable with a thousand classes."""
    figure, axes = grid(1, len(panels), width=3.2, heights=(2.6,), gap=(0.8, 0), top=0.5)
    sizes = expected.clip(min=SMALLEST_CLASS)
    for ax, (title, values) in zip(axes[0], panels.items(), strict=True):
        # A tiny class's wild ratio must not flatten all the others, so it is drawn on the border.
        known = np.append(values[np.isfinite(values)], 1)
        low, high = np.quantile(known, [0.1, 0.9])
        room = 2 * (high - low) or 1.0
        shown = values.clip(min(1, low - room), max(1, high + room))
        for status in ("undecided", "calibrated", "miscalibrated"):  # the last are drawn on top
            if (chosen := np.array(statuses) == status).any():
                colour, marker = LOOKS[status]
                style: dict[str, Any] = {
                    "color": colour,
                    "markeredgewidth": 0,
                    "alpha": 0.6,
                    "label": status,
                }
                ax.plot(sizes[chosen], shown[chosen], marker, **style)
        ax.axhline(1, color="black", linewidth=0.7, zorder=0)
        ax.set(xlabel="Expected rows of the class", ylabel=title)
        if sizes.max() > 30 * sizes.min():
            ax.set_xscale("log")
            ax.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g}"))
            ax.xaxis.set_minor_locator(NullLocator())
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="upper center", ncols=3)
    return figure
