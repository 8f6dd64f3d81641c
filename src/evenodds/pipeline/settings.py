"""The typed schema of conf/."""

import re
from typing import Annotated, Any, Literal

import yaml
from pydantic import ConfigDict, Discriminator, Field, Tag, ValidationError

from evenodds._core import EvenoddsError
from evenodds.pipeline.data.settings import Section
from evenodds.pipeline.training.settings import Name, TrainingSettings
from evenodds.pipeline.workspace import CONF, Workspace

RAW = "uncalibrated"
BUILT_IN, OWN = "(built in)", "(own)"  # the kinds of calibrator
# By group, keys that show that a file was chosen, and that an entry is not only an override.
MARKS = {"model": {"library"}, "calibrator": {"method", "_target_"}}


class Calibration(Section):
    method: str
    scores: dict[str, Literal["min_max", "probability_as_margin"]] = {}


class OwnCalibration(Section):
    """A class of the user's own. Keys that are not listed here are `_target_` and parameters."""

    model_config = ConfigDict(extra="allow")

    takes: Literal["probability", "log_odds"] | None = None
    scores: dict[str, Literal["min_max", "probability_as_margin"]] = {}

    def description(self) -> dict[str, Any]:
        """What Hydra instantiates."""
        return dict(self.model_extra or {})

    @property
    def takes_log_odds(self) -> bool:
        """By default only if it has the `score_type` "margin", as `evenodds.Calibrator` may."""
        if self.takes:
            return self.takes == "log_odds"
        return self.description().get("score_type") == "margin"


def _kind_of(entry: Any) -> str:
    is_own = "_target_" in entry if isinstance(entry, dict) else isinstance(entry, OwnCalibration)
    return OWN if is_own else BUILT_IN


AnyCalibration = Annotated[
    Annotated[Calibration, Tag(BUILT_IN)] | Annotated[OwnCalibration, Tag(OWN)],
    Discriminator(_kind_of),
]


class Settings(TrainingSettings):
    preset: str
    study: str | None = None
    calibrators: dict[Name, AnyCalibration] = Field(min_length=1)
    bins: int = Field(ge=1, le=10_000)
    strategy: Literal["uniform", "quantile"]
    evaluation_bins: Annotated[int, Field(ge=1, le=10_000)] | None = None
    evaluation_strategy: Literal["uniform", "quantile"] | None = None
    calibration_rows: Annotated[int, Field(ge=2)] | None = None
    draws: int = Field(ge=20, le=100_000)
    reports: Literal["reports"] = Field("reports", exclude=True)  # in studies that 0.2.0 made

    def binning(self) -> tuple[int, Literal["uniform", "quantile"]]:
        """The bins of ECE and of reliability curves: those of the fits, unless set apart."""
        return self.evaluation_bins or self.bins, self.evaluation_strategy or self.strategy

    def uses_bins(self, calibrator: str) -> bool:
        """Whether it is one of our methods that is fitted to `bins`."""
        from evenodds.calibration import METHODS

        entry = self.calibrators[calibrator]
        return isinstance(entry, Calibration) and METHODS[entry.method].uses_bins

    def featured_pair(self) -> list[str]:
        """The two calibrators that figures show in detail."""
        preferred = ["binned_sigmoid", "binned_isotonic", "platt", "isotonic", *self.calibrators]
        names = [name for name in dict.fromkeys(preferred) if name in self.calibrators]
        return ([name for name in names if name != RAW] or names)[:2]

    def headline_calibrators(self) -> list[str]:
        names = dict.fromkeys([RAW, *self.featured_pair(), "auto"])
        return [name for name in names if name in self.calibrators]


def validate(values: Any) -> Settings:
    try:
        return Settings.model_validate(_in_use(values))
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            key = ".".join(str(part) for part in fault["loc"] if part not in (BUILT_IN, OWN))
            if fault["type"] == "extra_forbidden":
                faults.append(f"{key} is not a setting; check its spelling")
            elif isinstance(fault["input"], dict):
                faults.append(f"{key}: {fault['msg']}")
            else:
                faults.append(f"{key} is {fault['input']!r}: {fault['msg']}")
        raise EvenoddsError("Correct these settings in conf/:\n  " + "\n  ".join(faults)) from None


def _in_use(values: dict[str, Any]) -> dict[str, Any]:
    """Leave out variables, which conf/ uses as `${name}`, and settings of files not chosen."""
    texts = (file.read_text("utf-8") for file in CONF.rglob("*.yaml"))
    variables = set(re.findall(r"\$\{(\w+)", "".join(texts))) - Settings.model_fields.keys()
    used = {key: value for key, value in values.items() if key not in variables}
    for group, marks in MARKS.items():
        if isinstance(entries := used.get(f"{group}s"), dict):
            used[f"{group}s"] = {
                name: entry
                for name, entry in entries.items()
                if not isinstance(entry or {}, dict)
                or marks & set(entry or {})
                or not (CONF / group / f"{name}.yaml").exists()
            }
    return used


def load_settings(workspace: Workspace) -> Settings:
    """The settings that `compose` last wrote."""
    if not workspace.params.exists():
        raise EvenoddsError(f"There is no {workspace.params} here. Run `{workspace.command}`.")
    return validate(yaml.safe_load(workspace.params.read_bytes()))
