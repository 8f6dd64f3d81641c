"""Curves, maps and other plain data classes, to and from what JSON holds."""

from dataclasses import fields, is_dataclass
from inspect import isabstract
from typing import Any, get_args, get_origin

import numpy as np

from evenodds._core import Floats


def encode(value: Any) -> Any:
    if is_dataclass(value):
        entries = {field.name: encode(getattr(value, field.name)) for field in fields(value)}
        return ({"kind": value.kind} if hasattr(value, "kind") else {}) | entries
    if isinstance(value, tuple):
        return [encode(item) for item in value]
    # Adding zero turns -0.0 into 0.0, which other JSON writers would not keep apart.
    return value if isinstance(value, str) else (np.asarray(value, float) + 0.0).tolist()


def decode(form: Any, entries: Any) -> Any:
    """A value of that type. For an abstract class, the entries' `kind` names the subclass."""
    if form is float:
        return read_number(entries)
    if form == Floats:
        return read_numbers(entries)
    if get_origin(form) is tuple:
        return tuple(decode(get_args(form)[0], each) for each in entries)
    if isabstract(form):
        form = {each.kind: each for each in form.__subclasses__()}[entries["kind"]]
    if not (isinstance(form, type) and is_dataclass(form)):
        return str(entries)
    return form(*(decode(field.type, entries[field.name]) for field in fields(form)))


def read_numbers(values: Any) -> Floats:
    numbers = np.array(values, dtype=float)
    if numbers.ndim != 1 or not np.isfinite(numbers).all():
        raise ValueError("a list of finite numbers was expected")
    return numbers


def read_number(value: Any) -> float:
    return float(read_numbers([value])[0])
