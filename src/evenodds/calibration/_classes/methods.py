"""Every method for several classes, by name."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evenodds._core import EvenoddsError, Floats, Strategy, check_bins, progress, unknown
from evenodds.calibration._classes import auto, scaling
from evenodds.calibration._classes.fitted import FittedClasses
from evenodds.calibration._classes.folds import class_folds
from evenodds.calibration._classes.maps import ClassMap, EachClass, Unchanged
from evenodds.calibration._classes.rows import ClassRows
from evenodds.calibration._curves import Identity
from evenodds.calibration._fitted import Candidate
from evenodds.calibration._method import Method
from evenodds.calibration._register import ALIASES, METHODS, method_named

EACH_CLASS = "ovr_"  # before a binary method's name: one class versus the rest
JOINT: dict[str, Callable[[ClassRows], ClassMap]] = {
    "temperature": scaling.temperature,
    "vector": scaling.vector,
    "matrix": scaling.matrix,
    "uncalibrated": lambda rows: Unchanged(),
}
CLASS_METHODS = ("auto", *JOINT)
# Where single precision ends. Naive Bayes goes on to 1e-300, and such scores would set a slope.
LEAST_SCALED = 1e-38


def fit_classes(
    method: str, rows: ClassRows, *, bins: int = 10, strategy: Strategy = "uniform"
) -> FittedClasses:
    """Fit one of `CLASS_METHODS`, or a binary method to each class against the rest.

    >>> scores = [[0.98, 0.01, 0.01]] * 4 + [[0.01, 0.98, 0.01]] * 4
    >>> rows = ClassRows.from_arrays(scores, [0, 0, 1, 2, 1, 1, 0, 2])
    >>> fit_classes("temperature", rows).predict(scores[:1]).round(3)
    array([[0.5 , 0.25, 0.25]])
    """
    check_bins(bins, strategy)
    binary = str(method).removeprefix(EACH_CLASS)
    if method not in CLASS_METHODS and ALIASES.get(binary, binary) not in METHODS:
        raise unknown("method", method, dict.fromkeys([*CLASS_METHODS, *sorted(METHODS)]))
    if rows.labels.min() == rows.labels.max():
        raise EvenoddsError(
            f"All {rows.size} rows are of the class {rows.classes[rows.labels[0]]!r}, and a "
            "calibrator cannot be fitted to one class. Add rows of the other classes."
        )
    candidates: tuple[Candidate, ...] = ()
    if method == "auto":
        fitted, candidates = auto.blend(rows)
    elif method in JOINT:
        least = max(rows.scores.least, LEAST_SCALED)
        rows = replace(rows, scores=replace(rows.scores, fitted_least=least))
        fitted = JOINT[method](rows)
    else:
        fitted = _fit_each_class(method_named(binary, bins=bins, strategy=strategy), rows)
    kind, least = rows.scores.score_type, rows.scores.least
    return FittedClasses(method, kind, rows.classes, least, fitted, candidates, int(bins), strategy)


def _fit_each_class(method: Method, rows: ClassRows) -> EachClass:
    """A class without rows keeps its scores."""
    curves, limits = [], []
    for column in progress("classes", iterable=range(rows.scores.width)):
        binary = rows.against_rest(column)
        curves.append(method.fit(binary).curve if binary.events else Identity())
        limits.append(binary.scores.limits)
    lows, highs = np.array(limits).T
    return EachClass(tuple(curves), lows, highs)


def out_of_fold_classes(
    method: str, rows: ClassRows, *, bins: int = 10, strategy: Strategy = "uniform"
) -> Floats:
    """Each entry's probabilities from a calibrator that was fitted without it, or its cluster."""
    assignment = class_folds(rows)
    probabilities = np.empty(rows.scores.score.shape)
    for fold in progress("folds", iterable=np.unique(assignment)):
        held = assignment == fold
        if len(np.unique(rows.labels[~held])) < 2:
            raise EvenoddsError(
                "Cross-validation needs several rows of at least two classes. Add more rows."
            )
        fitted = fit_classes(method, rows.take(~held), bins=bins, strategy=strategy)
        probabilities[held] = fitted.predict(rows.scores.score[held])
    return probabilities
