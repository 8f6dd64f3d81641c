"""training.json: what made each file of a workspace's predictions. Git holds both."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from evenodds._core import EvenoddsError, file_digest, write_json
from evenodds.pipeline.training.jobs import Job
from evenodds.pipeline.training.outputs import HELD_OUT
from evenodds.pipeline.training.store import find_model
from evenodds.pipeline.workspace import TRAINING, Workspace, trained_workspaces


class Record(BaseModel):
    """`predictions` and `model` are digests of the files."""

    key: str
    inputs: dict[str, str]
    predictions: str
    model: str
    processor: str


Records = TypeAdapter(dict[str, Record])


def read_records(workspace: Workspace) -> dict[str, Record]:
    """Those whose predictions are whole, by the job's name."""
    return {
        name: record
        for name, record in _all_records(workspace).items()
        if (file := workspace.predictions(name)).is_file()
        and file_digest(file)[:16] == record.predictions
    }


def recorded_keys() -> set[str]:
    """Those of every model that a workspace has trained, whether or not its files are there."""
    return {each.key for space in trained_workspaces() for each in _all_records(space).values()}


def _all_records(workspace: Workspace) -> dict[str, Record]:
    with suppress(OSError, ValueError):
        return Records.validate_json((workspace.data / TRAINING).read_bytes())
    return {}


def write_records(workspace: Workspace, records: dict[str, Record]) -> None:
    write_json(workspace.data / TRAINING, Records.dump_python(records))


def recorded_predictions() -> dict[str, tuple[Path, Record]]:
    """Every workspace's predictions, by key."""
    return {
        record.key: (workspace.predictions(name), record)
        for workspace in reversed(trained_workspaces())
        for name, record in read_records(workspace).items()
    }


def find_predictions(job: Job) -> Path | None:
    if folder := find_model(job):
        return folder / HELD_OUT
    return recorded_predictions().get(job.key, (None,))[0]


def outdated_inputs(workspace: Workspace, jobs: list[Job]) -> list[str]:
    """What has changed since the workspace's predictions were made."""
    records = read_records(workspace)
    if any(job.name not in records for job in jobs):
        return ["files"]
    changed = (
        name
        for job in jobs
        for name, value in job.inputs.items()
        if records[job.name].inputs.get(name) != value
    )
    return list(dict.fromkeys(changed))


def require_current(workspace: Workspace, jobs: list[Job], command: str) -> None:
    if changed := outdated_inputs(workspace, jobs):
        cure = f"Run `{command}` to train again."
        if set(changed) <= {"code", "modules"}:
            cure += " If the change was only a refactor, run `evenodds carry`."
        elif changed == ["java"]:
            cure += " For the bundled Java, unset JAVA_HOME and H2O_JAVA_HOME."
        raise EvenoddsError(
            f"The predictions in {workspace.data} are stale: their {', '.join(changed)} changed. "
            f"{cure}"
        )
