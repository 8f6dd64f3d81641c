"""The register of adapters. A library loads only when it is asked for.

A library's adapter is `ADAPTER` in the module `_LIBRARY/adapter.py`, where LIBRARY is the name
under which it is imported. Nothing else lists it.
"""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Any

from evenodds._core import EvenoddsError, ScoreType, needs_extra, unknown
from evenodds.models._adapter import Adapter, Scorer, libraries_of

LIBRARIES = [
    module.name[1:] for module in iter_modules([str(Path(__file__).parent)]) if module.ispkg
]
# These go by a model's methods, and so take models from any package.
GENERAL = ["sklearn", "function"]


def _scorer_class(library: str) -> type[Scorer]:
    if library not in LIBRARIES:
        raise unknown("library", library, LIBRARIES)
    with needs_extra(library):
        kind: type[Scorer] = import_module(f"evenodds.models._{library}.adapter").ADAPTER
    return kind


def adapter_class(library: str) -> type[Adapter]:
    """The adapter that builds, trains and saves that library's models."""
    kind = _scorer_class(library)
    if not issubclass(kind, Adapter):
        raise EvenoddsError(
            f"The library {library!r} only scores trained models. To train an estimator that "
            "has scikit-learn's interface, name the library 'sklearn'."
        )
    return kind


def wrap(model: Any, score_type: ScoreType | None = None) -> Scorer:
    """The model in the adapter of its library."""
    if not isinstance(model, type):
        own = [name for name in libraries_of(model) if name in LIBRARIES and name not in GENERAL]
        for library in own + GENERAL:
            if kind := _scorer_class(library).kind_for(model):
                return kind(model, score_type=score_type)
    name = f"The class {model.__name__}" if isinstance(model, type) else type(model).__name__
    raise EvenoddsError(
        f"{name} is not a supported classifier. Pass an object with predict_proba or "
        "decision_function, a trained booster, an H2O, Keras or PyTorch model, or a function "
        "from rows to scores."
    )
