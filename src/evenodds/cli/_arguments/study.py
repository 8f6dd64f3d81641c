"""The arguments of the commands that start, use and look after a study."""

from argparse import ArgumentParser
from pathlib import Path

from evenodds.cli._arguments.shared import add_input, add_output, add_reports


def _init(command: ArgumentParser) -> None:
    command.add_argument(
        "folder", type=Path, help="made if it does not exist; no file is overwritten"
    )
    command.add_argument(
        "--upgrade", action="store_true", help="give an existing study today's dvc.yaml instead"
    )


def _predict(command: ArgumentParser) -> None:
    add_input(command)
    command.add_argument("--model", required=True, help="a model that `dvc repro` has trained here")
    command.add_argument(
        "--method", default="auto", help="one of the study's calibrators (default: auto)"
    )
    add_output(command)


def _carry(command: ArgumentParser) -> None:
    command.add_argument(
        "commit", nargs="?", help="whose code made the predictions (default: their last commit)"
    )


COMMANDS = [
    ("init", "start a study of your own in a new folder", _init),
    ("predict", "score new rows with a study's model and calibrator", _predict),
    ("carry", "keep a study's predictions after a refactor of training code", _carry),
    ("summary", "print a study's headline results", add_reports),
    ("check", "say whether a study's reports match its code and settings", lambda command: None),
]
