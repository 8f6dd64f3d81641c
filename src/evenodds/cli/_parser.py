"""Every command's arguments."""

from argparse import ArgumentParser, BooleanOptionalAction
from pathlib import Path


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


def _input(command: ArgumentParser) -> None:
    command.add_argument(
        "file", help="CSV, TSV, gzip of those, Parquet or xlsx; - for standard input"
    )
    command.add_argument("--sheet", help="the sheet of an xlsx file, if several have the columns")


def _percent(command: ArgumentParser) -> None:
    command.add_argument(
        "--percent",
        action=BooleanOptionalAction,
        help="whether scores without a %% sign are percentages",
    )


def _outcomes(command: ArgumentParser) -> None:
    _input(command)
    command.add_argument("--label", required=True, metavar="COL", help="the column of outcomes")
    command.add_argument(
        "--positive",
        metavar="LABEL",
        help="needed unless labels are 0/1, -1/1, true/false or yes/no",
    )
    command.add_argument("--weight", metavar="COL", help="a column of sample weights")
    command.add_argument(
        "--drop-missing", action="store_true", help="drop and count rows with an unreadable value"
    )
    _percent(command)
    command.add_argument(
        "--bins", type=int, default=10, help="of ECE and the binned methods (default: 10)"
    )
    command.add_argument(
        "--strategy",
        choices=["uniform", "quantile"],
        default="uniform",
        help="equal-width (default) or equal-count bins",
    )


def _force(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="replace an output file that exists")


def _extended(command: ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        required=True,
        help=".csv, .tsv, .csv.gz, .tsv.gz or .parquet; - for standard output",
    )
    command.add_argument(
        "--column", default="calibrated", help="the new column's name (default: calibrated)"
    )
    _force(command)


def _audit(command: ArgumentParser) -> None:
    _outcomes(command)
    command.add_argument(
        "--score",
        required=True,
        action="extend",
        nargs="+",
        metavar="COL",
        help="columns of probabilities; several are compared",
    )
    command.add_argument("--by", metavar="COL", help="also audit each subgroup of this column")
    command.add_argument(
        "--draws",
        type=int,
        help="bootstrap draws; 0 for none (default: 1000, and fewer above 20,000 rows)",
    )
    command.add_argument(
        "--json", action="store_true", help="print every metric's point value as JSON"
    )
    command.add_argument("--html", type=Path, metavar="FILE", help="write a self-contained report")
    _force(command)


def _fit(command: ArgumentParser) -> None:
    _outcomes(command)
    command.add_argument("--score", required=True, metavar="COL", help="the column of scores")
    command.add_argument("--margin", action="store_true", help="the scores are margins or log-odds")
    command.add_argument(
        "--method", default="auto", help="such as platt, isotonic or beta (default: auto)"
    )
    command.add_argument(
        "-o", "--output", required=True, type=Path, help="the calibrator's JSON file"
    )
    _force(command)


def _apply(command: ArgumentParser) -> None:
    command.add_argument("calibrator", type=Path, help="a file saved by fit")
    _input(command)
    command.add_argument("--score", required=True, metavar="COL", help="the column of scores")
    command.add_argument(
        "--keep-missing",
        action="store_true",
        help="count rows with an unreadable score, and leave their new cell empty",
    )
    _percent(command)
    _extended(command)


def _init(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", type=Path, help="made if it does not exist; no file is overwritten"
    )


def _predict(command: ArgumentParser) -> None:
    _input(command)
    command.add_argument("--model", required=True, help="a model that `dvc repro` has trained here")
    command.add_argument(
        "--method", default="auto", help="one of the study's calibrators (default: auto)"
    )
    _extended(command)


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
    command.add_argument(
        "--reports", default="reports", metavar="DIR", help="such as reports/synthetic"
    )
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
    _force(command)
