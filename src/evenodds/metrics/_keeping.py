"""Ways to keep few full-length arrays in memory."""

from collections.abc import Callable, Iterator
from typing import Any, Generic, TypeVar

MOST_KEPT = 1 << 21  # forecasts
PIECE = 1 << 14  # numbers at a time, so that the temporaries stay in cache

Value = TypeVar("Value")


def pieces(length: int, size: int = PIECE) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, length, size))


class kept_if_short(Generic[Value]):  # noqa: N801
    """As `cached_property`, unless its owner's `len` is over the limit: then it is made anew."""

    def __init__(self, make: Callable[[Any], Value]) -> None:
        self.make, self.__doc__ = make, make.__doc__

    def __get__(self, owner: Any, kind: type | None = None) -> Value:
        if owner is None:
            return self  # type: ignore[return-value]
        value = self.make(owner)
        if len(owner) <= MOST_KEPT:
            vars(owner)[self.make.__name__] = value
        return value
