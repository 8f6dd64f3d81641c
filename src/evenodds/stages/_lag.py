"""The one run in which DVC's list of stages lags behind conf/.

DVC draws up that list from the old params.yaml, before `compose` begins. So an added model has no
stage, and is trained here. A dropped one still has a stage, which writes stand-ins for the
report stage to remove. And DVC looks for reports in the old folder, while stages use the new one.
"""

import sys
from pathlib import Path
from typing import Any

from evenodds._core import EvenoddsError
from evenodds.pipeline import REPORT, Settings


def catch_up(before: dict[str, Any], settings: Settings) -> None:
    has_moved = before["reports"] != settings.reports
    if has_moved and not Path(before["reports"], REPORT).exists():
        raise EvenoddsError(
            "DVC has already read the old params.yaml, and expects reports in "
            f"{before['reports']}. params.yaml is now up to date: run the same command again."
        )
    if added := settings.models.keys() - before["models"].keys():
        _train(settings, added)
    if has_moved or settings.models.keys() != before["models"].keys():
        print(
            "The stages have changed. The next `dvc repro` lists them in dvc.lock.", file=sys.stderr
        )


def _train(settings: Settings, names: set[str]) -> None:
    # Imported here, since every `dvc repro` waits for `compose`.
    from evenodds.pipeline import follow_dvc, trained, trainings_at_once
    from evenodds.stages._prepare import prepared_jobs
    from evenodds.stages.train import publish

    since = follow_dvc().forced_at
    jobs = [job for job in prepared_jobs(settings) if job.name in names]
    folders = trained(jobs, at_once=trainings_at_once(), since=since)
    for job, folder in zip(jobs, folders, strict=True):
        publish(job.name, folder)
