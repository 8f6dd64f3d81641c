"""Which row of a table is its header, and which names in it count as the same."""

import re
from collections.abc import Sequence
from unicodedata import normalize

HEAD_ROWS = 50
NUMBER = r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?"


def plain_name(name: str) -> str:
    """Without case, spacing, underscores, or the # that `numpy.savetxt` puts before a header."""
    words = normalize("NFC", name).replace("_", " ").strip().removeprefix("#").split()
    return " ".join(words).casefold()


def count_named(cells: Sequence[str], wanted: Sequence[str]) -> int:
    names = set(map(plain_name, set(cells)))
    return sum(plain_name(name) in names for name in wanted)


def count_filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def number_columns(width: int, wanted: Sequence[str]) -> list[str]:
    """Names for columns that have none: 0, 1 and so on. A lone column takes the name asked for."""
    return list(wanted) if width == len(wanted) == 1 else [str(i) for i in range(width)]


def lacks_header(rows: Sequence[Sequence[str]], wanted: Sequence[str]) -> bool:
    """Whether the first row is data. Numbers can be names too: pandas' 0, 1, 2, or years."""
    first = [cell.strip() for cell in rows[0]]
    if not all(re.fullmatch(NUMBER, cell) for cell in first):
        return False
    if not all(map(str.isdigit, first)):
        return not any(name in first for name in wanted if not name.isdigit())
    is_rising = first == sorted(set(first), key=float)
    is_unlike_the_rest = not all(cell.strip().isdigit() for row in rows[1:] for cell in row)
    return not (is_rising and (is_unlike_the_rest or set(wanted) <= set(first)))
