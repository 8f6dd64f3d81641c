"""The whole study for each of ten seeds."""

from dataclasses import replace

from evenodds._core import progress
from evenodds.pipeline import (
    DRAWN,
    Intervals,
    Job,
    Predictions,
    Replicate,
    calibrate,
    jobs_of,
    trace_learning,
)
from evenodds.studies._claims import Measured, judge, measure
from evenodds.studies._experiment import CALIBRATING, Experiment
from evenodds.studies._quantities import Evidence
from evenodds.studies.mnist.claims import CLAIMS
from evenodds.studies.mnist.sigmoid_form import Forms, vary_forms

COUNT = 10
SUBSETS = 10  # of each size, in each seed's learning curves


class SeedRun(Replicate):
    """`verdicts` are those that this seed alone would give."""

    verdicts: dict[int, str]
    measured: Measured
    forms: dict[str, Forms]


class Seeds(Experiment):
    name = "seeds"
    reads = CALIBRATING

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
        intervals = Intervals(
            settings, {model.name: calibrate(settings, model) for model in models}
        )
        learning = trace_learning(models, SUBSETS)
        measured = measure(CLAIMS, Evidence(intervals, learning))
        return SeedRun(
            seed=seed,
            metrics={
                model: {
                    method: {key: audit[key] for key in DRAWN} for method, audit in each.items()
                }
                for model, each in intervals.audits.items()
            },
            learning=learning,
            verdicts={n: each.verdict for n, each in judge(CLAIMS, [measured], settings).items()},
            measured=measured,
            forms=vary_forms(settings, models),
        )
