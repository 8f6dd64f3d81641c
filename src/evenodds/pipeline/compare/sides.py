"""One side of a comparison: the reports of a revision, or a job of a sweep."""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import polars as pl
import yaml

from evenodds._core import EvenoddsError, read_json
from evenodds.pipeline.compare.recipes import Values, with_defaults
from evenodds.pipeline.compare.seeds import (
    JOB_SETTINGS,
    ROUNDING,
    SeedResults,
    read_kept_seeds,
    read_sweep,
)
from evenodds.pipeline.compare.snapshots import Snapshot, find_commit
from evenodds.pipeline.results.files import DRAWS, EVALUATION, METRICS_FILE, PROVENANCE, Results
from evenodds.pipeline.results.provenance import Provenance, provenance_of
from evenodds.pipeline.settings import validate
from evenodds.pipeline.workspace import MAIN, TRAINING, Workspace

WORKSPACE = "workspace"


@dataclass(frozen=True)
class Side:
    """`inputs` holds digests of what each model was trained from, where that is known.

    A job of a sweep has no `snapshot`.
    """

    name: str
    results: Results
    provenance: Provenance
    inputs: dict[str, dict[str, str]] = field(default_factory=dict)
    read_seeds: Callable[[], list[SeedResults]] = list
    snapshot: Snapshot | None = None

    @cached_property
    def settings(self) -> Values:
        return with_defaults(self.provenance.settings)

    @cached_property
    def seeds(self) -> list[SeedResults]:
        """Read only once a model turns out to be retrained."""
        return self.read_seeds()

    def predictions_digest(self, model: str) -> str | None:
        return _predictions_digest(self.provenance, model)


def read_side(name: str, reports: Path) -> Side:
    """`name` is `workspace`, the folder of a sweep's job, a revision or a DVC experiment."""
    if name == WORKSPACE:
        return read_reports(name, Snapshot(), reports)
    if all(Path(name, file).is_file() for file in (JOB_SETTINGS, METRICS_FILE)):
        return _read_job(name)
    return read_reports(name, Snapshot(find_commit(name)), reports)


def read_reports(name: str, snapshot: Snapshot, folder: Path) -> Side:
    workspace = MAIN if folder.name == MAIN.reports.name else Workspace(folder.name)
    training = workspace.data / TRAINING
    names = (EVALUATION, METRICS_FILE, DRAWS, PROVENANCE)
    files = snapshot.read([*(folder / each for each in names), training])
    if missing := [folder / each for each in names if folder / each not in files]:
        raise EvenoddsError(
            f"{name} has no reports ({missing[0].as_posix()} is missing). Run `dvc repro` and "
            "commit its reports, or choose another revision."
        )
    try:
        results = Results.read(lambda file: files[folder / file])
        _require_one_run(results)
        provenance = Provenance.model_validate_json(files[folder / PROVENANCE])
        inputs = {
            model: record["inputs"]
            for model, record in json.loads(files.get(training, b"{}")).items()
            if record["predictions"] == _predictions_digest(provenance, model)
        }
    except EvenoddsError:
        raise
    except (ValueError, KeyError, TypeError, pl.exceptions.PolarsError) as error:
        cause = str(error).partition("\n")[0]
        raise EvenoddsError(
            f"The reports of {name} are damaged ({cause}). Run `dvc repro`."
        ) from None
    seeds = partial(read_kept_seeds, snapshot, folder)
    return Side(name, results, provenance, inputs, seeds, snapshot)


def _require_one_run(results: Results) -> None:
    """A merge can leave the files of two runs side by side."""
    columns = set(results.table.columns)
    for model, methods in results.metrics.items():
        for method in methods:
            details = results.evaluation.models.get(model)
            is_drawn = f"{model}/{method}/brier" in columns
            if not (is_drawn and details and method in details.methods):
                raise ValueError(f"only some of their files have {model} with {method}")


def _predictions_digest(provenance: Provenance, model: str) -> str | None:
    ending = f"/predictions/{model}.parquet"
    return next((found for file, found in provenance.files.items() if file.endswith(ending)), None)


def _read_job(name: str) -> Side:
    """A job keeps no bootstrap draws, so they are drawn now, from its models' predictions."""
    from evenodds.pipeline.results.calibrating import calibrate
    from evenodds.pipeline.results.evaluating import evaluate
    from evenodds.pipeline.results.predictions import Predictions
    from evenodds.pipeline.training.jobs import jobs_of
    from evenodds.pipeline.training.records import find_predictions

    folder, cure = Path(name), "Run the sweep again, in the study's folder."
    try:
        values = yaml.safe_load((folder / JOB_SETTINGS).read_bytes())
        recorded = read_json(folder / METRICS_FILE)
        briers = {(m, k): each["brier"] for m in recorded for k, each in recorded[m].items()}
    except (ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError):
        raise EvenoddsError(f"The job in {name} is damaged. {cure}") from None
    if not briers:
        raise EvenoddsError(f"The job in {name} failed, and has no results. Choose another.")
    settings = validate(values)
    jobs, models = jobs_of(settings), []
    for job in jobs:
        if (path := find_predictions(job)) is None:
            raise EvenoddsError(
                f"The predictions of {job.name} for {name} are gone, or the data or the code has "
                f"changed since. {cure}"
            )
        models.append(Predictions.read(job.name, path))
    calibrated = {model.name: calibrate(settings, model) for model in models}
    results = evaluate(settings, calibrated, models[0].training_rows)
    for (model, method), brier in briers.items():
        now = results.value(model, method, "brier") if results.has(model, method) else None
        if now is None or not math.isclose(now, brier, rel_tol=ROUNDING):
            raise EvenoddsError(
                f"The job in {name} is stale: {model} with {method} no longer gives its "
                f"Brier score. {cure}"
            )

    def read_seeds() -> list[SeedResults]:
        siblings = read_sweep(Snapshot(), folder.resolve().parent)
        return [siblings, *read_kept_seeds(Snapshot(), MAIN.reports)]

    inputs = {job.name: job.inputs for job in jobs}
    return Side(name, results, provenance_of(settings), inputs, read_seeds)
