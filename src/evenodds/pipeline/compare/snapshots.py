"""A study's files as the workspace, a commit or a DVC experiment holds them."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from evenodds._core import EvenoddsError
from evenodds.pipeline.repository import git


def require_repository() -> None:
    if git("rev-parse", "--git-dir") is None:
        raise EvenoddsError("This is not a git repository. Run this in a study that git tracks.")
    if not git("rev-list", "--all", "--max-count=1"):
        raise EvenoddsError("There is no commit yet. Run `dvc repro`, and commit its results.")


def find_commit(name: str) -> str:
    require_repository()
    if found := git("rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
        return found.decode().strip()
    listing = git("for-each-ref", "--format=%(objectname) %(refname)", "refs/exps") or b""
    matches = {
        line.split()[0] for line in listing.decode().splitlines() if line.endswith(f"/{name}")
    }
    if len(matches) > 1:
        raise EvenoddsError(
            f"Several experiments are named {name!r}. Give one of {sorted(matches)}."
        )
    if not matches:
        raise EvenoddsError(
            f"{name!r} is not a revision, a DVC experiment or the folder of a sweep's job. "
            "See `git log` and `dvc exp list -A`; a job's folder is like sweeps/TIME/0."
        )
    return matches.pop()


def as_git_path(path: Path) -> str:
    """Git takes a path from the top of the repository, unless it starts with a dot."""
    return f"./{Path(os.path.relpath(path)).as_posix()}"


class Snapshot(NamedTuple):
    """Without a commit, it is the files on disk."""

    commit: str | None = None

    def read(self, paths: Sequence[Path]) -> dict[Path, bytes]:
        """The content of those files that exist. One call of git reads them all."""
        if self.commit is None or not paths:
            return {path: path.read_bytes() for path in paths if path.is_file()}
        wanted = "".join(f"{self.commit}:{as_git_path(path)}\n" for path in paths)
        answer = io.BytesIO(git("cat-file", "--batch", given=os.fsencode(wanted)) or b"")
        found = {}
        for path in paths:
            # A header ends in the size of the content that follows, or else in "missing".
            if (size := answer.readline().rpartition(b" ")[2].strip()).isdigit():
                found[path] = answer.read(int(size) + 1)[:-1]
        return found

    def find(self, folder: Path, name: str) -> list[Path]:
        """The files of that name, at any depth below a folder."""
        if self.commit is None:
            return sorted(folder.rglob(name))
        listing = git("ls-tree", "-r", "-z", "--name-only", self.commit, "--", as_git_path(folder))
        paths = (Path(os.fsdecode(each)) for each in (listing or b"").split(b"\0"))
        return [path for path in paths if path.name == name]
