"""What the article did not notice, in words: why its sigmoid hurts, and why naive Bayes swings."""

from collections.abc import Iterator

import numpy as np

from evenodds._render import (
    Block,
    Folded,
    Heading,
    TextTable,
    change,
    number,
    percent,
    significant,
    span,
)
from evenodds.metrics import direction
from evenodds.pipeline import RAW, Run
from evenodds.studies.mnist import naive_bayes
from evenodds.studies.mnist.claims import BAYES, H2O_NET, SIGMOID
from evenodds.studies.mnist.naive_bayes import BayesRun
from evenodds.studies.mnist.sigmoid_form import (
    NEW_AXIS,
    NEW_POINTS,
    PLATTS,
    STUDYS,
    VARIANTS,
    Forms,
    fit_both,
)

SAME_SHIFT = 0.1  # in log-odds


def choose_example(forms: dict[str, Forms]) -> str:
    """The model that the article says the sigmoid hurts most, if the run has it."""
    return H2O_NET if H2O_NET in forms else next(iter(forms))


def _is_hurt_by_reach(found: Forms) -> bool:
    harm = found.changes[STUDYS]
    return direction(harm) > 0 and found.beyond_change > (harm.estimate or 0) / 2


def summarise_sigmoid(run: Run, forms: dict[str, Forms]) -> Iterator[str]:
    if forms and _is_hurt_by_reach(found := forms[model := choose_example(forms)]):
        share = (found.changes[STUDYS].estimate or 0) / (run.mean(model, RAW) or 1)
        yield (
            f"The sigmoid that the article calls Platt scaling raises that error by "
            f"{percent(share)} for {run.title(model)}, because its output cannot come near 0 or 1."
        )


def describe_sigmoid(run: Run, forms: dict[str, Forms]) -> Iterator[Block]:
    if not forms:
        return
    found = forms[model := choose_example(forms)]
    title, is_hurt = run.title(model), direction(found.changes[STUDYS]) > 0
    harm, rows, axis, platt = (
        change(found.changes[n]) for n in (STUDYS, NEW_POINTS, NEW_AXIS, PLATTS)
    )
    yield Heading("Why the binned sigmoid hurts" if is_hurt else "What the binned sigmoid does")
    yield (
        "The article's sigmoid differs from Platt scaling in two ways. It is fitted to at most "
        f"{run.settings.bins} points of a reliability curve, each counting the same however few "
        "rows it has. And its input is the probability, not the log-odds, so its output has a "
        "floor and a ceiling."
    )
    text = (
        f"For {title} those are {found.reach[0]:.1%} and {found.reach[1]:.1%}"
        f"{' on average' if run.replicates else ''}, while {percent(found.beyond_rows)} of the "
        f"model's own probabilities lie beyond them. The Brier score changes by {harm} {run.basis}"
    )
    if _is_hurt_by_reach(found):
        share = found.beyond_change / (found.changes[STUDYS].estimate or 1)
        text += f", and those rows bring {'all' if share >= 1 else percent(share)} of that"
    yield (
        f"{text}. Fitting to the rows makes the change {rows}, and taking log-odds makes it "
        f"{axis}. With both, which is Platt scaling, it is {platt}."
    )
    yield from run.figure(
        "sigmoid",
        f"{title}. First, the sigmoid through the calibration rows{run.own_seed}; numbers or "
        "sizes give the rows behind each point. Second, groups of validation rows on log-odds "
        "axes: what each method says on average, and what is observed. Third, the effect of "
        f"undoing each difference, with 95% intervals {run.basis}.",
    )
    if BAYES in forms:
        yield from _explain_auc(run)


def _explain_auc(run: Run) -> Iterator[str]:
    fits = fit_both(run.settings, run.predictions[BAYES])
    audits = run.intervals.audits[BAYES]
    if SIGMOID not in audits or (audits[SIGMOID]["auc"] or 0) >= (audits[RAW]["auc"] or 0) - 5e-5:
        return
    before, after = (audits[method] for method in (RAW, SIGMOID))
    text = (
        f"In the validation rows{run.own_seed}, this sigmoid lowers naive Bayes' AUC, from "
        f"{number(before['auc'])} to {number(after['auc'])}"
    )
    at_zero, at_one = fits.study.predict([0, 1])
    if at_one < at_zero:
        yield f"{text}. Its line slopes downward through such noisy points, and reverses the order."
        return
    p = before.rows.scores.probability
    distinct = len(np.unique(p[p < 1e-16]))
    losses = [
        (found[RAW]["auc"] or 0) - (found[SIGMOID]["auc"] or 0)
        for each in run.replicates
        if SIGMOID in (found := each.metrics[BAYES])
    ]
    most = f" The largest loss of AUC in any seed is {significant(max(losses))}." if losses else ""
    yield (
        f"{text}, although a rising curve should keep the order. The cause is rounding. Naive "
        f"Bayes gives {distinct:,} different probabilities below 1e-16, which vanish when the "
        f"line's intercept is added. So {before.distinct_scores:,} different scores "
        f"become {after.distinct_scores:,}, and tied rows cannot be ranked.{most}"
    )


def tabulate_forms(run: Run, forms: dict[str, Forms]) -> Iterator[Folded]:
    if not forms:
        return
    header = ["Model", *(f"Fit to {variant}" for variant in VARIANTS), "Floor and ceiling"]
    rows = [
        [run.title(model), *(change(found.changes[n]) for n in VARIANTS), span(found.reach, 3)]
        for model, found in forms.items()
    ]
    text = (
        f"The change in validation Brier score {run.basis}. The first form is the article's "
        "sigmoid, and the last is Platt scaling."
    )
    yield Folded("Four forms of the sigmoid, on each model", [text, TextTable(header, rows)])


def _accuracies(runs: list[BayesRun], variant: str) -> str:
    return span([100 * each.accuracy[variant] for each in runs], 0) + "%"


def _is_explained(runs: list[BayesRun]) -> bool:
    """Whether the shifts are those implied, and accuracy varies far less without them."""
    if not runs or any(abs(each.implied_shift - each.seen_shift) > SAME_SHIFT for each in runs):
        return False
    before, after = (
        np.ptp([e.accuracy[name] for e in runs]) for name in ("standardised", "floored")
    )
    return bool(after < before / 2)


def summarise_bayes(runs: list[BayesRun]) -> Iterator[str]:
    if _is_explained(runs):
        yield (
            f"Naive Bayes' accuracy swings from {_accuracies(runs, 'standardised')} between seeds, "
            "mostly because of rounding error in the statistics of blank pixels."
        )


def describe_bayes(run: Run, runs: list[BayesRun]) -> Iterator[Block]:
    if not runs:
        return
    gap = max(abs(each.implied_shift - each.seen_shift) for each in runs)
    yield Heading("Why naive Bayes swings" if _is_explained(runs) else "Rounding in naive Bayes")
    yield (
        f"The author saw accuracies from 63 to 80%, and this experiment's {len(runs)} seeds "
        f"give {_accuracies(runs, 'standardised')}. Some pixels are blank in every training image "
        "of one class, so their standard deviation should be zero, which H2O replaces with 0.001. "
        "After standardising, rounding can leave a tiny deviation instead. Such a pixel casts a "
        "large vote for its class on nearly every image, and the split decides which class gets "
        "more of those votes."
    )
    yield (
        "We repeated H2O's sums to find those pixels and the shift in log-odds that they imply. "
        "Then we trained again on the same rows, counting tiny deviations as zero. In every seed, "
        f"the implied shift is within {max(0.01, np.ceil(100 * gap) / 100):g} of the median shift "
        f"that we saw. Without that shift, accuracy runs from {_accuracies(runs, 'floored')}."
    )
    yield from run.figure(
        "naive_bayes",
        "Each point is a seed. First, the shift that rounding implies, against the shift that is "
        "seen. Second, validation accuracy with and without that shift; a line joins the two "
        "models of one seed.",
    )


def tabulate_bayes(runs: list[BayesRun]) -> Iterator[Folded]:
    if not runs:
        return
    header = ["Seed", "Tiny deviations: even, odd", "Implied shift", "Median shift seen"]
    header += ["Called even, %", *(f"Accuracy, %: {t}" for t in naive_bayes.VARIANTS.values())]
    rows = [
        [
            str(each.seed),
            "{1}, {0}".format(*each.tiny),
            number(each.implied_shift, 1, signed=True),
            number(each.seen_shift, 1, signed=True),
            number(100 * each.called_positive, 1),
            *(number(100 * each.accuracy[variant], 2) for variant in naive_bayes.VARIANTS),
        ]
        for each in runs
    ]
    text = "A pixel with a tiny deviation adds ln(0.001 / deviation) to its class's log-likelihood."
    yield Folded("Naive Bayes, seed by seed", [text, TextTable(header, rows)])
