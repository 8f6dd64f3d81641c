"""Features as a network takes them: one array, or a list or mapping of them."""

from collections.abc import Callable, Mapping
from typing import Any

import keras

from evenodds._core import EvenoddsError
from evenodds.models._features import as_dense


def map_inputs(change: Callable[[Any], Any], model: Any, features: Any) -> Any:
    """Apply `change` to each of the network's inputs. A plain list of rows is one input."""
    if isinstance(features, Mapping):
        return {name: change(part) for name, part in features.items()}
    if isinstance(features, list | tuple) and features and hasattr(features[0], "shape"):
        takes = getattr(model, "inputs", None) if model.built else None
        if len(takes) == len(features) if takes else not isinstance(model, keras.Sequential):
            return [change(part) for part in features]
    return change(features)


def as_tensors(model: Any, features: Any) -> Any:
    return map_inputs(_tensor, model, features)


def first_rows(tensors: Any, rows: int) -> Any:
    return keras.tree.map_structure(lambda tensor: tensor[:rows], tensors)


def batch_of(tensors: Any, start: int, rows: int) -> Any:
    """Some rows as the backend's tensors, to call the network on."""
    return keras.tree.map_structure(
        lambda tensor: keras.ops.convert_to_tensor(tensor[start : start + rows]), tensors
    )


def _tensor(features: Any) -> Any:
    array = as_dense(features)
    if not array.size:
        raise EvenoddsError("X is empty. Pass at least one row.")
    if isinstance(array.flat[0], str | bytes):
        return keras.ops.convert_to_tensor(array.astype(object), "string")
    if array.dtype == object:
        array = array.astype(float)  # a data frame that has both numbers and booleans
    return array.astype(keras.config.floatx(), copy=False) if array.dtype.kind == "f" else array
