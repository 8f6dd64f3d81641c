"""What a calibration method is, and the register of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

from evenodds._core import EvenoddsError, Rows, Strategy, check_bins
from evenodds.calibration._curves import Curve, Identity, Polyline
from evenodds.calibration._fitted import Candidate, Fitted, unit_share

METHODS: dict[str, type["Method"]] = {}


@dataclass(frozen=True)
class Method(ABC):
    """A way to fit a curve. A subclass with a `name` is offered everywhere under that name."""

    name: ClassVar[str]
    uses_bins: ClassVar[bool] = False
    needs_spread: ClassVar[bool] = True
    bins: int = field(default=10, kw_only=True)
    strategy: Strategy = field(default="uniform", kw_only=True)

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            METHODS[cls.name] = cls

    def __post_init__(self) -> None:
        check_bins(self.bins, self.strategy)

    @property
    def prefers_probabilities(self) -> bool:
        """Whether to feed it a model's probabilities even if the model also gives log-odds."""
        return self.uses_bins or isinstance(self, Uncalibrated)

    @abstractmethod
    def curve(self, rows: Rows) -> Curve:
        """Fit rows of both classes, whose scores differ if the method `needs_spread`."""

    def explained(self, rows: Rows) -> tuple[Curve, tuple[Candidate, ...]]:
        """The curve, and the candidates that it was chosen from."""
        return self.curve(rows), ()

    def fit(self, rows: Rows) -> Fitted:
        if not rows.rarer_count:
            raise EvenoddsError(
                f"All {rows.size} rows are {'positive' if rows.labels[0] else 'negative'}, and a "
                "calibrator cannot be fitted to one class. Add rows of the other class."
            )
        scores = rows.scores
        if self.needs_spread and scores.score.min() == scores.score.max():
            curve: Curve = Polyline.flat(rows.table("score").base_rate)
            candidates: tuple[Candidate, ...] = ()
        else:
            curve, candidates = self.explained(rows)
        return Fitted(
            self.name,
            scores.score_type,
            scores.limits,
            curve,
            candidates,
            bins=int(self.bins),
            strategy=self.strategy,
            unit_share=unit_share(rows),
        )


class Uncalibrated(Method):
    """Probabilities as they are; margins read as log-odds."""

    name = "uncalibrated"
    needs_spread = False

    def curve(self, rows: Rows) -> Curve:
        return Identity()
