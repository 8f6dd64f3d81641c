"""The parser of all commands."""

from argparse import ArgumentParser

from evenodds import __version__
from evenodds.cli._arguments import audit, calibrators, compare, study, sweep


def parser() -> ArgumentParser:
    top = ArgumentParser(prog="evenodds", description="Probability calibration for classifiers.")
    top.add_argument("--version", action="version", version=f"evenodds {__version__}")
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for module in (audit, calibrators, study, sweep, compare):
        for name, summary, add_arguments in module.COMMANDS:
            description = f"{summary.capitalize()}."
            add_arguments(commands.add_parser(name, help=summary, description=description))
    return top
