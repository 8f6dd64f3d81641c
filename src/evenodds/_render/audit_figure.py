"""The figure of `evenodds audit`."""

from itertools import cycle

from evenodds._render.canvas import PALETTE, Figure, grid, styled
from evenodds._render.diagram import plot_reliability
from evenodds.metrics import Audit


@styled
def diagrams(audits: dict[str, Audit]) -> Figure:
    figure, axes = grid(len(audits), 2, width=2.6, gap=(0.8, 1.0), top=0.55)
    for (binned, corp), (name, audit), colour in zip(axes, audits.items(), cycle(PALETTE)):
        short = name if len(name) < 36 else f"{name[:33]}..."
        plot_reliability(audit, ax=binned, color=colour).set_title(
            f"{short}\nby bin, with row counts"
        )
        plot_reliability(audit, kind="corp", scale="log_odds", ax=corp, color=colour)
        corp.set_title(f"{short}\nisotonic (CORP), on log-odds axes")
    return figure
