"""A model's output, read as probabilities or as margins."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from evenodds._core import EvenoddsError, ScoreType
from evenodds.models._adapter import Prediction, Vector

ROUNDING = 1e-6  # how far past 0 or 1 a probability may lie, in float32
SUM_ROUNDING = 1e-5  # how far from 1 the sum of many may lie, in float32
TELLING_ROWS = 10  # fewer margins may well all fall between 0 and 1


def as_columns(output: Any) -> Vector:
    """One column of scores, or one for each class, from an array or any library's tensor."""
    if hasattr(output, "detach"):
        output = output.detach().cpu().double().numpy()
    try:
        array = np.asarray(output, dtype=float)
    except (TypeError, ValueError) as error:
        raise EvenoddsError(
            f"The model returns a {type(output).__name__} that is not an array of numbers. "
            "Wrap it in a function that returns one score for each row."
        ) from error
    if sum(length > 1 for length in array.shape[1:]) > 1:
        raise EvenoddsError(
            f"The model's outputs for each row have shape {array.shape[1:]}. Give it one, or one "
            "for each class."
        )
    return array.reshape(len(array), -1) if array.ndim and array.size else array.reshape(-1, 1)


def is_bounded(columns: Vector) -> bool:
    return not ((columns < -ROUNDING) | (columns > 1 + ROUNDING)).any()


def is_distribution(columns: Vector) -> bool:
    """Whether there is a column for each class, and each row sums to one."""
    return columns.shape[1] > 1 and is_bounded(columns) and np.allclose(columns.sum(1), 1, 0, 1e-2)


def own_scores(columns: Vector) -> Vector:
    """The last of one or two columns, or all of more."""
    return columns if columns.shape[1] > 2 else columns[:, -1]


def margin_of(columns: Vector) -> Vector:
    if columns.shape[1] > 2:
        return columns
    return columns[:, 0] if columns.shape[1] == 1 else columns[:, 1] - columns[:, 0]


def probability_of(columns: Vector, source: str = "The model") -> Vector:
    if not is_bounded(scores := own_scores(columns)):
        raise EvenoddsError(
            f"{source} gives values from {scores.min():.3g} to {scores.max():.3g}, "
            "which are not probabilities. If they are margins, pass score_type='margin'."
        )
    chances = np.asarray(scores.clip(0, 1))
    if chances.ndim == 2:  # a model may score each class by itself, as by a sigmoid for each
        chances[~chances.any(axis=1)] = 1
        sums = chances.sum(axis=1, keepdims=True)
        np.divide(chances, sums, out=chances, where=np.abs(sums - 1) > SUM_ROUNDING)
    return chances


def read(columns: Vector, score_type: ScoreType) -> Prediction:
    if score_type == "margin":
        return Prediction.from_log_odds(margin_of(columns))
    return Prediction(probability_of(columns))


def infer_score_type(columns: Vector) -> ScoreType:
    """What an output is, judged by its values. Decide once: other rows might say otherwise."""
    if not is_bounded(columns):
        return "margin"
    if len(columns) < TELLING_ROWS and not is_distribution(columns):
        raise EvenoddsError(
            f"{len(columns)} scores between 0 and 1 may be probabilities or margins. "
            "Say which with score_type='probability' or score_type='margin'."
        )
    return "probability"


def probe_score_type(columns: Vector, network: Callable[[Vector], Any], inputs: Any) -> ScoreType:
    """What a network's output is: only a probability stays in bounds on far-flung inputs."""
    if isinstance(inputs, np.ndarray) and inputs.dtype.kind == "f":
        noise = np.random.default_rng(0).normal(size=(16, *inputs.shape[1:]))
        probes = inputs[:1] + np.concatenate([noise, -noise, 100 * noise, -100 * noise])
        # A network that looks its inputs up in a table rejects these, in its library's own way.
        with suppress(Exception):
            columns = np.concatenate([columns, as_columns(network(probes.astype(inputs.dtype)))])
    return infer_score_type(columns)
