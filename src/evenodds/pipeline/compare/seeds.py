"""Runs that differ only in their seed, whose spread is the noise of retraining."""

import json
import math
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from evenodds._core import EvenoddsError
from evenodds.pipeline.compare.recipes import Series, Values, differing, recipe_of, with_defaults
from evenodds.pipeline.compare.snapshots import Snapshot
from evenodds.pipeline.results.files import METRICS_FILE, Metrics

SEEDS_FILE, SEEDS_FOLDER = "seeds.json", "seeds"  # in a reports folder
JOB_SETTINGS, JOB_RESULT = "config.yaml", "result.json"
FEWEST_SEEDS = 3  # two leave the spread so uncertain that no move could exceed it
ROUNDING = 1e-4  # seeds.json keeps five digits

BySeed = dict[int, dict[str, float | None]]  # one series' metrics


class Replicate(NamedTuple):
    """`settings` is None in a seeds.json that does not record them."""

    seed: int
    settings: Values | None
    metrics: Metrics


SeedResults = list[Replicate]  # of one file or one sweep


def read_kept_seeds(snapshot: Snapshot, reports: Path) -> list[SeedResults]:
    """Those of a reports folder: a study's side experiment, and a sweep that was kept there."""
    files = snapshot.read([reports / SEEDS_FILE]).values()
    return [*map(_parse_side_study, files), read_sweep(snapshot, reports / SEEDS_FOLDER)]


def read_kept_sweep(reports: Path) -> SeedResults:
    """The one in a reports folder of the workspace; empty if there is none."""
    return read_sweep(Snapshot(), reports / SEEDS_FOLDER)


def read_given_seeds(folder: Path) -> SeedResults:
    if not (found := read_sweep(Snapshot(), folder)):
        raise EvenoddsError(
            f"{folder} holds no jobs of a sweep. Name the folder of a sweep over `seed`."
        )
    return found


def read_sweep(snapshot: Snapshot, folder: Path) -> SeedResults:
    """Every job that has results, without those that an earlier, longer sweep left there."""
    jobs = [file.parent for file in snapshot.find(folder, JOB_SETTINGS)]
    names = (JOB_SETTINGS, METRICS_FILE, JOB_RESULT)
    files = snapshot.read([job / name for job in jobs for name in names])
    by_sweep: dict[str, SeedResults] = {}
    for job in jobs:
        if job / METRICS_FILE in files:
            try:
                sweep = json.loads(files.get(job / JOB_RESULT, b"{}")).get("sweep", "")
                found = _parse_job(files[job / JOB_SETTINGS], files[job / METRICS_FILE])
            except (ValueError, KeyError, AttributeError, yaml.YAMLError):
                raise EvenoddsError(f"The job in {job} is damaged. Run its sweep again.") from None
            by_sweep.setdefault(sweep, []).append(found)
    return by_sweep[max(by_sweep)] if by_sweep else []  # a sweep's name starts with its time


@lru_cache(maxsize=256)  # the commits of a history mostly hold the same files
def _parse_job(config: bytes, metrics: bytes) -> Replicate:
    settings = with_defaults(yaml.safe_load(config))
    return Replicate(settings["seed"], settings, json.loads(metrics))


@lru_cache(maxsize=4)
def _parse_side_study(content: bytes) -> SeedResults:
    try:
        found = json.loads(content)
        settings = with_defaults(found["made_with"] | {"seed": 0}) if "made_with" in found else None
        return [Replicate(run["seed"], settings, run["metrics"]) for run in found["runs"]]
    except (ValueError, KeyError, TypeError):
        raise EvenoddsError(f"{SEEDS_FILE} is damaged. Restore it from git.") from None


def choose_seeds(
    sources: Iterable[SeedResults], settings: Values, series: Series, brier: float | None
) -> BySeed:
    """The largest set that repeats a run with these settings and this Brier score, if any does."""
    recipe = recipe_of(settings, series)
    best: BySeed = {}
    for source in sources:
        found = {
            run.seed: run.metrics[series.model][series.method]
            for run in source
            if series.method in run.metrics.get(series.model, {})
            and (not run.settings or differing(recipe_of(run.settings, series), recipe) <= {"seed"})
        }
        # Settings do not show a change of code or data, but the run's own seed does.
        if own := found.get(settings["seed"]):
            is_current = math.isclose(own["brier"] or 0, brier or 0, rel_tol=ROUNDING)
        else:
            is_current = all(run.settings for run in source)
        if is_current and len(found) >= max(FEWEST_SEEDS, len(best) + 1):
            best = found
    return best
