"""The four claims of the study on simulated data."""

from collections.abc import Iterator

from evenodds.pipeline import RAW
from evenodds.studies._claims import SAME_BRIER, SMALL_SETS, Check, Claim, Evidence

ARTICLE_METHODS = (RAW, "platt", "isotonic")
PUBLISHED_BRIER = {
    "logistic_regression": (0.189409, 0.149476, 0.146848),
    "naive_bayes": (0.152619, 0.139959, 0.131974),
    "svc": (0.105607, 0.031311, 0.031241),
}
ALL_MODELS = list(PUBLISHED_BRIER)


def _table(found: Evidence) -> Iterator[Check]:
    """The article's seed is known, so its numbers must come back, not merely their like."""
    for model, values in PUBLISHED_BRIER.items():
        for method, value in zip(ARTICLE_METHODS, values, strict=True):
            ours = found.intervals.of(model, method, "brier")
            limits = {"low": value - 1e-4, "high": value + 1e-4, "published": value}
            yield found.check(model, f"brier, {method}", ours, judged=ours.estimate, **limits)


def _both_improve(found: Evidence) -> Iterator[Check]:
    for model, (raw, platt, isotonic) in PUBLISHED_BRIER.items():
        yield found.change(model, "platt", high=0, published=round(platt - raw, 6))
        yield found.change(model, "isotonic", high=0, published=round(isotonic - raw, 6))
        yield found.change(
            model, "isotonic", "platt", high=SAME_BRIER, published=round(isotonic - platt, 6)
        )


def _svc_f1(found: Evidence) -> Iterator[Check]:
    yield found.change("svc", "platt", "isotonic", "f1", low=0)


def _isotonic_overfits(found: Evidence) -> Iterator[Check]:
    for model in PUBLISHED_BRIER:
        yield found.learning(model, SMALL_SETS[0], flattery=True, low=0)
        yield found.learning(model, SMALL_SETS[0], low=0)


CLAIMS = {
    9: Claim(
        "The three models reach the nine published Brier scores.",
        _table,
        ALL_MODELS,
        ARTICLE_METHODS,
    ),
    10: Claim(
        "Both methods improve all three models, and isotonic does at least as well as Platt.",
        _both_improve,
        ALL_MODELS,
        ARTICLE_METHODS,
    ),
    11: Claim(
        "The SVC's F1 is higher with Platt than with isotonic.",
        _svc_f1,
        ["svc"],
        ["platt", "isotonic"],
    ),
    12: Claim(
        "Isotonic regression overfits small calibration sets.",
        _isotonic_overfits,
        ALL_MODELS,
        sizes=SMALL_SETS[:1],
    ),
}
