"""A command's output file, which leaves nothing behind even if the process is killed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from evenodds._core import replacing

DESCRIPTORS = "/proc/self/fd"


@contextmanager
def creating(path: Path, *, overwrite: bool) -> Iterator[IO[bytes]]:
    """On Linux the file has no name until it is whole. Elsewhere it has a hidden one."""
    with replacing(path, overwrite=overwrite) as scratch:
        nameless = _open_nameless(scratch.parent)
        with scratch.open("wb") if nameless is None else open(nameless, "wb") as stream:
            yield stream
            if nameless is not None:
                stream.flush()
                os.fsync(nameless)  # the slow step, so it comes before there is a name to leave
                # Given a folder, `link` follows the descriptor to its file.
                os.link(f"{DESCRIPTORS}/{nameless}", scratch, src_dir_fd=nameless)


def _open_nameless(folder: Path) -> int | None:
    if not (hasattr(os, "O_TMPFILE") and os.path.isdir(DESCRIPTORS)):
        return None
    try:
        return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o666)
    except OSError:  # not every file system has them
        return None
