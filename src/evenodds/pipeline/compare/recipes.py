"""The settings of runs, made comparable across versions of evenodds."""

import json
from contextlib import suppress
from typing import Any, NamedTuple

from pydantic import ValidationError

from evenodds.pipeline.data.keys import COSMETIC
from evenodds.pipeline.settings import Settings

Values = dict[str, Any]

NO_EFFECT = ("preset", "study", "reports", "draws")  # on the value of any metric


class Series(NamedTuple):
    model: str
    method: str


def with_defaults(values: Values) -> Values:
    """Give settings that a run did not know their defaults, so that they do not count as changes.

    Settings that today's schema refuses stay as they are.
    """
    known = {key: value for key, value in values.items() if key in Settings.model_fields}
    with suppress(ValidationError):
        values = json.loads(Settings.model_validate(known).model_dump_json())
    return values


def recipe_of(settings: Values, series: Series) -> Values:
    """The settings that can change one model's results under one calibrator."""

    def without(values: Values | None, *keys: str) -> Values:
        return {key: value for key, value in (values or {}).items() if key not in keys}

    return without(settings, "models", "calibrators", *NO_EFFECT) | {
        "dataset": without(settings["dataset"], *COSMETIC),
        "model": without(settings["models"].get(series.model), "title", "colour"),
        "calibrator": settings["calibrators"].get(series.method),
    }


def differing(first: Values, second: Values) -> set[str]:
    return {key for key in first | second if first.get(key) != second.get(key)}


def binning_of(settings: Values) -> tuple[int, str]:
    """The bins of ECE."""
    return (
        settings.get("evaluation_bins") or settings["bins"],
        settings.get("evaluation_strategy") or settings["strategy"],
    )


def flatten(values: Any, prefix: str = "") -> Values:
    """Nested settings by their dotted names. A list of sections is numbered, as Hydra does."""
    if isinstance(values, list) and any(isinstance(each, dict) for each in values):
        values = dict(enumerate(values))
    if not isinstance(values, dict):
        return {prefix[1:]: values}
    return {
        name: leaf
        for key, value in values.items()
        for name, leaf in flatten(value, f"{prefix}.{key}").items()
    }
