"""The arguments of `sweep`."""

from argparse import ArgumentParser


def _sweep(command: ArgumentParser) -> None:
    command.add_argument(
        "overrides",
        nargs="+",
        metavar="KEY=A,B",
        help="Hydra overrides, such as model=random_forest,keras_mlp bins=5,10,20",
    )


COMMANDS = [
    ("sweep", "run a study over a grid of settings", _sweep),
]
