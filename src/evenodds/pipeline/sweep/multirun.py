"""A Hydra multirun over conf/, in a folder of its own."""

import logging
import os
import re
import threading
import time
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.plugins.sweeper import Sweeper

from evenodds._core import EvenoddsError, needs_extra, progress, read_json
from evenodds.pipeline.compare.revisions import git
from evenodds.pipeline.composing import CONFIG_ERRORS, conf_folder, config_error
from evenodds.pipeline.paths import store
from evenodds.pipeline.sweep.job import RESULT, SweepJob
from evenodds.pipeline.training.trainer import trainings_at_once

MAX_JOBS = 10_000
VALIDATE = Sweeper.validate_batch_is_legal
MODEL_PARAMETER = re.compile(r"^(?=models\.\w+\.(estimator|fit|compile)\.)")


def sweep(overrides: list[str]) -> tuple[Path, list[dict[str, Any]]]:
    """The sweep's folder, and each job's result."""
    folder = Path("sweeps", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    # A model's YAML lists few of its parameters, and building the model checks the names.
    overrides = [MODEL_PARAMETER.sub("++", override) for override in overrides]
    models = [
        word
        for each in overrides
        if each.startswith("model=")
        for word in re.findall(r"\w+", each[6:])
    ]
    commit = git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
    task = SweepJob(Path.cwd(), store(), commit.decode().strip() if commit else None, tuple(models))
    finished = threading.Event()
    try:
        count = _count(overrides)
        arguments = [
            *_launcher(overrides),
            f"hydra.sweep.dir={_quoted(folder.resolve())}",
            *overrides,
        ]
        hydra = Hydra.create_main_hydra2("sweep", create_config_search_path(conf_folder()))
        threading.Thread(target=_show_progress, args=[folder, count, finished], daemon=True).start()
        logging.disable(logging.INFO)
        with patch.object(Sweeper, "validate_batch_is_legal", _validate_each_value_once):
            hydra.multirun("config", task, arguments)
    except CONFIG_ERRORS as error:
        raise config_error(error) from None
    finally:
        finished.set()
        GlobalHydra.instance().clear()
    files = sorted(folder.glob(f"*/{RESULT}"), key=lambda file: int(file.parent.name))
    return folder, [{"job": int(file.parent.name)} | read_json(file) for file in files]


def _validate_each_value_once(sweeper: Sweeper, batch: Sequence[Sequence[str]]) -> None:
    """Hydra composes every job in turn before it starts any: a third of a quick sweep's time."""
    seen: set[str] = set()
    for overrides in batch:
        if not seen.issuperset(overrides):
            seen.update(overrides)
            VALIDATE(sweeper, [overrides])


def _quoted(path: Path) -> str:
    return "'{}'".format(path.as_posix().replace("'", r"\'"))


def _count(overrides: list[str]) -> int:
    count = 1
    for override in OverridesParser.create().parse_overrides(overrides):
        is_glob = str(override.input_line).partition("=")[2].startswith("glob")
        if override.is_discrete_sweep() and not is_glob:
            count *= len(list(islice(override.sweep_iterator(), MAX_JOBS + 1)))
    if count > MAX_JOBS:
        raise EvenoddsError(f"The sweep has over {MAX_JOBS:,} jobs. Sweep fewer values at a time.")
    return count


def _launcher(overrides: list[str]) -> list[str]:
    quiet = [
        "hydra/job_logging=disabled",
        "hydra/hydra_logging=disabled",
        "hydra.job.chdir=false",
        "hydra.output_subdir=null",
    ]
    chosen = next(
        (each.partition("=")[2] for each in overrides if each.startswith("hydra/launcher=")),
        "joblib",
    )
    if chosen == "joblib":
        return [*quiet, "hydra/launcher=joblib", f"hydra.launcher.n_jobs={trainings_at_once()}"]
    if chosen == "ray":
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        with needs_extra("ray"):
            import hydra_plugins.hydra_ray_launcher  # noqa: F401
        options = {"include_dashboard": "false", "logging_level": "ERROR", "log_to_driver": "false"}
        return quiet + [
            f"++hydra.launcher.ray.init.{key}={value}" for key, value in options.items()
        ]
    return quiet


def _show_progress(folder: Path, count: int, finished: threading.Event) -> None:
    with progress("Sweeping", total=count, unit="job") as bar:
        while not finished.wait(0.5):
            bar.update(len(list(folder.glob(f"*/{RESULT}"))) - bar.n)
