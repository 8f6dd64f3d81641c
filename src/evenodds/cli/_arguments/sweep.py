"""The arguments of `sweep`."""

import textwrap
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

INFO = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")
EXAMPLES = """examples:
  evenodds sweep model=random_forest bins=5,10,20 strategy=uniform,quantile
  evenodds sweep calibrator=platt,isotonic calibration_rows=100,500 seed='range(5)'
  evenodds sweep --cfg job    (shows every setting that can be swept)
"""


def _list_groups() -> str:
    groups: dict[str, list[str]] = {}
    for file in sorted(Path("conf").glob("*/**/*.yaml")):
        groups.setdefault("/".join(file.parts[1:-1]), []).append(file.stem)
    lines = [
        textwrap.fill(
            f"{name}: {', '.join(files)}", 79, initial_indent="  ", subsequent_indent=" " * 4
        )
        for name, files in groups.items()
    ]
    none = "  none here; change to a study's folder"
    return "\n".join(["groups in conf/ (choose with GROUP=A,B):", *(lines or [none])])


def _sweep(command: ArgumentParser) -> None:
    command.formatter_class = RawDescriptionHelpFormatter
    command.epilog = f"{_list_groups()}\n\n{EXAMPLES}".replace("%(", "%%(")
    command.add_argument(
        "overrides",
        nargs="*",
        metavar="KEY=A,B",
        help="Hydra overrides, such as model=random_forest,keras_mlp bins=5,10,20",
    )
    command.add_argument(
        "--metric",
        choices=("brier", "log_loss", "ece"),
        default="brier",
        help="what the terminal and the figures show (default: brier); the files have all three",
    )
    command.add_argument(
        "-n",
        "--dry-run",
        action="store_true",
        help="list the jobs and the models that they would train, and run nothing",
    )
    hydra = command.add_argument_group("as in any Hydra application")
    hydra.add_argument("-m", "--multirun", action="store_true", help="a sweep always is one")
    hydra.add_argument(
        "-c", "--cfg", choices=("job", "hydra", "all"), help="show the first job's settings"
    )
    hydra.add_argument("--resolve", action="store_true", help="with --cfg: fill in each ${...}")
    hydra.add_argument("-p", "--package", metavar="KEY", help="with --cfg: show only this part")
    hydra.add_argument(
        "-i", "--info", nargs="?", const="all", choices=INFO, help="show how Hydra composes them"
    )


COMMANDS = [
    ("sweep", "run a study over a grid of settings, and say which is best", _sweep),
]
