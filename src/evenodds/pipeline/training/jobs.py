"""A model to train, and the key of all that decides its predictions."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

from evenodds._core import digest, file_digest
from evenodds.pipeline.code import code_digest
from evenodds.pipeline.data.keys import data_code, data_versions, row_settings, source_digest
from evenodds.pipeline.data.settings import DataSettings, Shift
from evenodds.pipeline.libraries import dependencies_of
from evenodds.pipeline.training.settings import TrainingSettings


@dataclass(frozen=True)
class Job:
    name: str
    recipe: dict[str, Any]
    data: DataSettings

    @property
    def is_long(self) -> bool:
        """H2O's jobs take longest, so they start first, and each keeps a core to itself."""
        return bool(self.recipe["library"] == "h2o")

    @property
    def unshifted(self) -> "Job":
        """The job that trains the model. One with a shift only predicts with it again."""
        if not self.data.shift:
            return self
        return replace(self, data=self.data.model_copy(update={"shift": Shift()}))

    @cached_property
    def inputs(self) -> dict[str, str]:
        """A digest of each kind of thing that the predictions depend on."""
        dataset, library = self.data.dataset, self.recipe["library"]
        needed = dependencies_of(self.recipe)
        adapter = f"evenodds.models._{library}.adapter"
        rows = row_settings(self.data, "balance", "split", "shift")
        parts = {
            # As YAML, since JSON would not tell the key 1 from the key "1".
            "settings": yaml.safe_dump([self.recipe, rows]),
            "data": source_digest(dataset),
            "versions": needed.versions | data_versions(dataset),
            "java": _chosen_java() if library == "h2o" else None,
            "modules": needed.modules,
            "code": [
                data_code(dataset),
                code_digest("evenodds.pipeline.training.trainer", adapter),
            ],
        }
        return {name: digest(part)[:12] for name, part in parts.items()}

    @cached_property
    def key(self) -> str:
        return digest(self.inputs)[:32]


def _chosen_java() -> str | None:
    """The Java that the user has chosen in place of the bundled one, by its release notice."""
    home = os.environ.get("H2O_JAVA_HOME") or os.environ.get("JAVA_HOME")
    if home and (release := Path(home, "release")).is_file():
        return file_digest(release)
    return home or None


def jobs_of(settings: TrainingSettings) -> list[Job]:
    return [Job(name, model.recipe(), settings) for name, model in settings.models.items()]


def jobs_key(jobs: Iterable[Job]) -> str:
    return digest({job.name: job.key for job in jobs})[:16]
