"""What is checked or fetched before a run starts, so that a mistake costs no training."""

import subprocess
import sys
from pathlib import Path

from evenodds._core import EvenoddsError
from evenodds.pipeline.code import PACKAGE
from evenodds.pipeline.data.settings import Dataset, OwnTable
from evenodds.pipeline.settings import Settings
from evenodds.pipeline.training.jobs import jobs_of
from evenodds.pipeline.training.records import recorded_keys

# A wheel carries a copy of a new study's files; an editable install has the originals.
TEMPLATE = PACKAGE / "_project" if (PACKAGE / "_project").exists() else PACKAGE.parents[1]


def check_pipeline_file() -> None:
    if Path("dvc.yaml").exists() and "foreach: ${models}" in Path("dvc.yaml").read_text("utf-8"):
        raise EvenoddsError(
            "This study's dvc.yaml is from an earlier version of evenodds. Replace it, and run "
            "again: evenodds init --upgrade ."
        )


def pull_table(dataset: Dataset) -> None:
    """Get a table that is under `dvc add`. dvc.yaml names no user's file, so DVC would not."""
    if not isinstance(dataset, OwnTable) or (path := Path(dataset.path)).exists():
        return
    if any(Path(f"{each}.dvc").is_file() for each in (path, *path.parents)):
        subprocess.run([sys.executable, "-m", "dvc", "pull", "--quiet", path], check=False)


def check_estimators(settings: Settings) -> None:
    """Build each model that has never been trained, which finds a misspelt parameter."""
    trained = recorded_keys()
    for job in jobs_of(settings):
        if job.key not in trained:
            from evenodds.pipeline.training.quiet import quiet_adapter_class

            kind = quiet_adapter_class(job.recipe["library"])
            try:
                kind.build(job.recipe, settings.seed)
            except Exception as error:
                raise EvenoddsError(f"Correct models.{job.name} in conf/: {error}") from error
