"""The four claims of the study on simulated data: their checks, and their evidence in words."""

from collections.abc import Iterator

from evenodds._render import change, listed, significant
from evenodds.pipeline import RAW
from evenodds.studies._claims import Check, Claim, Outcomes
from evenodds.studies._quantities import effect, isotonic_excess, score
from evenodds.studies._rules import HOLDS, SAME_BRIER, Effect, Equivalent, Reproduced

OWN = "own_probability"
LOGISTIC = "logistic_regression"
ARTICLE_METHODS = (RAW, "platt", "isotonic")
PUBLISHED_BRIER = {
    LOGISTIC: (0.189409, 0.149476, 0.146848),
    "naive_bayes": (0.152619, 0.139959, 0.131974),
    "svc": (0.105607, 0.031311, 0.031241),
}
SMALL_SET = 128
F1_LEAD = effect("platt", "isotonic", "f1")


def _check_table() -> Iterator[Check]:
    for model, values in PUBLISHED_BRIER.items():
        for method, value in zip(ARTICLE_METHODS, values, strict=True):
            yield Check(model, f"the {method} score", score("brier", method), Reproduced(value))


def _tell_table(found: Outcomes) -> str:
    gap = max(abs(each.by_run[0] - (each.published or 0)) for each in found.values())
    return f"The largest gap between a published score and ours is {significant(gap, 1)}."


def _check_both_improve() -> Iterator[Check]:
    for model in PUBLISHED_BRIER:
        for method in ("platt", "isotonic"):
            yield Check(model, f"a gain after {method}", effect(method), Effect(high=0))
            if model == LOGISTIC:
                part = f"a gain after {method}, against its own probabilities"
                yield Check(model, part, effect(method, OWN), Effect(high=0))
        as_well = Equivalent(high=SAME_BRIER)
        yield Check(model, "isotonic doing as well", effect("isotonic", "platt"), as_well)


def _tell_both_improve(found: Outcomes) -> str:
    gains = [found.of(m, effect(each)) for m in PUBLISHED_BRIER for each in ARTICLE_METHODS[1:]]
    platt, isotonic = (found.of(LOGISTIC, effect(each, OWN)) for each in ARTICLE_METHODS[1:])
    return (
        f"Against the article's baselines, {sum(each.verdict == HOLDS for each in gains)} of the "
        f"{len(gains)} gains are clear. Its baseline for logistic regression is a rescaled margin. "
        f"Against that model's own probabilities, Platt changes the Brier score by {platt}, and "
        f"isotonic by {isotonic}."
    )


def _tell_f1(found: Outcomes) -> str:
    return f"Its F1 with Platt, minus that with isotonic, is {found.of('svc', F1_LEAD)}."


def _check_overfitting() -> Iterator[Check]:
    for model in PUBLISHED_BRIER:
        flattery = isotonic_excess(SMALL_SET, flattery=True)
        yield Check(model, "more flattery in-sample", flattery, Effect(low=0))
        yield Check(model, "a worse score on new rows", isotonic_excess(SMALL_SET), Effect(low=0))


def _tell_overfitting(found: Outcomes) -> str:
    def each_model(*, flattery: bool) -> list[float]:
        quantity = isotonic_excess(SMALL_SET, flattery=flattery)
        return [found.of(model, quantity).by_run[0] for model in PUBLISHED_BRIER]

    new = each_model(flattery=False)
    own = [excess - gap for excess, gap in zip(new, each_model(flattery=True), strict=True)]
    on_own, on_new = (listed(change([v, None, None]) for v in values) for values in (own, new))
    return (
        f"Fitted to {SMALL_SET} rows, isotonic's Brier score minus Platt's is {on_own} for the "
        f"three models on those very rows, and {on_new} on new ones."
    )


CLAIMS = {
    9: Claim(
        "The three models reach the nine published Brier scores.", list(_check_table()), _tell_table
    ),
    10: Claim(
        "Both methods improve all three models, and isotonic does at least as well as Platt.",
        list(_check_both_improve()),
        _tell_both_improve,
    ),
    11: Claim(
        "The SVC's F1 is higher with Platt than with isotonic.",
        [Check("svc", "a higher F1", F1_LEAD, Effect(low=0))],
        _tell_f1,
    ),
    12: Claim(
        "Isotonic regression overfits small calibration sets.",
        list(_check_overfitting()),
        _tell_overfitting,
    ),
}
