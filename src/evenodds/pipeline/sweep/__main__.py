"""The Hydra application behind `evenodds sweep`.

Its arguments are the id of the process that waits for it; "local", "cluster" or "no" for the Ray
that it will use; and then Hydra's own.
"""

import os
import sys
from contextlib import nullcontext
from pathlib import Path

import hydra

from evenodds._core import call_when_gone
from evenodds.pipeline.sweep.launched import LaunchedBatch
from evenodds.pipeline.sweep.local_ray import keeping_ray_local
from evenodds.pipeline.sweep.session import kill_session
from evenodds.pipeline.workspace import store

if __name__ == "__main__":
    owner, ray = sys.argv.pop(1), sys.argv.pop(1)
    call_when_gone(int(owner), lambda: kill_session(os.getpid()))
    task = LaunchedBatch(Path.cwd(), Path.home(), store())
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"  # also as a guest of a cluster
    with keeping_ray_local() if ray == "local" else nullcontext():
        hydra.main(config_name="config", version_base=None)(task)()
