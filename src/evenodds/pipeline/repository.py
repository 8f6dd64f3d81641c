"""Git, where there is one."""

import subprocess


def git(*arguments: str) -> bytes | None:
    """Git's output, or None if it fails or is not there."""
    try:
        return subprocess.run(["git", *arguments], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None
