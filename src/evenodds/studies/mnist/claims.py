"""The eight claims of the MNIST study."""

import math
from collections.abc import Iterator

from evenodds.metrics import Interval, normal_interval
from evenodds.pipeline import RAW
from evenodds.studies._claims import SAME_BRIER, SMALL_SETS, Check, Claim, Evidence

LOGISTIC, FOREST, BAYES, H2O_NET, KERAS = ALL_MODELS = (
    "logistic_regression",
    "random_forest",
    "h2o_naive_bayes",
    "h2o_deep_learning",
    "keras_mlp",
)
SIGMOID, ISOTONIC = "binned_sigmoid", "binned_isotonic"
STUDY_METHODS = (RAW, SIGMOID, ISOTONIC)
PUBLISHED_ACCURACY = {
    LOGISTIC: (89.77, 89.77, 89.86),
    FOREST: (97.78, 97.72, 97.72),
    BAYES: (75.12, 75.20, 75.12),
    H2O_NET: (98.65, 98.66, 98.72),
    KERAS: (98.34, 98.34, 98.23),
}
PUBLISHED_ROWS = 6884


def _accuracies(found: Evidence) -> Iterator[Check]:
    """The published run had its own validation rows, so the range allows for the noise of both."""
    rows = found.results.evaluation.rows.valid
    for model, values in PUBLISHED_ACCURACY.items():
        for method, published in zip(STUDY_METHODS, values, strict=True):
            ours, share = found.intervals.of(model, method, "accuracy"), published / 100
            own = ours.estimate or 0
            variance = share * (1 - share) / PUBLISHED_ROWS + own * (1 - own) / rows
            _, low, high = normal_interval(share, math.sqrt(variance), level=0.99)
            limits = {"low": low, "high": high, "published": share, "judged": ours.estimate}
            yield found.check(model, f"accuracy, {method}", ours, **limits)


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
    results, others = found.results, [model for model in ALL_MODELS if model != BAYES]
    worst = max(others, key=lambda model: results.value(model, RAW, "brier") or 0)
    gap = found.intervals.difference((BAYES, RAW), (worst, RAW), "brier")
    yield found.check(
        BAYES, "brier, its own minus the worst other model's", gap, low=0, is_change=True
    )
    yield found.change(BAYES, SIGMOID, high=0, published=-0.034)
    ends = results.details(BAYES, SIGMOID).range
    for word, end, published in zip(("lowest", "highest"), ends, (0.45, 0.6), strict=True):
        limits = {"low": published - 0.05, "high": published + 0.05, "published": published}
        what = f"{word} probability after {SIGMOID}"
        yield found.check(BAYES, what, Interval(end, None, None), judged=end, **limits)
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
            published = round((value - raw) / 100, 4)
            yield found.change(
                model, method, metric="accuracy", low=-0.00115, high=0.00115, published=published
            )


def _platt_suits_small_sets(found: Evidence) -> Iterator[Check]:
    for model in ALL_MODELS:
        for rows in SMALL_SETS:
            yield found.learning(model, rows, low=0)
        yield found.learning(model, None, high=SAME_BRIER)


CLAIMS = {
    1: Claim(
        "The five models reach the published accuracies.", _accuracies, ALL_MODELS, STUDY_METHODS
    ),
    2: Claim(
        "Logistic regression and the Keras network are about calibrated as trained, and "
        "isotonic leaves their Brier score about the same.",
        _calibrated_as_trained,
        [LOGISTIC, KERAS],
        [RAW, ISOTONIC],
    ),
    3: Claim(
        "The forest is underconfident, and both methods mend it.", _forest, [FOREST], STUDY_METHODS
    ),
    4: Claim(
        "Naive Bayes has the worst Brier score. Sigmoid improves it and narrows its range to "
        "about 0.45-0.6; isotonic improves it more.",
        _naive_bayes,
        ALL_MODELS,
        STUDY_METHODS,
    ),
    5: Claim(
        "The H2O network is overconfident. Sigmoid makes its Brier score worse, and isotonic "
        "makes it better.",
        _h2o_network,
        [H2O_NET],
        STUDY_METHODS,
    ),
    6: Claim(
        "Sigmoid makes logistic regression's calibration worse.",
        _sigmoid_harms_logistic,
        [LOGISTIC],
        [RAW, SIGMOID],
    ),
    7: Claim(
        "Calibration changes accuracy by 0.11 points at most.",
        _accuracy_stays,
        ALL_MODELS,
        STUDY_METHODS,
    ),
    8: Claim(
        "Platt scaling suits small calibration sets; isotonic regression needs more than about "
        "1,000 rows.",
        _platt_suits_small_sets,
        ALL_MODELS,
        sizes=SMALL_SETS,
    ),
}
