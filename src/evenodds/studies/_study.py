"""What a published study adds to the pipeline."""

from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from evenodds._core import digest, read_json, write_json
from evenodds.pipeline import (
    MAIN,
    NUMERIC,
    Additions,
    Job,
    Run,
    Settings,
    Workspace,
    code_digest,
    jobs_key,
    require_current,
    rounded,
    versions,
)
from evenodds.studies._claims import Claim, Judgement

if TYPE_CHECKING:
    from evenodds.pipeline import Drawings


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
        code = [code_digest(type(self).__module__), versions(*NUMERIC)]
        return digest([jobs_key(self.jobs()), read, code])[:16]

    def write(self) -> None:
        require_current(self.workspace, self.jobs(), self.command)
        runs = rounded([run.model_dump() for run in self.analyse()])
        write_json(self.path, {"settings": self.key(), "runs": runs, "checksum": digest(runs)})

    def read(self) -> list[Any] | None:
        """Each run as JSON, unless the result is missing, altered or out of date."""
        with suppress(OSError, ValueError, KeyError):
            found = read_json(self.path)
            runs: list[Any] = found["runs"]
            if found["settings"] == self.key() and found["checksum"] == digest(runs):
                return runs
        return None


class Study:
    """A run with no published study behind it. A subclass adds claims, text and figures."""

    claims: ClassVar[dict[int, Claim]] = {}

    def __init__(self, settings: Settings, workspace: Workspace) -> None:
        self.settings, self.workspace = settings, workspace

    def applies(self) -> bool:
        """Whether the settings have the study's own data, without which its claims say nothing."""
        return True

    def experiments(self) -> list[Experiment]:
        return []

    def quoted(self) -> object:
        """The current results of other pipelines that the report shows, as JSON."""
        return None

    def drawings(self, run: Run) -> "Drawings":
        return {}

    def additions(self, run: Run, claims: dict[int, Judgement]) -> Additions:
        return Additions()
