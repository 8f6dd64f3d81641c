"""A column of labels, as words, turned into which rows are positive, or into several classes."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evenodds._core import EvenoddsError, positive_class, spelling
from evenodds._tables.options import ReadOptions

WHOLE = r"0|-?[1-9]\d{0,17}"


def settle_none(words: pl.Series, positive: object) -> pl.Series:
    """The word none is a class beside mild or fraud, and a gap beside 1 or yes, or as a third."""
    classes = set(words.drop_nulls().unique())
    if "none" not in classes or "none" in _spell_all(positive):
        return words
    others = classes - {"none"}
    is_worded = all(any(map(str.isalpha, word)) for word in others)
    is_class = is_worded and (len(others) == 1 or isinstance(positive, list))
    if is_class and not others <= {"yes", "no", "true", "false"}:
        return words
    return words.set(words.eq_missing("none"), None)


def positives(
    words: pl.Series, rows: pl.Series, where: str, positive: object, options: ReadOptions
) -> pl.Series:
    """Which labels are positive. A list of positive labels allows more than two classes."""
    counts = words.rename("word").value_counts().sort(["count", "word"], descending=[True, False])
    classes, option = counts["word"].to_list(), options.spell("positive", "LABEL")
    if len(classes) > 2 and not isinstance(positive, list):
        first, second, third = _rank(classes)[:3]
        cure = f"leave its rows out with --drop-label {third}"
        if len(classes) > 3 and all(word.isdecimal() for word in classes):
            cure = (
                "if these are numbers of events, give each group two rows, of label 1 and 0, and "
                "how many each stands for with --count"
            )
        if options.is_study:
            cure = "give dataset.positive a list"
        else:
            cure += ". For several classes, give --score a column for each"
        raise EvenoddsError(
            f"{where}, row {rows.filter(words == third)[0]}: {third!r} is a third label beside "
            f"{first!r} and {second!r}. Correct it, choose a column with two values, or {cure}."
        )
    if positive is None:
        try:
            found = positive_class(classes)
        except EvenoddsError:
            raise EvenoddsError(
                f"{where}: the labels are {classes}. Name the positive one with {option}."
            ) from None
        return words.eq_missing(found)
    if absent := [name for name in _spell_all(positive) if name not in classes]:
        raise EvenoddsError(
            f"{where}: no label is {absent[0]!r}. Give {option} one of {classes[:20]}."
        )
    return words.is_in(_spell_all(positive))


def are_many(words: pl.Series) -> bool:
    """Whether there are over two classes, and not two with a stray third, such as 0.5 or x."""
    classes = set(settle_none(words, []).drop_nulls().unique())
    is_whole = [bool(re.fullmatch(WHOLE, word)) for word in classes]
    is_mixed = {"0", "1"} <= classes and "2" not in classes and not all(is_whole)
    return len(classes) > 2 and not is_mixed


def class_labels(words: pl.Series, written: pl.Series) -> NDArray[Any]:
    """Whole numbers as numbers, and other classes as the file most often spells them."""
    pairs = pl.DataFrame({"word": words, "written": written.cast(pl.String)})
    counts = pairs.group_by("word", "written").len().sort("len", "written", descending=True)
    usual = counts.unique("word", keep="first")
    classes, names = usual["word"].to_list(), np.array(usual["written"].to_list())
    if all(re.fullmatch(WHOLE, word) for word in classes):
        names = np.array(list(map(int, classes)))
    found: NDArray[Any] = names[words.cast(pl.Enum(classes)).to_physical().to_numpy()]
    return found


def _rank(classes: list[str]) -> list[str]:
    """0 and 1 first: draws, labelled 0.5, may well outnumber wins."""
    return sorted(classes, key=lambda word: word not in ("0", "1"))


def _spell_all(positive: object) -> list[str]:
    if positive is None:
        return []
    return list(map(spelling, positive if isinstance(positive, list) else [positive]))
