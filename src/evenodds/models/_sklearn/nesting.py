"""Estimators inside pipelines and searches: finding, copying and addressing them."""

import copy
from typing import Any

from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from evenodds.models._adapter import libraries_of


def is_search(model: Any) -> bool:
    spaces = ("param_grid", "param_distributions", "search_spaces")
    return hasattr(model, "estimator") and any(hasattr(model, space) for space in spaces)


def final_estimator(model: Any) -> Any:
    """The estimator whose output the model passes on."""
    if isinstance(model, Pipeline):
        return final_estimator(model.steps[-1][1])
    if isinstance(model, FrozenEstimator) or is_search(model):
        return final_estimator(getattr(model, "best_estimator_", model.estimator))
    return model


def weight_keyword(model: Any) -> str | None:
    """The argument of `fit` by which weights reach the classifier, without metadata routing."""
    if isinstance(model, Pipeline):
        if any(hasattr(step, "fit_resample") for _, step in model.steps):
            return None  # the classifier gets other rows than the weights belong to
        name, last = model.steps[-1]
        return f"{name}__{keyword}" if (keyword := weight_keyword(last)) else None
    if has_fit_parameter(model, "sample_weight") or "keras" in libraries_of(model):
        return "sample_weight"
    # These take weights among their **params. They are imported late, since that is slow.
    from sklearn.ensemble import StackingClassifier, VotingClassifier
    from sklearn.feature_selection import RFE

    if is_search(model) or type(model) is RFE:
        return weight_keyword(model.estimator)
    if isinstance(model, VotingClassifier | StackingClassifier):
        members = [member for _, member in model.estimators if member != "drop"]
        if all(weight_keyword(member) == "sample_weight" for member in members):
            return "sample_weight"
    return None


def unfitted(model: Any) -> Any:
    """scikit-learn's `clone`, mended for the libraries whose estimators it does not copy whole."""
    libraries = libraries_of(model)
    if "catboost" in libraries:  # its get_params copies lists, which `clone` takes for a fault
        return type(model)(**model.get_params())
    if "keras" in libraries and hasattr(model, "fit_kwargs"):
        # Its clone drops fit_kwargs, and shares a network that a warm start trains in place.
        settings = model.get_params(deep=False) | {"fit_kwargs": copy.copy(model.fit_kwargs)}
        if model.warm_start:
            settings["model"] = copy.deepcopy(model.model)
        return type(model)(**settings)
    if isinstance(model, Pipeline):
        shell = copy.copy(model)
        shell.steps = [(name, "passthrough") for name, _ in model.steps]
        pipeline = clone(shell)
        pipeline.steps = [(name, unfitted(step)) for name, step in model.steps]
        return pipeline
    return clone(model, safe=False)
