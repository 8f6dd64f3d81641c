"""The typed settings of data sets, balancing and splitting."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import BaseModel, ConfigDict, Field, model_validator

Share: TypeAlias = Annotated[float, Field(ge=0, lt=1)]
ClassName: TypeAlias = str | bool | int | float
Digits: TypeAlias = Annotated[
    list[Annotated[int, Field(ge=0, le=9)]], Field(min_length=1, max_length=9)
]
PARITIES = {"even": {0, 2, 4, 6, 8}, "odd": {1, 3, 5, 7, 9}}


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True)


class Idx(Section):
    """Images of 28 by 28 pixels in four IDX files, each labelled with a digit.

    Without `negative`, every other digit is negative. `digit_names` says what each digit stands
    for, and `class_names` names the negative and the positive class outright.
    """

    kind: Literal["idx"]
    title: str
    credit: str | None = None  # a sentence for the report
    folder: str | None
    mirrors: list[str]
    checksums: dict[str, str]
    positive: Digits
    negative: Digits | None = None
    digit_names: Annotated[list[str], Field(min_length=10, max_length=10)] | None = None
    class_names: Annotated[list[str], Field(min_length=2, max_length=2)] | None = None

    @model_validator(mode="after")
    def _keeps_the_classes_apart(self) -> Self:
        if both := sorted(set(self.positive) & set(self.negative or [])):
            raise ValueError(f"positive and negative both hold {both}; give each digit one class")
        return self

    @property
    def negative_digits(self) -> list[int]:
        return self.negative or [digit for digit in range(10) if digit not in self.positive]

    @property
    def names(self) -> list[str]:
        """The negative class's, and then the positive's."""
        return self.class_names or [self._name(self.negative_digits), self._name(self.positive)]

    def _name(self, digits: list[int]) -> str:
        if self.negative is None and len(digits) > 5 and digits != self.positive:
            return "other"
        for parity, members in PARITIES.items():
            if set(digits) == members and not self.digit_names:
                return parity
        names = self.digit_names or list(map(str, range(10)))
        return " or ".join(names[digit] for digit in sorted(set(digits)))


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


class Shift(Section):
    """A change to the validation images alone, which no model or calibrator has seen."""

    rotation: float = Field(default=0.0, ge=-180, le=180)  # degrees anticlockwise
    noise: float = Field(default=0.0, ge=0, le=10)  # a deviation, where 1 is black to white

    def __bool__(self) -> bool:
        return bool(self.rotation or self.noise)


class DataSettings(Section):
    """All that decides which rows train, which calibrate and which validate."""

    seed: int = Field(ge=0, lt=2**31)
    dataset: Dataset
    balance: Balance
    split: Split
    shift: Shift = Shift()

    @model_validator(mode="after")
    def _shifts_only_images(self) -> Self:
        if self.shift and not isinstance(self.dataset, Idx):
            raise ValueError("shift changes images, and this data set has none; remove it")
        return self

    @model_validator(mode="after")
    def _calibrates_at_the_natural_rate(self) -> Self:
        if self.balance.scope == "train" and self.split.folds:
            raise ValueError("split.folds would calibrate on the evened rows; use split.calib")
        return self
