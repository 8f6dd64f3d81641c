"""The typed schema of conf/."""

from typing import Annotated, Any, Literal, Self
from zlib import crc32

import yaml
from pydantic import Field, StringConstraints, ValidationError, field_validator, model_validator

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.settings import Balance, Dataset, Idx, Section, Simulated, Split
from evenodds.pipeline.paths import PARAMS

MNIST_IMAGES = "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db"
ARTICLE_DATA = {
    "n_samples": 100_000,
    "n_features": 20,
    "n_informative": 7,
    "n_redundant": 10,
    "random_state": 42,
}
SPARE_COLOURS = ("#117733", "#44AA99", "#AA4499", "#CC6677", "#661100", "#6699CC", "#555555")

Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_]*$")]


class Model(Section):
    title: str | None = None
    colour: Annotated[str, StringConstraints(pattern="^#[0-9A-Fa-f]{6}$")] | None = None
    library: Literal["sklearn", "h2o", "keras"]
    standardise: bool = True
    estimator: dict[str, Any]
    compile: dict[str, Any] = {}
    fit: dict[str, Any] = {}

    @field_validator("estimator")
    @classmethod
    def _names_a_class(cls, estimator: dict[str, Any]) -> dict[str, Any]:
        if "_target_" not in estimator:
            raise ValueError("name the estimator's class in _target_")
        return estimator

    def recipe(self) -> dict[str, Any]:
        """All that can change what the model learns."""
        return self.model_dump(exclude={"title", "colour"})


class Calibration(Section):
    method: str
    scores: dict[str, Literal["min_max", "probability_as_margin"]] = {}


class Settings(Section):
    preset: str
    reports: Annotated[str, StringConstraints(pattern=r"^reports(/\w+)?$")]
    seed: int = Field(ge=0, lt=2**31)
    dataset: Dataset
    balance: Balance
    split: Split
    standardise: bool
    h2o_epochs: float = Field(gt=0)
    models: dict[Name, Model] = Field(min_length=1)
    calibrators: dict[Name, Calibration] = Field(min_length=1)
    bins: int = Field(ge=1, le=10_000)
    strategy: Literal["uniform", "quantile"]
    calibration_rows: Annotated[int, Field(ge=2)] | None
    draws: int = Field(ge=20, le=100_000)

    @model_validator(mode="after")
    def _calibrates_at_the_natural_rate(self) -> Self:
        if self.balance.scope == "train" and self.split.folds:
            raise ValueError("split.folds would calibrate on the evened rows; use split.calib")
        return self

    @property
    def study(self) -> Literal["mnist", "synthetic"] | None:
        """The published study whose data this is, if any."""
        data = self.dataset
        if isinstance(data, Idx) and set(data.positive) == {0, 2, 4, 6, 8}:
            return "mnist" if MNIST_IMAGES in data.checksums.values() else None
        is_article = isinstance(data, Simulated) and data.arguments == ARTICLE_DATA
        return "synthetic" if is_article else None

    def looks(self) -> dict[str, dict[str, str]]:
        """Each model's title and colour. A spare colour follows the name, not the list's order."""
        return {
            name: {
                "title": model.title or name,
                "colour": model.colour or SPARE_COLOURS[crc32(name.encode()) % len(SPARE_COLOURS)],
            }
            for name, model in self.models.items()
        }

    def featured_pair(self) -> list[str]:
        """The two calibrators that figures show in detail: the study's own, if in use."""
        preferred = ["binned_sigmoid", "binned_isotonic", "platt", "isotonic"]
        names = [
            name
            for name in dict.fromkeys([*preferred, *self.calibrators])
            if name in self.calibrators
        ]
        return ([name for name in names if name != "uncalibrated"] or names)[:2]

    def training(self) -> dict[str, Any]:
        """All that decides the predictions, apart from the seed."""
        data = self.model_dump(include={"dataset", "balance", "split"})
        return data | {"models": {name: model.recipe() for name, model in self.models.items()}}


def validated(values: Any) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(map(str, fault["loc"]))
            if fault["type"] == "extra_forbidden":
                faults.append(f"{key} is not a setting; check its spelling")
            elif isinstance(fault["input"], dict):
                faults.append(f"{key}: {fault['msg']}")
            else:
                faults.append(f"{key} is {fault['input']!r}: {fault['msg']}")
        raise EvenoddsError("Correct these settings in conf/:\n  " + "\n  ".join(faults)) from None


def read_params() -> Any:
    return yaml.safe_load(PARAMS.read_bytes())


def load_settings() -> Settings:
    if not PARAMS.exists():
        raise EvenoddsError("There is no params.yaml here. Run `dvc repro` in a study's folder.")
    return validated(read_params())
