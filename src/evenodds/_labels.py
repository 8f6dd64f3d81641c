"""Which of two classes is the positive one."""

from typing import Any

from evenodds._errors import EvenoddsError

# Pairs of labels, negative then positive, that need no `pos_label`.
LABEL_PAIRS = [("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes")]


def positive_class(classes: list[Any], pos_label: object = None) -> object:
    """The positive one of at most two classes; None if only a negative one is there."""
    if pos_label is not None:
        if len(set(classes)) > 1 and pos_label not in classes:
            raise EvenoddsError(
                f"pos_label is {pos_label!r}, but the labels are {classes[0]!r} and "
                f"{classes[1]!r}. Pass one of those."
            )
        return pos_label
    words = {str(label).strip().casefold().removesuffix(".0"): label for label in classes}
    for pair in LABEL_PAIRS:
        if set(words) <= set(pair) and len(words) == len(set(classes)):
            return words.get(pair[1])
    raise EvenoddsError(
        f"The labels are {' and '.join(map(repr, dict.fromkeys(classes)))}. "
        "Say which is the positive class with pos_label."
    )
