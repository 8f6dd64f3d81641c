"""The distinct work behind a sweep's jobs."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from evenodds._core import EvenoddsError, digest, file_digest
from evenodds.pipeline.code import PACKAGE
from evenodds.pipeline.composing import check_settings
from evenodds.pipeline.fingerprints import code_of
from evenodds.pipeline.libraries import NUMERIC, versions
from evenodds.pipeline.results.own_calibrators import check_calibrators
from evenodds.pipeline.settings import OwnCalibration, Settings
from evenodds.pipeline.sweep.grid import Point
from evenodds.pipeline.training.jobs import Job, jobs_of
from evenodds.pipeline.training.records import recorded_predictions
from evenodds.pipeline.training.store import find_model

BATCH = 48  # tasks: enough to pay for reading the predictions, and few enough to share out


class Task(NamedTuple):
    """One calibrator on one model's predictions. Jobs that give it the same `key` share it."""

    key: str
    settings: Settings
    calibrator: str


class Batch(NamedTuple):
    """Tasks on the same predictions: what a worker gets."""

    training: Job
    tasks: list[Task]


@dataclass(frozen=True)
class PlannedJob:
    """`keys` name its tasks, by model and calibrator. Wrong settings leave only a `fault`."""

    point: Point
    settings: Settings | None = None
    keys: dict[str, dict[str, str]] = field(default_factory=dict)
    fault: str | None = None


@dataclass
class Plan:
    """`work` has all tasks by the key of their predictions."""

    jobs: list[PlannedJob] = field(default_factory=list)
    work: dict[str, Batch] = field(default_factory=dict)

    def task_keys(self) -> list[str]:
        return [task.key for batch in self.work.values() for task in batch.tasks]

    def list_batches(self, done: set[str]) -> list[Batch]:
        """What is left to do. Every model's first batch comes early, since that one may train."""
        rounds = defaultdict(list)
        longest_first = sorted(self.work.values(), key=lambda batch: not batch.training.is_long)
        for training, tasks in longest_first:
            left = [task for task in tasks if task.key not in done]
            for first in range(0, len(left), BATCH):
                rounds[first].append(Batch(training, left[first : first + BATCH]))
        return [batch for batches in rounds.values() for batch in batches]


def plan_jobs(points: list[Point]) -> Plan:
    plan, known = Plan(), set()
    faults: dict[str, str | None] = {}
    for point in points:
        try:
            settings = check_settings(point.values)
            _check_own(settings, faults)
            trainings = jobs_of(settings)
            keys = {
                job.name: {name: key_of_task(job, settings, name) for name in settings.calibrators}
                for job in trainings
            }
        except EvenoddsError as error:
            plan.jobs.append(PlannedJob(point, fault=str(error)))
            continue
        plan.jobs.append(PlannedJob(point, settings, keys))
        for job in trainings:
            batch = plan.work.setdefault(f"{job.name} {job.key}", Batch(job, []))
            for name, key in keys[job.name].items():
                if key not in known:
                    known.add(key)
                    batch.tasks.append(Task(key, settings, name))
    return plan


def _check_own(settings: Settings, faults: dict[str, str | None]) -> None:
    """Build the user's calibrators before anything trains, and each set of them only once."""
    if (key := repr(settings.calibrators)) not in faults:
        try:
            check_calibrators(settings)
            faults[key] = None
        except EvenoddsError as error:
            faults[key] = str(error)
    if faults[key]:
        raise EvenoddsError(faults[key])


def key_of_task(training: Job, settings: Settings, calibrator: str) -> str:
    """A digest of all that can change its result, and of no setting that cannot."""
    entry = settings.calibrators[calibrator]
    inputs = [
        _installed_code(),
        training.key,
        repr(entry.model_dump(exclude={"scores"})),
        entry.scores.get(training.name),
        code_of(entry) if isinstance(entry, OwnCalibration) else None,
        (settings.bins, settings.strategy) if settings.uses_bins(calibrator) else None,
        settings.calibration_rows,
        settings.seed,
        settings.binning(),
    ]
    return digest(inputs)[:32]


@cache
def _installed_code() -> str:
    """By its bytes, which is quicker than following imports. Measuring again costs little."""
    files = sorted(PACKAGE.rglob("*.py"), key=lambda file: file.as_posix())
    return digest([list(map(file_digest, files)), versions(*NUMERIC)])


def list_training(plan: Plan) -> tuple[int, dict[str, str]]:
    """How many distinct models the jobs need, and the name of each that must train, by its key.

    Predictions for shifted images need the model itself, where others need only a file.
    """
    recorded = recorded_predictions()
    jobs = [batch.training for batch in plan.work.values()]
    lacking = [job.unshifted for job in jobs if job.key not in recorded and not find_model(job)]
    count = len({job.unshifted.key for job in jobs})
    return count, {job.key: job.name for job in lacking if not find_model(job)}
