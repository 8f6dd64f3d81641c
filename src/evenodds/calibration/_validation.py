"""What the numbers of a curve or a map must satisfy, whether it was fitted or read from a file.

A failure is a ValueError, which the reader of files reports as damage.
"""

from typing import get_args

from evenodds._core import Axis, Floats


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise ValueError(otherwise)


def check_knots(axis: str, knots: Floats, values: Floats, extra: int = 0) -> None:
    """`extra` is by how many the values outnumber the knots."""
    require(axis in get_args(Axis), f"{axis!r} is not an axis")
    require(len(values) == len(knots) + extra > 0, "the knots and their values differ in number")
    require((knots[1:] > knots[:-1]).all(), "the knots do not rise")


def check_probabilities(values: Floats) -> None:
    require(((values >= 0) & (values <= 1)).all(), "a probability lies outside [0, 1]")


def check_shares(shares: Floats, parts: int) -> None:
    require(len(shares) == parts, "the parts and shares differ in number")
    require(abs(shares.sum() - 1) < 1e-9, "the shares do not sum to 1")
    check_probabilities(shares)


def check_floor(floor: float) -> None:
    require(1e-16 < floor < 0.5, "the floor lies outside (1e-16, 0.5)")
