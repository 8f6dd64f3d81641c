"""Every command's arguments."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._file_options import add_force, add_input, add_outcomes, add_output, add_percent


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="evenodds", description="Probability calibration for binary classifiers."
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary, add_arguments in [
        ("audit", "measure how well calibrated the scores in a file are", _audit),
        ("fit", "fit a calibrator to a file of scores and save it", _fit),
        ("apply", "add calibrated probabilities to a file of scores", _apply),
        ("init", "start a study of your own in a new folder", _init),
        ("predict", "score new rows with a study's model and calibrator", _predict),
        ("sweep", "run a study over a grid of settings", _sweep),
        ("compare", "compare a study's reports between two commits", _compare),
        ("summary", "print a study's headline results", _summary),
        ("carry", "keep a study's predictions after a refactor of training code", _carry),
        (
            "check",
            "say whether a study's reports match its code and settings",
            lambda command: None,
        ),
    ]:
        add_arguments(
            commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        )
    return top


def _margin(command: ArgumentParser) -> None:
    command.add_argument("--margin", action="store_true", help="the scores are margins or log-odds")


def _audit(command: ArgumentParser) -> None:
    add_outcomes(command)
    command.add_argument(
        "--score",
        required=True,
        action="extend",
        nargs="+",
        metavar="COL",
        help="columns of probabilities; several are compared",
    )
    _margin(command)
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
        help="exit with 3 if any column or group is miscalibrated",
    )
    command.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained report")
    add_force(command)


def _fit(command: ArgumentParser) -> None:
    add_outcomes(command)
    command.add_argument("--score", required=True, metavar="COL", help="the column of scores")
    _margin(command)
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


def _init(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", type=Path, help="made if it does not exist; no file is overwritten"
    )
    command.add_argument(
        "--upgrade", action="store_true", help="give an existing study today's dvc.yaml instead"
    )


def _summary(command: ArgumentParser) -> None:
    command.add_argument(
        "--reports", default="reports", metavar="DIR", help="such as reports/synthetic"
    )


def _carry(command: ArgumentParser) -> None:
    command.add_argument(
        "commit", nargs="?", help="whose code made the predictions (default: their last commit)"
    )


def _predict(command: ArgumentParser) -> None:
    add_input(command)
    command.add_argument("--model", required=True, help="a model that `dvc repro` has trained here")
    command.add_argument(
        "--method", default="auto", help="one of the study's calibrators (default: auto)"
    )
    add_output(command)


def _sweep(command: ArgumentParser) -> None:
    command.add_argument(
        "overrides",
        nargs="+",
        metavar="KEY=A,B",
        help="Hydra overrides, such as model=random_forest,keras_mlp bins=5,10,20",
    )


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
    _summary(command)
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
