"""The typed settings of models."""

from typing import Annotated, Any, Literal, Self
from zlib import crc32

from pydantic import Field, StringConstraints, field_validator, model_validator

from evenodds.pipeline.data.settings import DataSettings, Section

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
    threads: Annotated[int, Field(ge=1, le=1024)] | None = None

    @field_validator("estimator")
    @classmethod
    def _names_a_class(cls, estimator: dict[str, Any]) -> dict[str, Any]:
        if "_target_" not in estimator:
            raise ValueError("name the estimator's class in _target_")
        return estimator

    @model_validator(mode="after")
    def _can_use_its_threads(self) -> Self:
        if self.library == "h2o" and self.threads not in (None, 1):
            raise ValueError("H2O trains on one thread, to be repeatable; remove threads")
        return self

    def recipe(self) -> dict[str, Any]:
        """All that can change what the model learns."""
        return self.model_dump(exclude={"title", "colour", *([] if self.threads else ["threads"])})


class TrainingSettings(DataSettings):
    models: dict[Name, Model] = Field(min_length=1)

    def title(self, model: str) -> str:
        return self.models[model].title or model

    def colour(self, model: str) -> str:
        """A spare colour follows the name, and not the list's order."""
        spare = SPARE_COLOURS[crc32(model.encode()) % len(SPARE_COLOURS)]
        return self.models[model].colour or spare
