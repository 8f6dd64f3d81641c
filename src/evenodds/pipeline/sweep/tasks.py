"""What local workers are asked to do. Only they pay for the imports, and the command does not."""

from pathlib import Path

from evenodds._render import Image
from evenodds.pipeline.sweep.comparing import Tournament
from evenodds.pipeline.sweep.plan import Batch, PlannedJob


def measure(batch: Batch, scratch: Path) -> None:
    from evenodds.pipeline.sweep.measuring import run_batch

    run_batch(batch, scratch)


def fill_folders(
    jobs: list[PlannedJob], top: Path, causes: dict[str, str], origin: dict[str, str | None]
) -> list[list[str]]:
    from evenodds.pipeline.sweep.job_folders import write_jobs

    return write_jobs(jobs, top, causes, origin)


def draw(tournament: Tournament, folder: Path) -> Image:
    from evenodds.pipeline.sweep.figures import write_figure

    return write_figure(tournament, folder)
