"""Images in IDX files: from a folder or a mirror, always against their checksums."""

import gzip
import hashlib
import sys
import zlib
from pathlib import Path

import numpy as np
import polars as pl

from evenodds._core import EvenoddsError, replacing
from evenodds.pipeline.data.features import DIGIT, LABEL, Fetched
from evenodds.pipeline.data.settings import Idx

SIDE = 28
MAX_BYTES = 100_000_000
TIMEOUT_SECONDS = 20


def read(settings: Idx, downloads: Path) -> Fetched:
    """The training images followed by the test images, one column for each pixel."""

    def both(kind: str, header: int) -> np.ndarray:
        parts = [
            _content(f"{part}-{kind}-ubyte", settings, downloads) for part in ("train", "t10k")
        ]
        return np.concatenate([np.frombuffer(part, np.uint8, offset=header) for part in parts])

    pixels = both("images-idx3", 16).reshape(-1, SIDE * SIDE)
    digits = pl.Series(DIGIT, both("labels-idx1", 8))
    names = [f"pixel{number}" for number in range(SIDE * SIDE)]
    table = pl.from_numpy(pixels, names, orient="row")
    table = table.with_columns(digits.is_in(settings.positive).alias(LABEL), digits)
    if settings.negative:
        table = table.filter(digits.is_in(settings.positive + settings.negative))
    return Fetched(table)


def _content(name: str, settings: Idx, downloads: Path) -> bytes:
    if name not in settings.checksums:
        raise EvenoddsError(f"dataset.checksums lacks {name}. Add its SHA-256, decompressed.")
    checksum = settings.checksums[name]
    if settings.folder and (local := Path(settings.folder, f"{name}.gz")).exists():
        if (content := _verified(local, checksum)) is None:
            raise EvenoddsError(
                f"{local} is damaged: it does not match its checksum. "
                "Restore it, or delete it to download a fresh copy."
            )
        return content

    kept = downloads / f"{checksum}.gz"
    failures = []
    for mirror in settings.mirrors:
        if kept.exists() and (content := _verified(kept, checksum)):
            return content
        url = f"{mirror.rstrip('/')}/{name}.gz"
        try:
            return _download(url, kept, checksum)
        except (OSError, ValueError) as error:
            failures.append(f"\n  {url}: {error}")
    raise EvenoddsError(
        f"{name}.gz is not in the folder {settings.folder!r}, and no mirror has a sound copy. "
        f"Set dataset.folder to a folder that holds it.{''.join(failures)}"
    )


def _download(url: str, path: Path, checksum: str) -> bytes:
    import pooch

    with replacing(path) as scratch:
        downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=TIMEOUT_SECONDS)
        downloader(url, str(scratch), None)
        if (content := _verified(scratch, checksum)) is None:
            raise ValueError("the file does not match its checksum")
    return content


def _verified(path: Path, checksum: str) -> bytes | None:
    """Checksums are of the content, since mirrors compress it differently."""
    try:
        with gzip.open(path) as stream:
            content = stream.read(MAX_BYTES)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return None
    return content if hashlib.sha256(content).hexdigest() == checksum else None
