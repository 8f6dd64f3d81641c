"""Git, where there is one."""

import io
import subprocess
import tarfile
from pathlib import Path


def git(*arguments: str, given: bytes | None = None) -> bytes | None:
    """Git's output, or None if it fails or is not there. `given` is its standard input."""
    try:
        done = subprocess.run(["git", *arguments], input=given, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return done.stdout


def extract(commit: str, folder: Path, *paths: Path) -> bool:
    """Copy those paths of a commit, or all below this folder. Return whether it has them."""
    if content := git("archive", commit, "--", *map(str, paths)):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            archive.extractall(folder, filter="data")
    return bool(content)
