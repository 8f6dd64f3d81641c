"""Stage, on request: the whole study for each of several seeds."""

import tempfile
from pathlib import Path
from typing import Any

from evenodds._core import progress, read_json, write_json
from evenodds.pipeline import (
    DRAWN,
    EXPLORATIONS,
    PREDICTIONS,
    SEEDS,
    SPLIT,
    Job,
    Results,
    Settings,
    calibrate,
    evaluate,
    explore,
    follow_dvc,
    load_settings,
    predictions_path,
    rounded,
    seeds_inputs,
    trained,
    trainings_at_once,
)
from evenodds.stages._prepare import prepared_jobs
from evenodds.studies import Evidence, judge

COUNT = 5


def run() -> None:
    follow_dvc()
    settings = load_settings()
    variants = [settings.model_copy(update={"seed": seed}) for seed in range(COUNT)]
    jobs = [prepared_jobs(variant) for variant in variants]
    trained([job for group in jobs for job in group], at_once=trainings_at_once())
    pairs = progress("Evaluating seeds", iterable=list(zip(variants, jobs, strict=True)))
    summary = {
        "settings": seeds_inputs(settings),
        "preset": settings.preset,
        "titles": {name: look["title"] for name, look in settings.looks().items()},
        "runs": [_analyse(*pair) for pair in pairs],
    }
    write_json(SEEDS, rounded(summary))


def _analyse(settings: Settings, jobs: list[Job]) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / SPLIT).write_bytes((jobs[0].data / SPLIT).read_bytes())
        for job, entry in zip(jobs, trained(jobs), strict=True):
            path = predictions_path(job.name, folder)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes((entry / PREDICTIONS).read_bytes())
        calibrate.run(settings, folder)
        evaluate.run(settings, folder, folder)
        explore.run(settings, folder, folder)
        results = Results.in_folder(folder)
        claims = judge(settings.study, Evidence(results, read_json(folder / EXPLORATIONS)))
    return {
        "seed": settings.seed,
        "verdicts": {number: claim["verdict"] for number, claim in claims.items()},
        "metrics": {
            model: {
                method: {key: values[key] for key in DRAWN} for method, values in methods.items()
            }
            for model, methods in results.metrics.items()
        },
    }
