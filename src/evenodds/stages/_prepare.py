"""The first three stages, run outside the workspace's own data folder."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from evenodds._core import digest, read_json, replacing, write_json
from evenodds.models import fetch
from evenodds.pipeline import (
    MANIFEST,
    Job,
    Settings,
    balance,
    data_fingerprint,
    digest_of_data,
    jobs_of,
    split,
    store,
)


def prepared_jobs(settings: Settings) -> list[Job]:
    """The settings' training jobs, with their data in the store."""
    key = digest([data_fingerprint(settings), settings.seed])
    folder = store() / "data" / key[:32]
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not (data_digest := _digest_if_whole(folder)):
            with replacing(folder) as scratch:
                for stage in (fetch, balance, split):
                    stage.run(settings, scratch)
                write_json(scratch / MANIFEST, data_digest := digest_of_data(scratch))
    return jobs_of(settings, folder, data_digest)


def _digest_if_whole(folder: Path) -> str | None:
    with suppress(OSError, ValueError):
        if read_json(folder / MANIFEST) == (found := digest_of_data(folder)):
            return found
    return None
