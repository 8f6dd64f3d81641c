"""What a sweep's job leaves in its folder."""

from pathlib import Path

from pydantic import BaseModel

from evenodds.pipeline.results.files import Metrics

RESULT = "result.json"


class Outcome(BaseModel):
    sweep: str = ""
    job: int = 0
    overrides: list[str] = []
    commit: str | None = None
    metrics: Metrics = {}
    titles: dict[str, str] = {}
    failures: list[str] = []


def read_outcomes(folder: Path, sweep: str) -> list[Outcome]:
    found = (Outcome.model_validate_json(file.read_bytes()) for file in folder.rglob(RESULT))
    return sorted((each for each in found if each.sweep == sweep), key=lambda each: each.job)
