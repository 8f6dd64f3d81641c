"""Numbers and lists in words."""

import math
from collections.abc import Iterable, Sequence


def number(value: float | None, digits: int = 4, *, signed: bool = False) -> str:
    return "undefined" if value is None else f"{value:{'+' if signed else ''}z.{digits}f}"


def interval(
    values: Sequence[float | None],
    digits: int | None = None,
    *,
    signed: bool = False,
) -> str:
    """An estimate and its bounds; by default, to two digits of the interval's width."""
    estimate, low, high = values
    if low is None or high is None:
        return number(estimate, 4 if digits is None else digits, signed=signed)
    if digits is None:
        digits = min(6, max(0, 1 - math.floor(math.log10(high - low)))) if high > low else 4
    first, second, third = (number(value, digits, signed=signed) for value in (estimate, low, high))
    return f"{first} ({second} to {third})"


def span(values: Iterable[float], digits: int = 4) -> str:
    ordered = sorted(values)
    return f"{ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f}"


def listed(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last
