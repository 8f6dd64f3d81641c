"""Refusing results that an edit has left behind."""

import tempfile
from contextlib import chdir
from pathlib import Path

import yaml

from evenodds._core import EvenoddsError
from evenodds.pipeline.composing import compose_values
from evenodds.pipeline.overrides import current_settings, kept_overrides, read_overrides
from evenodds.pipeline.repository import extract
from evenodds.pipeline.results.provenance import Provenance, provenance_of
from evenodds.pipeline.settings import Settings, load_settings
from evenodds.pipeline.workspace import CONF, MAIN, OVERRIDES, Workspace


def stale(workspace: Workspace, what: str) -> EvenoddsError:
    return EvenoddsError(
        f"The workspace is stale: its {what} changed after the last run. "
        f"Run `{workspace.command}` first."
    )


def require_composed(workspace: Workspace = MAIN) -> Settings:
    """The settings of the last run, which conf/ must still give."""
    settings = current_settings(workspace, as_last_run=True)
    used = load_settings(workspace)
    if changed := [name for name, value in settings if getattr(used, name) != value]:
        raise stale(workspace, f"settings ({', '.join(changed)})")
    return settings


def require_reported(reports: Path, then: Provenance) -> None:
    """Refuse a reports folder of this study that a run would change."""
    for workspace in (MAIN, Workspace(reports.name)):
        is_ours = workspace.reports.resolve() == reports.resolve()
        if is_ours and CONF.exists() and workspace.params.exists():
            now = provenance_of(require_composed(workspace))
            parts = ("settings", "dataset", "versions", "training", "code") if then.training else ()
            if changed := [part for part in parts if getattr(then, part) != getattr(now, part)]:
                raise stale(workspace, " and ".join(changed))


def require_run(name: str, commit: str) -> None:
    """Refuse a commit whose conf/ was edited after its main pipeline last ran."""
    with tempfile.TemporaryDirectory() as folder:
        if not extract(commit, Path(folder), CONF, OVERRIDES, MAIN.params):
            return  # without a record of its overrides, there is no telling
        with chdir(folder):
            overrides = kept_overrides() + [each for each in read_overrides() if each.one_run]
            wanted = compose_values([each.set for each in overrides])
            used = yaml.safe_load(MAIN.params.read_bytes())
    if changed := [key for key in wanted | used if wanted.get(key) != used.get(key)]:
        raise EvenoddsError(
            f"The reports of {name} are stale: its settings ({', '.join(changed)}) changed after "
            "its last run. Run `dvc repro` there, and commit the result."
        )
