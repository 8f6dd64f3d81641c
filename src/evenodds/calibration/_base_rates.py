"""Probabilities for a population in which the classes are more or less common.

Both the correction and the estimate assume that each class's scores are distributed as they were
at the fit, and that only the classes' shares have changed (Saerens et al., 2002).
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Floats

LEAST_RATE = 1e-15
MOST_STEPS, SETTLED = 100, 1e-10
VAGUEST = 0.25  # the standard error beyond which an estimate says nothing
WEAKEST = 0.25  # the least spread of the log-odds, which is that of an AUC of about 0.57
STRONGEST = 20  # one row's likelihood ratio counts for no more in that spread


@dataclass(frozen=True)
class RateChange:
    """Each class's share at the fit and now. A binary calibrator holds only the positive one's."""

    fitted: Floats
    new: Floats

    def __post_init__(self) -> None:
        for rates in (self.fitted, self.new):
            check_rates(rates, len(self.fitted))

    @property
    def odds_factor(self) -> float:
        fitted, new = float(self.fitted[0]), float(self.new[0])
        return new / (1 - new) * (1 - fitted) / fitted

    def reweigh(self, probabilities: Floats) -> Floats:
        """For a column of each class."""
        weighted: Floats = probabilities * (self.new / self.fitted)
        weighted /= weighted.sum(axis=1, keepdims=True)
        return weighted

    def explain(self) -> str:
        fitted, new = (", ".join(f"{x:.4g}" for x in each) for each in (self.fitted, self.new))
        return f"The probabilities are then moved from the base rate {fitted} to {new}."


def check_rates(values: ArrayLike, count: int) -> Floats:
    """The positive class's rate if `count` is 1, and otherwise one rate for each class."""
    try:
        rates = np.array(values, float, ndmin=1)
    except (TypeError, ValueError):
        rates = np.empty(0)
    is_valid = rates.shape == (count,) and ((rates >= LEAST_RATE) & (rates < 1)).all()
    if count == 1 and not is_valid:
        raise EvenoddsError(
            f"A base rate is the share of positives, one number between 0 and 1, and not "
            f"{values!r}. Write 2% as 0.02."
        )
    if count > 1 and not (is_valid and abs(rates.sum() - 1) < 0.011):
        raise EvenoddsError(
            f"The base rates must be {count} shares above 0 that add up to 1, one for each class "
            f"in order, and not {values!r}."
        )
    return rates


def estimate_rates(probabilities: Floats, fitted: Floats) -> Floats:
    """The classes' likeliest shares, given each row's probabilities at the `fitted` shares.

    Half a row of each class is added, so that no share is zero. That also makes the log-likelihood
    strictly concave, so Newton's method finds in a few steps what takes EM thousands.
    """
    ratios, (size, count) = probabilities / fitted, probabilities.shape
    total, rates = size + count / 2, fitted.copy()

    def objective(rates: Floats) -> float:
        # The last term is the Lagrangian's, and makes the best rates add up to one.
        return float(np.log(ratios @ rates).sum() + np.log(rates).sum() / 2 - total * rates.sum())

    for _ in range(MOST_STEPS):
        posterior = ratios * rates / (ratios @ rates)[:, None]
        gradient = posterior.sum(axis=0) + 0.5 - total * rates
        information = posterior.T @ posterior
        step = np.linalg.solve(information + np.eye(count) / 2, gradient)  # relative to the rates
        if gradient @ step < SETTLED:
            break
        step /= max(1, -step.min() / 0.9)
        before = objective(rates)
        while objective(rates * (1 + step)) < before and np.abs(step).max() > SETTLED:
            step /= 2
        rates = rates * (1 + step)
    _check_evidence(ratios, information / np.outer(rates, rates))
    return np.asarray(rates / rates.sum())


def _check_evidence(ratios: Floats, information: Floats) -> None:
    """Many rows do not make up for weak scores, whose calibrator's own error then decides."""
    evidence = np.log(ratios.clip(1 / STRONGEST, STRONGEST))
    evidence -= evidence.mean(axis=1, keepdims=True)
    ridge = np.eye(len(information)) / VAGUEST**2 / 100
    variances = np.linalg.inv(information + ridge).diagonal()
    if 2 * evidence.std(axis=0).max() < WEAKEST or np.median(variances) > VAGUEST**2:
        raise EvenoddsError(
            "These scores say too little about the base rate: there are too few, or the "
            "classifier hardly tells the classes apart. Give more rows, or label some."
        )
