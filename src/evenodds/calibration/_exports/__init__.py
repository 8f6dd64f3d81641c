"""A fitted calibrator for other engines: as one SQL expression, or as an ONNX model."""

from typing import TYPE_CHECKING

from evenodds._core import needs_extra
from evenodds.calibration._exports.sql import to_sql

if TYPE_CHECKING:
    from onnx import ModelProto

    from evenodds.calibration._columns import FittedColumns
    from evenodds.calibration._fitted import Fitted

__all__ = ["to_onnx", "to_sql"]


def to_onnx(fitted: "Fitted | FittedColumns") -> "ModelProto":
    with needs_extra("onnx"):
        from evenodds.calibration._exports.onnx_model import build_model
    return build_model(fitted)
