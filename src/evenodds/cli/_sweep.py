"""`evenodds sweep`"""

from argparse import Namespace

from evenodds._render import to_text
from evenodds.pipeline import sweep


def run(options: Namespace) -> None:
    if shown := _for_hydra(options):
        sweep.show_with_hydra(shown, options.overrides)
        return
    if options.dry_run:
        finished = sweep.preview_sweep(options.overrides)
    else:
        sweep.warm_up()  # before `run_sweep` loads, so that both import at once
        finished = sweep.run_sweep(options.overrides, options.metric)
    if finished.blocks:
        print(to_text(finished.blocks))
    if finished.error:
        raise finished.error


def _for_hydra(options: Namespace) -> list[str]:
    """The options that ask Hydra to show something, in place of a run."""
    if not (options.cfg or options.info or options.resolve or options.package):
        return []
    given = {"--cfg": options.cfg, "--info": options.info, "--package": options.package}
    if not options.info:
        given["--cfg"] = options.cfg or "job"
    shown = [f"{name}={value}" for name, value in given.items() if value]
    return [*shown, "--resolve"] if options.resolve else shown
