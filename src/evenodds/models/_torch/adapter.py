"""Trained PyTorch modules. Whoever has one has loaded torch, so it is never imported here."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np

from evenodds.models._adapter import Prediction, Scorer, Vector
from evenodds.models._features import as_dense
from evenodds.models._outputs import as_columns, probe_score_type, read

BATCH = 1024


class TorchScorer(Scorer):
    @classmethod
    def kind_for(cls, model: Any) -> type[Scorer] | None:
        return cls if hasattr(model, "modules") and not hasattr(model, "predict_proba") else None

    def column_order(self, seen: list[str] | None) -> list[str] | None:
        return seen

    def predict(self, features: Any) -> Prediction:
        columns = self._run(features)
        if self.score_type is None:
            first = None
            if not isinstance(features, Mapping | tuple):
                tensor = self._tensor(_sliceable(features)[:1]).detach().cpu()
                first = tensor.double().numpy() if tensor.is_floating_point() else None
            self.score_type = probe_score_type(columns, self._run, first)
        return read(columns, self.score_type)

    def _run(self, features: Any) -> Vector:
        """A tuple holds the module's arguments, and a mapping its keyword arguments."""
        named = features if isinstance(features, Mapping) else {}
        unnamed = () if named else features if isinstance(features, tuple) else (features,)
        inputs = [_sliceable(each) for each in (*unnamed, *named.values())]
        outputs = []
        with _evaluating(self.model):
            for start in range(0, len(inputs[0]), BATCH):
                batch = [self._tensor(each[start : start + BATCH]) for each in inputs]
                if named:
                    output = self.model(**dict(zip(named, batch, strict=True)))
                else:
                    output = self.model(*batch)
                columns = as_columns(getattr(output, "logits", output))
                outputs.append(columns.reshape(len(batch[0]), -1))  # squeeze() drops a lone row
        return np.concatenate(outputs)

    def _tensor(self, values: Any) -> Any:
        """A copy, which the module may write to, on its device and in its precision."""
        torch = sys.modules["torch"]
        tensor = values.clone() if torch.is_tensor(values) else torch.tensor(values.copy())
        for state in chain(self.model.parameters(), self.model.buffers()):
            if state.is_floating_point():
                return tensor.to(state.device, state.dtype if tensor.is_floating_point() else None)
        return tensor


def _sliceable(values: Any) -> Any:
    return values if sys.modules["torch"].is_tensor(values) else as_dense(values)


@contextmanager
def _evaluating(module: Any) -> Iterator[None]:
    """Turn dropout and the updates of batch statistics off, then restore each layer's mode."""
    modes = [(layer, layer.training) for layer in module.modules() if hasattr(layer, "training")]
    module.eval()
    try:
        with sys.modules["torch"].no_grad():
            yield
    finally:
        for layer, mode in modes:
            layer.training = mode


ADAPTER = TorchScorer
