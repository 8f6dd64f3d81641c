"""All that the report may speak of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from evenodds._render import Image
from evenodds.pipeline.results.calibrating import Calibrated
from evenodds.pipeline.results.exploring import Exploration, Explorations
from evenodds.pipeline.results.files import EXPLORATIONS, FIGURES, Results
from evenodds.pipeline.results.intervals import Intervals
from evenodds.pipeline.settings import RAW, Settings
from evenodds.pipeline.workspace import CALIBRATED, Workspace


@dataclass(frozen=True)
class Run:
    settings: Settings
    workspace: Workspace

    @cached_property
    def results(self) -> Results:
        return Results.in_folder(self.workspace.reports)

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
        return list(self.results.metrics)

    def brier(self, model: str, method: str) -> float:
        return self.results.value(model, method, "brier") or 0.0

    def figure(self, name: str, caption: str) -> Iterator[Image]:
        """The figure, if this run has drawn it."""
        if (file := self.workspace.reports / FIGURES / f"{name}.png").exists():
            yield Image(file.read_bytes(), caption, f"{FIGURES}/{file.name}")

    def flattery(self, model: str, method: str) -> float | None:
        """The gain on the calibration rows, less the gain on the validation rows.

        Taking gains cancels the luck of one set of rows being easier than the other.
        """
        if method == RAW or not self.results.has(model, RAW, method):
            return None
        raw, fitted = (
            self.brier(model, name) - self.results.details(model, name).in_sample_brier
            for name in (RAW, method)
        )
        return fitted - raw
