"""Small runs of every recorded model, which `evenodds carry` asks of old and new code alike."""

from evenodds.pipeline import Trials, Workspace, try_out
from evenodds.studies import recorded_jobs


def run(workspace: Workspace) -> None:
    print(Trials.dump_json(try_out(recorded_jobs())).decode())
