"""An H2O model's settings, however it was obtained, and the roles that they give to columns."""

import inspect
import sys
from typing import Any

import h2o

from evenodds._core import EvenoddsError, unknown
from evenodds.models._h2o.columns import named_column

SET_BY_TRAINING = {"model_id", "training_frame", "response_column", "validation_frame"}
# These hold rows, or models of rows, from outside the fold.
BOUND_TO_ROWS = ("base_models", "blending_frame", "calibration_frame", "checkpoint")
ROLES = ("weights_column", "fold_column", "offset_column")
OUR_PREFIX = "evenodds_"


def copy_to_train(model: Any, names: list[str]) -> Any:
    """An untrained model with every setting of that one, for rows with those named columns."""
    # Training mixes the model's class into a new one, which its module does not hold.
    kind = next(
        kind
        for kind in type(model).__mro__
        if getattr(sys.modules[kind.__module__], kind.__name__, None) is kind
    )
    defaults = kind()._parms
    changed = {name: v for name, v in model._parms.items() if _differs(v, defaults.get(name))}
    settings = _recorded(model) | changed
    if "lambda" in settings:
        settings.setdefault("lambda_", settings.pop("lambda"))
    stops = settings.get("stopping_rounds", defaults.get("stopping_rounds"))
    is_tuned = stops or settings.get("lambda_search")
    for name in (*BOUND_TO_ROWS, *(["validation_frame"] if is_tuned else [])):
        if _differs(settings.get(name), None) and _differs(settings[name], []):
            raise EvenoddsError(
                f"An H2O model with {name} cannot be trained again on other rows. Leave that "
                "setting out, or call calibrate(X, y) on the trained model."
            )
    # The old response must not become a feature. A trained model also lists whatever else its
    # frame held, which named rows need not have.
    ignored = list(settings.get("ignored_columns") or [])
    if model._model_json is not None and names:
        ignored = [name for name in ignored if name in names]
    if (response := settings.get("response_column")) in names:
        ignored.append(response)
    settings["ignored_columns"] = [n for n in ignored if not str(n).startswith(OUR_PREFIX)] or None
    if str(settings.get("weights_column")).startswith(OUR_PREFIX):
        del settings["weights_column"]
    taken = inspect.signature(kind).parameters.keys() - SET_BY_TRAINING
    return kind(**{name: value for name, value in settings.items() if name in taken})


def _differs(value: Any, default: Any) -> bool:
    return type(value) is not type(default) or bool(value != default)


def _recorded(model: Any) -> dict[str, Any]:
    """What the server was asked for. The client forgets it for a fetched or loaded model."""
    if model._model_json is None:
        return {}
    return {
        setting["name"]: _as_given(setting["name"], setting["input_value"], setting["type"])
        for setting in model._model_json["parameters"]
        if setting["input_value"] not in (None, setting["default_value"])
    }


def _as_given(name: str, value: Any, kind: str) -> Any:
    """A value from the server, in the form that the client takes."""
    if kind == "VecSpecifier":
        return named_column(value)
    if kind.startswith("Key<") and isinstance(value, dict):
        is_used = kind == "Key<Frame>" and name not in (*SET_BY_TRAINING, *BOUND_TO_ROWS)
        return h2o.get_frame(value["name"]) if is_used else value["name"]
    if kind == "KeyValue[]":
        return {pair["key"]: pair["value"] for pair in value}
    if kind == "StringPair[]":
        return [(pair["a"], pair["b"]) for pair in value]
    return float(value) if kind in ("float", "double") else value


def assign_columns(
    model: Any, options: dict[str, Any], names: list[str], weight: str | None
) -> dict[str, Any]:
    """The arguments of `start` that give each named column its role.

    Options other than `x` become settings of the model, since `start` would drop them.
    """
    for name, value in options.items():
        if name != "x":
            if not isinstance(getattr(type(model), name, None), property):
                raise unknown("fit option", name, ["x", *model._parms])
            setattr(model, name, value)
    roles = {role: model._parms.get(role) for role in ROLES}
    if weight is not None:
        if roles["weights_column"] in names:
            raise EvenoddsError("Both weights_column and sample_weight are given. Pass only one.")
        roles["weights_column"] = model._parms["weights_column"] = None
    ignored = model._parms.get("ignored_columns") or []
    chosen = options.get("x", names)
    for setting, listed in {"x": chosen, "ignored_columns": ignored, **roles}.items():
        for name in [listed] if isinstance(listed, str) else listed or []:
            if name not in names:
                raise EvenoddsError(
                    f"The H2O model's {setting} names {name!r}, which X lacks. Pass a data frame "
                    "with that column, or leave the setting out."
                )
    model._parms["ignored_columns"] = None  # H2O takes it or x, but not both
    x = [name for name in chosen if name not in ignored and name not in roles.values()]
    return {"x": x, **roles, "weights_column": weight or roles["weights_column"]}
