"""Trained models, kept by their job's key. The pipelines and sweeps share them."""

import platform
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from evenodds._core import EvenoddsError, file_digest, write_json
from evenodds.pipeline.training.jobs import Job
from evenodds.pipeline.workspace import MAIN, MODELS, STUDIES, store

MANIFEST = "manifest.json"


class Manifest(BaseModel):
    key: str
    library: str
    files: dict[str, str]
    processor: str = "unknown"


def entry_of(key: str) -> Path:
    return store() / "models" / key


def read_manifest(folder: Path, key: str | None = None) -> Manifest | None:
    """The manifest of a model's folder, if its files are whole and it has that key."""
    with suppress(OSError, ValueError):
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
        if key in (None, manifest.key) and manifest.files == _digests(folder):
            return manifest
    return None


def model_folders(key: str) -> list[Path]:
    """Where that model may be. The pipelines' outputs count, so that `dvc pull` saves training."""
    return [entry_of(key), *MAIN.data.glob(f"{MODELS}/*"), *STUDIES.glob(f"*/{MODELS}/*")]


def find_model(job: Job) -> Path | None:
    return next((folder for folder, _ in _whole_models(job)), None)


def require_model(job: Job) -> tuple[Path, Manifest]:
    """The folder and the manifest of a model that has just been trained, or found."""
    if (found := next(_whole_models(job), None)) is None:
        raise EvenoddsError(f"The model {job.name} has gone from the store. Run this again.")
    return found


def _whole_models(job: Job) -> Iterator[tuple[Path, Manifest]]:
    for folder in model_folders(job.key):
        if manifest := read_manifest(folder, job.key):
            yield folder, manifest


def seal(job: Job, folder: Path) -> None:
    manifest = Manifest(
        key=job.key, library=job.recipe["library"], files=_digests(folder), processor=_processor()
    )
    write_json(folder / MANIFEST, manifest.model_dump())


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(f for f in folder.rglob("*") if f.is_file() and f.name != MANIFEST)
    return {file.relative_to(folder).as_posix(): file_digest(file) for file in files}


def _processor() -> str:
    import numpy as np

    name = platform.processor()
    with suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        name = next(line.partition(": ")[2] for line in lines if line.startswith("model name"))
    extensions = np.show_config("dicts")["SIMD Extensions"].get("found", [])
    return " ".join(filter(None, [name, platform.machine(), *extensions]))
