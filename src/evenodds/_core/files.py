"""Files that appear whole or not at all."""

import hashlib
import json
import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from evenodds._core.errors import EvenoddsError


@contextmanager
def replacing(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Yield a scratch path, for a file or a folder, that becomes `path` if nothing fails.

    A file that is replaced keeps its permissions, and a link to it stays a link. Without
    `overwrite`, a file that is there by the end is an error.
    """
    path = _follow_link(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{os.urandom(4).hex()}-{path.name[-50:]}")
    try:
        yield scratch
        if scratch.is_dir():
            remove(path)
        else:
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if not overwrite:
                _claim(path)
            elif path.is_file():
                _copy_permissions(path, scratch)
        scratch.replace(path)
    finally:
        remove(scratch)


def _follow_link(path: Path) -> Path:
    """Not to a folder, nor to a read-only file: DVC's links lead to those in its cache."""
    if not path.is_symlink():
        return path
    if path.exists() and not (path.is_file() and path.stat().st_mode & stat.S_IWUSR):
        return path
    return Path(os.path.realpath(path))


def _claim(path: Path) -> None:
    """Of two processes that try at once, only one can create the file."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise EvenoddsError(
            f"{path} appeared while this command ran, and is left as it is. Choose another name, "
            "or add --force to replace it."
        ) from None


def _copy_permissions(old: Path, new: Path) -> None:
    status = old.stat()
    if hasattr(os, "chown"):
        for owner in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):  # only root can give a file away
                os.chown(new, *owner)
    with suppress(OSError):  # some file systems have no modes
        new.chmod(stat.S_IMODE(status.st_mode))


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def write_text(path: Path, text: str, *, overwrite: bool = True) -> None:
    with replacing(path, overwrite=overwrite) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, content: object) -> None:
    """Indented, but with each list of numbers on one line."""
    text = json.dumps(content, indent=1, allow_nan=False)
    write_text(path, re.sub(r"\n +(?=[-\d])|(?<=\d)\n *(?=\])", "", text) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def file_digest(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def digest(content: object) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
