"""All that the report may speak of."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from evenodds._render import Image
from evenodds.metrics import Interval
from evenodds.pipeline.results.calibrating import Calibrated
from evenodds.pipeline.results.exploring import Exploration, Explorations, Learning
from evenodds.pipeline.results.files import EXPLORATIONS, FIGURES, Results
from evenodds.pipeline.results.intervals import Intervals
from evenodds.pipeline.results.predictions import Predictions, read_predictions
from evenodds.pipeline.results.replicates import Replicate, mean_interval, pool_learning
from evenodds.pipeline.settings import RAW, OwnCalibration, Settings
from evenodds.pipeline.workspace import CALIBRATED, Workspace

NARROW = "_narrow"  # ends the name of a figure's layout for phones


@dataclass(frozen=True)
class Run:
    """With `replicates`, `mean` and `changes` speak of them, and not of this run.

    So does `learning`, if they have learning curves.
    """

    settings: Settings
    workspace: Workspace
    replicates: Sequence[Replicate] = field(default=())

    @cached_property
    def results(self) -> Results:
        return Results.in_folder(self.workspace.reports)

    @cached_property
    def predictions(self) -> dict[str, Predictions]:
        return {model.name: model for model in read_predictions(self.settings, self.workspace)}

    @cached_property
    def explorations(self) -> dict[str, Exploration]:
        return Explorations.validate_json((self.workspace.reports / EXPLORATIONS).read_bytes())

    @cached_property
    def intervals(self) -> Intervals:
        folder = self.workspace.data / CALIBRATED
        return Intervals(
            self.settings, {name: Calibrated.read(folder / name) for name in self.models}
        )

    @property
    def models(self) -> list[str]:
        return list(self.settings.models)

    @property
    def methods(self) -> list[str]:
        """The calibrators that change the scores."""
        return [
            name
            for name, each in self.settings.calibrators.items()
            if isinstance(each, OwnCalibration) or each.method != RAW
        ]

    @property
    def featured(self) -> str | None:
        """One method, named in advance: the best of many on these rows would flatter itself."""
        return next(
            (name for name in ("auto", "platt", *self.methods) if name in self.methods), None
        )

    @property
    def basis(self) -> str:
        """What the means and changes rest on, to end a sentence."""
        return f"over {len(self.replicates)} seeds" if self.replicates else "in one run"

    @property
    def learning_seed(self) -> str:
        """Sets apart the learning curves, where the replicates have none of their own."""
        is_alone = self.replicates and not any(each.learning for each in self.replicates)
        return f" in seed {self.settings.seed}" if is_alone else ""

    @property
    def learning_basis(self) -> str:
        return self.learning_seed.lstrip() or self.basis

    @property
    def own_seed(self) -> str:
        """Sets apart what comes from this run alone, to end a sentence."""
        return f" of seed {self.settings.seed}" if self.replicates else ""

    def title(self, model: str) -> str:
        return self.settings.title(model)

    def values(self, model: str, method: str, metric: str = "brier") -> list[float]:
        """One for each replicate that has it."""
        found = [each.metrics[model].get(method, {}).get(metric) for each in self.replicates]
        if not found and self.intervals.has(model, method):
            found = [self.intervals.audits[model][method][metric]]
        return [value for value in found if value is not None]

    def mean(self, model: str, method: str, metric: str = "brier") -> float | None:
        values = self.values(model, method, metric)
        return float(np.mean(values)) if values else None

    @cached_property
    def changes(self) -> dict[str, dict[str, Interval]]:
        """By model, the change in Brier score from each method that could be fitted."""
        return {
            model: {
                each: self.change(model, each) for each in self.methods if self.values(model, each)
            }
            for model in self.models
        }

    def change(self, model: str, method: str, metric: str = "brier") -> Interval:
        if not self.replicates:
            return self.intervals.difference((model, method), (model, RAW), metric)
        runs = [each.metrics[model] for each in self.replicates if method in each.metrics[model]]
        gaps = [(run[method][metric] or 0) - (run[RAW][metric] or 0) for run in runs]
        return mean_interval(gaps, self.settings.split.valid)

    def share(self, model: str, method: str) -> float:
        """The change, as a share of the Brier score before it."""
        before = self.mean(model, RAW)
        return (self.changes[model][method].estimate or 0) / before if before else 0

    @cached_property
    def learning(self) -> dict[str, list[Learning]]:
        if not any(each.learning for each in self.replicates):
            return {model: found.learning for model, found in self.explorations.items()}
        valid = self.settings.split.valid
        return {
            model: pool_learning([each.learning[model] for each in self.replicates], valid)
            for model in self.models
        }

    def figure(self, name: str, caption: str) -> Iterator[Image]:
        """The figure, if this run has drawn it."""
        folder = self.workspace.reports / FIGURES
        if (file := folder / f"{name}.png").exists():
            narrow = folder / f"{name}{NARROW}.png"
            for_phones = narrow.read_bytes() if narrow.exists() else None
            yield Image(file.read_bytes(), caption, f"{FIGURES}/{file.name}", for_phones)
