"""One job of a sweep: the pipeline's own steps, on predictions from the store."""

import os
import shutil
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from threadpoolctl import threadpool_limits

from evenodds._core import (
    EvenoddsError,
    Floats,
    Rows,
    digest,
    read_json,
    replacing,
    write_json,
    write_text,
)
from evenodds.metrics import Audit
from evenodds.pipeline.composing import checked, resolved
from evenodds.pipeline.fingerprints import code_digest
from evenodds.pipeline.parquet import read_table
from evenodds.pipeline.results.calibrating import Plan, Predictions, labels_of
from evenodds.pipeline.results.provenance import REPORT_CODE
from evenodds.pipeline.settings import Settings
from evenodds.pipeline.training.outputs import PREDICTIONS
from evenodds.pipeline.training.store import Job
from evenodds.pipeline.training.trainer import trained
from evenodds.stages._prepare import prepared_jobs

RESULT, FIGURE = "result.json", "reliability.png"

# For the life of one sweep's worker: most jobs differ only in settings that these do not depend on.
_jobs: dict[str, list[Job]] = {}
_predictions: dict[str, Predictions] = {}
_calibrated: dict[object, Floats] = {}


@dataclass(frozen=True)
class SweepJob:
    """Hydra's task function. It carries its paths, since a cluster's workers start elsewhere."""

    root: Path
    store: Path
    commit: str | None
    swept_models: tuple[str, ...]

    def __call__(self, config: DictConfig) -> None:
        hydra = HydraConfig.get()
        folder = Path(hydra.runtime.output_dir)
        os.environ["EVENODDS_STORE"] = str(self.store)
        try:
            with chdir(self.root), threadpool_limits(1):
                result = self._run(resolved(config), folder)
        except Exception as error:  # the other jobs must go on
            result = {
                "metrics": {},
                "failures": [
                    str(error) if isinstance(error, EvenoddsError | OSError) else repr(error)
                ],
            }
        write_json(folder / "metrics.json", result["metrics"])
        write_json(
            folder / RESULT,
            {"overrides": list(hydra.overrides.task), "commit": self.commit} | result,
        )

    def _run(self, values: dict[str, Any], folder: Path) -> dict[str, Any]:
        for name in self.swept_models:  # a parameter of a model that another job runs
            if "library" not in values["models"].get(name, {"library": None}):
                del values["models"][name]
        write_text(folder / "config.yaml", OmegaConf.to_yaml(values))
        settings = checked(values)
        training = digest([str(folder.parent), settings.training(), settings.seed])
        if training not in _jobs:
            _jobs[training] = prepared_jobs(settings)
        jobs = _jobs[training]
        key = digest([values, [job.key for job in jobs], code_digest(*REPORT_CODE, "sweeping")])
        kept = self.store / "results" / key[:32]
        with suppress(OSError, ValueError):
            result: dict[str, Any] = read_json(kept / RESULT)
            shutil.copyfile(kept / FIGURE, folder / FIGURE)
            return result
        result = _analyse(settings, [_trained(job, folder.parent) for job in jobs], folder)
        if not result["failures"]:
            with replacing(kept / FIGURE) as copy:
                shutil.copyfile(folder / FIGURE, copy)
            write_json(kept / RESULT, result)
        return result


def _trained(job: Job, sweep: Path) -> tuple[str, Predictions]:
    """A model that failed to train is not tried again in the same sweep."""
    failure = sweep / "failed" / job.key
    if failure.exists():
        raise EvenoddsError(failure.read_text("utf-8"))
    if (key := f"{job.name} {job.key}") not in _predictions:
        try:
            (entry,) = trained([job])
        except EvenoddsError as error:
            write_text(failure, str(error))
            raise
        _predictions[key] = Predictions(job.name, read_table(entry / PREDICTIONS))
    return key, _predictions[key]


def _analyse(
    settings: Settings, models: list[tuple[str, Predictions]], folder: Path
) -> dict[str, Any]:
    from evenodds._render import png
    from evenodds.pipeline.sweep.figures import job_figure

    metrics: dict[str, Any] = {model.name: {} for _, model in models}
    curves: dict[str, Any] = {model.name: {} for _, model in models}
    failures = []
    for key, model in models:
        rows = model.calibration_rows(settings.calibration_rows, settings.seed)
        for name in settings.calibrators:
            plan = Plan.of(settings, name, model)
            if (fit := (key, plan, settings.calibration_rows)) not in _calibrated:
                try:
                    _calibrated[fit] = plan.on_validation(model, plan.fit(model, rows))
                except EvenoddsError as error:
                    failures.append(f"{model.name}, {name}: {error}")
                    continue
            audit = Audit(
                Rows.from_arrays(_calibrated[fit], labels_of(model.valid)),
                settings.bins,
                settings.strategy,
            )
            metrics[model.name][name] = audit.to_dict()
            if name in ("uncalibrated", *settings.featured_pair()):
                curves[model.name][name] = audit.reliability()
    (folder / FIGURE).write_bytes(png(job_figure(settings.looks(), curves)))
    return {"metrics": metrics, "failures": failures, "looks": settings.looks()}
