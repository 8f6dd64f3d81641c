"""A network's output, and its log-odds from before the last activation."""

from contextlib import suppress
from typing import Any

import keras
import numpy as np
from scipy.special import log_expit, logit

from evenodds._core import EvenoddsError, ScoreType
from evenodds.models._adapter import Prediction, Vector
from evenodds.models._keras.inputs import batch_of
from evenodds.models._outputs import as_columns, probability_of, probe_score_type, read

BATCH = 1024
AGREEMENT = 1e-5  # between the network's probability and ours, which is in double precision
PASSING = (keras.layers.Identity, keras.layers.Flatten, keras.layers.Reshape, keras.layers.Dropout)
UNWRAPPABLE = (keras.layers.Dense, keras.layers.Activation, keras.layers.Softmax)


def _call(model: Any, tensors: Any) -> list[Vector]:
    """Each of the network's outputs.

    `predict` would compile a function for each new network, which is slow and makes TensorFlow
    warn. So it serves only a network that has changed what it does.
    """
    if type(model).predict_step is not keras.Model.predict_step:
        return list(keras.tree.flatten(model.predict(tensors, batch_size=BATCH, verbose=0)))
    batches = []
    for start in range(0, len(keras.tree.flatten(tensors)[0]), BATCH):
        output = model(batch_of(tensors, start, BATCH), training=False)
        batches.append(map(keras.ops.convert_to_numpy, keras.tree.flatten(output)))
    return [np.concatenate(parts) for parts in zip(*batches, strict=True)]


def run(model: Any, tensors: Any) -> Vector:
    outputs = _call(model, tensors)
    if len(outputs) > 1:
        raise EvenoddsError(
            f"The network has {len(outputs)} outputs. Wrap a keras.Model that has only the "
            "classifier's."
        )
    return as_columns(outputs[0])


def activation_of(layer: Any) -> str | None:
    if isinstance(layer, keras.layers.Softmax):
        return "softmax"
    return getattr(getattr(layer, "activation", None), "__name__", None)


def _last_step(model: Any) -> Any:
    """The last operation that changes values; None for a subclass, whose `call` may do anything."""
    if isinstance(model, keras.Sequential):
        steps = model.layers
    elif isinstance(model, keras.Function):
        steps = model.operations
    else:
        return None
    methods = (type(model).call, type(model).predict_step)
    if any(method.__module__.partition(".")[0] != "keras" for method in methods):
        return None
    for step in reversed(steps):
        is_linear = type(step) is keras.layers.Activation and activation_of(step) == "linear"
        if not is_linear and type(step) not in PASSING:
            return step
    return None


def find_score_type(model: Any, tensors: Any) -> ScoreType:
    """By the last layer where that settles it, and otherwise by what the network returns."""
    last = _last_step(model)
    while isinstance(last, keras.Model):
        last = _last_step(last)
    if type(last) in UNWRAPPABLE:
        if activation_of(last) in ("sigmoid", "softmax"):
            return "probability"
        if activation_of(last) == "linear":
            return "margin"
    return probe_score_type(run(model, tensors), lambda probes: run(model, probes), tensors)


def predict_probability(model: Any, tensors: Any) -> Prediction:
    """The network's probability; with log-odds if they can be had, as in float32 it saturates."""
    last = _last_step(model)
    squashes = type(last) in UNWRAPPABLE and activation_of(last) in ("sigmoid", "softmax")
    if squashes and not model.built:
        run(model, tensors)
    if not squashes or len(model.outputs) != 1:
        return Prediction(probability_of(run(model, tensors)))
    own = None
    if not getattr(last, "quantization_mode", None):
        with suppress(ValueError):  # the layer's first use was in another network
            own, before = before_activation(model, last, tensors)
    if own is None:
        probability = probability_of(run(model, tensors))
    else:
        probability = probability_of(own)
        if activation_of(last) == "sigmoid":
            before = log_expit(before) if before.shape[1] > 2 else before[:, -1:]
        precise = read(before, "margin")
        if np.allclose(precise.probability, probability, rtol=0, atol=AGREEMENT):
            return precise
    single = np.finfo(np.float32)
    clipped = probability.clip(float(single.tiny), 1 - float(single.epsneg) / 2)
    return Prediction(probability, logit(clipped) if clipped.ndim == 1 else np.log(clipped))


def before_activation(model: Any, last: Any, tensors: Any) -> tuple[Vector, Vector]:
    """The network's output, and what should go into its last activation, from one pass."""
    inputs = model.inputs[0] if isinstance(model, keras.Sequential) else model.input
    before, output = _call(keras.Model(inputs, [last.input, model.outputs[0]]), tensors)
    before = before.astype(float)
    if isinstance(last, keras.layers.Dense):
        kernel = keras.ops.convert_to_numpy(last.kernel)
        before = before @ kernel + (keras.ops.convert_to_numpy(last.bias) if last.use_bias else 0)
    return as_columns(output), as_columns(before)
