"""Hydra overrides that outlast a run, so that a commit reproduces itself.

`dvc exp run -S` shows a stage only the params.yaml that it composed. So we work out overrides that
give the same file, and keep each for as long as conf/ still says what it replaced.
"""

import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import yaml

from evenodds._core import EvenoddsError, write_text
from evenodds.pipeline.composing import check_settings, compose_config, compose_values
from evenodds.pipeline.settings import MARKS, Settings
from evenodds.pipeline.workspace import CONF, MAIN, OVERRIDES, Workspace

HEADER = "# Overrides from `dvc exp run -S` that `dvc repro` keeps. Delete a line to drop it.\n"
CHOICES, LISTS = ("experiment", "dataset"), ("model", "calibrator")  # the groups in conf/
ABSENT = "(not set)"


class Override(NamedTuple):
    """One that came from EVENODDS_OVERRIDES holds for only that `one_run`."""

    set: str
    instead_of: Any = None
    one_run: bool = False

    @property
    def key(self) -> str:
        return key_of(self.set)


def key_of(override: str) -> str:
    return override.lstrip("+~").partition("=")[0]


def read_overrides() -> list[Override]:
    try:
        lines = yaml.safe_load(OVERRIDES.read_bytes()) if OVERRIDES.exists() else None
        return [Override(**line) for line in lines or []]
    except (yaml.YAMLError, TypeError):
        raise EvenoddsError(f"{OVERRIDES} is damaged. Restore it from git, or delete it.") from None


def write_overrides(overrides: list[Override]) -> None:
    """One to a line, so that git can merge two branches' lines."""
    write_text(OVERRIDES, HEADER + "".join(f"- {json.dumps(o._asdict())}\n" for o in overrides))


def from_environment() -> list[str]:
    return shlex.split(os.environ.get("EVENODDS_OVERRIDES", ""))


def kept_overrides() -> list[Override]:
    """Those of the file that no edit of conf/ has overtaken."""
    kept: list[Override] = []
    lasting = {each.set: each for each in read_overrides() if not each.one_run}
    keys = [each.key for each in lasting.values()]
    if twice := [text for text, each in lasting.items() if keys.count(each.key) > 1]:
        raise EvenoddsError(
            f"{OVERRIDES} has {' and '.join(twice)}, as after a merge. Delete the line that you "
            "do not want."
        )
    for override in lasting.values():
        before = [each.set for each in kept]
        if _setting(before, override.key) == override.instead_of:
            with suppress(EvenoddsError):  # it may name a file that has gone
                compose_config([*before, override.set])
                kept.append(override)
    return kept


def overrides_of(workspace: Workspace, *, as_last_run: bool = False) -> list[str]:
    """What the next `dvc repro` will apply, or with `as_last_run` also the last one's own."""
    if workspace.name:
        return [f"experiment={workspace.name}", *from_environment()]
    last = [each.set for each in read_overrides() if each.one_run and as_last_run]
    return [each.set for each in kept_overrides()] + (from_environment() or last)


def current_settings(workspace: Workspace = MAIN, *, as_last_run: bool = False) -> Settings:
    return check_settings(compose_values(overrides_of(workspace, as_last_run=as_last_run)))


def infer_overrides(wanted: dict[str, Any]) -> list[Override]:
    """Overrides that turn conf/ into these values. Whole files come first, so edits still count."""
    found: list[str] = []

    def distance(*more: str) -> float:
        with suppress(EvenoddsError):
            return len(list(_differences(compose_values([*found, *more]), wanted)))
        return float("inf")

    options = [f"{g}={file.stem}" for g in CHOICES for file in sorted(CONF.glob(f"{g}/*.yaml"))]
    while (
        options and (now := distance()) > 1 and distance(best := min(options, key=distance)) < now
    ):
        found.append(best)
        options = [option for option in options if key_of(option) != key_of(best)]
    for group in LISTS:
        if (names := _members(wanted, group)) != _setting(found, group):
            found.append(f"{group}=[{','.join(names)}]")
    # One at a time and the shallowest first, since others may only refer to it.
    while differences := list(_differences(compose_values(found), wanted)):
        if (override := min(differences, key=lambda each: key_of(each).count("."))) in found:
            raise EvenoddsError(f"The override {override} cannot be kept. Set it in conf/ instead.")
        found.append(override)
    return [Override(each, _setting(found[:at], key_of(each))) for at, each in enumerate(found)]


def _setting(overrides: list[str], key: str) -> Any:
    """What conf/ with these overrides says for a key or a group, as JSON would hold it."""
    if key in CHOICES:
        return compose_config(overrides, with_hydra=True).hydra.runtime.choices.get(key)
    value = compose_values(overrides)
    if key in LISTS:
        return _members(value, key)
    for part in key.split("."):
        value = value.get(part, ABSENT) if isinstance(value, dict) else ABSENT
    return json.dumps(value) if isinstance(value, dict | list | float) else value


def _members(values: dict[str, Any], group: str) -> list[str]:
    """The group's files that were chosen. A preset may also set single keys of other entries."""
    entries = values.get(f"{group}s", {})
    return [
        name
        for name, entry in entries.items()
        if MARKS[group] & set(entry) and (CONF / group / f"{name}.yaml").exists()
    ]


def _differences(given: dict[str, Any], wanted: dict[str, Any], prefix: str = "") -> Iterator[str]:
    for name in given | wanted:
        key, old, new = f"{prefix}{name}", given.get(name), wanted.get(name)
        if name not in wanted:
            yield f"~{key}"
        elif name not in given:
            yield f"+{key}={_literal(new)}"
        elif _is_section(old) and _is_section(new):
            yield from _differences(given[name], wanted[name], f"{key}.")
        elif _literal(old) != _literal(new):
            yield f"{key}={_literal(new)}"


def _is_section(value: object) -> bool:
    return isinstance(value, dict) and all(str(key).isidentifier() for key in value)


def _literal(value: Any) -> str:
    """A value in Hydra's grammar."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_literal(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return f"[{','.join(map(_literal, value))}]"
    if not isinstance(value, str):
        return json.dumps(value)
    is_plain = re.fullmatch(r"(?i)(?!(true|false|null|inf|nan)$)[a-z_][\w./-]*", value, re.ASCII)
    return value if is_plain else "'{}'".format(value.replace("'", r"\'"))
