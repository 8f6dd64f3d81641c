"""Where the estimators of LightGBM, XGBoost and CatBoost go beyond scikit-learn's conventions."""

from typing import Any

import numpy as np
from sklearn.utils.validation import has_fit_parameter

from evenodds.models._adapter import Part, Vector, libraries_of

PATIENCE = {
    "lightgbm": (
        "early_stopping_round",
        "early_stopping_rounds",
        "early_stopping",
        "n_iter_no_change",
    ),
    "xgboost": ("early_stopping_rounds",),
    "catboost": ("early_stopping_rounds", "od_wait", "od_pval", "od_type", "use_best_model"),
}


def boosting_library(estimator: Any) -> str | None:
    return next((name for name in libraries_of(estimator) if name in PATIENCE), None)


def has_margins_for_probabilities(estimator: Any) -> bool:
    """Whether `predict_proba` returns margins, as it does for a loss whose link is unknown."""
    library, objective = boosting_library(estimator), getattr(estimator, "objective", None)
    if library == "lightgbm":
        return callable(objective)
    return library == "xgboost" and objective == "binary:logitraw"


def number_eval_labels(options: dict[str, Any], classes: list[Any]) -> dict[str, Any]:
    """The options, with the labels of any `eval_set` as 0, 1, ..., which is all XGBoost takes."""

    def numbered(labels: Any) -> Any:
        return np.searchsorted(classes, labels) if np.isin(labels, classes).all() else labels

    return options | {
        name: [(features, numbered(labels)) for features, labels in pairs]
        for name, pairs in options.items()
        if name.rpartition("__")[2] == "eval_set" and pairs
    }


def lacks_rows_to_stop_by(estimator: Any, options: dict[str, Any]) -> bool:
    """Whether the estimator is set to stop early, and the options of `fit` hold no rows for it."""
    library = boosting_library(estimator)
    if library is None or any(options.get(name) is not None for name in ("eval_set", "eval_X")):
        return False
    settings = estimator.get_params() | options
    callbacks = [type(callback).__name__ for callback in settings.get("callbacks") or []]
    is_patient = any(settings.get(name) for name in PATIENCE[library])
    return is_patient or any("EarlyStopping" in name for name in callbacks)


def validation_options(estimator: Any, validation: Part, classes: Vector) -> dict[str, Any]:
    """The arguments of `fit` that give it those rows to stop by. It trains on `classes`."""
    features, labels, _, options = validation
    weights = options.get("sample_weight")
    library = boosting_library(estimator)
    if library == "catboost":
        from catboost import Pool

        settings = estimator.get_params() | options
        names = ("cat_features", "text_features", "embedding_features", "baseline")
        columns = {name: settings.get(name) for name in names}
        return {"eval_set": Pool(features, labels, weight=weights, **columns)}
    found: dict[str, Any] = {"eval_set": [(features, labels)]}
    if library == "xgboost":
        found["verbose"] = options.get("verbose", False)
        extras = {
            "sample_weight_eval_set": weights,
            "base_margin_eval_set": options.get("base_margin"),
        }
    else:
        if has_fit_parameter(estimator, "eval_X"):  # it replaces eval_set, but encodes no labels
            found = {"eval_X": (features,), "eval_y": (np.searchsorted(classes, labels),)}
        extras = {"eval_sample_weight": weights, "eval_init_score": options.get("init_score")}
    return found | {name: [values] for name, values in extras.items() if values is not None}
