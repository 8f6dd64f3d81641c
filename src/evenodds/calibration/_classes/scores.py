"""A matrix of scores with a column for each class: checked, and on each of its scales."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenodds._core import Bools, EvenoddsError, Floats, Indices, Scores, ScoreType, chunks, unknown

LEAST = 1e-300
LARGEST_LOGIT = 1e30
ROUNDING = 1e-6  # how far outside [0, 1] a few operations in float32 may leave a probability
SUM_SLACK = 0.02  # covers 16-bit floats
CHUNK = 1 << 17  # scores at a time, so that the temporaries stay in cache


class RowSumError(EvenoddsError):
    """A row of probabilities whose total is further from 1 than rounding can explain."""

    def __init__(self, row: int, total: float) -> None:
        super().__init__(row, total)
        self.row, self.total = row, total

    def __str__(self) -> str:
        return (
            f"Row {self.row} of scores sums to {self.total:.4g}, but the probabilities of all "
            "classes sum to 1. Give a column for every class. If each class was scored by itself, "
            "divide each row by its sum; calibrate logits with score_type='margin'."
        )


@dataclass(frozen=True)
class ClassScores:
    """Checked probabilities or logits of shape (n, k).

    Each scale is stored column by column, which makes sums over a few classes much faster.
    """

    score: Floats
    score_type: ScoreType
    fitted_least: float | None = None

    @property
    def width(self) -> int:
        return int(self.score.shape[1])

    @cached_property
    def least(self) -> float:
        """Where an exact zero is placed: at half the least of the other probabilities.

        A forest says 0 where its next value is 0.01. A fixed clip at 1e-15 would put those scores
        so far out that one label among them decides the fit.
        """
        if self.fitted_least or self.score_type == "margin" or self.score.min() > 0:
            return self.fitted_least or LEAST
        p = self.probability
        return max(float(np.where(p > 0, p, 1 / self.width).min()) / 2, LEAST)

    @cached_property
    def probability(self) -> Floats:
        if self.score_type == "margin":
            return np.exp(self.log_probability)
        p = np.array(self.score, order="F")
        total = p.sum(axis=1, keepdims=True)
        # Dividing 0.1, 0.2 and 0.7 by their sum in floats would split ties and cross bins' edges.
        if (is_off := np.abs(total - 1) > 1e-12).any():
            p /= np.where(is_off, total, 1)
        return p

    @cached_property
    def log_probability(self) -> Floats:
        if self.score_type == "margin":
            z = np.array(self.score, order="F")
            z.clip(-LARGEST_LOGIT, LARGEST_LOGIT, out=z)
            z -= z.max(axis=1, keepdims=True)
            z -= np.log(np.exp(z).sum(axis=1, keepdims=True))
            return z
        z = np.maximum(self.probability, self.least)
        z /= z.sum(axis=1, keepdims=True)
        return np.log(z, out=z)

    @cached_property
    def top(self) -> Indices:
        """Each row's most probable class; the first, where some tie."""
        return np.asarray(self.score.argmax(axis=1))

    @cached_property
    def log_odds(self) -> Floats:
        """Of each class against the rest."""
        z, tops = self.log_probability, (np.arange(len(self.score)), self.top)
        # The top probability may have rounded to 1, so its complement is summed from the others.
        others = z.copy(order="F")
        others[tops] = -np.inf
        runner_up = others.max(axis=1)
        rest = runner_up + np.log(np.exp(others - runner_up[:, None]).sum(axis=1))
        odds: Floats = z - np.log1p(-np.exp(others, out=others))
        odds[tops] -= rest
        return odds

    def column(self, index: int, limits: tuple[float, float] | None = None) -> Scores:
        """One class against the rest: its probability or, from logits, its log-odds."""
        values = self.log_odds if self.score_type == "margin" else self.probability
        return Scores(values[:, index], self.score_type, limits)

    def take(self, which: Indices | Bools | slice) -> "ClassScores":
        """Some rows, whose zeros are placed as they are here."""
        return ClassScores(self.score[which], self.score_type, self.least)

    def chunks(self) -> list[slice]:
        return chunks(len(self.score), max(CHUNK // self.width, 256))


def as_class_scores(values: ArrayLike, score_type: ScoreType) -> Floats:
    if score_type not in ("probability", "margin"):
        raise unknown("score type", score_type, ["probability", "margin"])
    scores = _as_matrix(values)
    least, most = scores.min(), scores.max()
    if not (np.isfinite(least) and np.isfinite(most)):
        cure = "Drop such rows or give finite values."
        if least == -np.inf:
            cure = "If these are logarithms of probabilities, pass the probabilities themselves."
        raise EvenoddsError(f"{_first(scores, ~np.isfinite(scores))}. {cure}")
    if score_type == "margin":
        return scores
    if least < -ROUNDING or most > 1 + ROUNDING:
        raise EvenoddsError(
            f"{_first(scores, (scores < -ROUNDING) | (scores > 1 + ROUNDING))}, but a probability "
            "lies in [0, 1]. Divide percentages by 100; calibrate logits with score_type='margin'."
        )
    _check_sums(scores)
    return scores.clip(0, 1) if least < 0 or most > 1 else scores


def _as_matrix(values: ArrayLike) -> Floats:
    if np.ma.is_masked(values):
        raise EvenoddsError("scores must have none missing, but some are masked. Drop those rows.")
    try:
        array: NDArray[Any] = np.asarray(values)
    except ValueError as error:
        raise EvenoddsError("scores is ragged. Give each row a score for every class.") from error
    if array.ndim != 2 or array.shape[1] < 2:
        raise EvenoddsError(
            f"scores has shape {array.shape}, but must have a row for each case and a column for "
            "each class. Pass all of predict_proba's columns, and a single row as [row]."
        )
    if not array.size:
        raise EvenoddsError("scores is empty. Pass at least one row.")
    try:
        return array.astype(
            np.float64, casting="unsafe" if array.dtype.kind in "OU" else "same_kind", copy=False
        )
    except (TypeError, ValueError) as error:
        raise EvenoddsError(f"scores must be numbers, with none missing: {error}.") from error


def _first(scores: Floats, is_wrong: Bools) -> str:
    row, column = np.unravel_index(is_wrong.argmax(), is_wrong.shape)
    value = scores[row, column]
    return f"scores[{row}, {column}] is {'NaN' if np.isnan(value) else value}"


def _check_sums(scores: Floats) -> None:
    """Rows must sum to 1, but for what rounding to the table's decimals can explain."""
    width = scores.shape[1]
    sums = scores @ np.ones(width)
    gaps, slack = np.abs(sums - 1), SUM_SLACK
    if gaps.max() > slack:
        for unit in (0.1, 0.01, 0.001, 0.0001):
            if np.abs(scores - np.rint(scores / unit) * unit).max() < ROUNDING:
                # However many scores were rounded down to 0, a row must keep some of its mass.
                slack += min(width * unit / 2, 0.9)
                break
    if gaps.max() > slack:
        row = np.argmax(gaps > slack)
        raise RowSumError(int(row), float(sums[row]))
