"""Early stopping of boosted trees, on their own or at the end of a pipeline or search."""

from typing import Any

import numpy as np
from sklearn import config_context, get_config
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object

from evenodds._core import EvenoddsError
from evenodds.models._adapter import Part
from evenodds.models._sklearn.boosting import lacks_rows_to_stop_by, validation_options
from evenodds.models._sklearn.nesting import is_search


def needs_validation(model: Any, options: dict[str, Any]) -> bool:
    if isinstance(model, Pipeline):
        name, last = model.steps[-1]
        return needs_validation(last, _options_of(name, last, options))
    if is_search(model):
        return needs_validation(model.estimator, options)
    return lacks_rows_to_stop_by(model, options)


def fit_with_validation(model: Any, training: Part, validation: Part) -> None:
    """Train until the loss on the validation rows stalls. Weights are among the options."""
    if isinstance(model, Pipeline):
        # A pipeline would hand the validation rows to its last step without transforming them.
        for name, step in model.steps[:-1]:
            if step not in (None, "passthrough"):
                options = _options_of(name, step, training.options)
                training, validation = _transformed(step, options, training, validation)
        name, last = model.steps[-1]
        training, validation = (
            part._replace(options=_options_of(name, last, part.options))
            for part in (training, validation)
        )
        fit_with_validation(last, training, validation)
        return
    trees = model.estimator if is_search(model) else model
    if isinstance(trees, Pipeline):
        raise EvenoddsError(
            "A search over a pipeline cannot transform the rows that early stopping needs. Put "
            "the search inside the pipeline, as its last step, or turn early stopping off."
        )
    options = training.options | validation_options(trees, validation, np.unique(training.labels))
    with config_context(enable_metadata_routing=False):  # nothing has asked for these options
        model.fit(training.features, training.labels, **options)


def _transformed(
    step: Any, options: dict[str, Any], training: Part, validation: Part
) -> tuple[Part, Part]:
    if hasattr(step, "fit_resample"):  # it acts on training rows only
        features, labels = step.fit_resample(training.features, training.labels, **options)
        return training._replace(features=features, labels=labels), validation
    if hasattr(step, "fit_transform"):
        features = step.fit_transform(training.features, training.labels, **options)
    else:
        features = step.fit(training.features, training.labels, **options).transform(
            training.features
        )
    held = step.transform(validation.features)
    return training._replace(features=features), validation._replace(features=held)


def _options_of(name: str, step: Any, options: dict[str, Any]) -> dict[str, Any]:
    """Those of a pipeline's options that are meant for one step."""
    if get_config()["enable_metadata_routing"]:
        return {key: options[key] for key in get_routing_for_object(step).consumes("fit", options)}
    prefix = f"{name}__"
    return {key.removeprefix(prefix): v for key, v in options.items() if key.startswith(prefix)}
