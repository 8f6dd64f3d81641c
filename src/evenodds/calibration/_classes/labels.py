"""Which column of the scores each label stands for."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from evenodds._core import EvenoddsError, Indices, same_length, spelling
from evenodds.calibration._classes.scores import ClassScores

Name: TypeAlias = str | int | float | bool

NAME_THEM = "Name the class of each column, in order, with classes=[...]."


def as_class_labels(labels: ArrayLike, classes: Sequence[Name]) -> Indices:
    """Each label's place among the classes."""
    found, codes = _distinct(labels)
    return _require_places(found, classes)[codes]


def match_columns(
    labels: ArrayLike, scores: ClassScores, classes: ArrayLike | None, header: list[Any] | None
) -> tuple[Indices, tuple[Name, ...]]:
    """Each label's column, and each column's class. `header` holds a data frame's names."""
    found, codes = _distinct(labels)
    same_length(len(scores.score), codes, "labels")
    if classes is not None:
        names = _as_names(classes, scores.width)
    elif header and _places(found, header) is not None:
        # In the labels' own type, so that a column "3" is the class 3.
        own = dict(zip(_require_places(found, header).tolist(), found, strict=True))
        names = _as_names([own.get(i, name) for i, name in enumerate(header)], scores.width)
    else:
        names = _infer_names(found, codes, scores)
    return _require_places(found, names)[codes], names


def read_header(scores: object) -> list[Any] | None:
    """A data frame's column names, unless they only number the columns."""
    header = list(getattr(scores, "columns", ()))
    return None if header == list(range(len(header))) else header


def order_columns(header: list[Any] | None, classes: Sequence[Name]) -> Indices | None:
    """Where each class stands in a header that names them all."""
    return _places(classes, header) if header else None


def _distinct(labels: ArrayLike) -> tuple[list[Name], Indices]:
    """The sorted distinct labels, and each row's place among them."""
    try:
        array = np.asarray(labels)
    except ValueError as error:
        raise EvenoddsError("labels is ragged. Pass one value for each row.") from error
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or not array.size:
        raise EvenoddsError(
            f"labels has shape {array.shape}, but must hold one class for each row. "
            "From one-hot labels, pass labels.argmax(axis=1)."
        )
    try:
        found, codes = np.unique(array, return_inverse=True)
        is_complete = found[0] is not None and (found == found).all()
    except TypeError:  # None and pandas' NA will not be sorted
        is_complete = False
    if not is_complete or np.ma.is_masked(labels):
        raise EvenoddsError(
            "labels must be all numbers or all text, with none missing or NaN. "
            "Drop rows without a label."
        )
    return [_plain(label) for label in found], codes


def _plain(label: Any) -> Name:
    """As JSON can hold it."""
    value = label.item() if isinstance(label, np.number | np.bool_) else label
    return value if type(value) in (int, float, bool) else str(value)


def _as_names(classes: Any, width: int) -> tuple[Name, ...]:
    names = tuple(_plain(name) for name in np.ravel(np.asarray(classes, dtype=object)))
    if len(names) != width or len(set(names)) != width:
        raise EvenoddsError(
            f"scores has {width} columns, but the classes are {_listed(names)}. "
            "Give each column a name of its own."
        )
    return names


def _infer_names(found: list[Name], codes: Indices, scores: ClassScores) -> tuple[Name, ...]:
    width, numbers = scores.width, range(scores.width)
    places = _places(found, numbers)
    if len(found) == width:
        # Numbers that came as text keep the order of numbers: "2" is before "10".
        return tuple(found if places is None else (found[i] for i in np.argsort(places)))
    if places is None:
        cure = NAME_THEM if len(found) < width else "Give a column for every class."
        raise EvenoddsError(
            f"scores has {width} columns, but the labels name {len(found)} classes: "
            f"{_listed(found)}. {cure}"
        )
    # With neither 0 nor k among the labels, they could count from either end of that gap.
    if places.min() > 0:
        column = places[codes]
        if np.count_nonzero(scores.top == column - 1) > np.count_nonzero(scores.top == column):
            raise EvenoddsError(
                f"The labels seem to count from 1, but none is {width}, so it is unclear which "
                f"column is which. {NAME_THEM}"
            )
    return tuple(numbers)


def _places(labels: Sequence[Any], names: Sequence[Any]) -> Indices | None:
    """Each label's place among the names, as it is or else however it is spelled."""
    exact = {name: place for place, name in enumerate(names)}
    if all(label in exact for label in labels):
        return np.array([exact[label] for label in labels], np.intp)
    loose = {spelling(name): place for place, name in enumerate(names)}
    words = [spelling(label) for label in labels]
    if len(loose) < len(names) or not set(words) <= set(loose):
        return None
    return np.array([loose[word] for word in words], np.intp)


def _require_places(labels: Sequence[Name], names: Sequence[Any]) -> Indices:
    places = _places(labels, names)
    if places is None:
        strangers = [label for label in labels if _places([label], names) is None]
        raise EvenoddsError(
            f"The labels hold {_listed(strangers)}, but the classes are {_listed(names)}. "
            "Drop those rows, or give a column for every class."
        )
    return places


def _listed(names: Sequence[Any]) -> str:
    return ", ".join(map(repr, names[:8])) + (", ..." if len(names) > 8 else "")
