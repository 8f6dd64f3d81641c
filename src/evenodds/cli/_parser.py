"""The parser of all commands."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from evenodds import __version__
from evenodds.cli._arguments import audit, calibrators, compare, study, sweep


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="evenodds", description="Probability calibration for classifiers.")
    top.add_argument("--version", action="version", version=f"evenodds {__version__}")
    commands = top.add_subparsers(dest="command", metavar="COMMAND")
    for module in (audit, calibrators, study, sweep, compare):
        for name, summary, add_arguments in module.COMMANDS:
            description = f"{summary.capitalize()}."
            command = commands.add_parser(name, help=summary, description=description)
            command.set_defaults(refuse=command.error)
            add_arguments(command)
    return top


def parse(arguments: Sequence[str] | None) -> Namespace:
    """A sweep's overrides may stand on both sides of an option, as Hydra's users write them."""
    top = parser()
    options, rest = top.parse_known_args(arguments)
    if options.command is None:
        top.exit(2, top.format_help())
    if options.command == "sweep" and not any(each.startswith("-") for each in rest):
        options.overrides += rest
    elif rest:
        options.refuse(f"unrecognized arguments: {' '.join(rest)}")
    return options
