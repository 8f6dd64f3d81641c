"""fingerprints.json: for each stage, a digest of what DVC cannot see by itself.

That is the code that the stage can reach, installed versions, and the user's data file.
"""

from evenodds._core import digest
from evenodds.pipeline.code import code_digest
from evenodds.pipeline.data.keys import COSMETIC
from evenodds.pipeline.libraries import NUMERIC, Dependencies, dependencies_of, version, versions
from evenodds.pipeline.settings import OwnCalibration, Settings
from evenodds.pipeline.training.jobs import jobs_key, jobs_of

DRAWING = ("matplotlib", "pillow")
ANALYSIS = ("calibrate", "evaluate", "explore", "figures", "report")


def stage_digest(stage: str, *more: object) -> str:
    libraries = versions(*NUMERIC, *(DRAWING if stage == "figures" else ()))
    return digest([code_digest(f"evenodds.stages.{stage}"), libraries, *more])[:16]


def code_of(calibrator: OwnCalibration) -> Dependencies:
    """The modules that it names, and all that they import in turn."""
    return dependencies_of({"library": "", "calibrator": calibrator.description()})


def own_code(settings: Settings) -> list[Dependencies]:
    """That of each calibrator of the user's own."""
    entries = settings.calibrators.values()
    return [code_of(entry) for entry in entries if isinstance(entry, OwnCalibration)]


def fingerprints_of(settings: Settings, quoted: object) -> dict[str, str]:
    """`quoted` stands for the results of other pipelines that the report shows."""
    trained = jobs_key(jobs_of(settings))
    order = [list(settings.models), list(settings.calibrators)]
    everything = [settings.model_dump_json(), version("evenodds"), *map(stage_digest, ANALYSIS)]
    own = own_code(settings)
    calibration = stage_digest("calibrate", trained, settings.calibration_rows, order, *own)
    return {
        "train": trained,
        "calibrate": calibration,
        "evaluate": stage_digest("evaluate", order, settings.binning()),
        "explore": stage_digest("explore", list(settings.models)),
        "figures": stage_digest("figures", settings.study, trained, calibration, quoted),
        "report": stage_digest("report", trained, quoted, everything, *own),
    }


def calibration_digest(settings: Settings, model: str) -> str:
    """All that a user can edit, and that a model's calibrated predictions depend on.

    It leaves out evenodds and the libraries that it needs itself, so that a saved model survives
    an upgrade; and the content of the data file, so that predicting does without that file.
    """
    (job,) = (job for job in jobs_of(settings) if job.name == model)
    own = settings.model_dump(include={"calibrators", "bins", "strategy", "calibration_rows"})
    dataset = settings.dataset.model_dump(exclude=COSMETIC, exclude_defaults=True)
    needed = dependencies_of(job.recipe)
    foreign = {name: found for name, found in needed.versions.items() if name not in NUMERIC}
    calibrators = [
        {name: found for name, found in each.modules.items() if name != "evenodds"}
        for each in own_code(settings)
    ]
    return digest([own, dataset, job.inputs["settings"], needed.modules, foreign, *calibrators])[
        :16
    ]
