"""One job of a sweep: the pipeline's own steps, on predictions that are committed or stored."""

import os
import shutil
from contextlib import chdir, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig, OmegaConf
from threadpoolctl import threadpool_limits

from evenodds._core import EvenoddsError, digest, replacing, write_json, write_text
from evenodds._render import png
from evenodds.pipeline.code import code_digest
from evenodds.pipeline.composing import check_settings, resolve
from evenodds.pipeline.fingerprints import DRAWING
from evenodds.pipeline.libraries import versions
from evenodds.pipeline.results.calibrating import calibrate
from evenodds.pipeline.results.predictions import Predictions
from evenodds.pipeline.settings import RAW, Settings
from evenodds.pipeline.sweep.figures import draw_job
from evenodds.pipeline.sweep.outcome import RESULT, Outcome
from evenodds.pipeline.training.jobs import Job, jobs_key, jobs_of
from evenodds.pipeline.training.outputs import HELD_OUT
from evenodds.pipeline.training.records import find_predictions
from evenodds.pipeline.training.store import entry_of
from evenodds.pipeline.training.trainer import train_jobs

FIGURE = "reliability.png"

# For the life of one sweep's worker: most jobs differ only in settings that these do not depend on.
_predictions: dict[tuple[str, str], Predictions] = {}


@dataclass(frozen=True)
class SweepJob:
    """Hydra's task function. It carries its paths, since a cluster's workers start elsewhere."""

    root: Path
    home: Path
    store: Path
    commit: str | None
    sweep: str  # a random name, since several sweeps may share a folder

    def __call__(self, config: DictConfig) -> None:
        hydra = HydraConfig.get()
        folder = Path(hydra.runtime.output_dir)
        os.environ.update(EVENODDS_STORE=str(self.store), HOME=str(self.home))
        try:
            with chdir(self.root), threadpool_limits(1):
                outcome = self._run(resolve(config), folder, Path(hydra.sweep.dir))
        except Exception as error:  # the other jobs must go on
            is_plain = isinstance(error, EvenoddsError | OSError)
            outcome = Outcome(failures=[str(error) if is_plain else repr(error)])
        outcome.sweep, outcome.job, outcome.commit = self.sweep, hydra.job.num, self.commit
        outcome.overrides = list(hydra.overrides.task)
        write_json(folder / "metrics.json", outcome.metrics)
        write_json(folder / RESULT, outcome.model_dump())

    def _run(self, values: dict[str, Any], folder: Path, top: Path) -> Outcome:
        settings = check_settings(values)
        values["models"] = {name: values["models"][name] for name in settings.models}
        write_text(folder / "config.yaml", OmegaConf.to_yaml(values))
        jobs, code = jobs_of(settings), [code_digest(__name__), versions(*DRAWING)]
        kept = (
            self.store / "results" / digest([settings.model_dump_json(), jobs_key(jobs), code])[:32]
        )
        with suppress(OSError, ValueError):
            outcome = Outcome.model_validate_json((kept / RESULT).read_bytes())
            shutil.copyfile(kept / FIGURE, folder / FIGURE)
            return outcome
        models = [_predictions_of(job, top / "failed" / self.sweep) for job in jobs]
        outcome = _analyse(settings, models, folder)
        if not outcome.failures:
            with replacing(kept / FIGURE) as copy:
                shutil.copyfile(folder / FIGURE, copy)
            write_json(kept / RESULT, outcome.model_dump())
        return outcome


def _predictions_of(job: Job, failures: Path) -> Predictions:
    """A model that failed to train is not tried again in the same sweep."""
    if (failures / job.key).exists():
        raise EvenoddsError((failures / job.key).read_text("utf-8"))
    if (job.name, job.key) not in _predictions:
        if (path := find_predictions(job)) is None:
            try:
                train_jobs([job], at_once=1)
            except EvenoddsError as error:
                write_text(failures / job.key, str(error))
                raise
            path = entry_of(job.key) / HELD_OUT
        _predictions[job.name, job.key] = Predictions.read(job.name, path)
    return _predictions[job.name, job.key]


def _analyse(settings: Settings, models: list[Predictions], folder: Path) -> Outcome:
    outcome, curves = Outcome(), {}
    for model in models:
        calibrated = calibrate(settings, model)
        audits = calibrated.audits(settings)
        outcome.titles[model.name] = settings.title(model.name)
        outcome.metrics[model.name] = {name: each.to_dict() for name, each in audits.items()}
        outcome.failures += [
            f"{model.name}, {name}: {cause}" for name, cause in calibrated.notes.failures.items()
        ]
        shown = [name for name in (RAW, *settings.featured_pair()) if name in audits]
        curves[model.name] = {name: audits[name].reliability() for name in shown}
    (folder / FIGURE).write_bytes(png(draw_job(settings, curves)))
    return outcome
