"""Keras networks that end in one unit, or in two."""

import inspect
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np

from evenodds._core import EvenoddsError, unknown
from evenodds.models._adapter import Adapter, OnProgress, Prediction, Vector, instantiate

PREDICT_BATCH = 1024


class KerasAdapter(Adapter):
    @classmethod
    def build(cls, settings: dict[str, Any], seed: int) -> Self:
        import tensorflow as tf

        # Training magnifies float32's rounding into another network on each kind of processor.
        _compute_in("float64")
        keras.utils.set_random_seed(seed)
        tf.config.experimental.enable_op_determinism()
        model = instantiate(settings["estimator"])
        if settings["compile"]:
            model.compile(**instantiate(settings["compile"]))
        known = inspect.signature(model.fit).parameters
        for option in settings["fit"].keys() - known:
            raise unknown("fit option", option, known)
        return cls(model, instantiate(settings["fit"]))

    def untrained(self) -> Self:
        copy = keras.models.clone_model(self.model)
        if self.model.compiled:
            copy.compile_from_config(self.model.get_compile_config())
        return type(self)(copy, self.fit_options)

    @property
    def is_trained(self) -> bool:
        """Keras keeps no record of training, so any network with weights counts."""
        return bool(self.model.built)

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        model, x, target = self.model, _tensor(features), self._numbered(labels)
        if not model.compiled:
            losses, is_single = keras.losses, model(x[:1]).shape[-1] == 1
            loss = losses.BinaryCrossentropy if is_single else losses.SparseCategoricalCrossentropy
            model.compile("adam", loss(from_logits=_activation(model.layers[-1]) == "linear"))
        if getattr(model.loss, "name", model.loss) == "categorical_crossentropy":
            target = np.eye(2, dtype=np.intp)[target]
        options = {"verbose": 0} | self.fit_options
        epochs = options.get("epochs", 1)
        on_epoch = keras.callbacks.LambdaCallback(
            on_epoch_end=lambda n, _: on_progress((n + 1) / epochs)
        )
        callbacks = [on_epoch, *options.pop("callbacks", [])]  # type: ignore[misc]
        model.fit(x, target, sample_weight=weights, callbacks=callbacks, **options)

    def predict(self, features: Any) -> Prediction:
        """Log-odds come from before the last activation: in float32 it saturates at about 17."""
        model, last = self.model, self.model.layers[-1]
        squashes = _activation(last) in ("sigmoid", "softmax")
        has_graph = isinstance(model, keras.Sequential | keras.Function)
        can_unwrap = type(last) in (
            keras.layers.Dense,
            keras.layers.Activation,
            keras.layers.Softmax,
        )
        if unwrapped := squashes and has_graph and can_unwrap:
            model = keras.Model(model.inputs[0], last.input)
        out = model.predict(_tensor(features), batch_size=PREDICT_BATCH, verbose=0).astype(float)
        if unwrapped and isinstance(last, keras.layers.Dense):
            out = out @ last.kernel.numpy() + (last.bias.numpy() if last.use_bias else 0)
        out = out.reshape(len(out), -1)
        if out.shape[1] > 2:
            raise EvenoddsError(f"The network has {out.shape[1]} outputs. Give it one or two.")
        if unwrapped or _activation(last) == "linear":
            return Prediction.from_log_odds(out[:, 0] if out.shape[1] == 1 else np.diff(out)[:, 0])
        return Prediction(out[:, -1])

    def losses(self) -> list[float]:
        return list(self.model.history.history["loss"])

    def save(self, folder: Path) -> None:
        self.model.save(folder / "model.keras")

    @classmethod
    def load(cls, folder: Path) -> Self:
        model = keras.saving.load_model(folder / "model.keras", compile=False)
        _compute_in(model.variable_dtype)
        return cls(model)


def _compute_in(precision: str) -> None:
    """Set Keras's precision for this whole process, which a study's model has to itself."""
    keras.config.set_floatx(precision)
    keras.config.set_dtype_policy(precision)


def _tensor(features: Any) -> Vector:
    array = np.asarray(features)
    return array.astype(keras.config.floatx(), copy=False) if array.dtype == float else array


def _activation(layer: Any) -> str | None:
    if isinstance(layer, keras.layers.Softmax):
        return "softmax"
    return getattr(getattr(layer, "activation", None), "__name__", None)


ADAPTER = KerasAdapter
