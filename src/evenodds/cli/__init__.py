"""The command line. A command's module loads only when it runs, so that --help is quick."""

import os
from collections.abc import Sequence
from importlib import import_module

from evenodds._core import exits_cleanly, needs_extra
from evenodds.cli._parser import parse

__all__ = ["main"]


def main(arguments: Sequence[str] | None = None) -> None:
    options = parse(arguments)
    # polars reads ahead on each thread, so the memory of streaming grows with their number.
    os.environ.setdefault("POLARS_MAX_THREADS", str(min(4, os.cpu_count() or 1)))
    with exits_cleanly():
        with needs_extra("pipeline"):
            command = import_module(f"evenodds.cli._{options.command}")
        command.run(options)
