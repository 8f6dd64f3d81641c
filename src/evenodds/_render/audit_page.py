"""The audit's report on two classes, as blocks for a page, a notebook or the terminal."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from evenodds._render.page.blocks import Block, Bullets, Callout, Heading, Image, TextTable
from evenodds._render.verdict_words import TONES
from evenodds._render.wording import interval, listed, measured, number, significant
from evenodds.metrics import Audit, BaseAudit, Conclusion, Finding, Grade, Interval, Review, Verdict

SHOWN = (
    *("observed_expected", "calibration_in_the_large", "slope", "ici", "e50", "e90", "emax"),
    *("ece", "smooth_ece", "miscalibration", "brier", "log_loss", "auc", "accuracy"),
)
SPREADS: dict[str | None, str] = {
    "reversed": "reversed",
    "too wide": "too spread out",
    "too narrow": "too close together",
}
DIAGRAM = (
    "Calibrated scores follow the dotted diagonal. The line is a smooth estimate of the true "
    "rate, with its pointwise 95% confidence band; it needs 10 rows of each class. Points are "
    "grades, or else bins of equally many rows. The grey bars show where the scores lie."
)
FEW_CLUSTERS = 10
COLUMNS = 4  # of scores in one table, so that it fits a printed page


class Source(NamedTuple):
    """Where the rows came from. `dates` are those of the groups, if they are dates."""

    file: str
    by: Sequence[str] = ()
    dates: Sequence[date | None] | None = None
    notes: Sequence[str] = ()


def binary_blocks(found: Review, source: Source | None, figures: bool) -> list[Block]:
    audits = {name: each.audit for name, each in found.overall.items()}
    # A column's name is quoted, since it may be a word such as "calibrated".
    subject = listed(f'"{name}"' if source else name for name in audits)
    blocks: list[Block] = [Heading(f"Calibration of {subject}", 1)]
    for name, (_, verdict) in found.overall.items():
        named = f"{name}: " if len(audits) > 1 or source else ""
        blocks.append(Callout(f"{named}{verdict}", TONES[verdict.status]))
    if found.groups:
        for name in audits:
            statuses = {group: [each[name].verdict.status] for group, each in found.groups.items()}
            blocks.append(summarise_groups(statuses, f"{name}: " if len(audits) > 1 else ""))
    first = next(iter(audits.values()))
    blocks += [*_warn_of_grades(found), *warn_of_clusters(first)]
    if figures:
        blocks.append(_show_diagrams(audits))
    blocks += [_state_facts(first, source), *tabulate_metrics(audits, SHOWN, found.draws)]
    if differences := found.differences():
        header = ["paired difference", *next(iter(differences.values()))]
        rows = [
            [f"{a} minus {b}", *(interval(change, signed=True) for change in changes.values())]
            for (a, b), changes in differences.items()
        ]
        blocks += [Heading("Differences"), TextTable(header, rows)]
    if found.groups and source:
        for name in audits:
            findings = {group: each[name] for group, each in found.groups.items()}
            blocks += _describe_groups(name, findings, source, figures)
    for name, grades in found.grades.items():
        blocks += _describe_grades(name, grades)
    blocks += _describe_decisions(audits, found.threshold, figures)
    return [*blocks, Heading("Method"), describe_method(*next(iter(found.overall.values())))]


def _warn_of_grades(found: Review) -> Iterator[Block]:
    for name in found.grades:
        if failed := found.failed_grades(name):
            told = (
                f"{each.name} ({significant(100 * each.rate, 3)}% for "
                f"{significant(100 * each.probability, 3)}%)"
                for each in failed
            )
            yield Callout(f"{name}: too many events in these grades: {listed(told)}.", "bad")


def warn_of_clusters(audit: Audit) -> Iterator[Block]:
    clusters = audit.rows.cluster_count
    if clusters is not None and clusters < FEW_CLUSTERS:
        yield Callout(
            f"With only {clusters} clusters, the test can hardly see an error. To judge each of "
            "them, audit them as groups (--by) instead.",
            "open",
        )


def _show_diagrams(audits: dict[str, Audit]) -> Image:
    from evenodds._render.audit_figure import draw_diagrams
    from evenodds._render.canvas import png

    return Image(png(draw_diagrams(audits)), DIAGRAM)


def _state_facts(audit: Audit, source: Source | None) -> str:
    rows = audit.rows
    weighted = "" if rows.weights is None else " by weight"
    share = f"{significant(100 * (audit['base_rate'] or 0), 4)}% positive{weighted}"
    return describe_rows(audit, f"{rows.events:,} events: {share}", source)


def describe_rows(audit: Audit, outcomes: str, source: Source | None) -> str:
    rows = audit.rows
    clusters = "" if rows.clusters is None else f", in {rows.cluster_count:,} clusters"
    facts = f"{rows.size:,} rows{clusters}, with {outcomes}."
    return " ".join([f"{source.file}: {facts}", *source.notes]) if source else facts


def tabulate_metrics(
    audits: Mapping[str, BaseAudit], shown: tuple[str, ...], draws: int
) -> Iterator[Block]:
    found = {name: each.intervals(metrics=shown, draws=draws) for name, each in audits.items()}
    meanings = next(iter(audits.values())).meanings
    yield Heading("Metrics, with 95% intervals")
    for first in range(0, len(audits), COLUMNS):
        names = list(audits)[first : first + COLUMNS]
        rows = [[m, *(measured(found[name][m]) for name in names), meanings[m]] for m in shown]
        yield TextTable(["metric", *names, "meaning"], rows)
    lacking: dict[str, dict[str, None]] = {}
    for metric in shown:
        for each in audits.values():
            if each[metric] is not None and (reason := each.why_no_interval(metric, draws=draws)):
                lacking.setdefault(reason, {})[metric] = None
    if lacking:
        yield Bullets([f"No interval for {listed(names)}. {why}" for why, names in lacking.items()])


def word_p_value(value: float | None) -> str:
    return "no test" if value is None else "< 0.001" if value < 0.001 else number(value, 3)


def summarise_groups(statuses: Mapping[str, Sequence[str]], lead: str = "") -> Callout:
    flagged = [group for group, each in statuses.items() if "miscalibrated" in each]
    if not flagged:
        return Callout(f"{lead}No clear error in any of the {len(statuses)} groups.", "open")
    names = "; ".join(flagged[:8]) + ("; and more" if len(flagged) > 8 else "")
    return Callout(
        f"{lead}Miscalibrated in {len(flagged)} of {len(statuses)} groups: {names}.", "bad"
    )


def choose_ratios(found: Sequence[Finding], negatives: str) -> tuple[str, list[Interval]]:
    """Observed over expected positives, with its name; or negatives, if those are rare in all."""
    if all(verdict.rare_class == "negative" for _, verdict in found):
        return f"observed / expected {negatives}", [verdict.ratio for _, verdict in found]
    metric = "observed_expected"
    return "observed / expected", [audit.intervals(metrics=(metric,))[metric] for audit, _ in found]


def _describe_groups(
    name: str, found: dict[str, Finding], source: Source, figures: bool
) -> Iterator[Block]:
    verdicts = [each.verdict for each in found.values()]
    ratio, ratios = choose_ratios(list(found.values()), "negatives")
    panels = {ratio: ratios, "slope": [verdict.slope for verdict in verdicts]}
    areas = [audit.intervals(metrics=("auc",))["auc"] for audit, _ in found.values()]
    yield Heading(f'"{name}" by {listed(source.by)}')
    if figures:
        yield show_forest("in each group", list(found), verdicts, panels, source.dates)
    rows = [
        [
            *(group, f"{audit.rows.size:,}", f"{audit.rows.events:,}"),
            *(measured(area), measured(level), measured(verdict.slope)),
            *(word_gap(verdict.gap), word_p_value(verdict.p_value), word_status(verdict)),
        ]
        for (group, (audit, verdict)), area, level in zip(found.items(), areas, ratios, strict=True)
    ]
    header = ["group", "rows", "events", "auc", ratio, "slope", "gap, points", "corrected p"]
    yield TextTable([*header, "verdict"], rows)
    shown = chain(areas, *panels.values())
    if any(each.estimate is not None and each.low is None for each in shown):
        yield "A number without an interval rests on too few events or clusters to be trusted."


def show_forest(
    subject: str,
    names: Sequence[str],
    verdicts: Sequence[Conclusion],
    panels: Mapping[str, Sequence[Interval]],
    dates: Sequence[date | None] | None = None,
) -> Image:
    from evenodds._render.audit_figure import draw_groups
    from evenodds._render.canvas import png

    return Image(
        png(draw_groups(names, [each.status for each in verdicts], panels, dates)),
        f"Level and slope {subject}, with 95% intervals. Both are 1 if calibrated. A hollow "
        "marker has too little behind it for an interval.",
    )


def word_status(verdict: Verdict) -> str:
    return ", ".join(filter(None, [verdict.status, verdict.level, SPREADS.get(verdict.spread)]))


def word_gap(gap: Interval) -> str:
    if gap.low is None or gap.high is None:
        return "unknown"
    return f"{significant(100 * gap.low)} to {significant(100 * gap.high)}"


def _describe_grades(name: str, grades: list[Grade]) -> Iterator[Block]:
    yield Heading(f"Grades of {name}")
    yield "One-sided binomial tests: a small p means more events than the probability allows."
    rows = [
        [
            *(grade.name, f"{grade.rows:,}", f"{grade.events:,}"),
            *(f"{significant(100 * share, 3)}%" for share in (grade.probability, grade.rate)),
            *(word_p_value(grade.p_value), word_p_value(grade.corrected_p_value)),
        ]
        for grade in grades
    ]
    yield TextTable(["grade", "rows", "events", "predicted", "observed", "p", "corrected p"], rows)


def _describe_decisions(
    audits: dict[str, Audit], threshold: float | None, figures: bool
) -> Iterator[Block]:
    if threshold is not None or figures:
        yield Heading("Net benefit")
    if threshold is not None:
        yield f"At the given costs, act from a probability of {significant(threshold, 3)}."
        benefits = {name: each.net_benefit(threshold) for name, each in audits.items()}
        rows = [
            [f"act by {name}", f"{each.acted[0]:.1%}", significant(each.model[0], 3)]
            for name, each in benefits.items()
        ]
        everyone = significant(next(iter(benefits.values())).everyone[0], 3)
        rows += [["act on all", "100%", everyone], ["act on none", "0%", "0"]]
        yield TextTable(["rule", "rows acted on", "net benefit"], rows)
    if figures:
        from evenodds._render.audit_figure import draw_decision_curves
        from evenodds._render.canvas import png

        yield Image(
            png(draw_decision_curves(audits, threshold)),
            "True positives less false ones, which count at the threshold's odds, as a share of "
            "all rows. The scores help where their line is above both grey ones.",
        )


def describe_method(audit: Audit, verdict: Verdict) -> str:
    from importlib.metadata import version

    corrected = (
        f" The {verdict.family:,} verdicts are corrected together: their p-values by Holm's rule, "
        "and their gaps by Bonferroni's."
        if verdict.family > 1
        else ""
    )
    return (
        "The verdict joins three tests at 5%: score tests of level and of slope, and a chi-squared "
        "test of shape. The gap is the mean distance between probability and true rate; scores are "
        f"calibrated if its whole interval is within the tolerance.{corrected} ece uses "
        f"{audit.bins} {audit.strategy} bins. Made by evenodds {version('evenodds')}."
    )
