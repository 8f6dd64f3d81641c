"""Refusing results that an edit has left behind."""

from pathlib import Path

from evenodds._core import EvenoddsError
from evenodds.pipeline.overrides import current_settings
from evenodds.pipeline.results.provenance import Provenance, provenance_of
from evenodds.pipeline.settings import Settings, load_settings
from evenodds.pipeline.workspace import CONF, MAIN, Workspace


def stale(workspace: Workspace, what: str) -> EvenoddsError:
    return EvenoddsError(
        f"The workspace is stale: its {what} changed after the last run. "
        f"Run `{workspace.command}` first."
    )


def require_composed(workspace: Workspace = MAIN) -> Settings:
    """The settings of the last run, which conf/ must still give."""
    settings = current_settings(workspace, as_last_run=True)
    if settings != load_settings(workspace):
        raise stale(workspace, "settings")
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
