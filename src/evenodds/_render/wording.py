"""Numbers and lists in words."""

import math
from collections.abc import Iterable, Sequence

MOST_DIGITS = 6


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
        digits = min(9, max(0, 1 - math.floor(math.log10(high - low)))) if high > low else 4
    first, second, third = (number(value, digits, signed=signed) for value in (estimate, low, high))
    return f"{first} ({second} to {third})"


def change(values: Sequence[float | None], unit: str = "") -> str:
    """A signed estimate and its bounds, with enough digits that no change reads as 0.000.

    Examples
    --------
    >>> change([0.00002, -0.0011, 0.0012])
    '+0.00002 (-0.00110 to +0.00120)'
    >>> change([0, 0, 0])
    'none'
    """
    estimate, low, high = values
    if estimate is None:
        return "undefined"
    known = [value for value in values if value is not None]
    if max(map(abs, known)) < 10**-MOST_DIGITS:
        return f"under {10**-MOST_DIGITS:f}{unit}" if any(known) else "none"
    width = max(known) - min(known) or abs(estimate)
    sizes = [width / 10, *(abs(value) for value in known if abs(value) >= 10**-MOST_DIGITS)]
    digits = min(MOST_DIGITS, max(0, -math.floor(math.log10(min(sizes)))))
    first, *ends = (f"{value:+.{digits}f}" if round(value, digits) else "0" for value in known)
    first = "about 0" if estimate and first == "0" else first
    return f"{first}{unit}" + ("" if low is None or high is None else f" ({' to '.join(ends)})")


def span(values: Iterable[float], digits: int = 4) -> str:
    ordered = sorted(values)
    return f"{ordered[0]:.{digits}f} to {ordered[-1]:.{digits}f}"


def listed(items: Iterable[object], word: str = "and") -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} {word} {last}" if most else last


def shorten(text: str, letters: int) -> str:
    """At most that many letters, of which the last is an ellipsis if any are cut."""
    return text if len(text) <= letters else text[: letters - 1] + "\N{HORIZONTAL ELLIPSIS}"


def word_score(value: float | None, digits: int = 4) -> str:
    """With more digits for a small score, as rare events give."""
    return significant(value, digits - 1) if value and value < 0.01 else number(value, digits)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """Whole, unless that would read as none or as all."""
    if 0 < abs(share) < 0.095:
        return f"{significant(100 * share, 2 if abs(share) >= 0.01 else 1)}%"
    return f"{min(share, 0.999):.1%}" if 0.99 < share < 1 else f"{share:.0%}"


def significant(value: float, digits: int = 2) -> str:
    """At least that many significant digits, with an exponent only for extremes."""
    if not value or not 1e-7 < abs(value) < 1e16:
        return f"{value:z.{digits}g}"
    if float(value).is_integer():
        return f"{value:,.0f}"
    return f"{value:,.{max(0, digits - 1 - math.floor(math.log10(abs(value))))}f}"


def chance(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def measured(values: Sequence[float | None]) -> str:
    """Like `interval`, but an estimate without one keeps three digits however small it is."""
    estimate, low, _ = values
    return significant(estimate, 3) if estimate is not None and low is None else interval(values)
