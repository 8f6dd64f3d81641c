"""The arguments of the commands that read reports from commits."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import add_force, add_reports


def _compare(command: ArgumentParser) -> None:
    command.add_argument(
        "before", metavar="REV_A", help="a git revision, a DVC experiment, or `workspace`"
    )
    command.add_argument(
        "after",
        metavar="REV_B",
        nargs="?",
        default="workspace",
        help="the same (default: workspace)",
    )
    add_reports(command)
    command.add_argument(
        "--markdown",
        type=Path,
        metavar="FILE",
        help="write Markdown, with its figure beside it as a .png",
    )
    command.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained page")
    command.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit with 3 if Brier score, log loss or AUC got worse beyond noise",
    )
    add_force(command)


COMMANDS = [
    ("compare", "compare a study's reports between two commits", _compare),
]
