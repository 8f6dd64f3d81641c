"""How calibrators that were fitted to upright images hold up on rotated ones."""

from dataclasses import replace
from statistics import fmean

from pydantic import BaseModel

from evenodds.metrics import Audit
from evenodds.pipeline import Job, Predictions, Shift, calibrate, jobs_of
from evenodds.studies._experiment import CALIBRATING, Experiment

ANGLES = (0, 15, 30, 45)


class Score(BaseModel):
    """One calibrator on one model, at one angle."""

    accuracy: float
    brier: float
    ece: float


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
    reads = CALIBRATING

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
    return Score(**{name: audit[name] or 0.0 for name in Score.model_fields})
