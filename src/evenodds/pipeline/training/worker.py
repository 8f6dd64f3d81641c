"""The process that trains one model, so that its library's threads, memory and chatter stay there.

It talks to the trainer through files in a scratch folder, whose path is its one argument.
"""

import os
import shutil
import sys
import threading
import traceback
from pathlib import Path

from evenodds._core import kill_descendants, read_json, skip_last_collection

JOB, OUT, PROGRESS, ERROR = "job.json", "out", "progress", "error"


def _end_with_parent(scratch: Path) -> None:
    """The parent holds our standard input open, so its end means that the parent is gone."""
    os.read(0, 1)
    try:
        kill_descendants(os.getpid())
        shutil.rmtree(scratch, ignore_errors=True)
    finally:
        os._exit(1)


def main(scratch: Path) -> None:
    skip_last_collection()
    threading.Thread(target=_end_with_parent, args=[scratch], daemon=True).start()

    def on_progress(share: float) -> None:
        (scratch / PROGRESS).write_text(str(share))

    try:
        from evenodds.pipeline.training.fitting import train

        train(read_json(scratch / JOB), scratch / OUT, on_progress)
    except Exception as error:
        traceback.print_exc()
        (scratch / ERROR).write_text(
            str(error).partition("\nstacktrace")[0] or repr(error), "utf-8"
        )
        sys.exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
