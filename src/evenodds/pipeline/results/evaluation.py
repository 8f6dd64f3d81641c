"""The content of evaluation.json: what figures and the report need besides the metrics."""

from typing import Annotated

from pydantic import BaseModel, PlainSerializer, PlainValidator

from evenodds.metrics import Interval, Reliability

FORMAT_VERSION = 1

Curve = Annotated[
    Reliability,
    PlainValidator(lambda given: Reliability.from_dict(given) if type(given) is dict else given),
    PlainSerializer(Reliability.to_dict),
]


class MethodResult(BaseModel):
    """One calibrator on one model. `histogram` counts the negatives, and then the positives."""

    in_sample_brier: float
    range: tuple[float, float]
    curve: Curve
    histogram: list[list[float]]


class ModelResult(BaseModel):
    """The curves and the slope are those of the model as trained."""

    title: str
    colour: str
    sources: dict[str, str]
    failures: dict[str, str]
    calibration_curve: Curve
    corp: Curve
    slope: Interval
    roc: list[list[float]]
    methods: dict[str, MethodResult]


class RowCounts(BaseModel):
    train: int
    calib: int
    valid: int
    valid_positive: int


class Evaluation(BaseModel):
    """An equal `pairing` means the same rows, resampled the same way, whose draws pair up."""

    version: int = FORMAT_VERSION
    pairing: str
    rows: RowCounts
    models: dict[str, ModelResult]
