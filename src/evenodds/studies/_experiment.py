"""Long side studies, which have a pipeline of their own."""

import json
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import Any, ClassVar

from evenodds._core import digest, read_json, write_json
from evenodds.pipeline import (
    MAIN,
    NUMERIC,
    Job,
    Settings,
    Workspace,
    code_digest,
    jobs_key,
    own_code,
    require_current,
    rounded,
    versions,
)

# The settings that take held-out predictions to their metrics.
CALIBRATING = {
    "calibrators",
    "bins",
    "strategy",
    "calibration_rows",
    "evaluation_bins",
    "evaluation_strategy",
}


class Experiment(ABC):
    """A long side study: its predictions are in studies/NAME/, its result in reports/NAME.json."""

    name: ClassVar[str]
    reads: ClassVar[set[str]] = set()  # the settings that `analyse` reads, besides its jobs'

    def __init__(self, settings: Settings) -> None:
        self.settings, self.workspace = settings, Workspace(self.name)
        self.path: Path = MAIN.reports / f"{self.name}.json"
        self.command = f"dvc repro studies/dvc.yaml:{self.name}"

    @abstractmethod
    def jobs(self) -> list[Job]: ...

    @abstractmethod
    def analyse(self) -> list[Any]:
        """Read the jobs' predictions, and return a pydantic model for each run."""

    def key(self) -> str:
        read = self.settings.model_dump(include=self.reads)
        code = [code_digest(type(self).__module__), versions(*NUMERIC), *own_code(self.settings)]
        return digest([jobs_key(self.jobs()), read, code])[:16]

    def write(self) -> None:
        require_current(self.workspace, self.jobs(), self.command)
        runs = rounded([run.model_dump() for run in self.analyse()])
        made_with = json.loads(self.settings.model_dump_json(exclude={"seed"}))
        content = {"settings": self.key(), "runs": runs, "checksum": digest(runs)}
        write_json(self.path, content | {"made_with": made_with})

    def read(self) -> list[Any] | None:
        """Each run as JSON, unless the result is missing, altered or out of date."""
        with suppress(OSError, ValueError, KeyError):
            found = read_json(self.path)
            runs: list[Any] = found["runs"]
            if found["settings"] == self.key() and found["checksum"] == digest(runs):
                return runs
        return None
