"""A metric against a swept setting."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib.ticker import MaxNLocator

from evenodds._core import replacing
from evenodds._render import MARKERS, PALETTE, Figure, Image, png, styled, wrap_panels
from evenodds.pipeline.sweep.comparing import METHOD, MODEL, Contest, Tournament
from evenodds.pipeline.sweep.losses import COMPARED

MOST_PANELS, MOST_COLUMNS, MOST_LINES, MOST_TICKS = 30, 5, 14, 15

Panels = dict[str, dict[str, Contest]]  # by the panel's title and the line's label


def write_figure(tournament: Tournament, folder: Path) -> Image:
    (key,), panels = tournament.keys, _arrange(tournament)
    shown = {
        title: dict(list(lines.items())[:MOST_LINES])
        for title, lines in list(panels.items())[:MOST_PANELS]
    }
    content = png(_draw(tournament, shown))
    with replacing(folder / f"by_{''.join(c if c.isalnum() else '_' for c in key)}.png") as file:
        file.write_bytes(content)
    caption = f"Validation {COMPARED[tournament.metric]} by {key}."
    if not all(contest.obstacle for contest in tournament.contests):
        caption += " On each line, a star has beaten all others, and hollow marks are beaten."
    if shown != panels:
        caption += " Not all results fit in the figure; the tables have them all."
    return Image(content, caption)


def _arrange(tournament: Tournament) -> Panels:
    """Each contest is a line. The methods share a panel, or the other settings if they are more."""
    contests = tournament.with_effect() or tournament.contests
    methods = [contest.held.get(METHOD, "") for contest in contests]
    others = [
        " ".join(
            f"{key.rpartition('.')[2]}={value}"
            for key, value in contest.held.items()
            if key not in (MODEL, METHOD)
        )
        for contest in contests
    ]
    labels, titles = sorted([methods, others], key=lambda names: -len(set(names)))
    panels: Panels = {}
    order = list(dict.fromkeys(titles))
    lines = zip(contests, labels, titles, strict=True)
    for contest, label, title in sorted(lines, key=lambda line: order.index(line[2])):
        name = "\n".join(filter(None, [contest.held.get(MODEL), title]))
        panels.setdefault(name, {})[label] = contest
    return panels


@styled
def _draw(tournament: Tournament, panels: Panels) -> Figure:
    values = list(dict.fromkeys(each for c in tournament.contests for (each,) in c.ranks))
    places = {value: at for at, value in enumerate(values)}
    labels = list(dict.fromkeys(label for lines in panels.values() for label in lines))
    looks = dict(zip(labels, zip(cycle(PALETTE), cycle(MARKERS[:-1])), strict=False))
    models = len({title.partition("\n")[0] for title in panels})
    columns = min(models if models > 1 else 3, len(panels), MOST_COLUMNS)
    ticks = values[:: math.ceil(len(values) / MOST_TICKS)]
    width = max(1.6, 5 / columns)
    # An inch holds about 13 letters. Ticks that do not fit side by side are turned on end.
    is_turned = sum(map(len, ticks)) + len(ticks) > 13 * width
    below = 0.07 * min(max(map(len, ticks)), 24) if is_turned else 0.0
    key_width = 0.6 + 0.065 * max(map(len, labels))
    across = max(1, int(columns * (width + 0.8) / key_width))  # keys in a row of the legend
    figure, axes = wrap_panels(
        len(panels),
        columns,
        width=width,
        height=1.4,
        gap=(0.85, 0.95 + below),
        top=0.55 + 0.19 * math.ceil(len(labels) / across),
        bottom=0.55 + below,
    )
    handles = {}
    for ax, (title, lines) in zip(axes, panels.items(), strict=True):
        for label, contest in lines.items():
            handles[label] = _draw_contest(ax, contest, places, *looks[label])
            if tournament.keys[0] in (MODEL, METHOD):  # which have no order
                handles[label].set_linestyle("")
        ax.set_xticks([places[each] for each in ticks], [each[-24:] for each in ticks])
        ax.tick_params("x", labelrotation=90 if is_turned else 0)
        ax.yaxis.set_major_locator(MaxNLocator(3))
        ax.ticklabel_format(axis="y", useOffset=False)
        ax.set(title=title, xlim=(-0.4, len(values) - 0.6), xlabel=tournament.keys[0][-36:])
    for ax in axes[::columns]:
        ax.set_ylabel(COMPARED[tournament.metric])
    if any(handles):
        figure.legend(handles.values(), handles.keys(), loc="upper center", ncols=across)
    return figure


def _draw_contest(
    ax: Any, contest: Contest, places: dict[str, int], colour: str, marker: str
) -> Any:
    points = [
        (places[labels[0]], found.mean, contest.standing(labels))
        for labels, found in contest.ranks.items()
        if found
    ]
    x, y = [point[0] for point in points], [point[1] for point in points]
    (line,) = ax.plot(x, y, color=colour, marker=marker, markersize=5, linewidth=1)
    for words, look in (
        (("worse", "higher"), {"marker": marker, "markersize": 5, "markerfacecolor": "white"}),
        (("best", "lowest"), {"marker": "*", "markersize": 12}),
    ):
        if chosen := [point[:2] for point in points if point[2] in words]:
            ax.plot(*zip(*chosen, strict=True), color=colour, linestyle="", **look)
    return line
