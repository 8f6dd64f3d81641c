"""The arguments of `audit`."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import add_force, add_margin, add_outcomes


def _audit(command: ArgumentParser) -> None:
    add_outcomes(command)
    command.add_argument(
        "--score",
        required=True,
        action="extend",
        nargs="+",
        metavar="COL",
        help="columns of probabilities; several are compared, unless they are one for each class",
    )
    add_margin(command)
    command.add_argument(
        "--by",
        action="extend",
        nargs="+",
        default=[],
        metavar="COL",
        help="also audit each subgroup of these columns",
    )
    command.add_argument("--grade", metavar="COL", help="test each rating grade of this column")
    command.add_argument(
        "--tolerance",
        type=float,
        metavar="GAP",
        help="the mean gap that counts as calibrated (default: 0.02, and less for rare events)",
    )
    command.add_argument(
        "--costs",
        type=float,
        nargs=2,
        metavar=("FP", "FN"),
        help="of a false positive and a false negative: gives their threshold and net benefit",
    )
    command.add_argument(
        "--draws",
        type=int,
        default=500,
        help="of simulated noise, for the intervals that need it; 0 for none (default: 500)",
    )
    command.add_argument(
        "--json", action="store_true", help="print every metric's point value as JSON"
    )
    command.add_argument(
        "--full", action="store_true", help="with --json: counts, intervals and the verdict too"
    )
    command.add_argument(
        "--fail-if-miscalibrated",
        action="store_true",
        help="exit with 3 if any column, class or group is miscalibrated",
    )
    command.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained report")
    add_force(command)


COMMANDS = [
    ("audit", "measure how well calibrated the scores in a file are", _audit),
]
