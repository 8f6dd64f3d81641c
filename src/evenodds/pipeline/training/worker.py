"""The process that trains one model, so that its library's threads, memory and chatter stay there.

Its arguments are the trainer's process id and a scratch folder, through whose files the two talk.
"""

import os
import shutil
import sys
import traceback
from pathlib import Path

import yaml

from evenodds._core import call_when_gone, kill_descendants, skip_last_collection

JOB, OUT, PROGRESS, ERROR = "job.yaml", "out", "progress", "error"


def main(trainer: int, scratch: Path) -> None:
    def give_up() -> None:
        kill_descendants(os.getpid())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    def on_progress(share: float) -> None:
        (scratch / PROGRESS).write_text(str(share))

    skip_last_collection()
    call_when_gone(trainer, give_up)
    try:
        # Only here, since the trainer imports this module for its names.
        from evenodds.pipeline.training.fitting import train

        recipe, seed, data = yaml.safe_load((scratch / JOB).read_bytes())
        train(recipe, seed, Path(data), scratch / OUT, on_progress)
    except Exception as error:
        traceback.print_exc()
        cause = str(error).partition("\nstacktrace")[0] or repr(error)
        (scratch / ERROR).write_text(cause, "utf-8")
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
