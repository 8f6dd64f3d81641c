"""The typed settings of data sets, balancing and splitting."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

Share: TypeAlias = Annotated[float, Field(ge=0, lt=1)]
ClassName: TypeAlias = str | bool | int | float


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Idx(Section):
    """Images of 28 by 28 pixels in four IDX files."""

    kind: Literal["idx"]
    title: str
    folder: str | None
    mirrors: list[str]
    checksums: dict[str, str]
    positive: list[Annotated[int, Field(ge=0, le=9)]] = Field(min_length=1, max_length=9)
    class_names: list[str] = Field(min_length=2, max_length=2)


class Columns(Section):
    """What the columns of a table are for."""

    title: str
    positive: ClassName | list[ClassName] | None = None
    drop: list[str] = []
    categorical: list[str] = []
    group: str | None = None
    time: str | None = None
    accept: list[str] = []


class OwnTable(Columns):
    kind: Literal["table"]
    path: str
    label: str
    sheet: str | None = None
    encoding: str | None = None
    decimal: Literal["point", "comma"] | None = None
    quotes: bool | None = None


class OpenML(Columns):
    kind: Literal["openml"]
    id: int = Field(gt=0)
    label: str | None = None


class Simulated(Section):
    """The arguments of scikit-learn's `make_classification`."""

    kind: Literal["simulated"]
    title: str
    arguments: dict[str, Any]


Dataset: TypeAlias = Annotated[Idx | OwnTable | OpenML | Simulated, Field(discriminator="kind")]


class Balance(Section):
    scope: Literal["all", "train", "none"]
    limit: Annotated[int, Field(ge=20)] | None = None


class Split(Section):
    strategy: Literal["random", "stratified", "group", "time"]
    valid: Share = Field(gt=0)
    calib: Share
    folds: Annotated[int, Field(ge=2, le=20)] | None = None

    @model_validator(mode="after")
    def _leaves_rows_for_each_job(self) -> Self:
        if self.valid + self.calib >= 1:
            raise ValueError("valid and calib leave no training rows; lower one of them")
        if (self.calib > 0) == (self.folds is not None):
            raise ValueError("calibrate either on held-out rows (calib) or on folds, with calib: 0")
        if self.folds and self.strategy == "time":
            raise ValueError("folds would train on the future; use calib with a split by time")
        return self


class DataSettings(Section):
    """All that decides which rows train, which calibrate and which validate."""

    seed: int = Field(ge=0, lt=2**31)
    dataset: Dataset
    balance: Balance
    split: Split

    @model_validator(mode="after")
    def _calibrates_at_the_natural_rate(self) -> Self:
        if self.balance.scope == "train" and self.split.folds:
            raise ValueError("split.folds would calibrate on the evened rows; use split.calib")
        return self
