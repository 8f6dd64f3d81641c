"""A copy of a network that is ready to train, with all the state that training does not relearn."""

import random
from collections.abc import Iterator
from typing import Any

import keras
import numpy as np

from evenodds._core import EvenoddsError
from evenodds.models._keras.outputs import run

CURE = "Train it yourself, and call calibrate(X, y) on rows that it has not seen."


def copy_to_train(model: Any, tensors: Any) -> Any:
    """`tensors` are a few rows, on which the copy must first give the network's own output.

    A network whose last weights are as they began is copied whole, so that it trains as the
    original would, pretrained layers and all. One whose last weights have been trained may know
    the held-out rows, so whatever training relearns goes back to its start.
    """
    name, state = type(model).__name__, random.getstate()
    try:
        with keras.saving.custom_object_scope(_custom_objects(model)):
            copy = _clone(model)
            if model.compiled:
                copy.compile_from_config(model.get_compile_config())
        if model.built and len(copy.variables) != len(model.variables):
            run(copy, tensors)  # a subclass makes its weights when it is first called
        pairs = list(zip(copy.variables, model.variables, strict=True))
    except (TypeError, ValueError, NotImplementedError) as error:
        raise EvenoddsError(
            f"Keras cannot copy this {name}: {' '.join(str(error).split())[:300]} Give its custom "
            f"parts get_config and keras.saving.register_keras_serializable. Or else: {CURE}"
        ) from error
    finally:
        random.setstate(state)  # new layers draw seeds, which the user's own training would not
    if any(ours is theirs and ours.trainable for ours, theirs in pairs):
        raise EvenoddsError(f"A copy of this {name} shares trainable weights with it. {CURE}")

    learnt = [(ours, theirs) for ours, theirs in pairs if theirs.trainable]
    has_head = model.built and bool(learnt)
    is_trained = has_head and not np.array_equal(*(each.numpy() for each in learnt[-1]))
    relearnt = [ours for ours, _ in learnt] + _batch_statistics(copy)
    start = [(variable, variable.numpy()) for variable in relearnt] if is_trained else []
    for ours, theirs in pairs:
        if ours is not theirs:
            ours.assign(theirs)
            ours.trainable = theirs.trainable
    shared = set(map(id, _layers(model)))
    for layer in _layers(copy):
        if (
            isinstance(layer, keras.layers.Normalization)
            and layer.built
            and id(layer) not in shared
        ):
            layer.finalize_state()  # it computes with a copy of its weights
    if model.built and not _agree(copy, model, tensors):
        raise EvenoddsError(
            f"This {name} has state outside its weights, which a copy lacks. {CURE}"
        )
    for variable, value in start:
        variable.assign(value)
    return copy


def _clone(model: Any) -> Any:
    if isinstance(model, keras.Sequential | keras.Function):
        return keras.models.clone_model(model, clone_function=_clone_layer, recursive=True)
    copy = keras.models.clone_model(model)
    for ours, theirs in zip(list(_layers(copy))[1:], list(_layers(model))[1:], strict=False):
        if type(ours) is type(theirs) and not model.built:
            _prepare_like(ours, theirs)
    return copy


def _clone_layer(layer: Any) -> Any:
    # Training changes neither a vocabulary nor a function, and a layer's config may lack them.
    if hasattr(layer, "adapt") or isinstance(layer, keras.layers.Lambda):
        return layer
    copy = type(layer).from_config(layer.get_config())
    _prepare_like(copy, layer)
    return copy


def _prepare_like(copy: Any, layer: Any) -> None:
    """Give it the layer's seeds, and room for any weights that the layer already has."""
    for name, value in vars(layer).items():
        if isinstance(value, keras.Initializer):  # it holds the seed that it drew
            setattr(copy, name, value)
    if layer.built and not copy.built and (config := layer.get_build_config()):
        copy.build_from_config(config)


def _layers(model: Any) -> Iterator[Any]:
    yield model
    for layer in getattr(model, "layers", []):
        yield from _layers(layer)


def _batch_statistics(model: Any) -> list[Any]:
    return [
        variable
        for layer in _layers(model)
        if isinstance(layer, keras.layers.BatchNormalization) and layer.trainable
        for variable in layer.non_trainable_weights
    ]


def _custom_objects(model: Any) -> dict[str, Any]:
    """The user's own layers, activations and loss, by the names that Keras looks them up by."""
    parts = [getattr(model, "loss", None), getattr(model, "optimizer", None)]
    for layer in _layers(model):
        parts += [layer, getattr(layer, "activation", None)]
    named: list[Any] = [part if hasattr(part, "__name__") else type(part) for part in parts]
    theirs = ("keras", "builtins")
    return {part.__name__: part for part in named if part.__module__.split(".")[0] not in theirs}


def _agree(copy: Any, model: Any, tensors: Any) -> bool:
    ours, own = run(copy, tensors), run(model, tensors)
    if np.allclose(ours, own, 1e-4, 1e-5, equal_nan=True):
        return True
    # A network that draws random numbers as it predicts does not agree with itself either.
    return not np.allclose(own, run(model, tensors), 1e-4, 1e-5, equal_nan=True)
