"""The jobs that some overrides stand for, and the settings of each."""

import re
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, QuotedString
from omegaconf import DictConfig, OmegaConf

from evenodds._core import EvenoddsError, progress, say, unknown
from evenodds.pipeline.composing import (
    compose_config,
    naming_faults,
    resolve,
    without_null_deletions,
)
from evenodds.pipeline.overrides import kept_overrides, key_of
from evenodds.pipeline.workspace import CONF

MAX_JOBS = 10_000
# A YAML file lists few of a class's parameters, and building the object checks the names.
PARAMETER = re.compile(r"^(?=models\.\w+\.(estimator|fit|compile)\.|calibrators\.\w+\.)")
EVALUATION = {"evaluation_bins": "bins", "evaluation_strategy": "strategy"}  # and what each follows
JOB_NUMBER = "${hydra.job.num}"


class Choice(NamedTuple):
    """One value of one override. `is_plain` says that it only sets one number, word or null."""

    key: str
    override: str
    value: Any = None
    is_plain: bool = False

    @property
    def label(self) -> str:
        return self.override.partition("=")[2]


@dataclass(frozen=True)
class Point:
    """One job. `swept` has its value of each swept setting, as the command line spells it."""

    number: int
    overrides: list[str]
    swept: dict[str, str]
    values: dict[str, Any]
    subfolder: str


@dataclass(frozen=True)
class Grid:
    """`hydra` is the first job's own section of that name, which `for_hydra` has overridden."""

    points: list[Point]
    hydra: DictConfig
    for_hydra: list[str]
    held: dict[str, Any]

    def folder(self, name: str) -> Path:
        """The one that the command line or conf/ has chosen, or else a new one in sweeps/."""
        with naming_faults():
            chosen = str(self.hydra.sweep.dir)
        is_given = "hydra.sweep.dir" in map(key_of, self.for_hydra)
        return Path(chosen if is_given or not chosen.startswith("multirun/") else f"sweeps/{name}")


def complete_overrides(given: list[str]) -> list[str]:
    """Add those that `dvc repro` keeps, and let a parameter be set that its file does not list."""
    kept = [each.set for each in kept_overrides() if each.key not in map(key_of, given)]
    if kept:
        say(f"Overrides in force: {' '.join(kept)}")
    return [PARAMETER.sub("++", each) for each in without_null_deletions(kept + given)]


def list_choices(overrides: list[str]) -> list[list[Choice]]:
    """Each override's values. As in Hydra, the last of several overrides of one key counts."""
    for each in overrides:
        if each.endswith(","):
            raise EvenoddsError(
                f"{each} ends in a comma. List the values without spaces, as in bins=5,10."
            )
    with naming_faults():
        parsed = OverridesParser.create().parse_overrides(overrides)
        axes = {each.get_key_element(): _choices_of(each) for each in parsed}
    if prod(map(len, axes.values())) > MAX_JOBS:
        raise EvenoddsError(f"The sweep has over {MAX_JOBS:,} jobs. Sweep fewer values at a time.")
    return list(axes.values())


def _choices_of(override: Any) -> list[Choice]:
    line, element = override.input_line, override.get_key_element()
    key = key_of(element)
    if not override.is_sweep_override():
        return [_choice(key, line, override.value())]
    if not override.is_discrete_sweep() or key.startswith(("hydra.", "hydra/")):
        raise EvenoddsError(
            f"{line} cannot be swept. List a setting's values, as in bins=5,10 or bins=range(5,20)."
        )
    if isinstance(pattern := override.value(), Glob):
        labels = pattern.filter(sorted(file.stem for file in (CONF / key).glob("*.yaml")))
    else:
        labels = list(islice(override.sweep_string_iterator(), MAX_JOBS + 1))
    if not labels:
        raise EvenoddsError(f"{line} has no values, so there is nothing to run. Correct it.")
    if len(labels) > MAX_JOBS:
        return [Choice(key, line)] * len(labels)
    singles = OverridesParser.create().parse_overrides([f"{element}={each}" for each in labels])
    return [_choice(key, str(each.input_line), each.value()) for each in singles]


def _choice(key: str, line: str, value: Any) -> Choice:
    value = value.text if isinstance(value, QuotedString) else value
    is_value = bool(re.match(r"(\+\+)?(?!hydra\b)[\w.]+=", line)) and not (CONF / key).is_dir()
    return Choice(key, line, value, is_value and not isinstance(value, list | dict))


def _compose_or_suggest(overrides: list[str]) -> DictConfig:
    """Hydra would advise adding a misspelt setting with `+`, which cannot help."""
    try:
        return compose_config(overrides, with_hydra=True)
    except EvenoddsError as error:
        absent = re.search(r"Could not override '([\w.]+)'\.\nTo append", str(error))
        if absent is None or _is_for_hydra(key := absent[1]):
            raise
    others = [each for each in overrides if key_of(each) != key]
    known: Any = OmegaConf.to_container(_compose_or_suggest(others))
    path = key.split(".")
    depth = 0
    while depth < len(path) - 1 and isinstance(known.get(path[depth]), dict):
        known, depth = known[path[depth]], depth + 1
    groups = [each.name for each in sorted(CONF.iterdir()) if each.is_dir() and not depth]
    names = (".".join([*path[:depth], str(name)]) for name in (*groups, *known) if name != "hydra")
    raise unknown("setting", ".".join(path[: depth + 1]), names)


class _Composer:
    """Hydra takes a tenth of a second to compose. Jobs that differ in plain values share that."""

    def __init__(self) -> None:
        self._composed: dict[tuple[str, ...], tuple[DictConfig, dict[str, Any]]] = {}

    def compose(self, overrides: list[str]) -> tuple[DictConfig, dict[str, Any]]:
        """The configuration with Hydra's own section, and the unresolved values without it."""
        if (key := tuple(overrides)) not in self._composed:
            config = _compose_or_suggest(overrides)
            own = OmegaConf.masked_copy(config, [str(name) for name in config if name != "hydra"])
            values: Any = OmegaConf.to_container(own)
            self._composed[key] = config, values
        return self._composed[key]

    def share(self, choices: list[Choice]) -> tuple[list[str], list[Choice]]:
        """The overrides that Hydra must apply, and the plain values that can be set afterwards."""
        keys = [f"{each.key}." for each in choices]

        def stands_alone(choice: Choice) -> bool:
            own = f"{choice.key}."
            return sum(own.startswith(key) or key.startswith(own) for key in keys) == 1

        later = [each for each in choices if each.is_plain and stands_alone(each)]
        first = [each.override for each in choices if each not in later]
        values = self.compose(first)[1]
        if all(_is_settable(values, each) for each in later):
            return first, later
        return [each.override for each in choices], []

    def values_of(self, choices: list[Choice]) -> dict[str, Any]:
        first, later = self.share(choices)
        values = self.compose(first)[1]
        for choice in later:
            values = _with(values, choice.key.split("."), choice.value)
        with naming_faults():
            return dict(resolve(OmegaConf.create(values)))

    def subfolder_of(self, choices: list[Choice], number: int) -> str:
        config = self.compose([each.override for each in choices])[0].copy()
        config.hydra.job.num = number
        with naming_faults():
            return str(config.hydra.sweep.subdir)


def _is_settable(values: Any, choice: Choice) -> bool:
    """Whether it replaces a single value, or adds one with `++`. Hydra names any other fault."""
    for part in choice.key.split("."):
        if not isinstance(values, dict) or not all(isinstance(key, str) for key in values):
            return False
        if part not in values:
            return choice.override.startswith("++")
        values = values[part]
    return not isinstance(values, dict | list)


def _with(values: dict[str, Any], path: list[str], value: Any) -> dict[str, Any]:
    name, *rest = path
    return values | {name: _with(values.get(name, {}), rest, value) if rest else value}


def expand(overrides: list[str]) -> Grid:
    """Every job, in the order of Hydra's own sweeper, which also reads `hydra.sweeper.params`."""
    composer, axes = _Composer(), list_choices(overrides)
    config, defaults = composer.compose(composer.share([axis[0] for axis in axes])[0])
    if config.hydra.runtime.choices["hydra/sweeper"] != "basic":
        raise EvenoddsError("A sweep runs a whole grid. Leave hydra/sweeper at basic.")
    if params := config.hydra.sweeper.params:
        listed = [PARAMETER.sub("++", f"{key}={values}") for key, values in params.items()]
        axes = list_choices(listed + overrides)
    section: Any = OmegaConf.to_container(config.hydra.sweep)
    points = []
    with progress("Composing", total=prod(map(len, axes)), unit="job") as bar:
        for number, choices in enumerate(map(list, product(*axes))):
            is_numbered = section["subdir"] == JOB_NUMBER
            points.append(
                Point(
                    number,
                    [each.override for each in choices if not _is_for_hydra(each.override)],
                    {c.key: c.label for c, axis in zip(choices, axes, strict=True) if axis[1:]},
                    composer.values_of(choices),
                    str(number) if is_numbered else composer.subfolder_of(choices, number),
                )
            )
            bar.update()
    if len({point.subfolder for point in points}) < len(points):
        raise EvenoddsError("hydra.sweep.subdir gives several jobs one folder. Make it differ.")
    held = _hold_evaluation(points, defaults, [axis[0].key for axis in axes])
    return Grid(points, config.hydra, list(filter(_is_for_hydra, overrides)), held)


def _is_for_hydra(override: str) -> bool:
    return key_of(override).startswith(("hydra.", "hydra/"))


def _hold_evaluation(
    points: list[Point], defaults: dict[str, Any], given: list[str]
) -> dict[str, Any]:
    """Where the bins of the fits vary, evaluate every job on those of conf/, and return them.

    An ECE over other bins is another quantity. An override of these settings is left alone.
    """
    held = {}
    for key, followed in EVALUATION.items():
        following = [point.values for point in points if point.values.get(key) is None]
        if key not in given and len({str(values.get(followed)) for values in following}) > 1:
            with naming_faults():
                held[key] = OmegaConf.create(defaults)[followed]
            for values in following:
                values[key] = held[key]
    return held
