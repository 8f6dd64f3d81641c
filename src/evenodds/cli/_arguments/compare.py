"""The arguments of the commands that read reports from commits."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import add_force, add_reports


def _compare(command: ArgumentParser) -> None:
    command.add_argument(
        "before",
        metavar="BEFORE",
        help="a git revision, a DVC experiment, the folder of a sweep's job, or `workspace`",
    )
    command.add_argument(
        "after",
        metavar="AFTER",
        nargs="?",
        default="workspace",
        help="the same (default: workspace)",
    )
    add_reports(command)
    command.add_argument(
        "--seeds",
        type=Path,
        action="append",
        default=[],
        metavar="DIR",
        help="a sweep over `seed`, for the noise of retraining; one in reports/seeds counts anyway",
    )
    command.add_argument("--all", action="store_true", help="also list the moves within noise")
    command.add_argument(
        "--fail-on-regression",
        action="store_true",
        help="exit with 3 if Brier score, log loss or AUC got worse beyond noise",
    )
    _add_pages(command)


def _history(command: ArgumentParser) -> None:
    command.add_argument(
        "range",
        metavar="RANGE",
        nargs="?",
        default="HEAD",
        help="as for git log, such as main or HEAD~20..HEAD (default: HEAD)",
    )
    usual = {"metric": "brier", "model": "all", "method": "uncalibrated and auto"}
    for kind, default in usual.items():
        command.add_argument(
            f"--{kind}",
            type=lambda names: [name.strip() for name in names.split(",")],
            action="extend",
            default=[],
            metavar="NAME",
            help=f"repeat it, or use commas, for several (default: {default})",
        )
    command.add_argument(
        "-n",
        "--max-count",
        type=int,
        default=50,
        metavar="N",
        help="show the newest N commits that changed the reports (default: 50)",
    )
    add_reports(command)
    command.add_argument("--figure", type=Path, metavar="FILE", help="write the figure as a PNG")
    command.add_argument("--csv", type=Path, metavar="FILE", help="write a row for each value")
    _add_pages(command)


def _add_pages(command: ArgumentParser) -> None:
    command.add_argument(
        "--markdown",
        type=Path,
        metavar="FILE",
        help="write Markdown, with its figure beside it as a .png",
    )
    command.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained page")
    add_force(command)


COMMANDS = [
    ("compare", "compare two commits of a study, or two jobs of a sweep", _compare),
    ("history", "show a study's metrics over a range of commits", _history),
]
