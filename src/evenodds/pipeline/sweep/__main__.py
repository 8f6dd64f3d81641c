"""The Hydra application behind `evenodds sweep`.

Its arguments are the id of the process that waits for it, the sweep's name, and then Hydra's own.
"""

import os
import sys
from pathlib import Path

import hydra

from evenodds._core import call_when_gone
from evenodds.pipeline.repository import git
from evenodds.pipeline.sweep.job import SweepJob
from evenodds.pipeline.sweep.local_ray import keeping_ray_local
from evenodds.pipeline.sweep.session import kill_session
from evenodds.pipeline.workspace import store

if __name__ == "__main__":
    owner, name = sys.argv.pop(1), sys.argv.pop(1)
    call_when_gone(int(owner), lambda: kill_session(os.getpid()))
    commit = git("describe", "--always", "--dirty", "--abbrev=40", "--exclude=*")
    job = SweepJob(
        Path.cwd(), Path.home(), store(), commit.decode().strip() if commit else None, name
    )
    with keeping_ray_local(sys.argv):
        hydra.main(config_name="config", version_base=None)(job)()
