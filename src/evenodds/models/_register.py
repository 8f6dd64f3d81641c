"""The register of adapters. A library loads only when it is asked for."""

from importlib import import_module

from evenodds._core import EvenoddsError, needs_extra
from evenodds.models._adapter import Adapter


def adapter_class(library: str) -> type[Adapter]:
    with needs_extra(library):
        adapter: type[Adapter] = import_module(f"evenodds.models._{library}.adapter").ADAPTER
    return adapter


def library_of(model: object) -> str:
    homes = {kind.__module__.partition(".")[0] for kind in type(model).__mro__}
    for library in ("h2o", "keras"):
        if library in homes:
            return library
    can_score = hasattr(model, "predict_proba") or hasattr(model, "decision_function")
    if can_score and hasattr(model, "fit") and not isinstance(model, type):
        return "sklearn"
    raise EvenoddsError(
        f"{type(model).__name__} is not a supported classifier. Pass an H2O estimator, a Keras "
        "model, or a scikit-learn classifier with predict_proba or decision_function."
    )
