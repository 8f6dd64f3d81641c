"""Stage: params.yaml from conf/, and fingerprints of what DVC cannot see by itself."""

import os
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from omegaconf import OmegaConf

from evenodds._errors import EvenoddsError
from evenodds._files import read_json, remove, write_json, write_text
from evenodds.stages import _fingerprints as fingerprints
from evenodds.stages._hydra import checked, composed
from evenodds.stages._settings import (
    FINGERPRINTS,
    PARAMS,
    Settings,
    model_folder,
    predictions_path,
    read_params,
)
from evenodds.stages._store import MANIFEST


def run(*overrides: str) -> None:
    before = _previous()
    # `dvc exp run` has composed params.yaml already, with its own overrides.
    is_experiment = "DVC_EXP_NAME" in os.environ
    extra = shlex.split(os.environ.get("EVENODDS_OVERRIDES", ""))
    values = before if is_experiment else composed([*extra, *overrides])
    settings = checked(values)
    current = _fingerprints(settings)
    _check_estimators(settings, current)
    write_json(FINGERPRINTS, current)
    if values != before:
        write_text(PARAMS, OmegaConf.to_yaml(values))
    if "DVC_STAGE" in os.environ and before:
        _clear_litter(settings)
        _reconcile(before, settings)


def _previous() -> Any:
    with suppress(OSError, yaml.YAMLError):
        return read_params()
    return None


def _clear_litter(settings: Settings) -> None:
    """Remove what a killed stage was writing, and the outputs of models no longer in use."""
    for folder in ("data", "data/*", "reports", "reports/*"):
        for path in Path().glob(f"{folder}/.partial-*"):
            remove(path)
    for manifest in list(Path().glob(str(model_folder("*") / MANIFEST))):
        if (name := manifest.parent.name) not in settings.models:
            remove(predictions_path(name))
            remove(manifest.parent)


def _fingerprints(settings: Settings) -> dict[str, Any]:
    packages = {name: fingerprints.version(name) for name in (*fingerprints.NUMERIC, "matplotlib")}
    if Path("src/evenodds").resolve() != fingerprints.PACKAGE.resolve():
        packages["evenodds"] = fingerprints.code_digest(".")[:16]
    return {
        "packages": packages,
        "tools": {name: fingerprints.version(name) for name in fingerprints.TOOLS},
        "source": fingerprints.source_fingerprint(settings.dataset)[:16],
        "trained": {
            name: fingerprints.model_fingerprint(model.recipe())[:16]
            for name, model in settings.models.items()
        },
        "companions": fingerprints.companions(settings),
    }


def _check_estimators(settings: Settings, current: dict[str, Any]) -> None:
    """Build each new or changed model now, so that a misspelt parameter costs no training."""
    known = []
    with suppress(OSError, ValueError, KeyError):
        known = list(read_json(FINGERPRINTS)["trained"].values())
    for name, model in settings.models.items():
        if current["trained"][name] not in known:
            from evenodds.stages._quiet import quiet_adapter_class

            kind = quiet_adapter_class(model.library)
            try:
                kind.build(model.recipe(), settings.seed)
            except Exception as error:
                raise EvenoddsError(f"Correct models.{name} in conf/: {error}") from error


def _reconcile(before: dict[str, Any], settings: Settings) -> None:
    """DVC drew up its list of stages from the old params.yaml, before this stage began."""
    dropped = before["models"].keys() - settings.models.keys()
    added = settings.models.keys() - before["models"].keys()
    if dropped or before["reports"] != settings.reports:
        raise EvenoddsError(
            "The pipeline's stages have changed, and DVC has already read the old ones. "
            "params.yaml is now up to date: run the same command again."
        )
    if added:
        from evenodds.stages._prepare import prepared_jobs
        from evenodds.stages._trainer import cores, trained
        from evenodds.stages.train import publish

        jobs = [job for job in prepared_jobs(settings) if job.name in added]
        for job, results in zip(jobs, trained(jobs, at_once=cores()), strict=True):
            publish(job.name, results)
        print(
            f"The next `dvc repro` records {', '.join(sorted(added))} in dvc.lock.", file=sys.stderr
        )
