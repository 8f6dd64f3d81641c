"""What made a report. It holds no date, commit or path, so that a rerun gives the same bytes."""

from pathlib import Path
from typing import Any

from evenodds._core import digest, file_digest, read_json
from evenodds.pipeline import fingerprints
from evenodds.pipeline.paths import DATA, DATASET, NAIVE_BAYES, SEEDS
from evenodds.pipeline.results.files import PROVENANCE
from evenodds.pipeline.settings import Settings
from evenodds.studies import BAYES

# All but sweeps and the command line.
REPORT_CODE = (
    *("_labels.py", "calibration", "metrics", "models", "datasets", "reporting"),
    *("workspace", "training", "analysis", "paper", "stages"),
)
SEEDS_CODE = (
    *("calibration", "metrics", "analysis/calibrating.py", "analysis/evaluating.py"),
    *("analysis/exploring.py", "analysis/claims.py", "analysis/results.py", "stages/seeds.py"),
)
NAIVE_BAYES_CODE = ("analysis/naive_bayes.py", "stages/naive_bayes.py")


def _inputs_digest(settings: Settings, models: list[str], *more: object) -> str:
    trained = {
        name: fingerprints.model_fingerprint(model.recipe())
        for name, model in settings.models.items()
        if name in models
    }
    return digest([fingerprints.data_fingerprint(settings), trained, *more])[:16]


def seeds_inputs(settings: Settings) -> str:
    """The digest of the settings, code and versions that results over several seeds depend on."""
    analysis = {"calibrators", "bins", "strategy", "calibration_rows", "draws"}
    code = fingerprints.code_digest(*SEEDS_CODE)
    return _inputs_digest(
        settings, list(settings.models), settings.model_dump(include=analysis), code
    )


def naive_bayes_inputs(settings: Settings) -> str:
    return _inputs_digest(settings, [BAYES], fingerprints.code_digest(*NAIVE_BAYES_CODE))


def _inputs(settings: Settings) -> dict[str, Any]:
    """What can be checked without running anything."""
    recipes = [model.recipe() for model in settings.models.values()]
    libraries = [name for recipe in recipes for name in fingerprints.LIBRARIES[recipe["library"]]]
    names = sorted({*fingerprints.TOOLS, "matplotlib", *fingerprints.NUMERIC, *libraries})
    return {
        "settings": settings.model_dump(),
        "versions": {name: fingerprints.version(name) for name in names},
        "code": fingerprints.code_digest(*REPORT_CODE)[:16],
        "models": digest(list(map(fingerprints.model_fingerprint, recipes)))[:16],
        "source": fingerprints.source_fingerprint(settings.dataset)[:16],
        "companions": fingerprints.companions(settings),
    }


def provenance(settings: Settings) -> dict[str, Any]:
    return _inputs(settings) | {"dataset": file_digest(DATA / DATASET)}


def file_digests(reports: Path) -> dict[str, str]:
    files = [*reports.glob("*.*"), *reports.glob("figures/*.png")]
    own = sorted(set(files) - {reports / PROVENANCE, SEEDS, NAIVE_BAYES})
    names = {file.relative_to(reports).as_posix(): file for file in own}
    return {name: file_digest(file)[:16] for name, file in names.items() if name[0] != "."}


def stale_parts(settings: Settings) -> list[str]:
    reports = Path(settings.reports)
    try:
        record = read_json(reports / PROVENANCE)
    except (OSError, ValueError):
        return [PROVENANCE]
    current = _inputs(settings) | {"files": file_digests(reports)}
    return [part for part, value in current.items() if record.get(part) != value]
