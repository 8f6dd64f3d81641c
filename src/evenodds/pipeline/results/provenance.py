"""What made a report. It holds no date, commit, path or processor, so reruns give its bytes."""

import json
from pathlib import Path

from pydantic import BaseModel, JsonValue

from evenodds._core import digest, file_digest
from evenodds.pipeline.data.keys import source_digest
from evenodds.pipeline.fingerprints import ANALYSIS, DRAWING, own_code, stage_digest
from evenodds.pipeline.libraries import dependencies_of, versions
from evenodds.pipeline.results import files
from evenodds.pipeline.settings import Settings
from evenodds.pipeline.training.jobs import jobs_key, jobs_of
from evenodds.pipeline.workspace import Workspace


class Provenance(BaseModel):
    """All but `settings` and `versions` are digests. Version 0.2.0 recorded no `training`."""

    settings: dict[str, JsonValue]
    versions: dict[str, str | None]
    code: str
    dataset: str
    training: str | None = None
    quoted: str = ""
    files: dict[str, str] = {}


def provenance_of(settings: Settings, quoted: object = None) -> Provenance:
    """All that can be known without running anything."""
    installed = versions("evenodds", *DRAWING)
    for model in settings.models.values():
        installed |= dependencies_of(model.recipe()).versions
    return Provenance(
        settings=json.loads(settings.model_dump_json()),
        versions=dict(sorted(installed.items())),
        code=digest([*map(stage_digest, ANALYSIS), *own_code(settings)])[:16],
        dataset=source_digest(settings.dataset)[:16],
        training=jobs_key(jobs_of(settings)),
        quoted=digest(quoted)[:16],
    )


def file_digests(workspace: Workspace, *more: str) -> dict[str, str]:
    """Of the files that the stages write in the reports folder, and of the predictions."""
    folder = workspace.reports
    names = [files.METRICS_FILE, files.EVALUATION, files.DRAWS, files.EXPLORATIONS, files.SUMMARY]
    own = [folder / name for name in (*names, files.REPORT, "README.md", *more)]
    own += [*folder.glob(f"{files.FIGURES}/*.png"), *folder.glob(f"{files.CURVES}/*/*.csv")]
    own += workspace.predictions("*").parent.glob("*.parquet")
    return {file.as_posix(): file_digest(file)[:16] for file in sorted(own) if file.exists()}


def stale_parts(workspace: Workspace, current: Provenance) -> list[str]:
    """The parts of the workspace's provenance that are no longer true."""
    try:
        then = Provenance.model_validate_json((workspace.reports / files.PROVENANCE).read_bytes())
    except (OSError, ValueError):
        return [files.PROVENANCE]
    found = {name: file_digest(Path(name))[:16] for name in then.files if Path(name).exists()}
    now = current.model_copy(update={"files": found})
    return [part for part, value in now if getattr(then, part) != value]
