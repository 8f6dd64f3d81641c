"""The whole study for each of ten seeds."""

from collections.abc import Iterator
from dataclasses import replace

from pydantic import BaseModel

from evenodds._core import progress
from evenodds._render import Block, Heading, TextTable, span
from evenodds.pipeline import (
    DRAWN,
    RAW,
    Intervals,
    Job,
    Metrics,
    Predictions,
    Run,
    calibrate,
    evaluate,
    explore,
    jobs_of,
)
from evenodds.studies._claims import Evidence, judge
from evenodds.studies._study import Experiment
from evenodds.studies.mnist.claims import CLAIMS, STUDY_METHODS

COUNT = 10


class SeedRun(BaseModel):
    seed: int
    verdicts: dict[int, str]
    metrics: Metrics


class Seeds(Experiment):
    name = "seeds"
    reads = {"calibrators", "bins", "strategy", "calibration_rows"}

    def jobs(self) -> list[Job]:
        return [
            replace(job, name=f"{seed}/{job.name}")
            for seed in range(COUNT)
            for job in jobs_of(self.settings.model_copy(update={"seed": seed}))
        ]

    def analyse(self) -> list[SeedRun]:
        return list(map(self._analyse, progress("Evaluating seeds", iterable=range(COUNT))))

    def _analyse(self, seed: int) -> SeedRun:
        settings = self.settings.model_copy(update={"seed": seed})
        models = [
            Predictions.read(name, self.workspace.predictions(f"{seed}/{name}"))
            for name in settings.models
        ]
        calibrated = {model.name: calibrate(settings, model) for model in models}
        results = evaluate(settings, calibrated, models[0].training_rows, with_draws=False)
        claims = judge(CLAIMS, Evidence(results, Intervals(settings, calibrated), explore(models)))
        metrics = {
            model: {method: {key: found[key] for key in DRAWN} for method, found in methods.items()}
            for model, methods in results.metrics.items()
        }
        verdicts = {number: claim.verdict for number, claim in claims.items()}
        return SeedRun(seed=seed, verdicts=verdicts, metrics=metrics)


def describe(run: Run, runs: list[SeedRun]) -> Iterator[Block]:
    def cell(
        model: str, method: str, metric: str = "brier", scale: int = 1, digits: int = 4
    ) -> str:
        found = (each.metrics[model].get(method, {}).get(metric) for each in runs)
        values = [scale * value for value in found if value is not None]
        return span(values, digits) if values else ""

    if not runs:
        return
    methods = (*STUDY_METHODS, "platt", "auto")
    yield Heading("Variation between runs")
    yield (
        f"The study was run with {len(runs)} seeds. A seed decides the split as well as the "
        "training. The table gives the lowest and highest validation values."
    )
    yield TextTable(
        ["Model", "Accuracy, %", *(f"Brier, {method}" for method in methods)],
        [
            [
                run.results.title(model),
                cell(model, RAW, "accuracy", 100, 2),
                *(cell(model, method) for method in methods),
            ]
            for model in run.models
        ],
    )
