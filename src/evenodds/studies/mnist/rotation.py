"""How calibrators that were fitted to upright images hold up on rotated ones."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from statistics import fmean
from typing import TYPE_CHECKING

from pydantic import BaseModel

from evenodds._render import Block, Folded, Heading, TextTable, listed, number, span
from evenodds.metrics import Audit
from evenodds.pipeline import RAW, Job, Predictions, Run, Shift, calibrate, jobs_of
from evenodds.studies._experiment import Experiment

if TYPE_CHECKING:
    from evenodds.pipeline import Drawings

ANGLES = (0, 15, 30, 45)


class Score(BaseModel):
    """One calibrator on one model, at one angle."""

    accuracy: float
    brier: float
    ece: float
    is_miscalibrated: bool


class RotationRun(BaseModel):
    """The scores at one angle, by model and then by calibrator."""

    angle: int
    scores: dict[str, dict[str, Score]]

    def mean(self, method: str, metric: str) -> float | None:
        """Over the models, if the calibrator could be fitted to all of them."""
        if any(method not in each for each in self.scores.values()):
            return None
        return fmean(getattr(each[method], metric) for each in self.scores.values())


class Rotation(Experiment):
    name = "rotation"
    reads = {
        *("calibrators", "bins", "strategy", "calibration_rows"),
        *("evaluation_bins", "evaluation_strategy"),
    }

    def jobs(self) -> list[Job]:
        return [
            replace(job, name=f"{angle}/{job.name}")
            for angle in ANGLES
            for job in jobs_of(self.settings.model_copy(update={"shift": Shift(rotation=angle)}))
        ]

    def analyse(self) -> list[RotationRun]:
        return list(map(self._analyse, ANGLES))

    def _analyse(self, angle: int) -> RotationRun:
        scores = {}
        for name in self.settings.models:
            model = Predictions.read(name, self.workspace.predictions(f"{angle}/{name}"))
            audits = calibrate(self.settings, model).audits(self.settings)
            scores[name] = {method: _score(audit) for method, audit in audits.items()}
        return RotationRun(angle=angle, scores=scores)


def _score(audit: Audit) -> Score:
    metrics = {name: audit[name] or 0.0 for name in ("accuracy", "brier", "ece")}
    return Score(**metrics, is_miscalibrated=audit.verdict().status == "miscalibrated")


def drawings(run: Run, runs: list[RotationRun]) -> "Drawings":
    from evenodds.studies.mnist.rotation_figure import draw_rotation

    if not runs:
        return {}
    errors = {
        run.settings.title(model): {
            method: {each.angle: each.scores[model][method].ece for each in runs}
            for method in methods
        }
        for model, methods in runs[0].scores.items()
    }
    return {
        "rotation": partial(draw_rotation, errors, columns=len(errors)),
        "rotation_narrow": partial(draw_rotation, errors, columns=2),
    }


def describe(run: Run, runs: list[RotationRun]) -> Iterator[Block]:
    if not runs or RAW not in run.settings.calibrators or len(run.settings.calibrators) < 2:
        return
    upright, *rotated = runs
    methods = [name for name in run.settings.calibrators if upright.mean(name, "ece") is not None]
    fitted = [name for name in methods if name != RAW]
    yield Heading("Calibration under rotation")
    yield (
        "A calibrator assumes that new rows are like those that it was fitted to. Here the models "
        f"and calibrators of seed {run.settings.seed} saw only upright images, and the validation "
        f"images are then rotated by {listed(each.angle for each in rotated)} degrees. "
        + " ".join(_summarise(each, fitted) for each in (upright, rotated[0], rotated[-1]))
    )
    yield from run.figure(
        "rotation",
        "Calibration error (ECE) on the validation images as they are rotated. Each grey line is "
        "one calibrator, fitted to upright images.",
    )
    rows = [
        [
            name,
            *(f"{number(e.mean(name, 'ece'), 3)}; {number(e.mean(name, 'brier'))}" for e in runs),
        ]
        for name in methods
    ]
    table = TextTable(["Calibrator", *(f"{each.angle} degrees" for each in runs)], rows)
    yield Folded("Each calibrator's ECE and Brier score, as means over the models", [table])


def _summarise(found: RotationRun, fitted: list[str]) -> str:
    scores = [each[name] for each in found.scores.values() for name in fitted]
    where = f"At {found.angle} degrees" if found.angle else "Upright"
    return (
        f"{where}, the models' mean accuracy is {found.mean(RAW, 'accuracy'):.1%} and their mean "
        f"ECE is {number(found.mean(RAW, 'ece'), 3)} as trained, and "
        f"{span((found.mean(name, 'ece') or 0 for name in fitted), 3)} after the calibrators; the "
        f"audit finds {sum(each.is_miscalibrated for each in scores)} of the {len(scores)} pairs "
        "of model and calibrator miscalibrated."
    )
