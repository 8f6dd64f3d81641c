"""Which column of scores belongs to which class."""

import re
import warnings
from collections.abc import Sequence
from itertools import takewhile
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenodds._core import EvenoddsError, Floats, Indices, positive_class, spelling

Label: TypeAlias = str | int | float | bool

CURE = "Name each column's class, in order, with classes=[...] or --classes."
ROWS_A_CLASS, MOST_SCORES = 500, 5_000_000  # enough for the look for a better order
CLEAR = 4.0  # standard errors


class Matched(NamedTuple):
    """Each column's class, and each row's label as the number of its column."""

    classes: tuple[Label, ...]
    labels: Indices


def has_columns(scores: Any) -> bool:
    """Whether the scores have a column for each of two or more classes."""
    if (shape := getattr(scores, "shape", None)) is None:
        is_nested = isinstance(scores, list | tuple) and scores and np.ndim(scores[0]) == 1
        return bool(is_nested) and len(scores[0]) > 1
    return len(shape) == 2 and shape[1] > 1


def column_names(scores: Any) -> tuple[str, ...] | None:
    """A data frame's column names, unless they are the ones that it has when given none."""
    if not hasattr(scores, "columns"):
        return None
    names = tuple(map(str, getattr(scores, "column_names", scores.columns)))
    is_default = all(name in (str(i), f"column_{i}") for i, name in enumerate(names))
    return None if is_default else names


def match_classes(
    scores: Floats,
    labels: ArrayLike,
    classes: ArrayLike | None = None,
    columns: Sequence[str] | None = None,
) -> Matched:
    """Match the columns, whose names may be known, to the labels. docs/api.md has the rules."""
    width = scores.shape[1]
    stated = None if classes is None else _check_classes(classes, width, columns)
    if has_columns(labels):
        numbers = _from_one_hot(labels, width)
        if titles := column_names(labels):
            return match_classes(scores, np.array(titles)[numbers], stated, columns)
        matched, is_guess = Matched(stated or tuple(range(width)), numbers), False
    else:
        seen, codes = _distinct(labels)
        known = stated or _by_name(columns, seen)
        names = known or _by_position(seen, width)
        matched = Matched(names, _places(seen, names)[codes])
        is_guess = not known and not (seen[0] == 0 and names == tuple(range(width)))
    if len(matched.labels) != len(scores):
        raise EvenoddsError(
            f"The lengths differ: {len(scores)} rows of scores, but {len(matched.labels)} labels. "
            "Pass one label for every row."
        )
    if width > 2:  # for two, the binary test of reversed scores is the sharper one
        _check_order(scores, matched, is_guess=is_guess)
    return matched


def as_class_labels(labels: ArrayLike, classes: Sequence[Label]) -> Indices:
    """Each label as the number of its class's column."""
    if has_columns(labels):
        return _from_one_hot(labels, len(classes))
    seen, codes = _distinct(labels)
    return _places(seen, classes)[codes]


def positive_column(classes: Sequence[Label], pos_label: Any = None) -> int:
    """That of `pos_label`; or, of two, that of 1, true or yes; or else the second."""
    if pos_label is None:
        try:
            pos_label = positive_class(list(classes))
        except EvenoddsError:
            return 1
    return int(_places([pos_label], classes)[0])


def column_order(
    given: Sequence[str], classes: Sequence[Label], fitted: Sequence[str] = ()
) -> list[int]:
    """Where each class's column is among the given names. `fitted` are their names at the fit."""
    if len(given) != len(classes):
        raise EvenoddsError(
            f"There are {len(given)} columns of scores, but the calibrator takes one for each of "
            f"{len(classes)} classes: {_listed(fitted or classes)}."
        )
    if len(set(given)) == len(given) and set(given) == set(fitted):
        return [given.index(name) for name in fitted]
    if named := _read_names(given, classes):
        return [named.index(each) for each in classes]
    if set(given) & set(fitted):
        raise EvenoddsError(
            f"The columns are {_listed(given)}, but the calibrator was fitted to "
            f"{_listed(fitted)}. Give those columns."
        )
    if numbers := _read_names(given, range(len(given))):
        return [numbers.index(each) for each in range(len(given))]
    _refuse_partial_names(given, classes)
    return list(range(len(given)))


def _check_classes(
    classes: ArrayLike, width: int, columns: Sequence[str] | None
) -> tuple[Label, ...]:
    names = tuple(map(_plain, np.ravel(np.asarray(classes, object))))
    if len(names) != width or len(set(names)) != width:
        raise EvenoddsError(
            f"The classes are {_listed(names)}, but there are {width} columns of scores. Name one "
            "distinct class for each column."
        )
    named = columns and not _is_numbered(columns) and _read_names(columns, names)
    if columns and named and named != names:
        raise EvenoddsError(
            f"The classes are given as {_listed(names)}, but the columns are {_listed(columns)}. "
            "Give both in the same order."
        )
    return names


def _distinct(labels: ArrayLike) -> tuple[list[Label], Indices]:
    """The labels that occur, sorted, and each row's place among them."""
    array: NDArray[Any] = np.asarray(labels)
    if array.ndim not in (1, 2) or array.size != len(array) or not array.size:
        raise EvenoddsError(f"labels has shape {array.shape}, but must hold one for each row.")
    try:
        seen, codes = np.unique(array.ravel(), return_inverse=True)
        is_complete = seen[0] is not None and (seen == seen).all() and not np.ma.is_masked(labels)
    except TypeError:  # None and pandas' NA will not be sorted
        is_complete = False
    if not is_complete:
        raise EvenoddsError(
            "labels must be all numbers or all text, with none missing. Drop rows without a label."
        )
    return list(map(_plain, seen)), codes


def _plain(label: Any) -> Label:
    """As a value that JSON can hold."""
    value = label.item() if isinstance(label, np.generic) else label
    return value if isinstance(value, str | int | float) else str(value)


def _from_one_hot(labels: ArrayLike, width: int) -> Indices:
    marks = np.asarray(labels)
    is_one = marks == 1
    if marks.shape[1] != width or (is_one.sum(1) != 1).any() or (~is_one & (marks != 0)).any():
        raise EvenoddsError(
            f"labels has shape {marks.shape}. Pass one label for each row, or {width} columns "
            "with a single 1 among zeros in each row."
        )
    numbers: Indices = is_one.argmax(axis=1)
    return numbers


def _places(seen: Sequence[Label], classes: Sequence[Label]) -> Indices:
    exact = {name: i for i, name in enumerate(classes)}
    if all(label in exact for label in seen):
        return np.array([exact[label] for label in seen])
    spelled = {spelling(name): i for i, name in enumerate(classes)}
    places = [exact.get(label, spelled.get(spelling(label), -1)) for label in seen]
    are_words = not any(re.fullmatch(r"-?\d+", word) for word in spelled)
    if are_words and set(seen) <= set(range(len(classes))) and max(places) < 0:
        return np.array(seen, np.intp)  # the labels count the classes, as Keras has them
    if -1 in places:
        raise EvenoddsError(
            f"The label {seen[places.index(-1)]!r} is not among the classes {_listed(classes)}. "
            "Correct it, or drop its rows."
        )
    return np.array(places)


def _readings(columns: Sequence[str]) -> list[list[str]]:
    """The names as they are, and without the words that they all start or end with."""
    start, end = _shared_start(columns), _shared_start([name[::-1] for name in columns])[::-1]
    # Whole words only: "p_cat" and "p_cow" share "p_", and "p10" and "p11" share "p".
    starts = {"", re.sub(r"[^\W_]+$", "", start), re.sub(r"\d+$", "", start)}
    ends = {"", re.sub(r"^[^\W_]+", "", end)}
    cuts = sorted((len(first), len(last)) for first in starts for last in ends)
    return [[name[first : len(name) - last] for name in columns] for first, last in cuts]


def _shared_start(names: Sequence[str]) -> str:
    same = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in same)


def _key(name: Label) -> str:
    return re.sub(r"[\s_.-]+(?=[^\W\d])", " ", spelling(name))


def _read_names(columns: Sequence[str], labels: Sequence[Label]) -> tuple[Label, ...] | None:
    """The class that each column names, if every label has a column."""
    for words in _readings(columns):
        for key in (str, _key):
            known, keys = {key(label): label for label in labels}, list(map(key, words))
            is_distinct = len(known) == len(labels) and len(set(keys)) == len(keys)
            if is_distinct and set(known) <= set(keys):
                return tuple(
                    known[each] if each in known else _like(labels[0], word)
                    for each, word in zip(keys, words, strict=True)
                )
    return None


def _like(label: Label, word: str) -> Label:
    """The name of a class without rows, as a number if the labels are numbers."""
    is_number = not isinstance(label, str) and re.fullmatch(r"-?\d+", spelling(word))
    return type(label)(spelling(word)) if is_number else word


def _is_numbered(columns: Sequence[str]) -> bool:
    """Whether the names only count the columns, from 0 or 1."""
    counts = [[str(i + first) for i in range(len(columns))] for first in (0, 1)]
    return any(words in counts for words in _readings(columns))


def _by_name(columns: Sequence[str] | None, seen: Sequence[Label]) -> tuple[Label, ...] | None:
    if not columns:
        return None
    if not (named := _read_names(columns, seen)):
        _refuse_partial_names(columns, seen)
    return named


def _refuse_partial_names(columns: Sequence[str], labels: Sequence[Label]) -> None:
    """Names that match some labels show that an order by position cannot be trusted."""
    if _is_numbered(columns):
        return
    for words in reversed(_readings(columns)):
        keys = set(map(_key, words))
        strays = [label for label in labels if _key(label) not in keys]
        if 0 < len(strays) < len(labels):
            raise EvenoddsError(
                f"The columns {_listed(columns)} are named after classes, but none after "
                f"{strays[0]!r}. Correct the label or the column's name, or add its column."
            )


def _by_position(seen: Sequence[Label], width: int) -> tuple[Label, ...]:
    if len(seen) == width:
        return tuple(seen)
    if len(seen) > width:
        raise EvenoddsError(
            f"The labels take {len(seen):,} values ({_listed(seen)}), but there are {width} "
            "columns of scores. Give a column for each class, or correct the labels."
        )
    for first in (0, 1):
        numbers = tuple(range(first, first + width))
        if set(seen) <= set(numbers):
            return numbers
    raise EvenoddsError(
        f"There are {width} columns of scores, but only {len(seen)} classes among the labels "
        f"({_listed(seen)}), so it is not known which column is whose. {CURE}"
    )


def _check_order(scores: Floats, matched: Matched, *, is_guess: bool) -> None:
    """Object if the rows of some classes clearly lead in each other's columns."""
    width = scores.shape[1]
    step = max(len(scores) // (ROWS_A_CLASS * width), scores.size // MOST_SCORES, 1)
    scores, labels = scores[::step], matched.labels[::step]
    luck = np.sqrt(2 * np.log(width))  # how far the best of many columns leads by chance alone
    leads = _count_leads(scores, labels)
    most, right = leads.max(axis=1), leads.diagonal()
    if (most - right <= luck * np.sqrt(most + right + 1)).all():
        return  # as with any good model, which is spared the rest
    leads = _count_leads(_centre(scores), labels)
    excess = leads - np.outer(leads.sum(axis=1), leads.sum(axis=0)) / leads.sum()
    best, own = excess.argmax(axis=1), np.arange(width)
    moved = np.flatnonzero((best != own) & leads.any(axis=1))
    # In a wrong order, a class takes the column of one that has itself moved, or has no rows. A
    # model that mistakes one class for another, or rates ordered classes too high, does not.
    absent = np.flatnonzero(~leads.any(axis=1))
    while not (is_swap := np.isin(best[moved], [*moved, *absent])).all():
        moved = moved[is_swap]
    noise = np.sqrt(leads[moved, best[moved]] + leads[moved, moved] + 1)
    gains = excess[moved, best[moved]] - excess[moved, moved]
    is_clear = gains > luck * noise
    moved, gains, noise = moved[is_clear], gains[is_clear], noise[is_clear]
    if len(set(best[moved])) < 2 or gains.sum() < (CLEAR + luck) * np.linalg.norm(noise):
        return
    worst = moved[gains.argmax()]
    message = (
        f"The columns seem to be in another order than the classes {_listed(matched.classes)}: "
        f"rows labelled {matched.classes[worst]!r} score highest in the column taken for "
        f"{matched.classes[best[worst]]!r}."
    )
    if is_guess:
        raise EvenoddsError(f"{message} {CURE}")
    warnings.warn(message, stacklevel=2)


def _count_leads(scores: Floats, labels: Indices) -> Floats:
    """For each label and column, in how many of the label's rows that column is the highest."""
    width = scores.shape[1]
    leads = np.bincount(labels * width + scores.argmax(axis=1), minlength=width**2)
    return leads.reshape(width, width).astype(float)


def _centre(scores: Floats) -> Floats:
    """Probabilities less their column's mean, so that a rare or underrated class can lead too."""
    if scores.min() < 0 or scores.max() > 1 + 1e-3:  # logits, whose outliers would set the mean
        with np.errstate(over="ignore"):
            scores = np.exp(scores - scores.max(axis=1, keepdims=True))
        scores /= scores.sum(axis=1, keepdims=True)
    return np.asarray(scores - scores.mean(axis=0))


def _listed(names: Sequence[object]) -> str:
    return ", ".join(map(repr, names[:12])) + (", ..." if len(names) > 12 else "")
