"""The audit's report on several classes, as blocks for a page, a notebook or the terminal."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evenodds._render.audit_page import (
    DIAGRAM,
    Source,
    choose_ratios,
    describe_method,
    describe_rows,
    show_forest,
    summarise_groups,
    tabulate_metrics,
    warn_of_clusters,
    word_gap,
    word_p_value,
    word_status,
)
from evenodds._render.page.blocks import Block, Bullets, Callout, Folded, Heading, Image, TextTable
from evenodds._render.verdict_words import TONES, class_headline, class_parts, faulty_parts
from evenodds._render.wording import listed, measured, number, significant
from evenodds.metrics import ClassAudit, ClassReview, ClassVerdict, Finding, Interval, Verdict

LISTED_CLASSES, DRAWN_CLASSES = 20, 12  # with more, only the most doubtful are shown
METHOD = (
    "The top label is the class with a row's highest probability. It and each class against the "
    "rest are audited as two outcomes. Half of the 5% chance of a false alarm goes to the top "
    "label, a quarter to all classes together, and a quarter to the single classes. The gap of all "
    "classes together is the share of the probability that lies on the wrong ones."
)


def class_blocks(found: ClassReview, source: Source | None, figures: bool) -> list[Block]:
    audit, verdict = found.overall
    blocks: list[Block] = [
        Heading(f"Calibration of {found.name}", 1),
        Callout(class_headline(verdict), TONES[verdict.status]),
        Bullets(class_parts(verdict)),
    ]
    if found.groups:
        statuses = {group: [each.verdict.status] for group, each in found.groups.items()}
        blocks.append(summarise_groups(statuses))
    blocks += warn_of_clusters(audit.top_label)
    if figures:
        from evenodds._render.canvas import png
        from evenodds._render.class_figure import draw_top_label

        blocks.append(Image(png(draw_top_label(audit)), DIAGRAM))
    blocks.append(_state_facts(audit, source))
    blocks += tabulate_metrics({"value": audit}, tuple(audit.meanings), found.draws)
    blocks += _describe_classes(audit, verdict, figures)
    if found.groups and source:
        blocks += _describe_groups(found, source, figures)
    return [*blocks, Heading("Method"), METHOD, describe_method(audit.top_label, verdict.top_label)]


def _state_facts(audit: ClassAudit, source: Source | None) -> str:
    sizes = [each.rows for each in audit.class_values().values()]
    span = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
    outcomes = f"{len(sizes):,} classes of {span} rows"
    if absent := sizes.count(0):
        outcomes += f" ({absent:,} with none)"
    return describe_rows(audit.top_label, outcomes, source)


def _most_doubtful(verdict: ClassVerdict, count: int) -> list[Any]:
    """All classes in their order, if they are few; or else the miscalibrated ones first."""
    if len(verdict.classes) <= count:
        return list(verdict.classes)
    flagged = verdict.miscalibrated_classes
    chances = {name: each.tests.combined() for name, each in verdict.classes.items()}
    by_chance = sorted(chances, key=lambda name: 1 if chances[name] is None else chances[name] or 0)
    return list(dict.fromkeys([*flagged, *by_chance]))[:count]


def _describe_classes(audit: ClassAudit, verdict: ClassVerdict, figures: bool) -> Iterator[Block]:
    shown, count = _most_doubtful(verdict, LISTED_CLASSES), len(audit.classes)
    yield Heading("Each class against the rest")
    if figures:
        yield from _show_classes(audit, verdict)
    if len(shown) < count:
        yield (
            f"These are the {len(shown)} most doubtful of the {count:,} classes: the miscalibrated "
            "ones by their gap, and then the others by their p-value."
        )
    yield _tabulate_classes(audit, verdict, shown)
    if len(shown) < count and figures:
        yield Folded(
            f"All {count:,} classes", [_tabulate_classes(audit, verdict, list(audit.classes))]
        )


def _ratio(audit: ClassAudit, name: Any, verdict: Verdict) -> Interval:
    """Of the class's own rows, even where the verdict speaks of the others because they are few."""
    if verdict.rare_class != "negative":
        return verdict.ratio
    return audit.against_rest(name).intervals(metrics=("observed_expected",))["observed_expected"]


def _tabulate_classes(audit: ClassAudit, verdict: ClassVerdict, names: list[Any]) -> TextTable:
    values = audit.class_values()
    rows = [
        [
            *(str(name), f"{values[name].rows:,}"),
            *(measured(_ratio(audit, name, each)), measured(each.slope)),
            *(word_gap(each.gap), word_p_value(each.p_value), word_status(each)),
        ]
        for name in names
        for each in [verdict.classes[name]]
    ]
    header = ["class", "rows", "observed / expected", "slope", "gap, points", "corrected p"]
    return TextTable([*header, "verdict"], rows)


def _show_classes(audit: ClassAudit, verdict: ClassVerdict) -> Iterator[Block]:
    from evenodds._render.audit_figure import draw_diagrams
    from evenodds._render.canvas import png
    from evenodds._render.class_figure import draw_funnels

    verdicts = list(verdict.classes.values())
    panels = {
        "observed / expected": [_ratio(audit, *each) for each in verdict.classes.items()],
        "slope": [each.slope for each in verdicts],
    }
    if len(verdicts) <= LISTED_CLASSES:
        yield show_forest("of each class", list(map(str, audit.classes)), verdicts, panels)
    else:
        shares = np.array([each.mean_probability for each in audit.class_values().values()])
        points = {title: np.array(ends, float)[:, 0] for title, ends in panels.items()}
        yield Image(
            png(draw_funnels(shares * audit.rows.size, points, [each.status for each in verdicts])),
            "Level and slope, with a point for each class. Both are 1 if calibrated, and small "
            "classes stray further by chance. Points far out are drawn on the border, and a class "
            "with too few rows has no slope.",
        )
    drawn = _most_doubtful(verdict, DRAWN_CLASSES)
    which = (
        "Each class" if len(drawn) == len(verdicts) else f"The {len(drawn)} most doubtful classes"
    )
    yield Image(
        png(draw_diagrams({f"Class {name}": audit.against_rest(name) for name in drawn})),
        f"{which} against the rest, drawn as the top label is above.",
    )


def _describe_groups(found: ClassReview, source: Source, figures: bool) -> Iterator[Block]:
    verdicts = [each.verdict for each in found.groups.values()]
    yield Heading(f"By {listed(source.by)}")
    if figures:
        tops = [Finding(audit.top_label, each.top_label) for audit, each in found.groups.values()]
        ratio, ratios = choose_ratios(tops, "mistakes")
        panels = {ratio: ratios, "slope": [each.top_label.slope for each in verdicts]}
        subject = "of the top label in each group, which is marked by its whole verdict"
        yield show_forest(subject, list(found.groups), verdicts, panels, source.dates)
    rows = [
        [
            *(group, f"{audit.rows.size:,}"),
            *(number(audit[metric], 3) for metric in ("accuracy", "mean_confidence")),
            significant(audit["log_loss"] or 0, 3),
            *(word_gap(verdict.top_label.gap), word_p_value(verdict.p_value)),
            f"{verdict.status} {faulty_parts(verdict)}".strip(),
        ]
        for group, (audit, verdict) in found.groups.items()
    ]
    header = ["group", "rows", "accuracy", "confidence", "log_loss", "top label's gap, points"]
    yield TextTable([*header, "corrected p", "verdict"], rows)
