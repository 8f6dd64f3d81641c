"""Users' scores and labels, checked and turned into plain vectors."""

from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenodds._core.errors import EvenoddsError, unknown
from evenodds._core.labels import positive_class

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
Indices: TypeAlias = NDArray[np.intp]
ScoreType: TypeAlias = Literal["probability", "margin"]

ROUNDING = 1e-6  # how far outside [0, 1] a few operations in float32 may leave a probability
# By a float's bytes: the fractions with this denominator include the usual bins' edges.
DENOMINATORS = {2: 100, 4: 63_000}
BESIDE_SCORES = ("labels", "sample_weight", "counts", "clusters")


def as_vector(values: ArrayLike, name: str) -> NDArray[Any]:
    if np.ma.is_masked(values):
        raise EvenoddsError(f"{name} must have none missing, but some are masked. Drop those rows.")
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise EvenoddsError(f"{name} is ragged. Pass one value for each row.") from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim == 0:
        raise EvenoddsError(f"{name} is a single value. Pass a list or an array: [{array}].")
    if array.ndim != 1:
        cure = "From predict_proba, pass the positive class's column: [:, 1]."
        raise EvenoddsError(
            f"{name} has shape {array.shape}, but must hold one value for each row. "
            + ("Pass a single column." if name in BESIDE_SCORES else cure)
        )
    if not array.size:
        raise EvenoddsError(f"{name} is empty. Pass at least one row.")
    return array


def as_numbers(
    values: ArrayLike, name: str, low: float, high: float, cure: str, slack: float = 0
) -> Floats:
    """Numbers that are no more than `slack` out of range are moved to its end."""
    array = as_vector(values, name)
    try:
        numbers: Floats = array.astype(
            np.float64, casting="unsafe" if array.dtype.kind in "OU" else "same_kind", copy=False
        )
    except (TypeError, ValueError) as error:
        raise EvenoddsError(f"{name} must be numbers, with none missing: {error}.") from error
    least, most = numbers.min(), numbers.max()
    if not (np.isfinite(least) and np.isfinite(most)):
        row = np.argmin(np.isfinite(numbers))
        shown = "NaN" if np.isnan(numbers[row]) else numbers[row]
        raise EvenoddsError(f"{name}[{row}] is {shown}. Drop such rows or give finite values.")
    if least < low - slack or most > high + slack:
        row = np.argmax((numbers < low - slack) | (numbers > high + slack))
        raise EvenoddsError(f"{name}[{row}] is {numbers[row]}, {cure}")
    return numbers.clip(low, high) if least < low or most > high else numbers


def _restore_fractions(numbers: Floats, narrow: np.dtype[Any]) -> None:
    """Put back, in place, the round fractions that a narrow float could only come close to.

    In float32, 0.1 is 0.10000000149: past the edge of its bin. No number moves by more than the
    narrow float's own rounding, so their order stays.
    """
    denominator, size = DENOMINATORS[narrow.itemsize], 1 << 15
    for start in range(0, len(numbers), size):  # in pieces that fit the processor's cache
        piece = numbers[start : start + size]
        nearest = np.rint(piece * denominator) / denominator
        np.copyto(piece, nearest, where=nearest.astype(narrow) == piece)


def as_scores(values: ArrayLike, score_type: ScoreType, name: str = "scores") -> Floats:
    if score_type == "margin":
        return as_numbers(values, name, -np.inf, np.inf, "")
    if score_type != "probability":
        raise unknown("score type", score_type, ["probability", "margin"])
    cure = (
        "but a probability lies in [0, 1]. Divide percentages by 100; "
        "calibrate margins or log-odds with score_type='margin'."
    )
    array = as_vector(values, name)
    if array.dtype.kind != "f" or array.itemsize not in DENOMINATORS:
        return as_numbers(array, name, 0, 1, cure, ROUNDING)
    numbers = as_numbers(array, name, 0, 1, cure, max(ROUNDING, float(np.finfo(array.dtype).eps)))
    _restore_fractions(numbers, array.dtype)
    return numbers


def as_labels(values: ArrayLike, pos_label: object = None) -> Bools:
    """Which rows are positive."""
    array = as_vector(values, "labels")
    try:
        first = array == array[0]
        other = array[np.argmin(first)]
        is_binary = (first | (array == other)).all()
    except TypeError:  # pandas' NA will not be compared
        is_binary = False
    if not is_binary or other is None or array[0] is None:
        shown = list(dict.fromkeys(map(repr, array.tolist())))
        raise EvenoddsError(
            f"labels must take two values, none missing or NaN, but hold {', '.join(shown[:5])}. "
            "Drop rows without a label, and merge the classes into two."
        )
    classes = array[[0, int(np.argmin(first))]].tolist()
    positive = positive_class(classes, pos_label)
    is_positive = [label == positive for label in classes]
    if is_positive[0]:
        return np.asarray(first)
    return np.asarray(~first if is_positive[1] else np.zeros_like(first))


def same_length(rows: int, values: NDArray[Any], name: str) -> None:
    if len(values) != rows:
        raise EvenoddsError(
            f"The lengths differ: {rows} scores, but {len(values)} values in {name}. "
            "Pass one of each for every row."
        )
