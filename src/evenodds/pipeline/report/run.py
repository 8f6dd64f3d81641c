"""All that the report may speak of."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evenodds._render import Image
from evenodds.pipeline.results.files import Results
from evenodds.pipeline.settings import Settings
from evenodds.studies import RAW


@dataclass(frozen=True)
class Run:
    settings: Settings
    results: Results
    explorations: dict[str, Any]
    claims: dict[str, Any]
    provenance: dict[str, Any]
    seeds: dict[str, Any] | None
    naive_bayes: dict[str, Any] | None

    @property
    def models(self) -> list[str]:
        return list(self.results.metrics)

    def brier(self, model: str, method: str) -> float:
        return self.results.value(model, method, "brier") or 0.0

    def figure(self, name: str, caption: str) -> Iterator[Image]:
        """The figure, if this run has drawn it."""
        if (file := Path(self.settings.reports, "figures", f"{name}.png")).exists():
            yield Image(file.read_bytes(), caption, f"figures/{file.name}")

    def flattery(self, model: str, method: str) -> float | None:
        """The gain on the calibration rows, less the gain on the validation rows.

        Taking gains cancels the luck of one set of rows being easier than the other.
        """
        if method == RAW or not self.results.has(model, RAW, method):
            return None
        raw, fitted = (
            self.brier(model, name) - self.results.details(model, name)["in_sample_brier"]
            for name in (RAW, method)
        )
        return float(fitted - raw)
