"""Stage: params.yaml from conf/, and fingerprints of what DVC cannot see by itself."""

import json
import os
import sys
from contextlib import suppress

import yaml
from omegaconf import OmegaConf

from evenodds._core import remove, write_json, write_text
from evenodds.pipeline import (
    MAIN,
    OVERRIDES,
    Override,
    Workspace,
    check_calibrators,
    check_estimators,
    check_pipeline_file,
    check_settings,
    compose_values,
    dataset_key,
    fingerprints_of,
    from_environment,
    infer_overrides,
    kept_overrides,
    overrides_of,
    pull_table,
    read_overrides,
    write_overrides,
)
from evenodds.studies import study_of


def run(workspace: Workspace) -> None:
    check_pipeline_file()
    before = None
    with suppress(OSError, yaml.YAMLError):
        before = yaml.safe_load(workspace.params.read_bytes())
    if workspace != MAIN:
        overrides = [Override(each) for each in overrides_of(workspace)]
    elif "DVC_EXP_NAME" in os.environ and before:  # DVC has composed params.yaml, with its -S
        check_settings(before)
        overrides = infer_overrides(before)
    else:
        overrides = kept_overrides() + [Override(each, one_run=True) for each in from_environment()]
    values = compose_values([each.set for each in overrides])
    settings = check_settings(values)
    study = study_of(settings, workspace)
    pull_table(settings.dataset)
    check_estimators(settings)
    check_calibrators(settings)

    write_json(workspace.fingerprints, fingerprints_of(settings, study.quoted()))
    if json.dumps(values) != json.dumps(before):  # the order of the models counts too
        write_text(workspace.params, OmegaConf.to_yaml(values))
    if workspace == MAIN:
        _announce(overrides)
        write_overrides(overrides)
        source = {"settings": settings.dataset.model_dump(), "key": dataset_key(settings.dataset)}
        write_json(workspace.data / "source.json", source)
    for folder in (workspace.data, workspace.reports):  # a killed stage may have left some
        for partial in [*folder.glob(".partial-*"), *folder.glob("models/.partial-*")]:
            remove(partial)


def _announce(overrides: list[Override]) -> None:
    now = [each.set for each in overrides]
    if ended := [each.set for each in read_overrides() if each.set not in now]:
        print(f"Overrides no longer in force: {' '.join(ended)}", file=sys.stderr)
    if kept := [each.set for each in overrides if not each.one_run]:
        print(
            f"Overrides in force: {' '.join(kept)} (to drop them: rm {OVERRIDES})", file=sys.stderr
        )
