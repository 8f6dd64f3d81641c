"""The process that trains one model, so that its library's threads, memory and chatter stay there.

Its arguments are the trainer's process id and a scratch folder, through whose files the two talk.
"""

import os
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from evenodds._core import call_when_gone, collect_seldom, kill_descendants
from evenodds.pipeline.data.settings import Shift

JOB, OUT, PROGRESS, ERROR = "job.yaml", "out", "progress", "error"


class Order(NamedTuple):
    """What to train; or, given the folder of a `trained` model, which shift to predict under."""

    recipe: dict[str, Any]
    seed: int
    data: str
    cores: int
    shift: dict[str, float]
    trained: str | None


def main(trainer: int, scratch: Path) -> None:
    def give_up() -> None:
        kill_descendants(os.getpid())
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)

    def on_progress(share: float) -> None:
        (scratch / PROGRESS).write_text(str(share))

    collect_seldom()
    call_when_gone(trainer, give_up)
    try:
        # Only here, since the trainer imports this module for its names.
        from evenodds.pipeline.training.fitting import predict_shifted, train

        order = Order(*yaml.safe_load((scratch / JOB).read_bytes()))
        data, out = Path(order.data), scratch / OUT
        if order.trained is None:
            train(order.recipe, order.seed, data, out, order.cores, on_progress)
        else:
            library, shift = order.recipe["library"], Shift(**order.shift)
            predict_shifted(library, shift, order.seed, data, Path(order.trained), out)
    except Exception as error:
        traceback.print_exc()
        cause = str(error).partition("\nstacktrace")[0] or repr(error)
        (scratch / ERROR).write_text(cause, "utf-8")
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), Path(sys.argv[2]))
