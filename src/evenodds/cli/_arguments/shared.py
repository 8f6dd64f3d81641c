"""The arguments that say how to read and write table files."""

from argparse import Action, ArgumentError, ArgumentParser, BooleanOptionalAction, Namespace


class OneColumn(Action):
    """Refuses a second column, which would otherwise take the first one's place unremarked."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, values: object, _: str | None = None
    ) -> None:
        if getattr(namespace, self.dest) not in (None, values):
            raise ArgumentError(self, "takes one column. To cross several, join them into one.")
        setattr(namespace, self.dest, values)


def add_input(command: ArgumentParser) -> None:
    command.add_argument(
        "file",
        help="CSV, TSV or JSON Lines, plain, gzipped or zipped; Parquet or a folder of its parts; "
        "xlsx, .npy or .npz; - for standard input",
    )
    reading = command.add_argument_group("if the file does not show how to read it")
    reading.add_argument("--sheet", help="the sheet of an xlsx file, or the file in a zip archive")
    reading.add_argument("--encoding", help="of text, such as cp1252 or utf-16 (default: utf-8)")
    reading.add_argument(
        "--decimal", choices=["point", "comma"], help="the decimal mark, to settle 1.234 or 1,234"
    )
    reading.add_argument(
        "--quotes",
        action=BooleanOptionalAction,
        help="whether quotes enclose cells, or are characters like any other",
    )


def add_percent(command: ArgumentParser) -> None:
    command.add_argument(
        "--percent",
        action=BooleanOptionalAction,
        help="whether scores without a %% sign are percentages",
    )


def add_outcomes(command: ArgumentParser) -> None:
    add_input(command)
    command.add_argument("--label", required=True, metavar="COL", help="the column of outcomes")
    command.add_argument(
        "--positive",
        metavar="LABEL",
        help="needed unless labels are 0/1, -1/1, true/false or yes/no",
    )
    command.add_argument(
        "--classes",
        nargs="*",
        metavar="LABEL",
        help="each score column is one class's: these, in order, or else as names and labels show",
    )
    command.add_argument(
        "--weight", action=OneColumn, metavar="COL", help="a column of sampling weights"
    )
    command.add_argument(
        "--count", action=OneColumn, metavar="COL", help="how many rows each row stands for"
    )
    command.add_argument(
        "--cluster",
        action="append",
        default=[],
        metavar="COL",
        help="rows that belong together, such as one patient's; repeat it for a key of several "
        "columns, such as hospital and patient",
    )
    command.add_argument(
        "--drop-missing", action="store_true", help="drop and count rows with an unreadable value"
    )
    command.add_argument(
        "--drop-label",
        action="append",
        default=[],
        metavar="LABEL",
        help="drop and count rows with this label, such as 0.5 for a draw",
    )
    add_percent(command)
    command.add_argument(
        "--percent-column",
        action="append",
        default=[],
        metavar="COL",
        help="a score column of percentages, where the others are not",
    )
    _add_label_file(command)
    command.add_argument(
        "--bins", type=int, default=10, help="of ECE and the binned methods (default: 10)"
    )
    command.add_argument(
        "--strategy",
        choices=["uniform", "quantile"],
        default="uniform",
        help="equal-width (default) or equal-count bins",
    )


def _add_label_file(command: ArgumentParser) -> None:
    second = command.add_argument_group("labels in a second file")
    second.add_argument(
        "--labels", metavar="FILE", help="the file with --label; rows match by position, or by --id"
    )
    matching = second.add_mutually_exclusive_group()
    matching.add_argument(
        "--id",
        action="append",
        default=[],
        metavar="COL",
        help="join by this column; COL=OTHER if the second file names it otherwise",
    )
    matching.add_argument(
        "--by-position",
        action="store_true",
        help="match by position even if a column that both files have differs",
    )


def add_force(command: ArgumentParser) -> None:
    command.add_argument("--force", action="store_true", help="replace an output file that exists")


def add_output(command: ArgumentParser) -> None:
    command.add_argument(
        "-o",
        "--output",
        required=True,
        help=".csv, .tsv or .jsonl, those with .gz, or .parquet; - for standard output",
    )
    command.add_argument(
        "--column", default="calibrated", help="the new column's name (default: calibrated)"
    )
    add_force(command)


def add_margin(command: ArgumentParser) -> None:
    command.add_argument("--margin", action="store_true", help="the scores are margins or log-odds")


def add_reports(command: ArgumentParser) -> None:
    command.add_argument(
        "--reports", default="reports", metavar="DIR", help="such as reports/synthetic"
    )
