"""Runs stages by name."""

import os
import pkgutil
import signal
from argparse import ArgumentParser
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from evenodds._core import call_when_gone, exits_cleanly, needs_extra, unknown
from evenodds.pipeline import Workspace


def main() -> None:
    parser = ArgumentParser(prog="python -m evenodds.stages")
    parser.add_argument("stages", nargs="+", metavar="STAGE")
    parser.add_argument("--of", metavar="NAME", help="work in studies/NAME/ and reports/NAME/")
    options = parser.parse_args()
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    known = [module.name for module in modules if not module.name.startswith("_")]
    with exits_cleanly():
        if misspelt := [name for name in options.stages if name not in known]:
            raise unknown("stage", misspelt[0], known)
        with needs_extra("pipeline"):
            stages = [import_module(f"evenodds.stages.{name}") for name in options.stages]
            _stop_with_dvc()
        for stage in stages:
            stage.run(Workspace(options.of))


def _stop_with_dvc() -> None:
    """End this stage if DVC is killed. A shell may stand between, which has DVC_STAGE set too."""
    if "DVC_STAGE" in os.environ:
        import psutil

        with suppress(psutil.Error, StopIteration):
            parents = psutil.Process().parents()
            dvc = next(each for each in parents if "DVC_STAGE" not in each.environ())
            call_when_gone(dvc.pid, lambda: signal.raise_signal(signal.SIGTERM))
