"""Every timing, beside its peer: `python benchmarks/speed.py [PART ...]` on an idle machine.

The last of the parts trains the whole study several times, and is over half of the time.
"""

import compileall
import sys

import speed_commands
import speed_history
import speed_library
import speed_models
import speed_pipeline
import speed_serving
import speed_stages
import speed_sweep

from evenodds._render import Heading, to_markdown

PARTS = {
    "methods": speed_library.methods,
    "metrics": speed_library.metrics,
    "models": speed_models.models,
    "serving": speed_serving.serving,
    "commands": speed_commands.commands,
    "stages": speed_stages.stages,
    "reruns": speed_pipeline.reruns,
    "sweep": speed_sweep.sweep,
    "history": speed_history.history,
    "study": speed_pipeline.study,
}

if __name__ == "__main__":
    # The peers' bytecode was compiled when they were installed, which an editable install skips.
    compileall.compile_dir(speed_pipeline.ROOT / "src", quiet=1)
    for name in sys.argv[1:] or PARTS:
        print(to_markdown([Heading(name)]))
        for block in PARTS[name]():
            print(to_markdown([block]), flush=True)
