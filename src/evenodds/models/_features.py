"""Users' features, in any container: arrays, lists, sparse matrices and data frames."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenodds._core import EvenoddsError


def is_h2o_frame(values: object) -> bool:
    return hasattr(type(values), "frame_id")


def is_sparse(values: object) -> bool:
    return hasattr(type(values), "tocsr")


def count_rows(features: Any) -> int:
    if shape := getattr(features, "shape", None):
        return int(shape[0])
    if hasattr(features, "__len__"):
        return len(features)
    raise EvenoddsError(
        f"X is a {type(features).__name__}, which cannot be cut into folds. Pass an array, a "
        "list, a sparse matrix or a data frame."
    )


def take(features: Any, rows: NDArray[Any]) -> Any:
    """Some of the rows, in the same kind of container. An H2O frame takes them in rising order."""
    if is_h2o_frame(features):
        return features[rows.tolist(), :]
    if type(features) is np.ndarray and features.flags.c_contiguous:
        return features.take(rows, axis=0)  # several times faster than indexing, for short rows
    from sklearn.utils import _safe_indexing  # public despite its name

    return _safe_indexing(features.tocsr() if is_sparse(features) else features, rows)


def take_columns(kernel: Any, columns: NDArray[Any]) -> Any:
    return (kernel.tocsr() if is_sparse(kernel) else np.asarray(kernel))[:, columns]


def as_dense(features: Any) -> NDArray[Any]:
    return np.asarray(features.toarray() if is_sparse(features) else features)


def column_names(features: Any) -> list[str] | None:
    """A data frame's column names, if they are all text."""
    is_arrow = hasattr(type(features), "column_names")
    names = list(features.column_names if is_arrow else getattr(features, "columns", []))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_indexable(features: Any) -> Any:
    """Features whose rows can be taken time and again at little cost."""
    if is_sparse(features):
        return features.tocsr()
    is_only_array_like = hasattr(features, "__array__") and not hasattr(features, "__getitem__")
    return np.asarray(features) if is_only_array_like else features


def check_width(kernel: Any, columns: int) -> None:
    shape = (kernel if is_sparse(kernel) else np.asarray(kernel)).shape
    if len(shape) != 2:
        raise EvenoddsError(f"X has shape {shape}. Reshape your data to one row for each case.")
    if shape[1] != columns:
        raise EvenoddsError(
            f"X has {shape[1]} features, but CalibratedModel is expecting {columns} features as "
            "input. Pass one column of the kernel for each row that was given to fit."
        )


def check_names(features: Any, expected: list[str] | None) -> None:
    """Refuse named columns that are not the expected ones, in their order."""
    names = column_names(features)
    if names is None or expected is None:
        return
    # LightGBM keeps names with their spaces replaced.
    if [name.replace(" ", "_") for name in names] != [name.replace(" ", "_") for name in expected]:
        raise EvenoddsError(
            f"The model reads columns by their order, and expects {expected[:10]}, but X has "
            f"{names[:10]}. Pass the same feature names in the same order."
        )
