"""Trained models, kept by the digest of all that made them. The pipeline and sweeps share them."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from evenodds._core import digest, file_digest, read_json, write_json
from evenodds.pipeline.fingerprints import model_fingerprint
from evenodds.pipeline.paths import DATASET, SPLIT, model_folder, store
from evenodds.pipeline.settings import Settings

MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Job:
    """One model to train on the data set and split in the folder `data`."""

    name: str
    recipe: dict[str, Any]
    seed: int
    data: Path
    data_digest: str

    @cached_property
    def key(self) -> str:
        return digest([model_fingerprint(self.recipe), self.seed, self.data_digest])[:32]

    @property
    def entry(self) -> Path:
        return store() / "models" / self.key

    def find(self, since: float | None = None) -> Path | None:
        """A whole copy of this job's results, if need be one that was trained `since` then.

        The pipeline's own output counts, so a clone that ran `dvc pull` trains nothing.
        """
        for folder in [self.entry] if since else [self.entry, model_folder(self.name)]:
            try:
                is_recent = (folder / MANIFEST).stat().st_mtime >= (since or 0)
                manifest = read_json(folder / MANIFEST)
                if is_recent and manifest["key"] == self.key and manifest == self._manifest(folder):
                    return folder
            except (OSError, ValueError, KeyError):
                continue
        return None

    def seal(self, folder: Path) -> None:
        write_json(folder / MANIFEST, self._manifest(folder))

    def _manifest(self, folder: Path) -> dict[str, Any]:
        files = sorted(f for f in folder.rglob("*") if f.is_file() and f.name != MANIFEST)
        digests = {file.relative_to(folder).as_posix(): file_digest(file) for file in files}
        return {"key": self.key, "library": self.recipe["library"], "files": digests}


def digest_of_data(data: Path) -> str:
    return digest([file_digest(data / DATASET), file_digest(data / SPLIT)])


def jobs_of(settings: Settings, data: Path, data_digest: str) -> list[Job]:
    return [
        Job(name, model.recipe(), settings.seed, data.resolve(), data_digest)
        for name, model in settings.models.items()
    ]
