"""What each job leaves in its folder."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import yaml

from evenodds._core import remove, replacing, write_json, write_text
from evenodds.pipeline.compare import JOB_RESULT, JOB_SETTINGS
from evenodds.pipeline.results.files import METRICS_FILE, Metrics
from evenodds.pipeline.settings import RAW, Settings
from evenodds.pipeline.sweep.job_figure import Backdrop, draw_job
from evenodds.pipeline.sweep.measurement import Measurement
from evenodds.pipeline.sweep.plan import PlannedJob

FIGURE = "reliability.png"

Found = dict[str, dict[str, Measurement]]  # by model and method


def write_jobs(
    jobs: list[PlannedJob], top: Path, causes: dict[str, str], origin: dict[str, str | None]
) -> list[list[str]]:
    """Return each job's failures. `causes` are those of the tasks, and `origin` is the sweep's."""
    read = cache(Measurement.read)
    return [_write_job(job, top / job.point.subfolder, read, causes, origin) for job in jobs]


def _write_job(
    job: PlannedJob,
    folder: Path,
    read: Callable[[str], Measurement | None],
    causes: dict[str, str],
    origin: dict[str, str | None],
) -> list[str]:
    found: Found = {}
    failures = [job.fault] if job.fault else []
    for model, keys in job.keys.items():
        missing: dict[str, list[str]] = {}
        for method, key in keys.items():
            if measurement := read(key):
                found.setdefault(model, {})[method] = measurement
            else:
                missing.setdefault(causes.get(key, "Its result is lost."), []).append(method)
        for cause, methods in missing.items():
            is_whole = len(methods) == len(keys) > 1
            failures.append(f"{', '.join([model] if is_whole else [model, *methods])}: {cause}")
    metrics: Metrics = {
        model: {method: each.metrics for method, each in methods.items()}
        for model, methods in found.items()
    }
    values, titles = dict(job.point.values), {}
    if settings := job.settings:
        for group, chosen in (("models", settings.models), ("calibrators", settings.calibrators)):
            values[group] = {name: values[group][name] for name in chosen}
        titles = {model: settings.title(model) for model in found}
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    write_text(folder / JOB_SETTINGS, yaml.dump(values, Dumper=dumper, sort_keys=False))
    write_json(folder / METRICS_FILE, metrics)
    if settings and found:
        with replacing(folder / FIGURE) as file:
            file.write_bytes(_draw(settings, found))
    else:
        remove(folder / FIGURE)
    own = {"job": job.point.number, "overrides": job.point.overrides}
    outcome = {"metrics": metrics, "titles": titles, "failures": failures}
    write_json(folder / JOB_RESULT, origin | own | outcome)
    return failures


def _draw(settings: Settings, found: Found) -> bytes:
    shown = dict.fromkeys([RAW, *settings.featured_pair()])
    curves = {
        model: {name: methods[name].curve for name in shown if name in methods}
        for model, methods in found.items()
    }
    panels = (Backdrop.of(settings.title(m), settings.colour(m), own) for m, own in curves.items())
    return draw_job(tuple(panels), [curve for own in curves.values() for curve in own.values()])
