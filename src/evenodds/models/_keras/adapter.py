"""Keras networks that end in one unit, or in one for each class."""

import copy
import inspect
import math
from pathlib import Path
from typing import Any, Self

import keras
import numpy as np

from evenodds._core import EvenoddsError, unknown
from evenodds.models._adapter import Adapter, OnProgress, Prediction, Scorer, Vector, instantiate
from evenodds.models._features import as_indexable, count_rows, take
from evenodds.models._keras.copies import copy_to_train
from evenodds.models._keras.inputs import as_tensors, batch_of, first_rows, map_inputs
from evenodds.models._keras.outputs import find_score_type, predict_probability, run
from evenodds.models._keras.pickles import predict_by_last_layer
from evenodds.models._outputs import read

CHECKED_ROWS = 64


class KerasAdapter(Adapter):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        if isinstance(model, keras.wrappers.SKLearnClassifier):
            from evenodds.models._keras.wrappers import WrapperAdapter

            return WrapperAdapter
        return cls if isinstance(model, keras.Model) else None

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

    def untrained(self, features: Any) -> Self:
        rows = self.take(features, np.arange(min(CHECKED_ROWS, self.count_rows(features))))
        network = copy_to_train(self.model, as_tensors(self.model, rows))
        return type(self)(network, self.fit_options, score_type=self.score_type)

    @property
    def is_trained(self) -> bool:
        """Keras keeps no record of training, so any network with weights counts."""
        return bool(self.model.built)

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        return seen

    def count_rows(self, features: Any) -> int:
        return int(keras.tree.flatten(map_inputs(count_rows, self.model, features))[0])

    def take(self, features: Any, rows: Vector) -> Any:
        return map_inputs(lambda part: take(as_indexable(part), rows), self.model, features)

    def expect(self, classes: Vector) -> None:
        """A network has a unit for each class, whichever of them its rows hold."""
        self._classes = classes.tolist()

    def fit(
        self, features: Any, labels: Vector, weights: Vector | None, on_progress: OnProgress
    ) -> None:
        model, target = self.model, self._numbered(labels)
        x = as_tensors(model, features)
        sample = first_rows(x, CHECKED_ROWS)
        units = math.prod(keras.tree.flatten(model(batch_of(x, 0, 1)))[0].shape[1:])
        is_single, count = units == 1, len(self._classes or ())
        if max(units, 2) != count:
            raise EvenoddsError(
                f"The network has {units} outputs for each row, but y holds {count} classes. End "
                "it in one unit for each class."
            )
        if not model.compiled:
            losses = keras.losses
            loss = losses.BinaryCrossentropy if is_single else losses.SparseCategoricalCrossentropy
            score_type = self.score_type or find_score_type(model, sample)
            model.compile("adam", loss(from_logits=score_type == "margin"))
        if not is_single and _takes_one_hot(model.loss):
            target = np.eye(count, dtype=np.intp)[target]
        options: dict[str, Any] = {"verbose": 0} | self.fit_options
        epochs = options.get("epochs", 1)
        on_epoch = keras.callbacks.LambdaCallback(
            on_epoch_end=lambda n, _: on_progress((n + 1) / epochs)
        )
        # A callback remembers its best loss, which must not pass from one fold to the next.
        callbacks = [on_epoch, *map(copy.copy, options.pop("callbacks", None) or [])]
        model.fit(x, target, callbacks=callbacks, **{"sample_weight": weights} | options)
        self.score_type = self.score_type or find_score_type(model, sample)

    def predict(self, features: Any) -> Prediction:
        tensors = as_tensors(self.model, features)
        if "score_type" not in vars(self):  # pickled by 0.2.0
            return predict_by_last_layer(self.model, tensors)
        self.score_type = self.score_type or find_score_type(self.model, tensors)
        if self.score_type == "probability":
            return predict_probability(self.model, tensors)
        return read(run(self.model, tensors), "margin")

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


def _takes_one_hot(loss: Any) -> bool:
    """Whether it is one of Keras's own losses that compare each unit with a label of its own."""
    name = getattr(loss, "name", getattr(loss, "__name__", loss))
    return isinstance(name, str) and "sparse" not in name and hasattr(keras.losses, name)


ADAPTER = KerasAdapter
