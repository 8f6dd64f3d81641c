"""The names of classes, and which of two is the positive one."""

import re
from typing import Any
from unicodedata import normalize

from evenodds._core.errors import EvenoddsError

# Pairs of labels, negative then positive, that need no `pos_label`.
LABEL_PAIRS = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes")]
WHOLE = re.compile(r"([+-]?\d+)[.,]0+")
SCIENTIFIC = re.compile(r"[+-]?\d(\.\d+)?e[+-]\d\d")  # as `numpy.savetxt` writes every number


def spelling(label: object) -> str:
    """The same text for every way of writing a class: in lower case, and with +1.0 as 1."""
    text = normalize("NFC", str(label)).strip().casefold()
    if SCIENTIFIC.fullmatch(text):
        text = repr(float(text) + 0)  # the sum turns -0.0 into 0.0
    return (whole[1] if (whole := WHOLE.fullmatch(text)) else text).removeprefix("+")


def positive_class(classes: list[Any], pos_label: object = None) -> object:
    """The positive one of at most two classes; None if only a negative one is there."""
    if pos_label is not None:
        if len(set(classes)) > 1 and pos_label not in classes:
            raise EvenoddsError(
                f"pos_label is {pos_label!r}, but the labels are {classes[0]!r} and "
                f"{classes[1]!r}. Pass one of those."
            )
        return pos_label
    words = {spelling(label): label for label in classes}
    for pair in LABEL_PAIRS:
        if set(words) <= set(pair) and len(words) == len(set(classes)):
            return words.get(pair[1])
    raise EvenoddsError(
        f"The labels are {' and '.join(map(repr, dict.fromkeys(classes)))}. "
        "Say which is the positive class with pos_label."
    )
