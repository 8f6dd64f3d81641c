"""A reports folder as the workspace, a commit or a DVC experiment holds it."""

from pathlib import Path
from typing import NamedTuple, Self

import polars as pl

from evenodds._core import EvenoddsError
from evenodds.pipeline.repository import git
from evenodds.pipeline.results.files import PROVENANCE, Results
from evenodds.pipeline.results.provenance import Provenance

WORKSPACE = "workspace"


def find_commit(name: str) -> str:
    if git("rev-parse", "--git-dir") is None:
        raise EvenoddsError("This is not a git repository. Run this in a study that git tracks.")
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
            f"{name!r} is not a revision or a DVC experiment. See `git log` and `dvc exp list -A`."
        )
    return matches.pop()


class Revision(NamedTuple):
    name: str
    results: Results
    provenance: Provenance

    @classmethod
    def read(cls, name: str, folder: str) -> Self:
        commit = None if name == WORKSPACE else find_commit(name)

        def content(file: str) -> bytes:
            path = Path(folder, file)
            if commit is None:
                found = path.read_bytes() if path.exists() else None
            else:
                found = git("cat-file", "blob", f"{commit}:./{path.as_posix()}")
            if found is None:
                raise EvenoddsError(
                    f"{name} has no reports ({path.as_posix()} is missing). Run `dvc repro` and "
                    "commit its reports, or choose another revision."
                )
            return found

        try:
            return cls(
                name, Results.read(content), Provenance.model_validate_json(content(PROVENANCE))
            )
        except EvenoddsError:
            raise
        except (ValueError, KeyError, pl.exceptions.PolarsError) as error:
            cause = str(error).partition("\n")[0]
            raise EvenoddsError(
                f"The reports of {name} are damaged ({cause}). Run `dvc repro`."
            ) from None
