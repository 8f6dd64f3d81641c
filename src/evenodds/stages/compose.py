"""Stage: params.yaml from conf/, and fingerprints of what DVC cannot see by itself."""

import os
import shlex
from contextlib import suppress
from typing import Any

import yaml
from omegaconf import OmegaConf

from evenodds._core import EvenoddsError, read_json, write_json, write_text
from evenodds.pipeline import (
    DROPPED,
    FINGERPRINTS,
    PARAMS,
    Settings,
    checked,
    composed,
    fingerprints_of,
    read_params,
)
from evenodds.stages._lag import catch_up
from evenodds.stages._litter import clear_litter


def run() -> None:
    before: Any = None
    with suppress(OSError, yaml.YAMLError):
        before = read_params()
    # `dvc exp run` has composed params.yaml already, with its own overrides.
    is_experiment = "DVC_EXP_NAME" in os.environ
    overrides = shlex.split(os.environ.get("EVENODDS_OVERRIDES", ""))
    values = before if is_experiment else composed(overrides)
    settings = checked(values)
    current = fingerprints_of(settings)
    _check_estimators(settings, current["trained"])
    in_dvc = "DVC_STAGE" in os.environ and before
    if in_dvc:
        current["trained"] |= {n: DROPPED for n in before["models"] if n not in settings.models}
    write_json(FINGERPRINTS, current)
    if values != before:
        write_text(PARAMS, OmegaConf.to_yaml(values))
    if in_dvc:
        clear_litter(settings)
        catch_up(before, settings)


def _check_estimators(settings: Settings, fingerprints: dict[str, Any]) -> None:
    """Build each new or changed model now, so that a misspelt parameter costs no training."""
    known = []
    with suppress(OSError, ValueError, KeyError):
        known = list(read_json(FINGERPRINTS)["trained"].values())
    for name, model in settings.models.items():
        if fingerprints[name] not in known:
            from evenodds.pipeline import quiet_adapter_class

            kind = quiet_adapter_class(model.library)
            try:
                kind.build(model.recipe(), settings.seed)
            except Exception as error:
                raise EvenoddsError(f"Correct models.{name} in conf/: {error}") from error
