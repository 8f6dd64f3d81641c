"""Every timing, beside its peer: `python benchmarks/speed.py [PART ...]` on an idle machine.

The parts are methods, metrics, commands, stages and study. The first four take about six minutes,
and study, which trains everything three times, about 25.
"""

import sys

import speed_commands
import speed_library
import speed_pipeline

from evenodds.reporting.page import Heading, to_markdown

PARTS = {
    "methods": speed_library.methods,
    "metrics": speed_library.metrics,
    "commands": speed_commands.commands,
    "stages": speed_pipeline.stages,
    "study": speed_pipeline.study,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(to_markdown([Heading(name)]))
        for block in PARTS[name]():
            print(to_markdown([block]), flush=True)
