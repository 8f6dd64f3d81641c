"""Digests of all that decides a data set and its rows. They need no data to be read."""

from functools import cache
from pathlib import Path
from typing import Any

from evenodds._core import digest, file_digest
from evenodds.pipeline.code import code_digest
from evenodds.pipeline.data.settings import Dataset, DataSettings, OwnTable
from evenodds.pipeline.libraries import NUMERIC, versions

# Each has a function `read(settings, downloads)`.
READERS = {
    "idx": "evenodds.pipeline.data.idx",
    "simulated": "evenodds.pipeline.data.simulated",
    "table": "evenodds.pipeline.data.screening",
    "openml": "evenodds.pipeline.data.screening",
}
# The checksums settle which images are read, wherever they come from.
COSMETIC = {"title", "credit", "class_names", "digit_names", "folder", "mirrors"}


def source_digest(dataset: Dataset) -> str:
    """The digest of a data set's settings, and of the user's file if it has one."""
    content = None
    if isinstance(dataset, OwnTable) and (file := Path(dataset.path).resolve()).exists():
        parts = sorted(file.rglob("*")) if file.is_dir() else [file]
        content = [_digest_at(part, part.stat().st_ctime_ns) for part in parts if part.is_file()]
    return digest([dataset.model_dump(exclude=COSMETIC, exclude_defaults=True), content])


@cache
def _digest_at(file: Path, changed: int) -> str:
    return file_digest(file)


def data_code(dataset: Dataset) -> str:
    return code_digest("evenodds.pipeline.data.steps", READERS[dataset.kind])


def data_versions(dataset: Dataset) -> dict[str, str | None]:
    readers = {"table": ["fastexcel", "pyarrow"], "openml": ["pandas"]}
    return versions(*NUMERIC, *readers.get(dataset.kind, []))


def dataset_key(dataset: Dataset) -> str:
    return digest([source_digest(dataset), data_code(dataset), data_versions(dataset)])[:32]


def row_settings(settings: DataSettings, *sections: str) -> dict[str, Any]:
    return settings.model_dump(include={"seed", *sections}, exclude_defaults=True)


def rows_key(settings: DataSettings, *sections: str) -> str:
    """The key of the rows after "balance", or after "balance" and "split"."""
    return digest([dataset_key(settings.dataset), row_settings(settings, *sections)])[:32]
