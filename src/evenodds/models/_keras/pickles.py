"""How 0.2.0 read a network. The calibrators in its pickles were fitted to these scores."""

from typing import Any

import keras

from evenodds.models._adapter import Prediction
from evenodds.models._keras.outputs import UNWRAPPABLE, activation_of, before_activation, run
from evenodds.models._outputs import read


def predict_by_last_layer(model: Any, tensors: Any) -> Prediction:
    last = model.layers[-1]
    squashes = type(last) in UNWRAPPABLE and activation_of(last) in ("sigmoid", "softmax")
    if squashes and isinstance(model, keras.Sequential | keras.Function):
        return read(before_activation(model, last, tensors)[1], "margin")
    return read(run(model, tensors), "margin" if activation_of(last) == "linear" else "probability")
