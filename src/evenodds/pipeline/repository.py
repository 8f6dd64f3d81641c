"""Git, where there is one."""

import io
import subprocess
import tarfile
from pathlib import Path


def git(*arguments: str) -> bytes | None:
    """Git's output, or None if it fails or is not there."""
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def extract(commit: str, folder: Path, *paths: Path) -> bool:
    """Copy those paths of a commit, or all below this folder. Return whether it has them."""
    if content := git("archive", commit, "--", *map(str, paths)):
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            archive.extractall(folder, filter="data")
    return bool(content)
