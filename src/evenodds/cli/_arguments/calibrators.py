"""The arguments of the commands that make or use a saved calibrator."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import (
    OneColumn,
    add_force,
    add_input,
    add_margin,
    add_outcomes,
    add_output,
    add_percent,
)

GROUPS = "the column of groups (default: as at the fit)"


def _add_scores(command: ArgumentParser, *, required: bool) -> None:
    default = "" if required else " (default: as at the fit)"
    command.add_argument(
        "--score",
        required=required,
        nargs="+",
        action="extend",
        metavar="COL",
        help=f"the column of scores, or one for each class, as in 'p_*'{default}",
    )


def _add_base_rate(command: ArgumentParser) -> None:
    command.add_argument(
        "--base-rate",
        type=float,
        nargs="+",
        metavar="RATE",
        help="the share of positives where the calibrator is used, or each class's share",
    )


def _fit(command: ArgumentParser) -> None:
    add_outcomes(command)
    _add_scores(command, required=True)
    add_margin(command)
    command.add_argument(
        "--method",
        default="auto",
        help="such as platt, isotonic or, for several classes, matrix (default: auto)",
    )
    command.add_argument(
        "--by",
        action=OneColumn,
        metavar="COL",
        help="fit a calibrator for each group, shrunk towards the common one",
    )
    _add_base_rate(command)
    command.add_argument(
        "-o", "--output", required=True, help="the calibrator's JSON file; - for standard output"
    )
    add_force(command)


def _apply(command: ArgumentParser) -> None:
    command.add_argument("calibrator", type=Path, help="a file saved by fit")
    add_input(command)
    _add_scores(command, required=False)
    command.add_argument("--by", action=OneColumn, metavar="COL", help=GROUPS)
    _add_base_rate(command)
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


def _export(command: ArgumentParser) -> None:
    command.add_argument("calibrator", type=Path, help="a file saved by fit")
    command.add_argument("--to", required=True, choices=["sql", "onnx"])
    command.add_argument("-o", "--output", default="-", help="a file (default: standard output)")
    add_force(command)
    sql = command.add_argument_group("for SQL")
    sql.add_argument("--dialect", help="duckdb (default), postgresql, spark or sqlite")
    sql.add_argument(
        "--score",
        "--column",
        metavar="COL",
        help="the column of scores (default: as at the fit, or else score for probabilities)",
    )
    sql.add_argument("--by", action=OneColumn, metavar="COL", help=GROUPS)


COMMANDS = [
    ("fit", "fit a calibrator to a file of scores and save it", _fit),
    ("apply", "add calibrated probabilities to a file of scores", _apply),
    (
        "export",
        "write a saved calibrator for a database or a model server",
        _export,
    ),
]
