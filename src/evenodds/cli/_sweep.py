"""`evenodds sweep`"""

from argparse import Namespace

from evenodds._core import needs_extra
from evenodds._render import to_text
from evenodds.pipeline.sweep import warm_up


def run(options: Namespace) -> None:
    if not ((shown := _for_hydra(options)) or options.dry_run):
        warm_up()  # before the imports below, so that the workers make theirs meanwhile
    with needs_extra("pipeline"):
        from evenodds.pipeline.sweep import preview_sweep, run_sweep, show_with_hydra
    if shown:
        show_with_hydra(shown, options.overrides)
        return
    given = options.overrides
    finished = preview_sweep(given) if options.dry_run else run_sweep(given, options.metric)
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
