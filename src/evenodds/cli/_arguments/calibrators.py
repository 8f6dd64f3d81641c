"""The arguments of the commands that make or use a saved calibrator."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import (
    add_force,
    add_input,
    add_margin,
    add_outcomes,
    add_output,
    add_percent,
)


def _fit(command: ArgumentParser) -> None:
    add_outcomes(command)
    command.add_argument("--score", required=True, metavar="COL", help="the column of scores")
    add_margin(command)
    command.add_argument(
        "--method", default="auto", help="such as platt, isotonic or beta (default: auto)"
    )
    command.add_argument(
        "-o", "--output", required=True, help="the calibrator's JSON file; - for standard output"
    )
    add_force(command)


def _apply(command: ArgumentParser) -> None:
    command.add_argument("calibrator", type=Path, help="a file saved by fit")
    add_input(command)
    command.add_argument("--score", required=True, metavar="COL", help="the column of scores")
    command.add_argument(
        "--margin", action="store_true", help="the scores are margins, even if all lie in [0, 1]"
    )
    command.add_argument(
        "--keep-missing",
        action="store_true",
        help="count rows with an unreadable score, and leave their new cell empty",
    )
    add_percent(command)
    add_output(command)


COMMANDS = [
    ("fit", "fit a calibrator to a file of scores and save it", _fit),
    ("apply", "add calibrated probabilities to a file of scores", _apply),
]
