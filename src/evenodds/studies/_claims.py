"""The twelve published claims, and the rule that judges them.

A claim is a set of checks. A check holds if its interval lies inside the range that the claim
implies, fails if it lies wholly outside, and is otherwise inconclusive.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from evenodds.metrics import Interval, normal_interval
from evenodds.pipeline import Results

HOLDS, FAILS, INCONCLUSIVE, UNTESTED = "holds", "does not hold", "inconclusive", "not tested"

SAME_BRIER = 0.001  # "about the same", and "at least as well"
SMALL_ECE = 0.03  # "about calibrated"
SMALL_SETS = (128, 512)

LOGISTIC, FOREST, BAYES, H2O_NET, KERAS = MNIST_MODELS = (
    "logistic_regression",
    "random_forest",
    "h2o_naive_bayes",
    "h2o_deep_learning",
    "keras_mlp",
)
RAW, SIGMOID, ISOTONIC = STUDY_METHODS = ("uncalibrated", "binned_sigmoid", "binned_isotonic")
PUBLISHED_ACCURACY = {
    LOGISTIC: (89.77, 89.77, 89.86),
    FOREST: (97.78, 97.72, 97.72),
    BAYES: (75.12, 75.20, 75.12),
    H2O_NET: (98.65, 98.66, 98.72),
    KERAS: (98.34, 98.34, 98.23),
}
PUBLISHED_ROWS = 6884
ARTICLE_METHODS = (RAW, "platt", "isotonic")
PUBLISHED_BRIER = {
    LOGISTIC: (0.189409, 0.149476, 0.146848),
    "naive_bayes": (0.152619, 0.139959, 0.131974),
    "svc": (0.105607, 0.031311, 0.031241),
}


class Check(NamedTuple):
    """`judged` is what must lie between `low` and `high`, where that is not `ours` itself."""

    what: str
    ours: Interval
    low: float = -math.inf
    high: float = math.inf
    published: str = ""
    judged: float | None = None

    @property
    def verdict(self) -> str:
        _, low, high = self.ours if self.judged is None else (self.judged,) * 3
        if low is None or high is None:
            return INCONCLUSIVE
        if self.low < low and high < self.high:
            return HOLDS
        return FAILS if high < self.low or low > self.high else INCONCLUSIVE


class Evidence(NamedTuple):
    results: Results
    explorations: dict[str, Any]

    def change(
        self, model: str, method: str, base: str = RAW, metric: str = "brier", **limits: Any
    ) -> Check:
        what = f"{self.results.title(model)}: {metric}, {method} minus {base}"
        return Check(
            what, self.results.difference((model, method), (model, base), metric), **limits
        )

    def calibrated(self, model: str, method: str) -> Check:
        what = f"{self.results.title(model)}: ece, {method}"
        return Check(what, self.results.interval(model, method, "ece"), high=SMALL_ECE)

    def slope(self, model: str, **limits: Any) -> Check:
        slope = Interval(*self.results.evaluation["models"][model]["slope"])
        return Check(f"{self.results.title(model)}: calibration slope", slope, **limits)

    def learning(
        self, model: str, rows: int | None, key: str = "isotonic_excess", **limits: Any
    ) -> Check:
        entries = {entry["rows"]: entry for entry in self.explorations[model]["learning"]}
        rows = rows or max(entries)
        measure = "brier" if key == "isotonic_excess" else "in-sample flattery"
        what = f"{self.results.title(model)}, {rows:,} rows: {measure}, isotonic minus platt"
        return Check(what, Interval(*entries[rows][key]), **limits)


def _accuracies(found: Evidence) -> Iterator[Check]:
    """The published run had its own validation rows, so the range allows for the noise of both."""
    results = found.results
    for model, values in PUBLISHED_ACCURACY.items():
        for method, published in zip(STUDY_METHODS, values, strict=True):
            ours, share = results.interval(model, method, "accuracy"), published / 100
            variance = share * (1 - share) / PUBLISHED_ROWS + np.var(
                results.draws(model, method, "accuracy")
            )
            _, low, high = normal_interval(share, math.sqrt(variance), level=0.99)
            what = f"{results.title(model)}: accuracy, {method}"
            yield Check(what, ours, low or 0, high or 1, f"{share:.4f}", ours.estimate)


def _calibrated_as_trained(found: Evidence) -> Iterator[Check]:
    for model in (LOGISTIC, KERAS):
        yield found.calibrated(model, RAW)
        yield found.change(model, ISOTONIC, low=-SAME_BRIER, high=SAME_BRIER)


def _forest(found: Evidence) -> Iterator[Check]:
    yield found.slope(FOREST, low=1)
    for method in (SIGMOID, ISOTONIC):
        yield found.change(FOREST, method, high=0)
        yield found.calibrated(FOREST, method)


def _naive_bayes(found: Evidence) -> Iterator[Check]:
    results = found.results
    worst = max(set(MNIST_MODELS) - {BAYES}, key=lambda m: results.value(m, RAW, "brier") or 0)
    what = f"{results.title(BAYES)}: brier, its own minus the worst other model's"
    yield Check(what, results.difference((BAYES, RAW), (worst, RAW), "brier"), low=0)
    yield found.change(BAYES, SIGMOID, high=0, published="-0.034")
    ends = results.details(BAYES, SIGMOID)["range"]
    for word, end, published in zip(("lowest", "highest"), ends, (0.45, 0.6), strict=True):
        what = f"{results.title(BAYES)}: {word} probability after {SIGMOID}"
        yield Check(
            what, Interval(end, None, None), published - 0.05, published + 0.05, str(published), end
        )
    yield found.change(BAYES, ISOTONIC, SIGMOID, high=0)


def _h2o_network(found: Evidence) -> Iterator[Check]:
    yield found.slope(H2O_NET, high=1)
    yield found.change(H2O_NET, SIGMOID, low=0)
    yield found.change(H2O_NET, ISOTONIC, high=0)


def _sigmoid_harms_logistic(found: Evidence) -> Iterator[Check]:
    for metric in ("brier", "ece"):
        yield found.change(LOGISTIC, SIGMOID, metric=metric, low=0)


def _accuracy_stays(found: Evidence) -> Iterator[Check]:
    for model, (raw, *after) in PUBLISHED_ACCURACY.items():
        for method, value in zip((SIGMOID, ISOTONIC), after, strict=True):
            published = f"{(value - raw) / 100:+z.4f}"
            yield found.change(
                model, method, metric="accuracy", low=-0.00115, high=0.00115, published=published
            )


def _platt_suits_small_sets(found: Evidence) -> Iterator[Check]:
    for model in MNIST_MODELS:
        for rows in SMALL_SETS:
            yield found.learning(model, rows, low=0)
        yield found.learning(model, None, high=SAME_BRIER)


def _table(found: Evidence) -> Iterator[Check]:
    """The article's seed is known, so its numbers must come back, not merely their like."""
    for model, values in PUBLISHED_BRIER.items():
        for method, value in zip(ARTICLE_METHODS, values, strict=True):
            ours = found.results.interval(model, method, "brier")
            what = f"{found.results.title(model)}: brier, {method}"
            yield Check(what, ours, value - 1e-4, value + 1e-4, f"{value:.6f}", ours.estimate)


def _both_improve(found: Evidence) -> Iterator[Check]:
    for model, (raw, platt, isotonic) in PUBLISHED_BRIER.items():
        yield found.change(model, "platt", high=0, published=f"{platt - raw:+.5f}")
        yield found.change(model, "isotonic", high=0, published=f"{isotonic - raw:+.5f}")
        yield found.change(
            model, "isotonic", "platt", high=SAME_BRIER, published=f"{isotonic - platt:+.5f}"
        )


def _svc_f1(found: Evidence) -> Iterator[Check]:
    yield found.change("svc", "platt", "isotonic", "f1", low=0)


def _isotonic_overfits(found: Evidence) -> Iterator[Check]:
    for model in PUBLISHED_BRIER:
        yield found.learning(model, SMALL_SETS[0], "isotonic_flattery", low=0)
        yield found.learning(model, SMALL_SETS[0], low=0)


class Claim(NamedTuple):
    study: str
    text: str
    checks: Callable[[Evidence], Iterator[Check]]


CLAIMS = {
    1: Claim("mnist", "The five models reach the published accuracies.", _accuracies),
    2: Claim(
        "mnist",
        "Logistic regression and the Keras network are about calibrated as trained, and "
        "isotonic leaves their Brier score about the same.",
        _calibrated_as_trained,
    ),
    3: Claim("mnist", "The forest is underconfident, and both methods mend it.", _forest),
    4: Claim(
        "mnist",
        "Naive Bayes has the worst Brier score. Sigmoid improves it and narrows its range to "
        "about 0.45-0.6; isotonic improves it more.",
        _naive_bayes,
    ),
    5: Claim(
        "mnist",
        "The H2O network is overconfident. Sigmoid makes its Brier score worse, and isotonic "
        "makes it better.",
        _h2o_network,
    ),
    6: Claim(
        "mnist", "Sigmoid makes logistic regression's calibration worse.", _sigmoid_harms_logistic
    ),
    7: Claim("mnist", "Calibration changes accuracy by 0.11 points at most.", _accuracy_stays),
    8: Claim(
        "mnist",
        "Platt scaling suits small calibration sets; isotonic regression needs more than about "
        "1,000 rows.",
        _platt_suits_small_sets,
    ),
    9: Claim("synthetic", "The three models reach the nine published Brier scores.", _table),
    10: Claim(
        "synthetic",
        "Both methods improve all three models, and isotonic does at least as well as Platt.",
        _both_improve,
    ),
    11: Claim("synthetic", "The SVC's F1 is higher with Platt than with isotonic.", _svc_f1),
    12: Claim(
        "synthetic", "Isotonic regression overfits small calibration sets.", _isotonic_overfits
    ),
}


def verdict_of(checks: list[Check]) -> str:
    verdicts = {check.verdict for check in checks}
    return next((v for v in (FAILS, INCONCLUSIVE, HOLDS) if v in verdicts), UNTESTED)


def judge(study: str | None, evidence: Evidence) -> dict[str, Any]:
    """That study's claims by number. One that needs a model or method not run is untested."""
    judged = {}
    for number, claim in CLAIMS.items():
        if claim.study == study:
            try:
                checks = list(claim.checks(evidence))
            except KeyError:
                checks = []
            entries = [check._asdict() | {"verdict": check.verdict} for check in checks]
            judged[str(number)] = {"verdict": verdict_of(checks), "checks": entries}
    return judged
