"""The first three stages, run outside the workspace's own data folder."""

from pathlib import Path

from filelock import FileLock

from evenodds._files import digest, read_json, replacing, write_json
from evenodds.stages import balance, fetch, split
from evenodds.stages._fingerprints import NUMERIC, code_digest, source_fingerprint, version
from evenodds.stages._settings import Settings
from evenodds.stages._store import MANIFEST, Job, digest_of_data, jobs_of
from evenodds.stages._workspace import store

CODE = (
    "_labels.py",
    "datasets",
    "models/_adapter.py",
    "stages/fetch.py",
    "stages/balance.py",
    "stages/split.py",
)


def prepared_jobs(settings: Settings) -> list[Job]:
    """The settings' training jobs, with their data in the store."""
    key = digest(
        [
            settings.model_dump(include={"dataset", "balance", "split", "seed"}),
            source_fingerprint(settings.dataset),
            code_digest(*CODE),
            [version(name) for name in NUMERIC],
        ]
    )
    folder = store() / "data" / key[:32]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not _is_whole(folder):
            with replacing(folder) as scratch:
                for stage in (fetch, balance, split):
                    stage.run(settings, scratch)
                write_json(scratch / MANIFEST, digest_of_data(scratch))
    return jobs_of(settings, folder)


def _is_whole(folder: Path) -> bool:
    try:
        return bool(read_json(folder / MANIFEST) == digest_of_data(folder))
    except (OSError, ValueError):
        return False
