"""What made a report. It holds no date, commit or path, so that a rerun gives the same bytes."""

from pathlib import Path
from typing import Any

from evenodds._files import digest, file_digest, read_json
from evenodds.stages import _fingerprints as fingerprints
from evenodds.stages._results import PROVENANCE
from evenodds.stages._settings import DATA, DATASET, NAIVE_BAYES, SEEDS, Settings


def code_digest() -> str:
    """All code that a report can depend on: everything but the command line."""
    parts = ("_labels.py", "calibration", "metrics", "models", "datasets", "reporting", "stages")
    return fingerprints.code_digest(*parts)[:16]


def replicated_settings(settings: Settings) -> str:
    """The digest of the settings that results over several seeds depend on."""
    calibration = {"calibrators", "bins", "strategy", "calibration_rows", "draws"}
    return digest([settings.training(), settings.model_dump(include=calibration)])[:16]


def naive_bayes_settings(settings: Settings) -> str:
    training = settings.training()
    return digest(training | {"models": training["models"].get("h2o_naive_bayes")})[:16]


def _inputs(settings: Settings) -> dict[str, Any]:
    """What can be checked without running anything."""
    recipes = [model.recipe() for model in settings.models.values()]
    libraries = [name for recipe in recipes for name in fingerprints.LIBRARIES[recipe["library"]]]
    names = sorted({*fingerprints.TOOLS, "matplotlib", *fingerprints.NUMERIC, *libraries})
    return {
        "settings": settings.model_dump(),
        "versions": {name: fingerprints.version(name) for name in names},
        "code": code_digest(),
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
